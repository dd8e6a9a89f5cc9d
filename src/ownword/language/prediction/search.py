"""Beam search over whole words, for the phrases that fit some initials, and for replies."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from string import digits

from ownword.language.prediction.context import ContextReader
from ownword.language.prediction.conversation import Turns
from ownword.language.prediction.initials import Slot
from ownword.language.prediction.next_word import NextWord
from ownword.text.words import fold

_BEAM, _CHOICES = 24, 8  # hypotheses; and words tried after each, if the beam is full
_MARGIN = 9.0  # nats behind the best, past which a hypothesis hardly ever catches up
_UNLIKELY = 1e-9

_STANCES = {
    word: stance
    for stance, words in {
        "yes": "yes yeah yep yup sure ok okay absolutely definitely certainly alright",
        "no": "no nope nah not never",
    }.items()
    for word in words.split()
}
_APT = 0.03  # the least chance of a yes or a no, for a reply of either kind to be offered
_LONGEST_REPLY, _REPLY_BEAM = 6, 3  # words; hypotheses for each reply
_WORD_BONUS = 1.1  # nats; without it, the shortest reply would always be the likeliest


@dataclass(frozen=True)
class Hypothesis:
    words: tuple[str, ...] = ()
    logprob: float = 0.0
    mark: str = ""

    def __str__(self) -> str:
        return " ".join(self.words) + self.mark

    def followed(self, place: NextWord, words: list[tuple[str, float]]) -> Iterator[Hypothesis]:
        goes_on = place.goes_on() if self.words else 1
        for word, chance in words:
            yield Hypothesis((*self.words, word), self.logprob + _log(goes_on * chance))

    def ended(self, place: NextWord) -> Hypothesis:
        chance, mark = place.ending()
        return Hypothesis(self.words, self.logprob + _log(chance), mark)


def expansions(
    reader: ContextReader, slots: Sequence[Slot], turns: Turns, count: int
) -> list[Hypothesis]:
    """The likeliest sentences with a word for each slot."""
    beam, width = [Hypothesis()], max(_BEAM, count)
    for slot in slots:
        letters, choices = fold(slot.letters), max(_CHOICES, 2 * width // max(len(beam), 1))
        longer: list[Hypothesis] = []
        for each, place in _with_places(reader, beam, turns):
            if not letters[0].isalpha():  # what counts is whether some number belongs here
                words = [(slot.letters, sum(place.chance(each, is_whole=False) for each in digits))]
            elif slot.is_whole:
                words = [(slot.letters, place.chance(letters, is_whole=True))]
            else:
                words = place.beginning(letters, choices)
            longer += each.followed(place, words)
        beam = _best(longer, width)
        beam[count:] = [each for each in beam[count:] if each.logprob > beam[0].logprob - _MARGIN]
    ended = (each.ended(place) for each, place in _with_places(reader, beam, turns))
    return _best(ended, count)


def replies(reader: ContextReader, turns: Turns, count: int) -> list[str]:
    """Short ones that begin differently: a yes and a no where those are apt, and then others."""
    start = reader.after("", turns)
    openers: dict[str, list[Hypothesis]] = {}
    for each in _best(Hypothesis().followed(start, start.beginning("", 40)), 40):
        word = fold(each.words[0])
        openers.setdefault(_STANCES.get(word, word.partition("'")[0]), []).append(each)
    stances = [openers.pop(stance, []) for stance in ("yes", "no")]
    is_apt = sum(math.exp(each.logprob) for group in stances for each in group) > _APT
    beams = [beam[:_REPLY_BEAM] for beam in [*stances * is_apt, *openers.values()] if beam][:count]

    found: list[list[Hypothesis]] = [[] for _ in beams]
    for _ in range(_LONGEST_REPLY):
        places = dict(_with_places(reader, [each for beam in beams for each in beam], turns))
        for beam, ended in zip(beams, found, strict=True):
            ended += (each.ended(places[each]) for each in beam)
            longer = (each.followed(places[each], places[each].beginning("", 4)) for each in beam)
            beam[:] = _best((each for group in longer for each in group), _REPLY_BEAM)
    chosen: list[Hypothesis] = []
    for ended in found:
        endings = {each.words[-2:] for each in chosen}  # "Yes I am ill" and "No I am ill" are alike
        unlike = (each for each in ended if each.words[-2:] not in endings)
        best = max(unlike, key=lambda each: each.logprob + _WORD_BONUS * len(each.words))
        chosen.append(Hypothesis(best.words) if fold(best.words[0]) in _STANCES else best)  # no "?"
    return list(map(str, chosen))


def _with_places(
    reader: ContextReader, beam: list[Hypothesis], turns: Turns
) -> Iterable[tuple[Hypothesis, NextWord]]:
    texts = [" ".join([*each.words, ""]) for each in beam]
    return zip(beam, reader.after_each(texts, turns), strict=True) if beam else []


def _best(hypotheses: Iterable[Hypothesis], count: int) -> list[Hypothesis]:
    """Of those that differ only in capitals, the likeliest stands for all."""
    distinct: dict[str, Hypothesis] = {}
    for each in sorted(hypotheses, key=lambda each: -each.logprob):
        distinct.setdefault(fold(" ".join(each.words)), each)
        if len(distinct) == count:
            break
    return list(distinct.values())


def _log(chance: float) -> float:
    return math.log(chance + _UNLIKELY)
