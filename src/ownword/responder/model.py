"""A trained responder: what `ownword.load` and `ownword.train_responder` return."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from typing import Any, Self, Unpack, overload

import numpy as np

from ownword.errors import require
from ownword.inputs.pairs import MOST_CHARACTERS, PairOptions, Pairs, read_pairs
from ownword.inputs.sentences import SentenceTokenizer
from ownword.inputs.text import PathLike, one_line
from ownword.inputs.tokenizers import END, Ids
from ownword.modelfile import FORMAT_VERSION, Arrays, Graph, ModelFile
from ownword.networks.settings import ResponderShape
from ownword.responder.evaluation import ReplyScores, reply_scores
from ownword.runtime.decoding import Decoder, Opening
from ownword.runtime.sampling import Decoding
from ownword.runtime.sequences import WholeSequences, on_all_cores
from ownword.runtime.session import Precision
from ownword.runtime.stepper import Stepper
from ownword.training.saved import Saved
from ownword.training.settings import Check, ExampleReport

KIND = "responder"
BEAM = 5


@dataclass(frozen=True, eq=False, repr=False)
class Responder(Saved):
    """Using one never changes it, so threads can share it."""

    shape: ResponderShape
    source: SentenceTokenizer
    target: SentenceTokenizer
    longest: int  # target in training, in tokens
    weights: Arrays
    graphs: dict[str, Graph]
    training: ExampleReport | None = None
    precision: Precision = "int8"

    @overload
    def respond(  # type: ignore[overload-overlap]
        self, text: str, *, greedy: bool = ..., beam: int | None = ..., max_tokens: int | None = ...
    ) -> str: ...
    @overload
    def respond(
        self,
        text: Iterable[str],
        *,
        greedy: bool = ...,
        beam: int | None = ...,
        max_tokens: int | None = ...,
    ) -> list[str]: ...
    def respond(
        self,
        text: str | Iterable[str],
        *,
        greedy: bool = False,
        beam: int | None = None,
        max_tokens: int | None = None,
    ) -> str | list[str]:
        """The reply to a text, or to each of many. An empty text gets an empty one."""
        Decoding(1 if max_tokens is None else max_tokens, greedy=greedy, beam=beam)  # checks them
        texts = [one_line(each) for each in ([text] if isinstance(text, str) else text)]
        require(
            max(map(len, texts), default=0) <= MOST_CHARACTERS,
            f"a request has over {MOST_CHARACTERS:,} characters; split it into sentences",
        )
        width = 1 if greedy else beam or BEAM
        reply = partial(self._reply, self._encoder, self._step, width, max_tokens)
        sources = self.source.encode([each for each in texts if each])
        found = iter(on_all_cores(reply, sources))
        replies = [next(found) if each else "" for each in texts]
        return replies[0] if isinstance(text, str) else replies

    def evaluate(
        self,
        source: Pairs,
        target: PathLike | None = None,
        *,
        greedy: bool = False,
        beam: int | None = None,
        **options: Unpack[PairOptions],
    ) -> ReplyScores:
        """Compare replies with the targets of some pairs, given as for training."""
        sources, targets = zip(*read_pairs(source, target, **options), strict=True)
        return reply_scores(self.respond(sources, greedy=greedy, beam=beam), list(targets))

    def info(self) -> dict[str, Any]:
        return {
            "kind": KIND,
            "format_version": FORMAT_VERSION,
            **asdict(self.shape),
            "parameters": sum(weight.size for weight in self.weights.values()),
            "tokens": self.target.tokenizer.kind,
            "training": self.training and asdict(self.training),
        }

    def as_file(self) -> ModelFile:
        description = {
            "shape": asdict(self.shape),
            "source": self.source.as_json(),
            "target": self.target.as_json(),
            "longest": self.longest,
            "training": self.training and asdict(self.training),
        }
        return ModelFile(KIND, description, self.weights, self.graphs)

    @classmethod
    def from_file(cls, file: ModelFile, precision: Precision) -> Self:
        saved = file.description
        return cls(
            ResponderShape(**saved["shape"]),
            SentenceTokenizer.from_json(saved["source"]),
            SentenceTokenizer.from_json(saved["target"]),
            saved["longest"],
            file.weights,
            file.graphs,
            saved["training"] and ExampleReport.from_json(saved["training"]),
            precision,
        )

    def __repr__(self) -> str:
        return f"<Responder: {self.shape}>"

    def _history(self) -> list[Check]:
        return self.training.history if self.training else []

    def _reply(
        self, encode: WholeSequences, step: Stepper, width: int, most: int | None, source: Ids
    ) -> str:
        (memory,) = encode.batch([source])
        decoder = Decoder(partial(step, memory=memory), self.target.tokenizer.banned, END)
        log_probs, state = decoder.predict(np.array([END]), step.initial_state())
        log_probs[0, END] = -np.inf  # no target was empty
        opening = Opening(log_probs[0], state, np.zeros(len(self.target), np.int64))
        length = most or max(self.longest, 2 * len(source)) + 10
        return self.target.decode(decoder.beam_search(opening, width, length)[0])

    @cached_property
    def _encoder(self) -> WholeSequences:
        return WholeSequences(self.graphs["encoder"], self.weights)

    @cached_property
    def _step(self) -> Stepper:
        return Stepper(self.graphs[self.precision], self.weights)
