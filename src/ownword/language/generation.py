"""Generating text: from a prompt and decoding options to what is written."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, TypedDict

from ownword.errors import Template, require
from ownword.language.prompt import Prompt
from ownword.runtime.decoding import Decoder, SamplingLoop
from ownword.runtime.sampling import Decoding, RepetitionPenalty, Sampler
from ownword.runtime.stepper import Stepper
from ownword.text.corpus import Layout
from ownword.text.encoding import clean
from ownword.text.files import check_lengths
from ownword.text.tokenizers import END, Tokenizer

_NARROW_BEAM = Template("{beam} must be at least the number of samples")
_SAMPLES_AT_ONCE = 256
_WORTH_A_LOOP = 256  # tokens; fewer do not pay for opening its session


class DecodingOptions(TypedDict, total=False):
    max_tokens: int
    temperature: float | None
    top_k: int | None
    top_p: float | None
    greedy: bool
    beam: int | None
    seed: int | None
    repetition_penalty: float | None
    stop: str | Sequence[str] | None


class Continuation:
    """What follows a prompt, piece by piece. It ends before the first of the `stops`."""

    def __init__(self, pieces: Iterable[str], stops: list[str], most: int) -> None:
        self._pieces, self._stops, self._most = pieces, stops, most
        self.tokens = 0
        self.reason: Literal["stop", "length"] | None = None  # once it has ended

    def __iter__(self) -> Iterator[str]:
        stops, waiting = self._stops, ""
        held = max(map(len, stops), default=1) - 1  # characters that may yet begin a stop
        for piece in self._pieces:
            self.tokens += 1
            waiting += piece
            if stops and (places := [waiting.find(stop) for stop in stops if stop in waiting]):
                waiting, self.reason = waiting[: min(places)], "stop"
                break
            if (ready := len(waiting) - held) > 0:
                yield waiting[:ready]
                waiting = waiting[ready:]
        if waiting:
            yield waiting
        self.reason = self.reason or ("length" if self.tokens == self._most else "stop")


class Generation:
    """One prompt, read once, with the options for continuing it."""

    def __init__(
        self,
        step: Stepper,
        tokenizer: Tokenizer,
        layout: Layout,
        prompt: str,
        options: DecodingOptions,
        loop: Callable[[], SamplingLoop | None],
    ) -> None:
        self._decoding = decoding = Decoding.checked(options)
        self._tokenizer, self.prompt = tokenizer, clean(prompt)
        check_lengths([self.prompt])
        self._start = start = Prompt(self.prompt, tokenizer, step)
        self._length = decoding.max_tokens + start.is_open
        self._choose, penalty = Sampler(decoding, len(tokenizer)), None
        if decoding.repetition_penalty > 1:
            read = tokenizer.encode(self.prompt).tolist()
            penalty = RepetitionPenalty(decoding.repetition_penalty, read)
            if not start.is_open:  # or the prompt's own last word would be taken for a repeat
                penalty(start.opening.log_probs[None], [[]])
        self._decoder = Decoder(step, tokenizer.banned, END if layout == "lines" else None, penalty)
        is_plain = layout == "stream" and not (penalty or self._choose.truncates)
        self._loop = loop if is_plain and self._length >= _WORTH_A_LOOP else None

    def one(self) -> Continuation:
        """A sample is drawn only as it is read, in constant memory."""
        if self._decoding.beam:  # nothing is certain until the search ends
            return self.several(1)[0]
        if loop := self._loop and self._loop():
            return self._continuation(loop.sample(self._start.opening, self._choose, self._length))
        steps = self._decoder.sample(self._start.opening, self._choose, 1, self._length)
        return self._continuation(token for _, (token,) in steps)

    def several(self, count: int) -> list[Continuation]:
        beam, opening = self._decoding.beam, self._start.opening
        require(count >= 1, "the number of samples must be at least 1")
        require(count <= (beam or count), _NARROW_BEAM)
        sequences = self._decoder.beam_search(opening, beam, self._length)[:count] if beam else []
        while not beam and (missing := min(count - len(sequences), _SAMPLES_AT_ONCE)):
            batch: list[list[int]] = [[] for _ in range(missing)]
            for rows, tokens in self._decoder.sample(opening, self._choose, missing, self._length):
                for row, token in zip(rows, tokens, strict=True):
                    batch[row].append(token)
            sequences += batch
        return list(map(self._continuation, sequences))

    def _continuation(self, tokens: Iterable[int]) -> Continuation:
        return Continuation(self._spelt(tokens), self._decoding.stops, self._decoding.max_tokens)

    def _spelt(self, tokens: Iterable[int]) -> Iterator[str]:
        """A piece for each token that counts. The end of the prompt's last word may not."""
        start, spelling, tokens = self._start, self._tokenizer.spelling, iter(tokens)
        if (first := next(tokens, None)) is None:
            return
        last, begun = self.prompt, start.first_spelling(first)
        if not start.is_open:
            yield (last := begun)
            begun = ""
        for token in tokens:
            yield (last := begun + spelling(token, begun or last))
            begun = ""
        if begun:
            yield begun
