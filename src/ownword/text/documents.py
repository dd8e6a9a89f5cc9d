"""The text of Word documents."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from ownword.errors import require_extra
from ownword.text.archive import open_archive
from ownword.text.encoding import clean

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# Deleted text is not in w:t. Moved text and a text box's fallback would come twice.
_PARAGRAPHS = './/w:p[not(ancestor::*[local-name() = "Fallback"])]'
_RUNS = "./w:r | ./*[not(self::w:moveFrom)]//w:r[not(ancestor::w:txbxContent)]"


@dataclass(frozen=True)
class TextRun:
    text: str
    is_quotation: bool = False
    inserted_by: str | None = None  # with changes tracked


@dataclass(frozen=True)
class Document:
    """The body as it reads with changes accepted: no comments, headers, contents or hidden text."""

    runs: list[TextRun]  # a paragraph ends with a newline
    creator: str

    @classmethod
    def read(cls, path: Path) -> Self:
        require_extra("train", "docx")
        import docx

        with open_archive(path, "Word"), path.open("rb") as file:
            document = docx.Document(file)
            styles = {style.style_id: _lineage(style) for style in document.styles}
        runs = []
        for paragraph in document.element.body.xpath(_PARAGRAPHS):
            if not _is_named(around := styles.get(paragraph.style, []), "toc "):
                runs += _shown_runs(paragraph, around, styles)
        return cls(runs, document.core_properties.author)


def docx_text(path: Path) -> str:
    return clean("".join(run.text for run in Document.read(path).runs))


def _shown_runs(paragraph: Any, around: list[Any], styles: dict[str, list[Any]]) -> list[TextRun]:
    runs = []
    for run in paragraph.xpath(_RUNS):
        lineage = [*styles.get(run.style, []), *around]
        hiding = [_hides(run), *(_hides(style.element) for style in lineage)]
        if not next((hides for hides in hiding if hides is not None), False):
            editors = [change.get(f"{_W}author", "") for change in run.iterancestors(f"{_W}ins")]
            runs.append(TextRun(run.text, _is_named(lineage, "quote"), *editors[:1]))
    return [*runs, TextRun("\n")]


def _lineage(style: Any) -> list[Any]:
    """It and those that it is based on."""
    found: list[Any] = []
    while style is not None and style not in found:
        found.append(style)
        style = getattr(style, "base_style", None)
    return found


def _is_named(lineage: list[Any], part: str) -> bool:
    """A built-in style's name is English in any Word, unlike its id."""
    return any(part in (style.name or "").lower() for style in lineage)


def _hides(element: Any) -> bool | None:
    vanish = element.find(f"{_W}rPr/{_W}vanish")
    return None if vanish is None else bool(vanish.val)
