"""The assistant's turn: ask for what is missing, confirm what is in doubt, act and reply."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

from ownword.assistant.actions import filled
from ownword.assistant.commands import OUTPUT, Commands
from ownword.assistant.events import AssistantEvent
from ownword.assistant.skills import Skills
from ownword.assistant.understanding import Request, Understanding
from ownword.classifier.slots.markup import Slot
from ownword.errors import OwnwordError, without_options, worded
from ownword.text.files import one_line
from ownword.text.words import spoken
from ownword.voice.repeating import NO, YES

_WAITS, _MOST_TRIES = 20, 2  # seconds for an answer; and times that one thing is asked
_MOST_CHARACTERS = 1000
_HARMLESS = {"GetTime", "GetDate", "StartTimer", "TimerStatus", "Repeat"}  # so never confirmed
_NEAR_PHRASE = 0.75
_SAY = re.compile(r".*?\bsay(?: (?:my|the)(?: saved)? phrase)?[ ,:]+", re.IGNORECASE)

Events = Iterator[AssistantEvent]


@dataclass(frozen=True)
class _Question:
    request: Request
    slot: str | None  # None asks for a yes
    tries: int
    asked_at: float


class Assistant:
    """It has no ears or voice of its own: it takes texts, and gives events."""

    def __init__(
        self,
        commands: Commands,
        understanding: Understanding,
        skills: Skills,
        saved_phrases: Callable[[], Mapping[str, str]] = dict,
    ) -> None:
        """`saved_phrases` gives each way to ask for one, with its text."""
        self.commands, self.understanding, self.skills = commands, understanding, skills
        self.saved_phrases = saved_phrases
        self._question: _Question | None = None

    def answer(self, text: str) -> list[AssistantEvent]:
        """Take one typed command, or the answer to a question."""
        return list(self.turn(text))

    def rings(self) -> list[AssistantEvent]:
        """Any timer or call for help that is due. Ask often."""
        return self.skills.rings()

    def turn(
        self,
        text: str,
        alternatives: Sequence[str] = (),
        *,
        is_sure: bool = True,
        is_addressed: bool = True,
    ) -> Events:
        """With no wake word, a phrase may be meant for others. A stray one then gets no reply."""
        yield AssistantEvent("text", text := one_line(text))
        for event in self._turn(text, alternatives, is_sure, is_addressed):
            if event.is_spoken:
                self.skills.last_said = event.text
            yield event

    def _turn(
        self, text: str, alternatives: Sequence[str], is_sure: bool, is_addressed: bool
    ) -> Events:
        question, self._question = self._question, None
        if question and self.skills.clock() - question.asked_at > _WAITS:
            question = None
        if len(text) > _MOST_CHARACTERS:
            yield AssistantEvent("error", f"a command has at most {_MOST_CHARACTERS:,} characters")
        elif question and self.is_intent(text, "Repeat"):
            yield from self._asking(question.request, question.slot, None)
        elif question and (spoken(text) in NO or self.is_intent(text, "Stop")):
            if spoken(text) not in NO:
                self.skills.perform("Stop", {})
            yield AssistantEvent("reply", "Cancelled.")
        elif question and not question.slot and spoken(text) in YES:
            request = question.request
            yield from (
                self._performed(request) if is_sure else self._asking(request, None, question)
            )
        elif question and question.slot and not self.understanding.grammar.match(text):
            request = self.understanding.answered(
                question.request, question.slot, text, is_sure=is_sure
            )
            yield from self._pursued(request, question)
        elif found := self.understanding.request(text, alternatives, is_sure=is_sure):
            yield from self._pursued(found, None)
        else:
            yield AssistantEvent("unknown", text)
            if is_addressed or question:
                yield AssistantEvent(
                    "reply", "Sorry, I did not understand, so I have done nothing."
                )

    def is_intent(self, text: str, *intents: str) -> bool:
        match = self.understanding.grammar.match(text)
        return bool(match and match.label in intents)

    def _pursued(self, request: Request, earlier: _Question | None) -> Events:
        command = self.commands.by_intent[request.intent]
        # One that was said but has no value is wanted too, or "the garage lights" would be all.
        wanted = [*command.needs(), *(slot.name for slot in request.slots)]
        if missing := next((name for name in wanted if name not in request.values), None):
            return self._asking(request, missing, earlier)
        if request.intent == "SayPhrase":
            request = self._with_phrase(request)
        elif request.may_be_negated:
            request = replace(request, is_sure=False)
        is_harmless = request.intent in _HARMLESS and not command.action
        is_urgent = request.intent in ("CallForHelp", "Stop") and self.is_intent(
            request.text, request.intent
        )
        if command.confirm or not (request.is_sure or is_harmless or is_urgent):
            return self._asking(request, None, None)
        return self._performed(request)

    def _with_phrase(self, request: Request) -> Request:
        """All the words after "say", even those that a command would skip, or a saved phrase.

        One that is only near is offered if the words are in doubt, and so waits for a yes.
        """
        slot = next(each for each in request.slots if each.name == "phrase")
        opening = _SAY.match(request.text) if slot.start is not None else None
        text = (opening and request.text[opening.end() :]) or str(slot.value)
        saved = {spoken(name): phrase for name, phrase in self.saved_phrases().items()}
        for name in get_close_matches(spoken(text), saved, 1, _NEAR_PHRASE):
            text = saved[name] if name == spoken(text) or not request.is_sure else text
        return request.with_slot(Slot(slot.name, text, text, None, None), is_sure=True)

    def _asking(self, request: Request, slot: str | None, earlier: _Question | None) -> Events:
        tries = 1 + (earlier.tries if earlier and earlier.slot == slot else 0)
        if tries > _MOST_TRIES:
            yield AssistantEvent("reply", "Sorry, I did not get that, so I have done nothing.")
            return
        command, said = self.commands.by_intent[request.intent], _as_said(request)
        if slot:
            text = command.ask.get(slot, f"Which {_name_in_words(slot)}?")
        elif isinstance(command.confirm, str):
            text = filled(command.confirm, said)
        else:
            details = ", ".join(each.rstrip(".?!") for each in said.values())
            summary = ": ".join(
                filter(None, [_name_in_words(request.intent).capitalize(), details])
            )
            text = f"{summary}. Is that right?"
        self._question = _Question(request, slot, tries, self.skills.clock())
        yield AssistantEvent("question", text, request.intent, request.slots)

    def _performed(self, request: Request) -> Events:
        commands, intent = self.commands, request.intent
        command, said = commands.by_intent[intent], _as_said(request)
        yield AssistantEvent("intent", request.text, intent, request.slots)
        reply = (
            "Done." * bool(command.action)
            if intent in commands.own
            else self.skills.perform(intent, request.values)
        )
        yield from self.rings()  # a call for help sounds even if its action fails
        if command.action:
            try:
                said[OUTPUT] = command.action.perform(
                    request.values, (commands.path or Path()).parent
                )
            except OwnwordError as error:
                yield AssistantEvent("error", worded(error, without_options), intent)
                yield AssistantEvent("reply", "Sorry, that did not work.")
                return
            yield AssistantEvent("action", said[OUTPUT], intent)
        if intent in commands.responders:
            reply = commands.responders[intent].respond(request.text)
        if reply := reply if command.reply is None else filled(command.reply, said):
            yield AssistantEvent("reply", reply, intent)


def _as_said(request: Request) -> dict[str, str]:
    """A value that is plain words, which mends a mishearing; but "ten minutes" and not 600."""
    said = {}
    for slot in request.slots:
        is_plain = isinstance(slot.value, str) and slot.value.replace(" ", "").isalpha()
        said[slot.name] = slot.value if is_plain else slot.text or str(slot.value)
    return said


def _name_in_words(name: str) -> str:
    return re.sub(r"[_.-]+|(?<=[a-z])(?=[A-Z])", " ", name.removeprefix("Hass")).lower()
