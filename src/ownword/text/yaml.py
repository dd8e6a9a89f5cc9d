"""A YAML file whose faults can be given their lines."""

import re
from functools import reduce
from operator import getitem
from pathlib import Path

import msgspec
import yaml

from ownword.errors import OwnwordError, require
from ownword.text.files import read_text

Place = tuple[str | int, ...]  # the keys and positions that lead to a part

_MOST_CHARACTERS, _MOST_PARTS = 5_000_000, 500_000
_QUOTES = (
    'indent with spaces, and put "quotes" round a text that has a colon or starts with a bracket'
)


class _Loader(yaml.SafeLoader):
    """As in YAML 1.2, `on`, `no` and `7:30` are texts. So are `007` and `2026-01-01`."""

    yaml_implicit_resolvers = {}  # noqa: RUF012


for _tag, _pattern in {
    "bool": "[Tt]rue|[Ff]alse",
    "null": "null|~|",
    "int": r"0|-?[1-9]\d*",
    "float": r"-?\d+\.\d+",
    "merge": "<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)


class YamlFile:
    def __init__(self, path: Path) -> None:
        self.path, self._lines, text = path, dict[Place, int](), read_text(path)
        require(len(text) <= _MOST_CHARACTERS, f"{path} has over {_MOST_CHARACTERS:,} characters")
        try:
            loader = _Loader(text.replace("\xa0", " "))  # as when it is pasted from a web page
            if not (root := loader.get_single_node()):
                raise OwnwordError(f"{path} is empty")
            self._note_lines((), root, root)
            self._content = loader.construct_document(root)
        except yaml.MarkedYAMLError as error:
            is_unclosed = "while scanning" in str(error.context) or "flow" in str(error.context)
            mark = (is_unclosed and error.context_mark) or error.problem_mark
            line = f", line {mark.line + 1}" if mark else ""
            raise OwnwordError(f"{path}{line}: {error.problem}", _QUOTES) from error
        except (yaml.YAMLError, RecursionError, ValueError, KeyError) as error:
            raise OwnwordError(f"{path} is not YAML", _QUOTES) from error

    def converted[Part](self, place: Place, kind: type[Part]) -> Part:
        try:
            return msgspec.convert(reduce(getitem, place, self._content), kind)
        except msgspec.ValidationError as error:
            cause, _, path = str(error).partition(" - at ")
            steps = re.findall(r"\.(\w+)|\[(\d+)]", path) + re.findall(
                r"unknown field `(.*)`()", cause
            )
            within = tuple(key or int(position) for key, position in steps)
            remedies = [_QUOTES] * cause.startswith("Expected `str`")
            raise self.error(place + within, _in_plain_words(cause), *remedies) from error

    def require(self, condition: object, place: Place, cause: str, *remedies: str) -> None:
        if not condition:
            raise self.error(place, cause, *remedies)

    def error(self, place: Place, cause: str, *remedies: str) -> OwnwordError:
        known = next(place[:end] for end in range(len(place), -1, -1) if place[:end] in self._lines)
        return OwnwordError(f"{self.path}, line {self._lines[known]}: {cause}", *remedies)

    def _note_lines(self, place: Place, node: yaml.Node, opener: yaml.Node) -> None:
        is_repeat, self._lines[place] = place in self._lines, opener.start_mark.line + 1
        self.require(not is_repeat, place, f"{opener.value} is given twice")
        require(len(self._lines) <= _MOST_PARTS, f"{self.path} has over {_MOST_PARTS:,} parts")
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                self._note_lines((*place, str(key.value)), value, key)
        elif isinstance(node, yaml.SequenceNode):
            for position, item in enumerate(node.value):
                self._note_lines((*place, position), item, item)


def _in_plain_words(cause: str) -> str:
    words = {
        "Object missing required field": "there should be",
        "Object contains unknown field": "nothing here is called",
        "Expected": "there should be",
        ", got": ", and there is",
        " of length >= 1": " with something in it",
        "`object": "`names with colons",
        "`array": "`a list",
        "`str": "`a text",
        "`bool": "`true or false",
        "`int": "`a number",
        "`null": "`nothing",
        " | null": "",
    }
    pattern = "|".join(map(re.escape, words))
    return re.sub(pattern, lambda found: words[found[0]], cause).replace("`", "")
