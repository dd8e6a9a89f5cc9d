"""A trained responder: what `ownword.load` and `ownword.train_responder` return."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self, TypedDict, Unpack, overload

import msgspec
import numpy as np

from ownword.errors import require, require_known
from ownword.model import Model
from ownword.modelfile import Arrays, Graph, ModelFile
from ownword.networks.config import ResponderShape
from ownword.responder.data import MOST_CHARACTERS, PairOptions, Pairs, read_pairs
from ownword.responder.evaluation import ReplyScores, reply_scores
from ownword.runtime.decoding import Decoder, Opening
from ownword.runtime.sampling import Decoding
from ownword.runtime.sequences import WholeSequences, on_all_cores
from ownword.runtime.session import Precision
from ownword.runtime.stepper import Stepper
from ownword.text.files import PathLike, one_line
from ownword.text.sentences import SentenceTokenizer
from ownword.text.tokenizers import END, Ids
from ownword.training.report import ExampleReport

if TYPE_CHECKING:
    from torch import nn

BEAM = 5


class SearchOptions(TypedDict, total=False):
    greedy: bool
    beam: int | None
    max_tokens: int | None


@dataclass(frozen=True, eq=False, repr=False)
class Responder(Model):
    """A seq2seq model: an encoder and a decoder, with attention."""

    kind = "responder"

    shape: ResponderShape
    source: SentenceTokenizer
    target: SentenceTokenizer
    longest: int  # target in training, in tokens
    weights: Arrays
    graphs: dict[str, Graph]
    training: ExampleReport | None = None
    precision: Precision = "int8"

    @overload
    def respond(self, text: str, **options: Unpack[SearchOptions]) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def respond(self, text: Iterable[str], **options: Unpack[SearchOptions]) -> list[str]: ...
    def respond(
        self, text: str | Iterable[str], **options: Unpack[SearchOptions]
    ) -> str | list[str]:
        """The reply to a text, or to each of many. An empty text gets an empty one."""
        require_known(options, SearchOptions.__annotations__)
        search = Decoding.checked(options)
        texts = [one_line(each) for each in ([text] if isinstance(text, str) else text)]
        require(
            max(map(len, texts), default=0) <= MOST_CHARACTERS,
            f"a request has over {MOST_CHARACTERS:,} characters",
            "split it into sentences",
        )
        width = 1 if search.greedy else search.beam or BEAM
        reply = partial(self._reply, self._encoder, self._step, width, options.get("max_tokens"))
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

    def _details(self) -> dict[str, Any]:
        return {
            **asdict(self.shape),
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
        return ModelFile(self.kind, description, self.weights, self.graphs)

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
            msgspec.convert(saved["training"], ExampleReport | None),
            precision,
        )

    def __repr__(self) -> str:
        return f"<Responder: {self.shape}>"

    def _module(self) -> nn.Module:
        from ownword.networks.seq2seq import Seq2SeqNetwork

        return Seq2SeqNetwork(self.shape)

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
