"""Telling who wrote what in a chat, in the layouts that apps export or copy one in."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import regex

# "31/12/2026, 21:41 - " on Android and "[12/31/26, 9:41:05 PM] " on iOS, in any region. A message
# that was copied, and not exported, has a date without a year or after the time.
_NUMERIC_DATE = r"\d{1,4}(?:[./-] ?\d{1,4}){1,2}\.?"
_LOCAL_TIME = r"(?:[^\d\n\]]{1,6})?\d{1,2}(?:[:.]| h )\d\d(?:[:.]\d\d)?[^\d\n\]]{0,18}?"
_EXPORTED = rf"(?=\d+[./-] ?\d+[./-] ?\d){_NUMERIC_DATE}[,،]? {_LOCAL_TIME}"
_COPIED = rf"(?:{_NUMERIC_DATE}[,،]? {_LOCAL_TIME}|{_LOCAL_TIME}, {_NUMERIC_DATE})"
# A colon between quotes is in a notice, such as that of a group's new name.
_SIGNED = r'(?P<name>(?:[^:\n"“]|["“][^:\n"”]*["”]){1,60}):(?: |$)'

_MONTH = (
    r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?i:[a-z]*(?:ary|ber)|ch|il|e|y|ust|t)?"
)
_DAY = r"(?i:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|today|yesterday)"
_DATE = (
    rf"(?:{_NUMERIC_DATE}|(?:{_MONTH}\.? \d\d?\w?\w?|\d\d?\w?\w? {_MONTH})(?:,? \d{{4}})?|{_DAY}\b)"
)
_TIME = r"\d\d?:\d\d(?::\d\d)?(?: ?(?i:[ap]\.? ?m)\b\.?)?(?:Z| UTC\S*| ?\+\d\d:?\d\d)?"
_AND = r"(?:,?\s(?: |at |- )?|[,T])"
_WHEN = rf"[\[(]?(?:{_DATE}{_AND}){{0,2}}{_TIME}(?:{_AND}{_DATE}){{0,2}}[\])]?"
_PART_OF_DAY = r"(?:Morning|Afternoon|Evening|Night|Bedtime|Breakfast|Lunch|Dinner|Supper)"
_NOT_A_NAME = rf"(?:{_DAY}|{_DATE}|From|To|Cc|Sent|Date|Subject|https?|P\.?S|{_PART_OF_DAY})\b"
_PARTICLE = r"(?: (?:and|&|of|v[ao]n|de[nrl]?|d[aiou]s?|l[ae]|bin|[ae]l))"
_NAME = (
    rf"(?!{_NOT_A_NAME})(?P<name>\+\d[\d ()-]{{6,18}}\d"
    rf"|@?\p{{L}}[\w'.#@-]{{0,24}}(?:{_PARTICLE}* [\p{{Lu}}\p{{So}}(\"][\w'.)\"-]{{0,24}}){{0,3}})"
)
_ANY_NAME = r"(?P<name>[^\s:;<>\d][^:;<>\t\n]{0,39})"  # where a time before it leaves less doubt
_APART = r"(?:[ \t,;|·•:—–-]{1,4})"


def _layouts(*patterns: str) -> list[regex.Pattern[str]]:
    return [regex.compile(rf"^\p{{Cf}}*(?:{pattern})", regex.MULTILINE) for pattern in patterns]


# Each matches what stands before a message. WhatsApp's notices have a stamp and no name.
_WHATSAPP, WHATSAPP_COPY, _DIVIDER = _layouts(
    rf"(?:\[{_EXPORTED}\]|{_EXPORTED} [-–]) (?:{_SIGNED})?",
    rf"(?:\[{_COPIED}\]|{_COPIED} [-–]) {_SIGNED}",
    rf"(?:{_WHEN}|(?:{_DATE},? ?){{2}}|{_NUMERIC_DATE}) *$",
)
_WITH_TIMES = [
    WHATSAPP_COPY,
    *_layouts(
        rf"{_WHEN}{_APART}<?(?:{_NAME}(?:[:>] |[;\t]| [-|] )|{_ANY_NAME}: )",  # 09:10 Ben: text
        rf"\[?{_NAME}\]?{_APART}{_WHEN}(?::|(?<=[\])])| [-|]) (?=\S)",  # Ben (09:10): text
        rf"{_NAME}(?:{_APART}|\n){_WHEN}:? *\n",  # Ben, [3.4.25 09:10], and the text below
        rf"{_WHEN}(?: \(.*\))?(?:{_APART}|\n){_NAME}:? *\n",
    ),
]
_NAME_AND_COLON, _NAME_ALONE = _layouts(
    rf"(?:[\[(][^\])\n]{{1,40}}[\])] ?|[^\p{{L}}\n]{{0,30}}?){_NAME}\**:\**(?: |\n)|<{_NAME}> ",
    rf"(?=\p{{Lu}}){_NAME}(?: sent)?(?<![.'])\n(?:{_WHEN}\n)?(?=.)",
)
_MOST_LINES = {True: 10, False: 3.5}  # in the average message, by whether it has a time
_MOST_TITLE_LINES = {True: 6, False: 1}


@dataclass(frozen=True)
class ChatMessage:
    author: str
    text: str


def messages_in(text: str, *, is_wary: bool) -> list[ChatMessage]:
    """The messages of a text that is a chat from start to end, and none for any other.

    The first is its title, which has no author. `is_wary` takes even a few lines that each
    begin with a different name for one.
    """
    text = _plainly_spaced(text)
    heads = list(_WHATSAPP.finditer(text))
    signed = sum(bool(head["name"]) for head in heads)
    if not (heads and 4 * signed >= len(heads) and _lines(text[: heads[0].start()]) <= 5 + signed):
        heads = _conversation(text, is_wary)
    if not any(head["name"] for head in heads):
        return []
    ends = [*(head.start() for head in heads[1:]), len(text)]
    return [ChatMessage("", text[: heads[0].start()])] + [
        ChatMessage(plain_name(head["name"]), _undivided(text[head.end() : end].strip("\n")))
        for head, end in zip(heads, ends, strict=False)
        if head["name"]
    ]


def pasted_in(text: str) -> list[tuple[int, int]]:
    """The spans of another text that are copied from a chat, each to the end of its paragraph."""
    text, starts = _plainly_spaced(text), []
    for layout in _WITH_TIMES:
        heads = list(layout.finditer(text))
        starts += [head.start() for head in heads if layout is WHATSAPP_COPY or _is_talk(heads)]
    heads = list(_NAME_AND_COLON.finditer(text))
    for one, other, next_one in zip(heads, heads[1:], heads[2:], strict=False):  # there and back
        if one["name"] == next_one["name"] != other["name"]:
            starts += [one.start()] * (_lines(text[one.start() : next_one.start()]) == 2)
    spans: list[tuple[int, int]] = []
    for start in sorted(starts):
        if not spans or start >= spans[-1][1]:
            end = text.find("\n\n", start)
            spans.append((start, len(text) if end < 0 else end))
    return spans


def is_copied_whole(passage: str) -> bool:
    """Whether it ends on a line that WhatsApp stamped, so that no line can be anyone else's."""
    return bool(WHATSAPP_COPY.match(_plainly_spaced(passage).rstrip().rpartition("\n")[2]))


