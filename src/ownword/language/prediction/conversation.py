"""The turns before the one that is being written."""

from ownword.errors import require
from ownword.text.encoding import clean
from ownword.text.words import WORD

Turns = tuple[str, ...]

_MOST_TURNS, _MOST_CHARACTERS = 5, 400  # older ones tell little, and each word costs time


def turns_of(conversation: str | None) -> Turns:
    """The latest, from a text with a turn on each line."""
    if conversation is None:
        return ()
    kind = type(conversation).__name__
    require(
        isinstance(conversation, str),
        f"got {kind} where a conversation belongs",
        "give a string with a turn on each line",
    )
    lines = clean(conversation[-20 * _MOST_CHARACTERS :]).split("\n")
    turns = [" ".join(line.split()) for line in lines if WORD.search(line)][-_MOST_TURNS:]
    while turns[1:] and sum(map(len, turns)) > _MOST_CHARACTERS:
        del turns[0]
    if turns and len(turns[0]) > _MOST_CHARACTERS:
        turns[0] = turns[0][-_MOST_CHARACTERS:].split(" ", 1)[-1]
    return tuple(turns)
