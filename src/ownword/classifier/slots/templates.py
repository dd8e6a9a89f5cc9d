"""Reading a file of sentence templates, in Home Assistant's format. A fault is given its line."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

from hassil import Intents, parse_sentence
from hassil.expression import Expression, Group, ListReference, RuleReference, Sentence
from hassil.util import is_template
from msgspec import Meta, Struct, field, to_builtins

from ownword.text.yaml import Place, YamlFile

_BRACKETS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_HOMES_OWN = ["name", "area", "floor"]  # lists and rules that Home Assistant supplies by itself
_DEEPEST = 20  # rules within rules
_Sentences = Annotated[list[str], Meta(min_length=1)]


class _Value(Struct, forbid_unknown_fields=True):
    words: str | int | float = field(name="in")
    out: Any = None
    context: dict[str, Any] = {}
    metadata: dict[str, Any] = {}


class _List(Struct, omit_defaults=True, forbid_unknown_fields=True):
    values: list[Any] | None = None
    range: dict[str, Any] | None = None
    wildcard: bool = False


class _Block(Struct, omit_defaults=True, forbid_unknown_fields=True):
    sentences: _Sentences
    slots: dict[str, Any] = {}
    lists: dict[str, Any] = {}
    expansion_rules: dict[str, str] = {}
    requires_context: dict[str, Any] = {}
    excludes_context: dict[str, Any] = {}
    required_keywords: list[str] = []
    name_domains: list[str] = []
    inferred_domain: str | None = None
    response: str | None = None
    metadata: dict[str, Any] = {}
    settings: dict[str, Any] = {}


class _Intent(Struct):
    data: list[Any] = []


class _Templates(Struct):
    intents: Annotated[dict[str, Any], Meta(min_length=1)]
    language: str = "en"
    lists: dict[str, Any] = {}
    expansion_rules: dict[str, str] = {}
    skip_words: list[str] = []


def read_templates(path: Path) -> dict[str, Any]:
    """What hassil takes, and no more: an action may hold a password."""
    file = YamlFile(path)
    templates = checked_templates(file)
    for name, intent in templates["intents"].items():
        file.require(intent["data"], ("intents", name), f"{name} has no data, with its sentences")
    return templates


def checked_templates(file: YamlFile) -> dict[str, Any]:
    whole = file.converted((), _Templates)
    whole.lists = {name: _list(file, ("lists", name)) for name in whole.lists}
    for name in _HOMES_OWN:
        whole.lists.setdefault(name, {"wildcard": True})
        whole.expansion_rules.setdefault(name, f"[the|my] {{{name}}}")
    rules = _rules(file, (), whole.expansion_rules)
    for name in whole.intents:
        count = len(file.converted(("intents", name), _Intent).data)
        places = [("intents", name, "data", number) for number in range(count)]
        whole.intents[name] = {"data": [_block(file, each, whole.lists, rules) for each in places]}
    templates: dict[str, Any] = to_builtins(whole)
    return templates


def leaves(
    expression: Expression, rules: Mapping[str, Sentence], depth: int = 0
) -> Iterator[Expression]:
    """Its words and its lists. A rule that is missing, or has no end, is among them too."""
    if isinstance(expression, Group):
        for item in expression.items:
            yield from leaves(item, rules, depth)
    elif (
        isinstance(expression, RuleReference) and expression.rule_name in rules and depth < _DEEPEST
    ):
        yield from leaves(rules[expression.rule_name].expression, rules, depth + 1)
    else:
        yield expression


def _block(
    file: YamlFile, place: Place, lists: dict[str, Any], rules: dict[str, Sentence]
) -> _Block:
    block = file.converted(place, _Block)
    block.lists = {name: _list(file, (*place, "lists", name)) for name in block.lists}
    rules = rules | _rules(file, place, block.expansion_rules)
    for number, text in enumerate(block.sentences):
        where = (*place, "sentences", number)
        for leaf in leaves(_parsed(file, where, text).expression, rules):
            if isinstance(leaf, RuleReference):
                fault = (
                    "refers to itself" if leaf.rule_name in rules else "is not in expansion_rules"
                )
                raise file.error(where, f"the rule <{leaf.rule_name}> {fault}")
            if isinstance(leaf, ListReference) and (limits := leaf.get_inline_range()):
                file.require(limits[0] <= limits[1] and limits[2], where, "its range is empty")
            elif isinstance(leaf, ListReference):
                file.require(
                    leaf.list_name in lists | block.lists,
                    where,
                    f"there is no list called {leaf.list_name}",
                    "add it under lists, with values, a range, or wildcard: true",
                )
    return block


def _rules(file: YamlFile, place: Place, texts: dict[str, str]) -> dict[str, Sentence]:
    return {
        name: _parsed(file, (*place, "expansion_rules", name), each) for name, each in texts.items()
    }


def _list(file: YamlFile, place: Place) -> dict[str, Any]:
    given = file.converted(place, _List)
    file.require(
        given.values or given.range or given.wildcard,
        place,
        "a list needs values, a range, or wildcard: true",
    )
    for number, value in enumerate(values := given.values or []):
        where = (*place, "values", number)
        entry = (
            file.converted(where, _Value)
            if isinstance(value, dict | list | None)
            else _Value(value)
        )
        text = str(entry.words)
        leaf = leaves(_parsed(file, where, text).expression, {})
        is_plain = not any(isinstance(each, ListReference | RuleReference) for each in leaf)
        file.require(is_plain, where, "a value cannot refer to a list or a rule")
        out = entry.words if entry.out is None and not is_template(text) else entry.out
        values[number] = _Value(text, out, entry.context, entry.metadata)
    checked: dict[str, Any] = to_builtins(given)
    try:
        Intents.from_dict({"language": "en", "intents": {}, "lists": {"": checked}})
    except (AssertionError, KeyError, TypeError, ValueError) as error:
        raise file.error(
            place, "a range needs whole numbers as from and to, the lower first"
        ) from error
    return checked


def _parsed(file: YamlFile, place: Place, text: str) -> Sentence:
    """hassil reads some unclosed brackets as words, and then never matches the sentence."""
    file.require(text.strip(), place, "that sentence is empty")
    bare = text.replace("\\\\", "")
    for opening, closing in _BRACKETS.items():
        counts = {bare.count(each) - bare.count("\\" + each) for each in (opening, closing)}
        file.require(len(counts) == 1, place, f"its {opening} and {closing} do not pair up")
    try:
        return parse_sentence(text)
    except Exception as error:  # hassil's have no common base
        raise file.error(place, "its brackets are empty or in the wrong order") from error
