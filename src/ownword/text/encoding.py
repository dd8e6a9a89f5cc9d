"""Turning a file's bytes into clean text, however it was saved and however long it is."""

import codecs
import io
import logging
import unicodedata
from collections.abc import Iterator
from functools import partial
from typing import IO

from ownword.errors import Advice, OwnwordError, Template, require

LONGEST_LINE = 150_000_000  # characters; some corpora are a single line
_HEAD, _BLOCK = 1 << 24, 1 << 16  # bytes
_MARK = "\ufeff"  # of byte order; files that were joined together have one where each began
_READ = ["utf-16", "utf-32", "cp1252"]
# These cannot be told from each other reliably, and a wrong guess would garble silently.
_REFUSED = [*(f"cp125{page}" for page in "0134567"), "mac-roman", "cp932", "gb18030", "cp949"]
# How files begin that are taken for text by mistake. The first two would even decode.
_OTHER_KINDS = {
    b"{\\rtf1": ("rich text (RTF)", "save it as plain text or .docx"),
    b"%PDF-1.": ("a PDF", "save it as plain text or .docx"),
    b"\xd0\xcf\x11\xe0": ("an older Office file, or has a password", "save it as .docx or .xlsx"),
    b"PK\x03\x04": ("a zip archive or an office document", "unpack it, or save it as plain text"),
    b"\x1f\x8b\x08": ("gzipped", "unpack it, or end its name with .gz"),
}
_NAME_IT = Template("name its {encoding}")

log = logging.getLogger(__name__)


class NotTextError(OwnwordError):
    """A file holds something other than text."""


def clean(text: str) -> str:
    """Compose accents (NFC) and make every line end a newline."""
    require(isinstance(text, str), f"got {type(text).__name__} where text belongs", "give a string")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise OwnwordError("the text holds half a character", "save it as UTF-8") from error
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")


def decoded(file: IO[bytes], name: str, encoding: str | None) -> Iterator[str]:
    """Whole lines, many at a time. The head of the file settles its encoding."""
    head = file.read(_HEAD)
    for signature, (kind, remedy) in _OTHER_KINDS.items():
        if head.startswith(signature):
            raise NotTextError(f"{name} is {kind}", remedy)
    encoding = encoding or _detected(head, name)
    decoder, lines = _decoder(encoding, head), 0
    if len(head) < _HEAD and not head.decode(encoding, "replace").replace(_MARK, "").strip():
        raise NotTextError(f"{name} is empty", "give some text")
    unended, length = list[str](), 0  # the line that goes on into the next block
    for raw in _blocks(head, file):
        try:
            text = decoder.decode(raw, not raw).replace(_MARK, "")
        except UnicodeError as error:
            line = lines + 1 + raw[: getattr(error, "start", 0)].count(b"\n")
            raise NotTextError(
                f"{name} is not {encoding} text on line {line:,}",
                "mend it",
                Template("try another {encoding}"),
            ) from error
        if "\0" in text:
            raise _not_text(name)
        require(
            (length := length + len(text.partition("\n")[0])) <= LONGEST_LINE,
            f"line {lines + 1:,} of {name} has over {LONGEST_LINE:,} characters",
            "break it up",
        )
        if end := text.rfind("\n") + 1:
            yield clean("".join(unended) + text[:end])
            unended, length, lines = [], len(text) - end, lines + text.count("\n")
        unended.append(text[end:])
    if last := "".join(unended):
        yield clean(last)


def _blocks(head: bytes, rest: IO[bytes]) -> Iterator[bytes]:
    """The last is empty. They are small, as one emoji makes a whole string slow to handle."""
    for file in (io.BytesIO(head), *[rest] * (len(head) == _HEAD)):
        yield from iter(partial(file.read, _BLOCK), b"")
    yield b""


def _decoder(encoding: str, head: bytes) -> io.IncrementalNewlineDecoder:
    try:
        b"a".decode(encoding, "replace")  # unlike the next call, this refuses the likes of base64
        codec = codecs.lookup(encoding)
    except (LookupError, UnicodeError) as error:
        raise OwnwordError(f"unknown encoding {encoding!r}", "try utf-8 or cp1252") from error
    if codec.name in ("utf-16", "utf-32") and b"\xfe" not in head[:4]:  # with no mark of order
        codec = codecs.lookup(f"{codec.name}-le")
    return io.IncrementalNewlineDecoder(codec.incrementaldecoder(), translate=True)


def _detected(raw: bytes, name: str) -> str:
    if len(raw) == _HEAD:  # end between two characters, whichever the encoding
        raw = raw[: next((at for at in range(_HEAD - 4, 0, -4) if raw[at] in b"\0\n "), _HEAD)]
    if _is_utf8(raw, name):
        return "utf_8"
    from chardet import detect  # slow to import

    found = detect(
        raw,
        max_bytes=len(raw),
        include_encodings=_READ + _REFUSED,
        no_match_encoding=None,
        compat_names=False,
    )["encoding"]
    if found is None:
        raise _not_text(name)
    if found not in _READ and raw.decode(found, "replace") != raw.decode("cp1252", "replace"):
        raise NotTextError(f"{name} is not UTF-8, and may be {found}", "save it as UTF-8", _NAME_IT)
    found = found if found in _READ else "cp1252"
    log.info(Advice(f"Reading {name} as {found}", "if that is wrong, save it as UTF-8", _NAME_IT))
    return found


def _is_utf8(raw: bytes, name: str) -> bool:
    """The detector would call some valid UTF-8 a mess, and take a damaged file for Windows-1252."""
    try:
        raw.decode()
    except UnicodeDecodeError as error:
        text = raw.decode(errors="replace")
        non_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
        if b"\0" in raw or non_ascii <= 2 * text.count("\ufffd"):
            return False
        line = raw.count(b"\n", 0, error.start) + 1
        cause = f"{name} is UTF-8 with a stray byte on line {line}"
        raise NotTextError(cause, "mend that line") from error
    return True


def _not_text(name: str) -> NotTextError:
    return NotTextError(
        f"{name} is binary, or text in an unusual encoding",
        "save it as plain UTF-8 text",
        _NAME_IT,
    )
