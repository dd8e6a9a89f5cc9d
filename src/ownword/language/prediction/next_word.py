"""Which word comes next, at one place in a text.

The network predicts tokens, and a word may be several. One step gives every word's first token,
and words that share it are first told apart by how common they are. Further steps are spent only
on the few words that are then in the running.
"""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import accumulate
from operator import attrgetter

import numpy as np

from ownword.language.forecast import Forecast
from ownword.language.prediction.capitals import Capitals, leading_capitals
from ownword.language.prediction.dictionary import begins_swear_word, is_real_word
from ownword.language.prediction.lexicon import Lexicon, Place
from ownword.language.prediction.network import Network, Reading
from ownword.language.prediction.spellings import Path
from ownword.runtime.stepper import Floats, Indices
from ownword.text.tokenizers import END
from ownword.text.words import fold

_LARGE_SHARE = 0.7  # of the mixture
_SURE = 0.9  # a word with this share of its branch needs no more steps
_SPARE = 16  # words kept beyond those asked for, as further steps reorder them
_WORTH_MENDING = 1e-3  # the least probability of a correction
_STRAY_CAPITALS = (1, 0.05, 1e-4)  # how likely 0, 1 or more are, in a word that takes fewer


@dataclass(slots=True)
class _Form:
    """One way to write a candidate, read as far as some of its tokens."""

    index: int
    probability: float
    share: float  # of all the words that begin with those tokens
    branch: Path  # those tokens


@dataclass(slots=True)
class _Candidate:
    forms: list[_Form]
    fit: float  # to the letters typed
    score: float  # the fit times the probability, from the histories and all its forms

    def likeliest(self) -> _Form:
        return max(self.forms, key=attrgetter("probability"))


