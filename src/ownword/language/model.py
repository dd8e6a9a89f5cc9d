"""A trained language model: what `ownword.load` and `ownword.train` return."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypedDict, Unpack, get_args, overload

import msgspec

from ownword.errors import OwnwordError, Template, require
from ownword.language.embedding import Embedder, TextPooling, states_graph
from ownword.language.evaluation import (
    Evaluation,
    PersonalReport,
    TrainingReport,
    evaluate,
    score_lines,
)
from ownword.language.prediction.cursor import Suggestion
from ownword.language.prediction.keystrokes import Keystrokes, count_keystrokes
from ownword.language.prediction.lexicon import Lexicon
from ownword.language.prediction.network import Network
from ownword.language.prediction.phrasebook import Phrasebook
from ownword.language.prediction.session import Session
from ownword.language.prompt import Prompt
from ownword.language.scanning.layouts import ScanLayout, arranged
from ownword.language.scanning.simulator import ScanCost, simulate
from ownword.model import Model
from ownword.modelfile import FORMAT_VERSION, Arrays, Graph, ModelFile, nested, under
from ownword.networks.config import Architecture
from ownword.runtime.decoding import Decoder
from ownword.runtime.sampling import Decoding, Sampler
from ownword.runtime.session import Precision
from ownword.runtime.stepper import Floats, Stepper
from ownword.text.corpus import Layout, arrange
from ownword.text.encoding import clean
from ownword.text.files import Files, PathLike, check_lengths, gather, lines_of
from ownword.text.tokenizers import END, Tokenizer

if TYPE_CHECKING:  # it would slow the start of every command
    from ownword.language.large.model import LargeModel

ENGLISH = Path(__file__).with_name("english.ownword")
_LEXICON = "lexicon/"
_NARROW_BEAM = Template("{beam} must be at least the number of samples")
_SAMPLES_AT_ONCE = 256
_WORTH_SPREADING = 10_000_000  # weights; for fewer, waking other cores costs more than it saves


class DecodingOptions(TypedDict, total=False):
    max_tokens: int
    temperature: float | None
    top_k: int | None
    top_p: float | None
    greedy: bool
    beam: int | None
    seed: int | None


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
        decoding = Decoding.checked(options)
        count = 1 if n is None else n
        require(count >= 1, "the number of samples must be at least 1")
        require(count <= (decoding.beam or count), _NARROW_BEAM)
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
        decoding = Decoding.checked(options)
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

    def embed(self, text: str | Iterable[str], *, pooling: TextPooling = "weighted") -> Floats:
        """A text's vector, from the last layer's states; for many texts, a row for each."""
        if isinstance(text, str):
            return self._embedder([text], pooling)[0]  # type: ignore[no-any-return]
        return self._embedder(list(text), pooling)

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
        return cls.from_file(
            ModelFile.read(ENGLISH if path is None else Path(path), cls.kind), precision
        )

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

    def _read(self, prompt: str) -> Prompt:
        check_lengths([prompt := clean(prompt)])
        return Prompt(prompt, self.tokenizer, self._writing_step)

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
    def _decoder(self) -> Decoder:
        end = END if self.layout == "lines" else None
        return Decoder(self._writing_step, self.tokenizer.banned, end)
