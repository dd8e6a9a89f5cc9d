"""English to try things on: the prose of the language reference that ships with Python."""

import re


def python_reference() -> str:
    """One paragraph a line, without code, grammar, tables or headings."""
    from pydoc_data.topics import topics

    paragraphs = (
        " ".join(paragraph.split())
        for topic in topics.values()
        for paragraph in re.split(r"\n\s*\n", topic)
        if not re.search(r">>>|::=|[-=*~]{4}|^\s*[|#]", paragraph, re.MULTILINE)
    )
    prose = (text for text in paragraphs if re.fullmatch(r"[A-Z].{40,}[.:]", text))
    return "".join(paragraph + "\n" for paragraph in dict.fromkeys(prose))
