"""Writing a clip's text as the base would, so that training is spent on the voice alone."""

import re
from difflib import SequenceMatcher

from ownword.text.words import fold, words_of
from ownword.voice.data import Utterance
from ownword.voice.evaluation import WordErrors, word_errors
from ownword.voice.model import Transcript, Voice


class Speller:
    def __init__(self, voice: Voice) -> None:
        self._voice, self.tokens = voice, voice.base.recogniser.tokens_of
        self.heard: dict[Utterance, str] = {}  # by that voice

    def restyled(self, utterances: list[Utterance]) -> list[list[int]]:
        self._hear(utterances)
        return [self.tokens(in_style(each.text, self.heard[each])) for each in utterances]

    def errors(self, utterances: list[Utterance]) -> WordErrors:
        """That voice's."""
        self._hear(utterances)
        return word_errors((each.name, each.text, self.heard[each]) for each in utterances)

    def _hear(self, utterances: list[Utterance]) -> None:
        """A clip is heard when it is first wanted, as a short run may never get to it."""
        new = [utterance for utterance in utterances if utterance not in self.heard]
        results = self._voice.transcripts(utterance.audio for utterance in new)
        for utterance, result in zip(new, results, strict=True):
            self.heard[utterance] = result.text if isinstance(result, Transcript) else ""


def in_style(text: str, heard: str) -> str:
    """Words that the base heard rightly take its capitals and punctuation."""
    ours, theirs = (text.lower() if text.isupper() else text).split(), heard.split()
    matcher = SequenceMatcher(None, _bare(ours), _bare(theirs), autojunk=False)
    for start, other_start, length in matcher.get_matching_blocks():
        for at, word in enumerate(theirs[other_start : other_start + length], start):
            # Beside a word that was misheard, a sentence's end or start is likely wrong too.
            word = word.rstrip(".?!") if at == start + length - 1 else word
            is_doubtful = at == start and other_start and theirs[other_start - 1][-1] in ".?!"
            if ours[at].islower() and ours[at][-1].isalnum() and not is_doubtful:
                ours[at] = word
    line = re.sub(r"\bi\b", "I", " ".join(ours)).rstrip(",")
    has_ending = line.rstrip("\"'\u201d\u2019)").endswith((".", "?", "!"))
    ending = "" if has_ending else "?" if heard.endswith("?") else "."
    return line[0].upper() + line[1:] + ending


def _bare(words: list[str]) -> list[str]:
    return ["".join(words_of(fold(word))) for word in words]
