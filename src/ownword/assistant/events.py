"""What the assistant reports as it goes."""

from dataclasses import dataclass, field
from typing import Literal

from ownword.classifier.slots.markup import Slot

_SPOKEN = ("reply", "question", "ring")


@dataclass(frozen=True)
class AssistantEvent:
    """docs/assistant.md says what each kind means."""

    event: Literal[
        "wake", "sleep", "text", "unclear", "missed", "intent", "unknown", "action", "reply",
        "question", "ring", "error",
    ]  # fmt: skip
    text: str = ""
    intent: str | None = None
    slots: list[Slot] = field(default_factory=list)

    @property
    def is_spoken(self) -> bool:
        return self.event in _SPOKEN
