"""Word error rate (WER), as papers report it, and what a voice remembers of its own."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache

from ownword.errors import require, require_extra
from ownword.training.report import Report

_FEWEST_RELIABLE_WORDS = 100


@dataclass(frozen=True)
class ClipErrors:
    file: str
    text: str  # what was said
    heard: str
    errors: int  # words replaced, left out or put in
    words: int


@dataclass(frozen=True)
class WordErrors:
    wer: float  # percent
    errors: int
    words: int
    clips: list[ClipErrors]  # the worst first

    def is_no_worse_than(self, other: WordErrors) -> bool:
        return self.errors <= other.errors


@dataclass(frozen=True)
class EnrolmentReport(Report):
    clips: int  # learnt from
    speech_seconds: float
    held_out_clips: int
    held_out_words: int
    wer_before: float  # percent, on the held-out clips
    wer_after: float
    strength: float  # the share of the change that was kept, so as to be no worse than before
    pause_seconds: float = 0.0  # longer than nearly all that the speaker makes within a phrase
    hard_sounds: list[str] = field(default_factory=list)  # most often misheard, the worst first
    corrections: int = 0  # clips that were learnt afterwards, in quick runs

    @property
    def is_reliable(self) -> bool:
        return self.held_out_words >= _FEWEST_RELIABLE_WORDS


@cache
def _normaliser() -> Callable[[str], str]:
    from whisper_normalizer.english import EnglishTextNormalizer

    return EnglishTextNormalizer()  # type: ignore[no-any-return]


def word_errors(clips: Iterable[tuple[str, str, str]]) -> WordErrors:
    """From each clip's name, its text and what was heard, after Whisper's English normaliser."""
    require_extra("voice", "jiwer", "whisper_normalizer")
    import jiwer

    normalised, results = _normaliser(), []
    for name, text, heard in clips:
        counts = jiwer.process_words(normalised(text), normalised(heard))
        missed = counts.substitutions + counts.deletions
        results.append(
            ClipErrors(name, text, heard, missed + counts.insertions, missed + counts.hits)
        )
    errors, words = sum(clip.errors for clip in results), sum(clip.words for clip in results)
    require(results, "none of the recordings could be read", "see the notes above")
    results.sort(key=lambda clip: (-clip.errors, clip.words))
    return WordErrors(100 * errors / max(words, 1), errors, words, results)
