"""A transcript cut into segments, and those written as SubRip or WebVTT."""

import html
from collections.abc import Iterable
from dataclasses import dataclass

from ownword.voice.recogniser import Word

_LONGEST, _PAUSE = 84, 1.5  # characters, which is two lines on a screen; and seconds


@dataclass(frozen=True)
class Segment:
    words: list[Word]

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def start(self) -> float:
        return self.words[0].start

    @property
    def end(self) -> float:
        return self.words[-1].end

    def has_room_for(self, word: Word) -> bool:
        is_open = not self.text.endswith((".", "?", "!")) and word.start - self.end < _PAUSE
        return is_open and len(self.text) + len(word.text) < _LONGEST


def segments_of(words: Iterable[Word]) -> list[Segment]:
    segments: list[Segment] = []
    for word in words:
        if not (segments and segments[-1].has_room_for(word)):
            segments.append(Segment([]))
        segments[-1].words.append(word)
    return segments


def srt(segments: list[Segment]) -> str:
    cues = (f"{_times(each, ',')}\n{each.text}" for each in segments)
    return "".join(f"{number}\n{cue}\n\n" for number, cue in enumerate(cues, 1))


def vtt(segments: list[Segment]) -> str:
    cues = (f"{_times(each, '.')}\n{html.escape(each.text, quote=False)}" for each in segments)
    return "".join(f"{block}\n\n" for block in ["WEBVTT", *cues])


def _times(segment: Segment, point: str) -> str:
    def clock(seconds: float) -> str:
        minutes, thousandths = divmod(round(1000 * seconds), 60_000)
        return f"{minutes // 60:02}:{minutes % 60:02}:{thousandths / 1000:06.3f}".replace(
            ".", point
        )

    return f"{clock(segment.start)} --> {clock(segment.end)}"
