"""Keeping PINs, card numbers and passwords out of what is learnt.

A word lost by mistake costs a few keys, and a secret kept by mistake shows up on the screen in
company, so the rules lean towards losing words.
"""

import regex

_SMALL_NUMBER = regex.compile(r"\W*\d\d?(?:st|nd|rd|th|[ap]m|s)?\W*", regex.IGNORECASE)
_ODD_SHAPE = regex.compile(
    r"""
      \p{N}
    | [@#$%^*_+=~|\\]\W*\w | \w[@#$%^*_+=~|\\] | \w[!?&<>(){}\[\]]\w   # p@ssword, name@host
    | :// | ^www\.
    | \p{Ll}\p{Lu}.*\p{Ll}\p{Lu} | \p{Ll}\p{Lu}{2}\p{Ll}               # not iPhone or McDonald
    | [A-Za-z]{22}
    """,
    regex.VERBOSE,
)

_DIGIT = r"(?:\d+|zero|one|two|three|four|five|six|seven|eight|nine)"
_CUE = r"(?:pass ?(?:word|code|phrase|key)s?|passwd|pwd?|pin|(?:door|security|access) code)"
_TELLING = regex.compile(
    rf"""
      \b(?:\d+[ ,.-]+\d+|{_DIGIT}(?:[ ,.-]+{_DIGIT}){{2}})(?:[ ,.-]+{_DIGIT})*\b   # in groups
    | \b{_CUE.replace(" ", "[ ]")}
      (?:(?:[ ]\S+){{0,4}}?(?:[ ](?:is|was|are|to|be)\b:?|[ ]*[:=]|'s\b))
      \s*\K.+?(?=[,.!?](?:\s|$)|[ ](?:and|but|so)[ ]|$)                # my password is ...
    | \bpassword[ ]\K\S+
    | \S+(?=[ ](?:is|was)(?:[ ]\S+){{1,3}}[ ]{_CUE.replace(" ", "[ ]")}\b)  # ... is my password
    """,
    regex.VERBOSE | regex.IGNORECASE | regex.MULTILINE,
)
_EMPHASIS = "*_~"  # around a word, as chat programs write bold and italics


def looks_secret(chunk: str) -> bool:
    """Whether a run of text between spaces has the shape of a number, address or password."""
    bare = chunk.strip(_EMPHASIS + ".,!?")
    return bool(_ODD_SHAPE.search(bare)) and not _SMALL_NUMBER.fullmatch(bare)


def without_secrets(text: str) -> str:
    """The same lines, singly spaced, less anything that looks like a secret or is called one."""
    lines = [" ".join(line.split()) for line in text.split("\n")]
    lines = _TELLING.sub("", "\n".join(lines)).split("\n")
    secrets = set(filter(looks_secret, {chunk for line in lines for chunk in line.split()}))
    return "\n".join(
        " ".join(chunk for chunk in line.split() if chunk not in secrets) for line in lines
    )
