"""A file of sentences, with what to do and say for each intent."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from msgspec import Struct

from ownword.assistant.actions import PLACEHOLDER, Action
from ownword.classifier.slots.grammar import Grammar
from ownword.classifier.slots.templates import checked_templates
from ownword.errors import OwnwordError
from ownword.modelfile import ModelFile
from ownword.responder.model import Responder
from ownword.text.yaml import YamlFile

OUTPUT = "output"  # in a reply, what the action printed
_SKILLS = Path(__file__).with_name("skills.yaml")


class Command(Struct, forbid_unknown_fields=True):
    data: list[Any] = []
    reply: str | None = None
    responder: str | None = None
    action: Action | None = None
    ask: dict[str, str] = {}
    confirm: bool | str = False

    def needs(self) -> list[str]:
        """The slots without which it cannot be carried out."""
        question = self.confirm if isinstance(self.confirm, str) else ""
        said = [
            name
            for name in PLACEHOLDER.findall(self.reply or "")
            if not (self.action and name == OUTPUT)
        ]
        acted = self.action.slot_names() if self.action else []
        return list(dict.fromkeys([*self.ask, *acted, *PLACEHOLDER.findall(question), *said]))


@dataclass(frozen=True)
class Commands:
    """A user's own, and those that are built in."""

    path: Path | None
    grammar: Grammar
    by_intent: dict[str, Command]
    own: set[str]  # the intents that only the user's file has
    responders: dict[str, Responder]

    @classmethod
    def read(cls, path: Path | None) -> Self:
        skills = YamlFile(_SKILLS)
        templates = checked_templates(skills)
        commands = {
            name: skills.converted(("intents", name), Command) for name in templates["intents"]
        }
        if path is None:
            return cls(None, Grammar(templates), commands, set(), {})
        file = YamlFile(path)
        given = checked_templates(file)
        grammar, responders = Grammar(_merged(given, templates)), {}
        own = given["intents"].keys() - commands.keys()
        for name in given["intents"]:
            command = _checked(file, name, grammar)
            if name in commands:
                command.ask = commands[name].ask | command.ask
            if command.responder:
                responders[name] = _responder(file, name, path.parent / command.responder)
            commands[name] = command
        return cls(path.resolve(), grammar, commands, own, responders)


def _merged(given: dict[str, Any], skills: dict[str, Any]) -> dict[str, Any]:
    """The user's come first, and so win a tie."""
    both = given["intents"], skills["intents"]
    intents = {
        name: {"data": [block for each in both if name in each for block in each[name]["data"]]}
        for name in both[0] | both[1]
    }
    return given | {"intents": intents, "skip_words": given["skip_words"] + skills["skip_words"]}


def _checked(file: YamlFile, name: str, grammar: Grammar) -> Command:
    place, blocks = ("intents", name), grammar.blocks[name]
    command = file.converted(place, Command)
    file.require(blocks, place, f"{name} has no data, with its sentences")
    file.require(
        not (command.reply and command.responder), place, "give a reply or a responder, not both"
    )
    if command.action and (fault := command.action.fault()):
        raise file.error((*place, "action"), fault)
    slots = {slot for block in blocks for slot in [*block.choices, *block.data.slots]}
    for needed in command.needs():
        part = next(
            (key for key in ("ask", "action", "confirm") if needed in str(getattr(command, key))),
            "reply",
        )
        file.require(
            needed in slots, (*place, part), f"no sentence of {name} has a slot called {needed}"
        )
    return command


def _responder(file: YamlFile, name: str, path: Path) -> Responder:
    try:
        return Responder.from_file(ModelFile.read(path, Responder.kind), "int8")
    except OwnwordError as error:
        raise file.error(("intents", name, "responder"), error.cause, *error.remedies) from error