class NextWord:
    def __init__(
        self,
        network: Network,
        lexicon: Lexicon,
        reading: Reading,
        place: Place,
        line: str,
        own: Forecast,
        large: Forecast | None = None,
    ) -> None:
        """`reading` and `own` are the network's, after `line`, the text before the word."""
        self._network, self._lexicon, self._place = network, lexicon, place
        self._spellings = lexicon.spellings[place]
        self._branches: dict[Path, Reading] = {(): reading}
        self._guesses = own.words
        self._blend = lexicon.floors.copy()
        self._any_word = self._stops = self._asks = 0.0
        mixture = [(_LARGE_SHARE, large), (1 - _LARGE_SHARE, own)] if large else [(1.0, own)]
        for share, forecast in mixture:
            any_word = min(float(forecast.words.sum()), 1.0)
            self._network_weight = share * (1 - lexicon.all_floors) / (any_word + 1e-30)  # the last
            self._blend += forecast.words * np.float32(self._network_weight)
            self._any_word += share * any_word
            self._stops += share * forecast.stops
            self._asks += share * forecast.asks
        self._line, self._context = line, lexicon.ids_in(line)
        self._floor_weight = 1.0
        for history in lexicon.histories:
            self._floor_weight *= history.mix_into(self._blend, self._context, lexicon.frequencies)
        self._network_weight *= self._floor_weight

    def goes_on(self) -> float:
        """The chance that a word comes next at all, and not an end or a comma."""
        chance = self._any_word
        for history in self._lexicon.histories:
            chance = history.goes_on(self._context, chance)
        return chance

    def ending(self) -> tuple[float, str]:
        """The chance that the sentence ends here, and its mark if that is likelier a question's."""
        share = (self._stops + self._asks) / max(1 - self._any_word, 1e-9)  # and not a comma
        return min(share, 1) * (1 - self.goes_on()), "?" * (self._asks > self._stops)

    def beginning(self, letters: str, count: int) -> list[tuple[str, float]]:
        """The likeliest words that begin so, each with its chance among all words. It is quick."""
        lexicon, forms = self._lexicon, self._lexicon.letters.beginning(letters)
        chances = self._blend.take(forms)
        if len(letters) < 2:  # a floor takes no account of the context, so would bring in nonsense
            chances -= np.float32(self._floor_weight) * lexicon.floors.take(forms)
        return [
            (lexicon.written(lexicon.forms[forms[at]], self._place), max(chances.item(at), 0))
            for at in _largest(chances, count).tolist()
        ]

    def next_letters(self, typed: str, without: Collection[str]) -> dict[str, float]:
        """The chance of each next character, a space included, if it is none of those words."""
        lexicon, letters = self._lexicon, fold(typed)
        forms = lexicon.letters.beginning(letters)
        chances = self._blend.take(forms)
        total = float(chances.sum()) + 1e-30
        left_out = [form for word in without for form in lexicon.forms_of.get(fold(word), [])]
        chances[np.isin(forms, left_out)] = 0
        sums = np.bincount(lexicon.letters.following(letters, forms), chances)
        return {chr(code or 32): sums.item(code) / total for code in np.flatnonzero(sums).tolist()}

    def chance(self, letters: str, *, is_whole: bool) -> float:
        """Of this folded word, or of any that begins so."""
        if is_whole:
            known = letters in self._lexicon.forms_of
            candidates = [self._candidate(letters, fit=1)] if known else []
            self._sharpen(candidates, 1)
            return sum(candidate.score for candidate in candidates)
        return float(self._blend.take(self._lexicon.letters.beginning(letters)).sum())

    def likeliest(self, typed: str, count: int, *, mends: bool = True) -> list[tuple[str, float]]:
        """The best words, given their first letters, each with its probability.

        Corrections take only the places that words which fit the letters leave empty, and a
        real word gets none.
        """
        lexicon, letters = self._lexicon, fold(typed)
        capitals = Capitals.of(self._line + " " * (self._place != "line"), typed, lexicon.casing)
        forms, fit = lexicon.letters.matching(letters)
        fits = fit == 1
        if capitals.leading:
            stray = _STRAY_CAPITALS[min(capitals.leading, 2)]
            fit = np.where(lexicon.leading_capitals[forms] < capitals.leading, fit * stray, fit)
        all_fit = fits.all()  # as before the second letter, where copying them would be slow
        fitting = slice(None) if all_fit else fits
        best, total = self._best(forms[fitting], fit[fitting], count)
        if not all_fit and not lexicon.letters.is_whole(letters):
            room = count - len(best) if mends else 0
            if room and (is_real_word(letters) or begins_swear_word(letters)):
                room = 0
            corrections, more = self._best(forms[~fits], fit[~fits], room)
            total += more
            best += [each for each in corrections if each.score > _WORTH_MENDING * total]
        scores = accumulate(map(_score, best), min)  # a correction never outranks a word that fits
        return [
            (self._written(candidate, capitals), score / (total + 1e-300))
            for candidate, score in zip(best, scores, strict=True)
        ]

    def _best(self, forms: Indices, fit: Floats, count: int) -> tuple[list[_Candidate], float]:
        """The leaders among these forms, and the score of them all."""
        scores = (self._blend if len(forms) == len(self._blend) else self._blend.take(forms)) * fit
        if not count:
            return [], float(scores.sum())
        top = _largest(scores, count + _SPARE)
        words = [self._lexicon.words[form] for form in forms[top].tolist()]
        fits = dict(zip(words, fit[top].tolist(), strict=True))
        candidates = [self._candidate(word, fit) for word, fit in fits.items()]
        others = max(float(scores.sum()) - sum(map(_score, candidates)), 0)
        self._sharpen(candidates, count)
        return _leaders(candidates, count), others + sum(map(_score, candidates))

    def _written(self, candidate: _Candidate, capitals: Capitals) -> str:
        """Its likeliest form, of those with the capitals that were typed if there are any."""
        lexicon, indices = self._lexicon, [form.index for form in candidate.forms]
        index = indices[0]
        if len(indices) > 1:
            chances = self._network_weight * np.array([f.probability for f in candidate.forms])
            chances += self._floor_weight * lexicon.floors[indices]
            # Histories count words and not forms, so their part goes by how often each is used.
            counts = lexicon.counts[indices]
            chances += (candidate.score / candidate.fit - chances.sum()) * counts / counts.sum()
            chances += [leading_capitals(lexicon.forms[i]) >= capitals.leading for i in indices]
            index = indices[int(chances.argmax())]
        return capitals.applied(lexicon.written(lexicon.forms[index], self._place))

    def _candidate(self, word: str, fit: float) -> _Candidate:
        shares, tokens = self._spellings.first_shares, self._spellings.first_tokens
        indices = self._lexicon.forms_of[word]
        forms = [
            _Form(i, self._guesses.item(i), shares.item(i), (tokens.item(i),)) for i in indices
        ]
        return _Candidate(forms, fit, fit * sum(map(self._blend.item, indices)))

    def _sharpen(self, candidates: list[_Candidate], count: int) -> None:
        """Earlier keys leave steps to reuse, but never change which are taken."""
        for _ in range(self._network.affordable_steps):
            leaders = map(_Candidate.likeliest, _leaders(candidates, count))
            unsure = {
                form.branch for form in leaders if form.share < _SURE and form.branch[-1] != END
            }
            if not unsure:
                return
            if new := [branch for branch in unsure if branch not in self._branches]:
                before = [self._branches[branch[:-1]] for branch in new]
                after = self._network.within_words([branch[-1] for branch in new], before)
                self._branches.update(zip(new, after, strict=True))
            for candidate in candidates:
                for form in candidate.forms:
                    if form.branch in unsure:
                        self._deepen(candidate, form)

    def _deepen(self, candidate: _Candidate, form: _Form) -> None:
        """Put the network's odds of the form's next token in place of the counts'."""
        token, share = self._spellings.at(form.index, depth=len(form.branch))
        factor = self._branches[form.branch].next_token.item(token) * share / form.share
        change = candidate.fit * self._network_weight * form.probability * (factor - 1)
        candidate.score = max(candidate.score + change, 0)
        form.probability, form.share = form.probability * factor, share
        form.branch += (token,)


_score = attrgetter("score")


def _leaders(candidates: list[_Candidate], count: int) -> list[_Candidate]:
    return sorted(candidates, key=_score, reverse=True)[:count]


def _largest(scores: Floats, count: int) -> Indices:
    """Their indices, in order. A glance at some scores rules out nearly all the rest."""
    glance = np.sort(scores[: 50 * count])  # the commonest words come first
    (rivals,) = np.nonzero(scores >= (glance[-count] if len(glance) >= count else 0))
    return np.sort(rivals[np.argsort(-scores[rivals], kind="stable")[:count]])
