"""Live speech: finding where each phrase ends (endpointing), and writing it down meanwhile.

The recogniser looks at a whole phrase, so it hears one afresh as it grows. The hearing that is
made early in a pause stands as the last, unless more follows.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from typing import Literal, Protocol, Self

import numpy as np

from ownword.audio.mel import HOP, RATE, Sound
from ownword.audio.vad import VoiceDetector, speech_in, voiced_seconds
from ownword.errors import Template, require
from ownword.text.words import fold, words_of
from ownword.voice.biasing import Biasing
from ownword.voice.model import Transcript, Voice

USUAL_PAUSE, SHORTEST_PAUSE, LONGEST_PAUSE = 1.2, 0.3, 10.0  # seconds, as are the rest
_STEP = 4 * HOP  # samples
_LEAD_IN, _MARGIN = 1.0, 0.3  # kept before a phrase's first sound, and after its last
_GRACE = 1.5  # added to the pause after words that seem unfinished
_HALT, _SLACK = 0.8, 1.1  # after so long a gap between two words, the next may be this much longer
_LONG, _LONGEST = 45, 60  # a phrase ends at the first breath after one, or at the other
_PARTIAL_EVERY, _CHECK_EVERY = 0.5, 1.0  # at the least; both grow with the phrase
_ECHO = 0.8  # by which the computer's own speech may arrive late
_VOICED = 0.25  # is someone speaking, even if no word is made out
_FINISHED = 0.05  # the least chance that a sentence ends there
_OTHER_WORDS = 0.25  # for each of the computer's own that is heard, may be those misheard


@dataclass(frozen=True)
class Event:
    """`partial` is a phrase so far, and `text` a whole one. `unclear` is speech that gave no words,
    and `missed` speech that the computer's own covered. `say` is a text to repeat aloud. `wake`
    is the wake word, and `sleep` the return to waiting for it."""

    event: Literal["partial", "text", "unclear", "missed", "say", "wake", "sleep"]
    text: str
    start: float  # seconds into the stream
    end: float
    doubtful: list[int] = field(default_factory=list)  # places among the text's words
    alternatives: list[str] = field(default_factory=list)
    is_whole: bool = True  # and not with some of its sound lost, or not made out

    @classmethod
    def of(cls, heard: Transcript, start: float, end: float) -> Self:
        doubts = heard.doubtful, heard.alternatives, not heard.unclear
        return cls("text", heard.text, start, end, *doubts)

    @property
    def is_sure(self) -> bool:
        return self.is_whole and not self.doubtful


class Opening(Protocol):
    """A wake word, which is heard with the phrase and then left out."""

    @property
    def end(self) -> float: ...
    def words_in(self, heard: Transcript, start: float) -> int: ...


@dataclass
class _Phrase:
    """Its times are the stream's."""

    start: float  # of the sound that is kept for it
    last_sound: float = -math.inf
    heard_to: float = -math.inf
    transcript: Transcript = field(default_factory=lambda: Transcript("", []))
    pause: float = 0.0  # that would end it, going by that transcript
    is_only_noise: bool = False  # for that long, since its last word
    shown: str = ""
    is_whole: bool = True


