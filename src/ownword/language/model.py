"""A trained language model: what `ownword.load` and `ownword.train` return."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypedDict, Unpack, overload

from ownword.errors import require
from ownword.inputs.corpus import Layout, arrange
from ownword.inputs.text import PathLike, clean, gather
from ownword.inputs.tokenizers import END, Tokenizer
from ownword.language.evaluation import Evaluation, evaluate, score_lines
from ownword.language.prompt import Prompt
from ownword.language.report import TrainingReport
from ownword.modelfile import FORMAT_VERSION, Arrays, Graph, ModelFile
from ownword.networks.settings import Architecture
from ownword.output import check_writable
from ownword.runtime.decoding import Decoder
from ownword.runtime.sampling import Decoding, Sampler
from ownword.runtime.session import Precision
from ownword.runtime.stepper import Stepper

KIND = "language model"
_SAMPLES_AT_ONCE = 256
_WORTH_SPREADING = 1_500_000  # weights; for fewer, waking other cores costs more than it saves


class DecodingOptions(TypedDict, total=False):
    max_tokens: int
    temperature: float | None
    top_k: int | None
    top_p: float | None
    greedy: bool
    beam: int | None
    seed: int | None


@dataclass(frozen=True, eq=False, repr=False)
class LanguageModel:
    """Using a model never changes it, so threads can share one."""

    architecture: Architecture
    tokenizer: Tokenizer
    layout: Layout
    weights: Arrays
    graphs: dict[str, Graph]
    training: TrainingReport | None = None
    precision: Precision = "int8"

    @overload
    def generate(self, prompt: str = "", **options: Unpack[DecodingOptions]) -> str: ...
    @overload
    def generate(
        self, prompt: str = "", *, n: int, **options: Unpack[DecodingOptions]
    ) -> list[str]: ...
    def generate(
        self, prompt: str = "", *, n: int | None = None, **options: Unpack[DecodingOptions]
    ) -> str | list[str]:
        """The prompt and its continuation; with `n`, a list of that many."""
        decoding = Decoding(**options)
        count = 1 if n is None else n
        require(count >= 1, "the number of samples must be at least 1")
        require(count <= (decoding.beam or count), "--beam must be at least the number of samples")
        start = self._read(prompt)
        length = decoding.max_tokens + start.is_open
        sequences: list[list[int]] = []
        if decoding.beam:
            sequences = self._decoder.beam_search(start.opening, decoding.beam, length)[:count]
        else:
            choose = Sampler(decoding, len(self.tokenizer))
            while missing := min(count - len(sequences), _SAMPLES_AT_ONCE):
                batch: list[list[int]] = [[] for _ in range(missing)]
                for rows, tokens in self._decoder.sample(start.opening, choose, missing, length):
                    for row, token in zip(rows, tokens, strict=True):
                        batch[row].append(token)
                sequences += batch
        texts = ["".join(self._spell(start, tokens)) for tokens in sequences]
        return texts[0] if n is None else texts

    def stream(self, prompt: str = "", **options: Unpack[DecodingOptions]) -> Iterator[str]:
        """What `generate` returns, piece by piece as it is written, in constant memory."""
        decoding = Decoding(**options)
        if decoding.beam:  # nothing is certain until the search ends
            return iter([self.generate(prompt, **options)])
        start = self._read(prompt)
        choose = Sampler(decoding, len(self.tokenizer))
        steps = self._decoder.sample(start.opening, choose, 1, decoding.max_tokens + start.is_open)
        return self._spell(start, (token for _, (token,) in steps))

    @overload
    def score(self, text: str) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def score(self, text: Iterable[str]) -> list[float]: ...
    def score(self, text: str | Iterable[str]) -> float | list[float]:
        """The log-probability, in nats, of a line or of each of many. Higher is likelier.

        A line is read from a fresh state and includes its end. A text of several lines gets
        the sum of theirs.
        """
        if isinstance(text, str):
            return self.score([text])[0]
        texts = [clean(part).removesuffix("\n").split("\n") for part in text]
        scores = score_lines(self._step, self.tokenizer, [line for part in texts for line in part])
        return [sum(map(scores.__getitem__, lines)) for lines in texts]

    def evaluate(
        self,
        files: PathLike | Iterable[PathLike] | None = None,
        *,
        text: str | Iterable[str] | None = None,
        encoding: str | None = None,
    ) -> Evaluation:
        """How well the model predicts some files, or `text`, read as it read its training text."""
        whole = arrange(gather(files, text, encoding), self.layout)
        return evaluate(self._step, self.tokenizer, self.layout, whole)

    def info(self) -> dict[str, Any]:
        """What the model is and how it was trained, ready for JSON."""
        return {
            "kind": KIND,
            "format_version": FORMAT_VERSION,
            **asdict(self.architecture),
            "parameters": sum(weight.size for weight in self.weights.values()),
            "tokens": self.tokenizer.kind,
            "layout": self.layout,
            "training": self.training and asdict(self.training),
        }

    def plot(self, path: PathLike, *, force: bool = False) -> None:
        """Draw the learning curves to a .png, .svg or .pdf file."""
        from ownword.training.curves import draw_curves

        draw_curves(self.training.history if self.training else [], Path(path), force=force)

    def save(self, path: PathLike, *, force: bool = False) -> None:
        check_writable(Path(path), replace=force)
        self.as_file().write(Path(path))

    def as_file(self) -> ModelFile:
        description = {
            "architecture": asdict(self.architecture),
            "tokenizer": self.tokenizer.as_json(),
            "layout": self.layout,
            "training": self.training and asdict(self.training),
        }
        return ModelFile(KIND, description, self.weights, self.graphs)

    @classmethod
    def load(cls, path: PathLike, precision: Precision = "int8") -> Self:
        file = ModelFile.read(Path(path), KIND)
        require(precision in file.graphs, f"precision must be one of: {', '.join(file.graphs)}")
        saved = file.description
        return cls(
            Architecture(**saved["architecture"]),
            Tokenizer.from_json(saved["tokenizer"]),
            saved["layout"],
            file.weights,
            file.graphs,
            saved["training"] and TrainingReport.from_json(saved["training"]),
            precision,
        )

    def __repr__(self) -> str:
        return f"<LanguageModel: {self.architecture}, {self.tokenizer.kind}, {self.layout}>"

    def _read(self, prompt: str) -> Prompt:
        return Prompt(clean(prompt), self.tokenizer, self._decoder)

    def _spell(self, start: Prompt, tokens: Iterable[int]) -> Iterator[str]:
        if last := start.text:
            yield last
        for index, token in enumerate(tokens):
            piece = self.tokenizer.spelling(token, last) if index else start.first_spelling(token)
            if piece:
                yield (last := piece)

    @cached_property
    def _step(self) -> Stepper:
        """One core a call. Scoring runs such calls side by side."""
        return Stepper(self.graphs[self.precision], self.weights)

    @cached_property
    def _decoder(self) -> Decoder:
        banned = slice(1, 1 + len(self.tokenizer.stand_ins))
        is_large = self.architecture.active_weights > _WORTH_SPREADING
        graph = self.graphs[self.precision]
        step = Stepper(graph, self.weights, parallel=True) if is_large else self._step
        return Decoder(step, banned, END if self.layout == "lines" else None)