def plain_name(name: str) -> str:
    """Without direction marks, or the tilde that stands before someone who is not a contact."""
    return " ".join(regex.sub(r"\p{Cf}", "", name).lstrip("~ ").split())


def _undivided(message: str) -> str:
    """Less any later line that is only a date or a time. A first such line is what was said."""
    first, _, rest = message.partition("\n")
    return f"{first}\n{_DIVIDER.sub('', rest)}".strip("\n")


def _conversation(text: str, is_wary: bool) -> list[regex.Match[str]]:
    """The heads of the messages, in the first layout that accounts for the whole text."""
    lines, timed = _lines(text), [list(layout.finditer(text)) for layout in _WITH_TIMES]
    readings = [_recurring_names(text), max(timed, key=len), list(_NAME_AND_COLON.finditer(text))]
    for heads, has_times in zip(readings, [False, True, False], strict=True):
        if heads and lines <= _MOST_LINES[has_times] * len(heads):
            title = _lines(text[: heads[0].start()])
            is_exchange = (
                len(heads) > 1 and not title and (has_times or (is_wary and lines == len(heads)))
            )
            if is_exchange or (_is_talk(heads) and title <= _MOST_TITLE_LINES[has_times]):
                return heads
    return []


def _recurring_names(text: str) -> list[regex.Match[str]]:
    """Any short line looks like a name, but names come again and again, each with a message."""
    heads = list(_NAME_ALONE.finditer(text))
    uses = Counter(head["name"] for head in heads)
    heads = [head for head in heads if 8 * uses[head["name"]] > max(uses.total(), 8)]
    return [] if any(one.end() == other.start() for one, other in pairwise(heads)) else heads


def _is_talk(heads: list[regex.Match[str]]) -> bool:
    """Whether there are several people, who mostly speak more than once."""
    return 1 < len({head["name"] for head in heads}) <= 0.7 * len(heads)


def _lines(text: str) -> int:
    return sum(map(bool, text.split("\n")))


def _plainly_spaced(text: str) -> str:
    """Of the same length."""
    return text.replace("\u202f", " ").replace("\xa0", " ").replace("\u200f", "\u2060")
