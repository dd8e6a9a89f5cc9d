"""Keeping passwords, PINs, card numbers and addresses out of what is learnt.

A word lost by mistake costs a few keys, and a secret kept by mistake shows up on the screen in
company. So a line that so much as speaks of a secret is lost whole.
"""

from collections import Counter

import regex

from ownword.text.words import GAP, WORD, words_of

SPEAKS_OF_A_SECRET = "in lines that mention a password, PIN, code or key"
LOOKS_SECRET = "in long numbers, addresses or likely passwords"

_NAMES_OF_SECRETS = r"""
    pass[ -]?(?:word|wort|code|phrase|key)\w* | pas+[ao]?wo?r?ds? | pass(?=:) | wi-?fi(?=:|[ ]is\b)
    | (?:pins|codes)(?=:|[ ](?:are|is|for)\b) | pwd? | p/w | (?-i:PINs) | cvv | cvc | otp
    | (?<!(?:safety|hair|drawing|rolling|bobby)[ ])pin(?![ ](?:it|them|the|my|up|down|back)\b)
    | (?:pin|key|door)(?:code|number|safe)s? | key | code | log-?in | combination | maiden[ ]name
    | (?:security|secret|memorable|recovery|seed)[ ](?:words?|phrase|answer|question|number)
    | \w*(?:passwort|kennwort|geheimzahl|wachtwoord|adgangskode) | mot[ ]de[ ]passe | contraseña
    | clave | senha | hasło | heslo | jelsz[óa]\w* | lösenord\w* | passord\w* | salasana\w*
    | şifre\w* | parola | lozinka | парол\w*
    | κωδικός | סיסמ\w* | كلمة[ ](?:ال)?(?:مرور|سر) | पासवर्ड
"""
_SECRET = regex.compile(
    rf"\b(?:{_NAMES_OF_SECRETS})\b | 密[码碼] | パスワード | 暗証番号 | 비밀번호",
    regex.IGNORECASE | regex.VERBOSE,
)
_STILL_TO_TELL = regex.compile(r"(?:[:=-]|\b(?:is|was))[ .…]*$|^pas|pass\w+\?$", regex.IGNORECASE)
_LONGEST_ANSWER = 5  # words

# What lies between spaces, or between letters of the scripts that use no spaces.
_CHUNK = regex.compile(r"[^\s\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}，。]+")
_EMPHASIS = "*_~"  # around a word, as chat programs write bold and italics
_ODD_SHAPE = regex.compile(
    r"""
      [@#$%^*_+=~|\\]\p{L} | \p{L}[@#$%^*_+=~|\\] | \w[!?&]\p{Ll}  # p@ssword, name@host
    | :// | ^www\. | \w\.\p{L}{2,}/
    | \p{Ll}\p{Lu}\p{L}*\p{Ll}\p{Lu} | \p{Ll}\p{Lu}{2}\p{Ll}       # but not iPhone or McDonald
    | [A-Za-z]{25}
    """,
    regex.VERBOSE,
)
_UNIT = r"(?i:mc?g|mls?|g|kg|iu|units?|k?cal\w*|steps|k?m|miles|hours|hrs|[ap]m)\b"
_ORDINARY_NUMBER = regex.compile(
    rf"""
      (?: \d{{1,3}}(?:[.,:/]\d{{1,3}}){{0,2}} | \d{{2,3}}00 | (?:19|20)\d\d )  # 999, 7:30
      \p{{L}}{{0,11}}                                                              # 2.5ml
    | (?:\d\d?x)?\d{{1,4}}(?:{_UNIT}|cmH2O)
    | (?=.{{2,5}}$) \w*\p{{L}}\w*                                                  # B12, SpO2
    | \p{{Lu}}\d\d?/\d\d?                                                          # C5/6
    """,
    regex.VERBOSE,
)
_DIGIT = r"(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)"
_DIGITS_IN_GROUPS = regex.compile(
    rf"""
    (?<![\w.,:/]) \+? (?: \d+(?:[ -]\d+){{2,}} | \d\d+[ ]\d\d+ | \d{{3,}}-\d{{4,}}
                        | (?<=(?:\bis|\bwas|\bare|[:=])[ ])\d{{4}}     # even if it could be a year
                        | {_DIGIT}(?:[ ,-]+{_DIGIT}){{3,}} )
    (?![.,:/]?\w | [ ]{_UNIT})
    """,
    regex.IGNORECASE | regex.VERBOSE,
)
_QUANTITY = regex.compile(rf"\d{{4}} {_UNIT}")


def looks_secret(text: str) -> bool:
    """Whether any of it has the shape of a long number, an address or a password."""
    return any(
        _ODD_SHAPE.search(chunk.strip(_EMPHASIS + ".,!?"))
        or any(
            not _ORDINARY_NUMBER.fullmatch(word) and any(map(str.isdigit, word))
            for word in words_of(chunk)
        )
        for chunk in _CHUNK.findall(text)
    )


def without_secrets(text: str, left_out: Counter[str] | None = None) -> str:
    """The lines singly spaced, with a gap for each secret. `left_out` counts the words, by why."""
    left_out = Counter() if left_out is None else left_out

    def gap(piece: regex.Match[str]) -> str:
        left_out[LOOKS_SECRET] += len(words_of(piece[0]))
        return GAP

    def checked(chunk: regex.Match[str]) -> str:
        is_secret = chunk[0] in odd and not _QUANTITY.match(chunk.string, chunk.start())
        return gap(chunk) if is_secret else chunk[0]

    lines = [" ".join(line.split()) for line in text.split("\n")]
    for number in _lines_on_secrets(lines):
        left_out[SPEAKS_OF_A_SECRET] += len(words_of(lines[number]))
        lines[number] = ""
    text = _DIGITS_IN_GROUPS.sub(gap, "\n".join(lines))
    odd = {chunk for chunk in set(_CHUNK.findall(text)) if looks_secret(chunk)}
    return _CHUNK.sub(checked, text) if odd else text


def _lines_on_secrets(lines: list[str]) -> list[int]:
    """Those that name one, any short line after that may be it, and a list that one heads."""
    found, room, is_list = [], 0, False
    for number, line in enumerate(lines):
        if name := _SECRET.search(line):
            is_open = name.end() == len(line) or _STILL_TO_TELL.search(line)
            found.append(number)
            room, is_list = _LONGEST_ANSWER if is_open else 1, is_list or line.endswith(":")
        elif WORD.search(line):
            is_answer = len(line.split()) <= room
            found += [number] * is_answer
            is_list = is_list and is_answer and any(lines[number + 1 : number + 2])
            room *= is_list
    return found