class LiveTranscriber:
    def __init__(
        self,
        voice: Voice,
        biasing: Biasing | None,
        end_chance: Callable[[str], float],
        pause: float | None = None,
        start: float = 0.0,
        opening: Opening | None = None,
    ) -> None:
        """An infinite pause leaves it to `finish`. Without one, it is the voice's own.

        `start` is the time of the first sound, and `opening` is what to leave out there.
        """
        self._start, self._opening = start, opening
        self.pause = pause_for(voice, pause)
        self.voice, self._biasing, self._end_chance = voice, biasing, end_chance
        self._detector, self._phrase = VoiceDetector(), _Phrase(start)
        self._waiting = self._sound = np.empty(0, np.float32)  # not yet judged; and the phrase's
        self._steps = 0
        self._own_speech, self._muted_until, self._whole_from = "", 0.0, 0.0

    def feed(self, sound: Sound, own_speech: str = "") -> list[Event]:
        """`own_speech` is what the computer was saying while this sound came in."""
        # A phrase so far is heard only after all of the sound, so that it never falls behind.
        return self.advance(sound, own_speech) + self.partial()

    def advance(self, sound: Sound, own_speech: str = "") -> list[Event]:
        events, waiting = [], np.r_[self._waiting, sound]
        if own_speech:
            events += [] if self._own_speech else self._interrupt()
            self._own_speech += "" if self._own_speech.endswith(own_speech) else f" {own_speech}"
            self._muted_until = self._now + len(waiting) / RATE + _ECHO
        *steps, self._waiting = np.split(waiting, range(_STEP, len(waiting) + 1, _STEP))
        for step in steps:
            events += self._step(step)
        return events

    def finish(self, *, is_cut_off: bool = False) -> list[Event]:
        """At the end of the stream, which the speaker may not have chosen."""
        if self._own_speech:
            return self._unmute()
        return self._interrupt() if is_cut_off else self._end()

    @property
    def _now(self) -> float:
        return self._start + self._steps * _STEP / RATE

    @property
    def _quiet(self) -> float:
        return self._now - self._phrase.last_sound

    @property
    def is_open(self) -> bool:
        return self._phrase.last_sound > self._phrase.start and not self._own_speech

    @property
    def _wanted_sound(self) -> Sound:
        skipped = self._opening.end + _MARGIN - self._phrase.start if self._opening else 0
        return self._sound[max(round(skipped * RATE), 0) :]

    def _step(self, step: Sound) -> list[Event]:
        phrase, self._sound, self._steps = self._phrase, np.r_[self._sound, step], self._steps + 1
        # While a button is held, all of it is meant, however faint.
        since = 0 if self.pause == math.inf else self._detector.seconds_since_sound(step)
        phrase.last_sound = max(phrase.last_sound, self._now - since)
        if self._own_speech:
            self._keep_from(self._now - _LONG)
            return self._unmute() if self._now >= self._muted_until else []
        if not self.is_open:
            self._keep_from(self._now - _LEAD_IN)
            phrase.is_whole |= self._now > self._whole_from
            return []
        if self._now - phrase.start > _LONGEST:
            return self._interrupt()
        return self._end() if self._has_ended() else []

    def _has_ended(self) -> bool:
        phrase, length = self._phrase, self._now - self._phrase.start
        if length > _LONG and self._quiet >= _MARGIN:
            return True
        if self._quiet >= self.pause:
            self._hear()
            return self._quiet >= phrase.pause
        if self._is_due(_CHECK_EVERY):
            self._hear()
        return phrase.is_only_noise and self.pause != math.inf

    def _is_due(self, every: float) -> bool:
        phrase = self._phrase
        since = max(phrase.heard_to, phrase.start + _LEAD_IN)
        return phrase.last_sound - since > every + (self._now - phrase.start) / 10

    def partial(self) -> list[Event]:
        phrase = self._phrase
        if self.is_open and (self._quiet >= _MARGIN or self._is_due(_PARTIAL_EVERY)):
            self._hear()
        if phrase.shown == phrase.transcript.text:
            return []
        phrase.shown = phrase.transcript.text
        return [Event("partial", phrase.shown, phrase.start, self._now)]

    def _hear(self) -> Transcript:
        phrase = self._phrase
        end = round(min(phrase.last_sound + _MARGIN, self._now), 2)
        if end > phrase.heard_to:
            phrase.heard_to = end
            sound = self._sound[: round((end - phrase.start) * RATE)]
            heard = self.voice.transcript(sound, self._biasing)
            skipped = self._opening.words_in(heard, phrase.start) if self._opening else 0
            phrase.transcript = heard.after(skipped)
            phrase.pause = self._pause_after(sound, phrase.transcript)
            phrase.is_only_noise = _ends_in_noise(sound, phrase.transcript, phrase.pause)
        return phrase.transcript

    def _pause_after(self, sound: Sound, heard: Transcript) -> float:
        """Longer for someone who stops between words, so that their sentence stays in one piece."""
        gap = speech.longest_pause() if heard.words[1:] and (speech := speech_in(sound)) else 0
        halting = (gap + _SLACK) * (gap > _HALT)
        is_unfinished = heard.text and self._end_chance(heard.text.rstrip(".?!,")) < _FINISHED
        is_guess = len(heard.words) == 1 and heard.doubtful  # a lone word is easily misheard
        return max(self.pause + _GRACE * bool(is_unfinished or is_guess), halting)

    def _end(self) -> list[Event]:
        phrase, events = self._phrase, []
        if self.is_open:
            heard = self._hear()
            event = Event.of(heard, phrase.start, phrase.heard_to)
            if heard.text:
                events = [replace(event, is_whole=event.is_whole and phrase.is_whole)]
            elif self.pause == math.inf or voiced_seconds(self._wanted_sound) >= _VOICED:
                events = [replace(event, event="unclear", is_whole=False)]
            elif phrase.shown:
                events = [replace(event, event="partial")]  # which takes back what was shown
        # The end of some noise may hold the beginning of a word.
        self._begin(max(phrase.heard_to - phrase.is_only_noise * _LEAD_IN, self._now - _LEAD_IN))
        return events

    def _interrupt(self) -> list[Event]:
        self._phrase.is_whole &= self._quiet >= _MARGIN
        return self._end()

    def _unmute(self) -> list[Event]:
        """Nothing that overlaps the computer's speech is written down, lest it be that speech."""
        overheard = self.voice.transcript(self._sound).text
        own, heard = words_of(fold(self._own_speech)), words_of(fold(overheard))
        alike = sum(run.size for run in SequenceMatcher(None, own, heard).get_matching_blocks())
        has_missed = len(heard) - alike > _OTHER_WORDS * alike
        events = [Event("missed", "", self._phrase.start, self._now)] * has_missed
        self._own_speech, is_clear = "", self._quiet >= _MARGIN and not has_missed
        self._begin(self._now)
        # What follows at once may be the rest of a sentence that was not heard.
        self._phrase.is_whole = is_clear
        self._whole_from = self._now + (self.pause if has_missed else _MARGIN)
        return events

    def _begin(self, start: float) -> None:
        self._keep_from(start)
        self._phrase = _Phrase(self._phrase.start)

    def _keep_from(self, start: float) -> None:
        if (dropped := round((start - self._phrase.start) * RATE)) > 0:
            self._sound, self._phrase.start = self._sound[dropped:], round(start, 2)


def _ends_in_noise(sound: Sound, heard: Transcript, seconds: float) -> bool:
    """Clatter, or a fan that has just started, never pauses. But it has no words and no pitch."""
    since = heard.words[-1].end + _MARGIN if heard.words else _LEAD_IN
    wordless = sound[round(since * RATE) :]
    # The slack is for a slow word, which goes on after the end that the recogniser gives it.
    return len(wordless) > (seconds + _SLACK) * RATE and voiced_seconds(wordless) < _VOICED


def pause_for(voice: Voice, given: float | None) -> float:
    learnt = voice.enrolment.pause_seconds if voice.enrolment else 0
    return max(learnt, USUAL_PAUSE) if given is None else checked_pause(given)


def checked_pause(pause: float) -> float:
    require(
        pause == math.inf or SHORTEST_PAUSE <= pause <= LONGEST_PAUSE,
        Template("{pause} must be from {} to {} seconds", SHORTEST_PAUSE, f"{LONGEST_PAUSE:g}"),
    )
    return pause
