"""A trained language model: what `ownword.load` and `ownword.train` return."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack, get_args, overload

import msgspec

from ownword.errors import OwnwordError, Template, require
from ownword.language.embedding import Embedder, TextPooling, states_graph
from ownword.language.encoder import english_encoder
from ownword.language.evaluation import Evaluation, PersonalReport, TrainingReport, evaluate
from ownword.language.generation import DecodingOptions, Generation
from ownword.language.prediction.cursor import Suggestion
from ownword.language.prediction.keystrokes import Keystrokes, count_keystrokes
from ownword.language.prediction.lexicon import Lexicon
from ownword.language.prediction.network import Network
from ownword.language.prediction.phrasebook import Phrasebook
from ownword.language.prediction.session import Session
from ownword.language.probabilities import Prediction, next_tokens, predictions, score_lines
from ownword.language.scanning.layouts import ScanLayout, arranged
from ownword.language.scanning.simulator import ScanCost, simulate
from ownword.model import Model
from ownword.modelfile import FORMAT_VERSION, Arrays, Graph, ModelFile, nested, under
from ownword.networks.config import Architecture
from ownword.runtime.decoding import SamplingLoop
from ownword.runtime.session import Precision
from ownword.runtime.stepper import Floats, Stepper
from ownword.text.corpus import Layout, arrange
from ownword.text.encoding import clean
from ownword.text.files import Files, PathLike, gather, lines_of
from ownword.text.tokenizers import END, Tokenizer

if TYPE_CHECKING:  # it would slow the start of every command
    from torch import nn

    from ownword.language.large.model import LargeModel

ENGLISH = Path(__file__).with_name("english.ownword")
_LEXICON = "lexicon/"
_WORTH_SPREADING = 10_000_000  # weights; for fewer, waking other cores costs more than it saves


@dataclass(frozen=True, eq=False, repr=False)
class LanguageModel(Model):
    kind = "language model"

    architecture: Architecture
    tokenizer: Tokenizer
    layout: Layout
    weights: Arrays
    graphs: dict[str, Graph]
    training: TrainingReport | None = None
    precision: Precision = "int8"
    lexicon: Lexicon | None = None
    personal: PersonalReport | None = None
    format_version: int = FORMAT_VERSION
    reads_turns: bool = False  # whether it was trained to follow a conversation
    large: LargeModel | None = None  # mixed into suggestions; never part of its file
    is_bundled: bool = False  # the English model as it comes, for which the encoder embeds

    def suggest(self, text: str, k: int = 5, after: str | None = None) -> list[str]:
        """The likeliest whole words, to finish the one being typed or to come next.

        `after` is the conversation so far: a turn on each line, the partner's last.
        """
        return self._session.suggest(text, k, after)

    def suggestions(self, text: str, k: int = 5, after: str | None = None) -> list[Suggestion]:
        """The same words, each with its probability and the span that it replaces."""
        return self._session.suggestions(text, k, after)

    def phrase(self, text: str, after: str | None = None) -> Suggestion | None:
        """The rest of a saved phrase, or two or more words that the model is confident of."""
        return self._session.phrase(text, after)

    def expand(self, initials: str, k: int = 5, after: str | None = None) -> list[str]:
        """Whole phrases from their words' first letters, as "iwtgtb" or "i w t g t bath"."""
        return self._session.expand(initials, k, after)

    def replies(self, after: str, k: int = 3) -> list[str]:
        """Short replies that are unlike: a yes, a no and something else, where those are apt."""
        return self._session.replies(after, k)

    def own_words(self) -> list[str]:
        """Those that are far commoner here than in the English model, such as names."""
        return self.known_words().peculiar_forms(LanguageModel.load().known_words())

    def word_logprob(
        self, before: str, letters: str, *, is_whole: bool, after: str | None = None
    ) -> float:
        """With `own_words`, what lets this model steer a transcription."""
        return self._quick_session.word_logprob(before, letters, is_whole=is_whole, after=after)

    def end_chance(self, text: str) -> float:
        """That a sentence ends with these words. It tells a pause for breath from a last one."""
        return self._quick_session.end_chance(text)

    def session(self) -> Session:
        """The methods above, for one typist who waits for no other."""
        return Session(self._network, self.known_words, self.phrasebook, self.large)

    def phrasebook(self) -> Phrasebook:
        """Only a profile has phrases."""
        return Phrasebook()

    def with_swearing(self) -> LanguageModel:
        """The same model, but that it suggests swear words too."""
        return replace(self, lexicon=self.known_words().with_swearing(self.tokenizer))

    def known_words(self) -> Lexicon:
        if not self.lexicon:
            raise OwnwordError("this model has no list of words to suggest", "train it again")
        return self.lexicon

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
        generation = self.generation(prompt, **options)
        if n is None:
            return generation.prompt + "".join(generation.one())
        return [generation.prompt + "".join(each) for each in generation.several(n)]

    def stream(self, prompt: str = "", **options: Unpack[DecodingOptions]) -> Iterator[str]:
        """What `generate` returns, piece by piece as it is written, in constant memory."""
        generation = self.generation(prompt, **options)
        return chain(filter(None, [generation.prompt]), generation.one())

    def generation(self, prompt: str, **options: Unpack[DecodingOptions]) -> Generation:
        return Generation(
            self._writing_step, self.tokenizer, self.layout, prompt, options, lambda: self._loop
        )

    @overload
    def score(self, text: str, *, prompt: str = "", end: bool = True) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def score(self, text: Iterable[str], *, prompt: str = "", end: bool = True) -> list[float]: ...
    def score(
        self, text: str | Iterable[str], *, prompt: str = "", end: bool = True
    ) -> float | list[float]:
        """The log-probability, in nats, of a line or of each of many. Higher is likelier.

        A line is read from a fresh state, after the `prompt`, and includes its `end`. A text of
        several lines gets the sum of theirs.
        """
        if isinstance(text, str):
            return self.score([text], prompt=prompt, end=end)[0]
        texts = list(map(_lines_to_score, text))
        lines = [line for part in texts for line in part]
        scores = score_lines(self._step, self.tokenizer, lines, clean(prompt), end=end)
        return [sum(map(scores.__getitem__, lines)) for lines in texts]

    def token_logprobs(
        self, text: str, *, prompt: str = "", end: bool = True
    ) -> list[tuple[str, float]]:
        """Each token with its log-probability. They add up to the `score`."""
        lines = (line + "\n" * end for line in _lines_to_score(text))
        found = (each for line in lines for each in self.predictions(line, prompt=prompt))
        return [(each.token, each.logprob) for each in found]

    def next_token_logprobs(self, prompt: str = "", k: int | None = None) -> dict[str, float]:
        """The log-probability of every token that might come next, or of `k`; likeliest first."""
        require(k is None or k >= 1, Template("{k} must be at least 1"))
        return next_tokens(self._step, self.tokenizer, clean(prompt), k or len(self.tokenizer))

    def predictions(self, text: str, *, prompt: str = "", k: int = 0) -> list[Prediction]:
        """Each token of one running text, with the `k` likeliest in its place."""
        return list(predictions(self._step, self.tokenizer, clean(text), clean(prompt), k))

    def embed(self, text: str | Iterable[str], *, pooling: TextPooling | None = None) -> Floats:
        """A text's vector; for many texts, a row for each.

        It pools the last layer's states. The English model leaves it to the sentence encoder,
        unless a `pooling` is named.
        """
        if isinstance(text, str):
            return self.embed([text], pooling=pooling)[0]  # type: ignore[no-any-return]
        if self.is_bundled and pooling is None:
            return english_encoder()(list(text))
        return self._embedder(list(text), pooling or "weighted")

    def export(self, folder: PathLike, *, force: bool = False) -> None:
        """Write `model.onnx` and `tokenizer.json`, which other programs can run."""
        from ownword.runtime.standalone import export  # onnx is slow to import

        facts = {
            "layout": self.layout,
            "end_token": END,
            "first_allowed": self.tokenizer.banned.stop,
        }
        export(Path(folder), self.graphs["float32"], self.weights, self.tokenizer, facts, force)

    def evaluate(
        self,
        files: Files | None = None,
        *,
        text: str | Iterable[str] | None = None,
        encoding: str | None = None,
    ) -> Evaluation:
        """How well the model predicts some files, or `text`, read as it read its training text."""
        whole = arrange(gather(files, text, encoding), self.layout)
        return evaluate(self._step, self.tokenizer, self.layout, whole)

    def keystrokes(
        self,
        files: Files | None = None,
        *,
        text: str | Iterable[str] | None = None,
        encoding: str | None = None,
        key_errors: float = 0,
    ) -> Keystrokes:
        """The keys that five suggestions save on each line, if this share of letters is wrong."""
        lines = lines_of(gather(files, text, encoding))
        return count_keystrokes(self.session().suggest, lines, key_errors)

    def scanning(
        self,
        files: Files | None = None,
        *,
        text: str | Iterable[str] | None = None,
        encoding: str | None = None,
        layout: ScanLayout = "likelihood",
        mistimed: float = 0,
    ) -> ScanCost:
        """The steps and presses that each line takes with one switch, if this share is mistimed."""
        layouts, session = get_args(ScanLayout), self.session()
        require(layout in layouts, f"the layout must be one of: {', '.join(layouts)}")
        lines = lines_of(gather(files, text, encoding))
        return simulate(
            lambda typed, passed: arranged(session, layout, typed, None, passed), lines, mistimed
        )

    def _details(self) -> dict[str, Any]:
        return {
            **asdict(self.architecture),
            "tokens": self.tokenizer.kind,
            "layout": self.layout,
            "words": len(self.lexicon.forms_of) if self.lexicon else 0,
            "training": self.training and asdict(self.training),
            "personal": self.personal and asdict(self.personal),
        }

    def as_file(self) -> ModelFile:
        words, word_arrays = self.lexicon.saved() if self.lexicon else (None, {})
        description = {
            "architecture": asdict(self.architecture),
            "tokenizer": self.tokenizer.as_json(),
            "layout": self.layout,
            "training": self.training and asdict(self.training),
            "lexicon": words,
            "reads_turns": self.reads_turns,
            "personal": self.personal and asdict(self.personal),
        }
        arrays = self.weights | nested(_LEXICON, word_arrays)
        return ModelFile(self.kind, description, arrays, self.graphs)

    @classmethod
    def load(cls, path: PathLike | None = None, precision: Precision = "int8") -> Self:
        file = ModelFile.read(ENGLISH if path is None else Path(path), cls.kind)
        return replace(cls.from_file(file, precision), is_bundled=path is None)

    @classmethod
    def from_file(cls, file: ModelFile, precision: Precision) -> Self:
        saved = file.description
        words, personal = saved.get("lexicon"), saved.get("personal")  # format 1 has neither
        return cls(
            Architecture(**saved["architecture"]),
            Tokenizer.from_json(saved["tokenizer"]),
            saved["layout"],
            {name: array for name, array in file.weights.items() if not name.startswith(_LEXICON)},
            file.graphs,
            msgspec.convert(saved["training"], TrainingReport | None),
            precision,
            words and Lexicon.from_saved(words, under(_LEXICON, file.weights)),
            msgspec.convert(personal, PersonalReport | None),
            file.version,
            saved.get("reads_turns", False),
        )

    def __repr__(self) -> str:
        return f"<LanguageModel: {self.architecture}, {self.tokenizer.kind}, {self.layout}>"

    def _module(self) -> nn.Module:
        from ownword.networks.language import LanguageNetwork

        return LanguageNetwork(self.architecture)

    @cached_property
    def _step(self) -> Stepper:
        """One core a call. Scoring runs such calls side by side."""
        return Stepper(self.graphs[self.precision], self.weights)

    @cached_property
    def _embedder(self) -> Embedder:
        graph = states_graph(self.graphs, self.precision)
        return Embedder(graph, self.weights, self.tokenizer, self.architecture)

    @cached_property
    def _network(self) -> Network:
        size = self.architecture.active_weights
        return Network(self._step, self.tokenizer, self.layout, size, self.reads_turns)

    @cached_property
    def _session(self) -> Session:
        return self.session()

    @cached_property
    def _quick_session(self) -> Session:
        """Speech cannot wait for the large model."""
        return Session(self._network, self.known_words)

    @cached_property
    def _writing_step(self) -> Stepper:
        is_large = self.architecture.active_weights > _WORTH_SPREADING
        graph = self.graphs[self.precision]
        return Stepper(graph, self.weights, parallel=True) if is_large else self._step

    @cached_property
    def _loop(self) -> SamplingLoop | None:
        graph = self.graphs.get(f"sampling/{self.precision}")
        if not graph or self._writing_step is not self._step:  # it would have only one core
            return None
        return SamplingLoop(graph, self.weights, self.tokenizer.banned)


def _lines_to_score(text: str) -> list[str]:
    return clean(text).removesuffix("\n").split("\n")
