"""Finding the earlier mail that a reply or a forward carries with it."""

from dataclasses import dataclass

import regex

_FROM = r"[ *]*(?:From|Von|De|Da|Van|Från|Fra|Od|От)[ *\xa0]?:"
_FIELD = (
    r"[ *]*(?:Sent|Date|To|Cc|Bcc|Reply-To|Subject|Importance|Attachments|Gesendet|Datum|An|Betreff"
    r"|Envoyé|À|Objet|Enviado(?: el)?|Fecha|Para|Asunto|Assunto|Inviato|Data|A|Oggetto|Verzonden"
    r"|Aan|Onderwerp|Skickat|Sendt|Till?|Ämne|Emne|Wysłano|Do|Temat|Отправлено|Кому|Тема)"
    r"[ *\xa0]?:.*\n"
)
_WROTE = r"\b(?:wrote|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|napisał|пишет)"
_ATTRIBUTION = rf"(?=.*: *$|On .*\n.*: *$)(?:On .{{10,200}}\n)?.{{0,200}}{_WROTE}.{{0,120}}: *\n"
_BANNER = r"(?i:(?:begin )?(?:original|forwarded) message|forwarded(?: (?:by|from) .*)?)"
_SIGNATURE = r"(?:Sent from(?: my)? (?:iP[ha]|Outlook|Yahoo|Android|Samsung)|Get Outlook for).*"
_OPENINGS = [
    rf"[ _*\[-]*{_BANNER}[ _*:\]-]*\n+",
    rf"(?: *[_-]{{3}}.*|.{{10,50}}:)\n+(?={_FROM})",  # a rule, or such a line in another language
    rf"(?={_FROM}(?:.*@|.*\n{_FIELD})|(?:{_FIELD}){{1,6}}{_FROM})",
]
_HEADERS = rf"(?:{_FIELD})*(?:{_FROM}(?P<sender>.*)\n)?(?:{_FIELD})*"
# As a browser shows one, or an attribution in any language.
_ADDRESS_LINE = r"(?P<sender>.{1,60} <\S+@\S+>)\n(?:.*\d:\d\d.*\n)?(?:to .*\n)?|.*\w@\w.*: *\n"
_HEAD = regex.compile(
    rf"^(?:(?:{'|'.join(_OPENINGS)}){_HEADERS}"
    rf"|(?:(?!.*\bI wrote){_ATTRIBUTION}|{_ADDRESS_LINE})(?!\s*>))",
    regex.MULTILINE,
)
QUOTED_LINES = regex.compile(rf"^(?: *>.*|{_ATTRIBUTION}(?=\s*>)|{_SIGNATURE})", regex.MULTILINE)
_TO = regex.compile(r"^[ *]*(?:To|Cc):(.*)", regex.MULTILINE)
_LONGEST_PARAGRAPH = 12  # lines


@dataclass(frozen=True)
class Mail:
    line: int  # where its headers begin
    sender: str  # a name, if the headers give one
    recipients: str
    body: str  # up to the next headers, as nothing marks its end

    @property
    def is_one_paragraph(self) -> bool:
        """If it is more, the rest may be what the person went on to write."""
        lines = self.body.strip().split("\n")
        return len(lines) <= _LONGEST_PARAGRAPH and all(map(str.strip, lines))


def split_thread(text: str) -> tuple[str, list[Mail]]:
    """What comes before any headers, and each mail after them."""
    heads, mails, line = list(_HEAD.finditer(text + "\n")), [], 1
    starts = [*(head.start() for head in heads), len(text)]
    for head, earlier, end in zip(heads, [0, *starts], starts[1:], strict=False):
        line += text.count("\n", earlier, head.start())
        sender = (head["sender"] or "").partition("<")[0].strip(' *"')
        recipients = " ".join(_TO.findall(head[0]))
        mails.append(Mail(line, sender, recipients, text[head.end() : end]))
    return text[: starts[0]], mails
