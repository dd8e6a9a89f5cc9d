"""Writing a clip's text as the base would, so that training is spent on the voice alone."""

import re
from collections.abc import Callable
from difflib import SequenceMatcher
from typing import Any

from tokenizers import Tokenizer

from ownword.inputs.mel import Sound
from ownword.inputs.words import fold, without_accents, words_of
from ownword.voice.samples import Sample


class Speller:
    def __init__(self, base: dict[str, Any], hear: Callable[[list[Sound]], list[str]]) -> None:
        self._tokenizer = Tokenizer.from_str(base["tokenizer"])
        self._ids = {token: id for id, token in enumerate(base["tokens"])}
        self._hear = hear
        self._restyled: dict[Sample, list[int]] = {}

    def restyled(self, samples: list[Sample]) -> list[list[int]]:
        """A clip is heard when it is first wanted, as a short run may never get to it."""
        new = [sample for sample in samples if sample not in self._restyled]
        for sample, heard in zip(new, self._hear([sample.sound for sample in new]), strict=True):
            self._restyled[sample] = self.tokens(in_style(sample.text, heard))
        return [self._restyled[sample] for sample in samples]

    def tokens(self, text: str) -> list[int]:
        """Marks that the base cannot write are left out."""
        plain = without_accents(text).replace("\u2019", "'")
        pieces = self._tokenizer.encode(plain, add_special_tokens=False).tokens
        return [self._ids[piece] for piece in pieces if piece in self._ids]


def in_style(text: str, heard: str) -> str:
    """Words that the base heard rightly take its capitals and punctuation."""
    ours, theirs = (text.lower() if text.isupper() else text).split(), heard.split()
    matcher = SequenceMatcher(None, _bare(ours), _bare(theirs), autojunk=False)
    for start, other_start, length in matcher.get_matching_blocks():
        for at, word in enumerate(theirs[other_start : other_start + length], start):
            ours[at] = word if ours[at].islower() else ours[at]
    line = re.sub(r"\bi\b", "I", " ".join(ours)).rstrip(",")
    ending = "" if line[-1] in ".?!" else "?" if heard.endswith("?") else "."
    return line[0].upper() + line[1:] + ending


def _bare(words: list[str]) -> list[str]:
    return ["".join(words_of(fold(word))) for word in words]
