"""The text of Word documents."""

from pathlib import Path

from ownword.errors import require_extra
from ownword.inputs.archive import open_archive
from ownword.inputs.decoding import clean

# Deleted text is not in w:t. Moved text and a text box's fallback would come twice.
_PARAGRAPHS = """
    .//w:p[not(ancestor::*[local-name() = "Fallback"])]
    [not(w:pPr/w:pStyle[starts-with(@w:val, "TOC")])]
"""
_UNQUOTED = '[not(w:pPr/w:pStyle[contains(@w:val, "Quote")])]'
_TEXT = """
    (./w:r | ./*[not(self::w:moveFrom)]//w:r[not(ancestor::w:txbxContent)])
    /*[self::w:t or self::w:tab or self::w:br or self::w:noBreakHyphen]
"""


def docx_text(path: Path, *, quotations: bool = True) -> str:
    """The body as it reads with changes accepted, a paragraph a line: no comments or headers."""
    require_extra("train", "docx")
    import docx

    with open_archive(path, "Word"), path.open("rb") as file:
        body = docx.Document(file).element.body
    paragraphs = body.xpath(_PARAGRAPHS + _UNQUOTED * (not quotations))
    return clean("\n".join("".join(map(str, paragraph.xpath(_TEXT))) for paragraph in paragraphs))
