"""Keeping PINs, card numbers and passwords out of what is learnt.

A word lost by mistake costs a few keys, and a secret kept by mistake shows up on the screen in
company, so the rules lean towards losing words.
"""

import regex

# What lies between spaces, or between letters of the scripts that use no spaces.
_CHUNK = regex.compile(r"[^\s\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}，。]+")
_EMPHASIS = "*_~"  # around a word, as chat programs write bold and italics
_SMALL_NUMBER = regex.compile(r"\W?\d\d?(?i:st|nd|rd|th|[ap]m|s|(?:-[a-z]+)+)?\W{0,3}")
_ODD_SHAPE = regex.compile(
    r"""
      \p{N}
    | [@#$%^*_+=~|\\]\w | \w[@#$%^*_+=~|\\] | \w[!?&]\p{Ll}     # p@ssword, name@host
    | :// | ^www\.
    | \p{Ll}\p{Lu}\p{L}*\p{Ll}\p{Lu} | \p{Ll}\p{Lu}{2}\p{Ll}    # but not iPhone or McDonald
    | [A-Za-z]{22}
    """,
    regex.VERBOSE,
)

_FLAGS = regex.IGNORECASE | regex.MULTILINE
_DIGIT = r"(?:\d+|zero|oh|one|two|three|four|five|six|seven|eight|nine)"
_DIGITS_IN_GROUPS = regex.compile(
    rf"\b(?:\d+[ ,.-]+\d+|{_DIGIT}(?:[ ,.-]+{_DIGIT}){{2}})(?:[ ,.-]+{_DIGIT})*\b", _FLAGS
)
_PASSWORD = r"\b(?:pass ?(?:word|code|phrase|key)s?|passwd|pwd?|(?:door|security|access) code)\b"
_BEFORE_PASSWORD = regex.compile(
    rf"(?<!\S)(?!(?:what|that|this|it|here) )\S++(?= (?:is|was)(?: \S+){{1,3}} {_PASSWORD})", _FLAGS
)
_LINE_AFTER_PASSWORD = regex.compile(rf"{_PASSWORD}.{{0,40}}\n+\K\S+$", _FLAGS)
_AFTER_PASSWORD = regex.compile(rf"{_PASSWORD}\K.*?(?=(?<!\.)[.!?](?: |$)|$)", _FLAGS)
_TELLING = regex.compile(r"\b(?:is|was)\b|[:=]", _FLAGS)


def looks_secret(text: str) -> bool:
    """Whether any of it has the shape of a long number, an address or a password."""
    chunks = (chunk.strip(_EMPHASIS + ".,!?") for chunk in _CHUNK.findall(text))
    return any(_ODD_SHAPE.search(chunk) and not _SMALL_NUMBER.fullmatch(chunk) for chunk in chunks)


def without_secrets(text: str) -> str:
    """The same lines, singly spaced, less anything that looks like a secret or is called one."""
    text = _singly_spaced(text)
    for pattern in (_LINE_AFTER_PASSWORD, _BEFORE_PASSWORD):
        text = pattern.sub("", text)
    text = _DIGITS_IN_GROUPS.sub("", _AFTER_PASSWORD.sub(_harmless_end, text))
    if secrets := set(filter(looks_secret, set(_CHUNK.findall(text)))):
        text = _CHUNK.sub(lambda chunk: "" if chunk[0] in secrets else chunk[0], text)
    return _singly_spaced(text)


def _harmless_end(rest_of_sentence: regex.Match[str]) -> str:
    """Any of it might be the password, unless its shape shows which part is."""
    chunks = rest_of_sentence[0].split(" ")
    shown = next((at for at, chunk in enumerate(chunks) if looks_secret(chunk)), len(chunks))
    end = " ".join(chunks[shown + 1 :])
    return " " + end if end and not _TELLING.search(end) else ""


def _singly_spaced(text: str) -> str:
    return "\n".join(" ".join(line.split()) for line in text.split("\n"))
