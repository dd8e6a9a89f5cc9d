"""What a chat app writes in a person's name, which are nobody's words."""

import regex

from ownword.text.words import GAP


def _any_of(words: str) -> str:
    return f"(?i:{'|'.join(words.split())})"


_FILE_TYPE = _any_of("""
    pdf docx? xlsx? pptx? txt rtf csv od[ts] zip vcf ics epub apk pages
    jpe?g png gif webp heic mp[34] m4a mov opus ogg aac wav
""")
_FORWARDED = _any_of("""
    forwarded fwd weitergeleitet reenviado transféré inoltrat encaminhad doorgestuurd переслан
""")
# Android does not mark a deleted message or a missed call. In languages other than English, each is
# known by the stems of its two key words.
_MESSAGE = _any_of("""
    nachricht mensa[jg]e message messaggio bericht wiadomo meddelande besked melding viesti zpráv
    mesaj üzenet pesan сообщени повідомлен μήνυμα
""")
_GONE = _any_of("""
    gelöscht warte elimina(?:d|st|t[oa]) esperando supprim attente apag aguardando verwijderd usuni
    raderad slettet poist odstran smaz sil(?:in)?di șters töröl d?i?hapus удал видал διαγρ
""")
_CALL = _any_of(r"""
    \w*anruf \w*llamada appel\b \w*chiamata chamada ligação \w*oproep połączenie \w*samtal \w*opkald
    \w*anrop \w*puhelu hovor arama apel\b \w*hívás panggilan \w*звонок вызов
""")
_MISSED = _any_of(r"""
    verpasst perdid manqu pers[ao]\b gemist nieodebran missa[td] mistet tapt vastaamat zmeškan
    cevapsız pierdut fogadott terjawab пропущ
""")
_NOTICE = regex.compile(
    rf"""
      \A\W{{0,2}}\p{{Lu}}{{4,}}:\n(?s:.*\n\p{{Lu}}+:.*)          # a poll, with its options
    | ^\W{{0,2}}{_FORWARDED}\w*(?:\W*$|\]|[ ](?i:message|from)\b)(?s:.*)
    | ^.*\.{_FILE_TYPE}\b(?:[ ][(•<\u200e].*)?$                  # an attachment's name
    | \A\S+\.\w{{3,4}}[ ]\(.{{5,40}}\)$
    | \A\w+:[ ]https?://\S+$                                     # a location
    | \u200e.*                                                   # iOS marks each so
    | <\p{{L}}[^<>\n]{{4,200}}> | ^\[[^\]\n]{{2,60}}\]$ | @\u2068.*?\u2069
    | \A(?=(?:\S+[ ]){{0,6}}\S+\Z)
        (?:(?=.*\b{_MESSAGE})(?=.*\b{_GONE})|(?=.*\b{_CALL})(?=.*\b{_MISSED})).*
    | \A(?i:null|you[ ]deleted[ ]this[ ]message|this[ ]message[ ]was[ ]deleted
        |(?:missed[ ])?(?:group[ ])?(?:voice|video)[ ]call|waiting[ ]for[ ]this[ ]message.*
        |live[ ]location[ ]shared
        |(?:image|video|audio|sticker|gif|document|contact[ ]card|media)[ ]omitted)\.?$
    """,
    regex.VERBOSE | regex.MULTILINE,
)
_MARK = regex.compile(
    rf"^ *[\[<(]{_FORWARDED}.*"
    r"|<[^<>\n]{3,30} (?:omitted|edited)>|^<\p{L}[\p{L} .]{4,60}>$",
    regex.MULTILINE,
)
_GAP_AT_AN_END = regex.compile(rf"^[ {GAP}]+|[ {GAP}]+$", regex.MULTILINE)


def without_notices(message: str) -> str:
    """All that follows a mark of forwarding goes too."""
    return _GAP_AT_AN_END.sub("", _NOTICE.sub(GAP, message))


def without_marks(text: str) -> str:
    """Of a text that is no chat, less the lines and marks that were plainly copied from one."""
    return _MARK.sub(GAP, text)
