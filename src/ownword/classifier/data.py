"""What a classifier learns from: a dataset for each kind of input."""

import logging
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ownword.classifier.augment import augmented
from ownword.classifier.config import (
    ENCODER_DEFAULTS,
    SLOT_DEFAULTS,
    SOUND_DEFAULTS,
    TEMPLATE_DEFAULTS,
    TEXT_DEFAULTS,
    VECTOR_DEFAULTS,
    ClassifierOptions,
    InputDefaults,
)
from ownword.classifier.examples import Example, kind_of_input
from ownword.classifier.features import (
    Features,
    SoundFeatures,
    TextFeatures,
    VectorFeatures,
    WordFeatures,
    frames_of,
    power_of,
    readable,
    vectors_of,
)
from ownword.classifier.negatives import gibberish, random_letters, sound_negative, text_negative
from ownword.classifier.slots.grammar import Grammar
from ownword.classifier.slots.negation import Negations
from ownword.classifier.slots.tagging import TagSet
from ownword.errors import Advice, Template, require
from ownword.language.encoder import SentenceEncoder, english_encoder
from ownword.modelfile import Arrays
from ownword.networks.config import Architecture
from ownword.runtime.sequences import Sequences
from ownword.text.tokenizers import END, Tokenizer, TokenKind

Rows = NDArray[np.intp]

_LONGEST_TEXT = 256  # tokens to learn from at once
_TEXT_NEGATIVES = 2000
_FEWEST_NEGATIVES = (
    14  # in a batch; a small one is made up with random letters, or few would be seen
)
_ENGLISH_LETTERS_A_TOKEN = 2.6  # or more; other languages fall apart into scraps

log = logging.getLogger(__name__)


class PretrainedModel(Protocol):
    """A language model to start from."""

    @property
    def architecture(self) -> Architecture: ...
    @property
    def tokenizer(self) -> Tokenizer: ...
    @property
    def weights(self) -> Arrays: ...
    def generate(self, *, n: int, max_tokens: int, seed: int) -> list[str]: ...


class ClassifierDataset(ABC):
    defaults: InputDefaults
    base: PretrainedModel | None = None
    encoder: SentenceEncoder | None = None  # to start from, while the base writes the negatives
    features: Features
    sequences: Sequences  # as the model will be given them
    threshold: float  # the least fit to accept
    negations: Negations | None = None
    tags: TagSet | None = None
    grammar: Grammar | None = None

    def __init__(self, examples: Sequence[Example]) -> None:
        self.labels = sorted({example.label for example in examples})
        require(
            len(self.labels) > 1 or isinstance(self, CommandDataset),
            f'every example has the label "{"".join(self.labels)}"',
            "give at least two labels",
        )
        numbers = {label: number for number, label in enumerate(self.labels)}
        self.targets = np.array([numbers[example.label] for example in examples], np.int64)

    @property
    def lengths(self) -> list[int]:
        """As they are learnt from."""
        return list(map(len, self.sequences))

    @abstractmethod
    def batch(self, rows: Rows, negatives: int, rng: Generator) -> Sequences:
        """These examples, perhaps augmented, and then so many negatives."""


class TextDataset(ClassifierDataset):
    defaults = TEXT_DEFAULTS
    threshold = 0.3
    reads: ClassVar[type[TextFeatures]] = TextFeatures

    def __init__(
        self,
        examples: Sequence[Example],
        base: PretrainedModel | None,
        tokens: TokenKind,
        seed: int,
        encoder: SentenceEncoder | None = None,
    ) -> None:
        super().__init__(examples)
        self.base, texts = base, [example.input for example in examples]
        if encoder:
            self.encoder, self.defaults = encoder, ENCODER_DEFAULTS
            features = self.reads(**vars(encoder.tokenizer))
        elif base:
            features = self.reads(base.tokenizer, folds_case=base.tokenizer.kind != "char")
        else:  # characters are for the likes of molecules, in which case matters
            features = self.reads.learn(texts, tokens, folds_case=tokens != "char")
        self.features, self.sequences = features, features(texts)
        self.negations = Negations.learn(
            ((each.input, each.slots, each.label) for each in examples),
            is_strict=isinstance(self, CommandDataset),
        )
        rng = np.random.default_rng(seed)
        made = [gibberish(features.tokenizer, rng) for _ in range(_TEXT_NEGATIVES // 4)]
        fillers = base.generate(n=_TEXT_NEGATIVES, max_tokens=14, seed=seed) if base else made * 3
        made += [text_negative(texts[rng.integers(len(texts))], each, rng) for each in fillers]
        own = {sequence.tobytes() for sequence in self.sequences}
        self._negatives, self._letters = (
            [ids for ids in features(texts) if ids.tobytes() not in own]
            for texts in (made, [random_letters(rng) for _ in range(_TEXT_NEGATIVES)])
        )

    @property
    def lengths(self) -> list[int]:
        return [min(length, _LONGEST_TEXT) for length in super().lengths]

    def batch(self, rows: Rows, negatives: int, rng: Generator) -> Sequences:
        batch = []
        for ids in map(self.sequences.__getitem__, rows):
            start = rng.integers(max(len(ids) - _LONGEST_TEXT, 0) + 1)
            batch.append(ids[start : start + _LONGEST_TEXT])
        room = max(*map(len, batch), 6) - 1  # a longer negative would pad the whole batch
        for pool, count in [
            (self._negatives, negatives),
            (self._letters, _FEWEST_NEGATIVES - negatives),
        ]:
            chosen = rng.integers(len(pool) or 1, size=max(count, 0) if pool else 0)
            batch += [np.append(pool[row][:-1][:room], np.int32(END)) for row in chosen]
        return batch


class CommandDataset(TextDataset):
    """Texts with slots, or drawn from templates."""

    reads = WordFeatures
    features: WordFeatures
    tags: TagSet

    def __init__(
        self,
        examples: Sequence[Example],
        base: PretrainedModel | None,
        tokens: TokenKind,
        seed: int,
        grammar: Grammar | None,
    ) -> None:
        super().__init__(examples, base, tokens, seed)
        self.grammar, self.tags = grammar, TagSet.learn(s for each in examples for s in each.slots)
        self.defaults = TEMPLATE_DEFAULTS if grammar else SLOT_DEFAULTS
        if grammar:  # whose own words count, and not their variations
            self.negations = Negations.learn(
                (
                    (text, [], label)
                    for label, blocks in grammar.blocks.items()
                    for block in blocks
                    for text in ["", *block.phrases, *block.values]
                ),
                is_strict=True,
            )
        self.word_of_token, self.word_tags = [], []
        for example in examples:
            words = self.features.words(example.input)
            require(
                len(words.ids) <= _LONGEST_TEXT,
                f"{example.name} has over {_LONGEST_TEXT} tokens, which is too long for slots",
                "split it into sentences",
            )
            self.word_of_token.append(words.starts.searchsorted(range(len(words.ids)), "right") - 1)
            self.word_tags.append(np.array([*self.tags.tags_of(words.spans, example.slots), 0]))


class SoundDataset(ClassifierDataset):
    defaults = SOUND_DEFAULTS
    features: SoundFeatures

    def __init__(self, examples: Sequence[Example]) -> None:
        powers = {}
        for example, power in readable(examples, power_of).items():
            if power.max() > power.min():
                powers[example] = power
            else:
                log.warning("Skipped: %s is silent", example.name)
        lost = {example.label for example in examples} - {example.label for example in powers}
        require(
            not lost, f"no recording of {', '.join(sorted(lost))} can be used", "record it again"
        )
        super().__init__(list(powers))
        # Few commands make narrow negatives, which leave more strangers with a good fit.
        self.threshold = round(0.35 + 0.6 / len(self.labels), 2)
        self._powers = list(powers.values())
        self.features = SoundFeatures.learn(self._powers)
        self.sequences = [self.features.scaled(frames_of(power)) for power in self._powers]

    def batch(self, rows: Rows, negatives: int, rng: Generator) -> Sequences:
        powers = [self._powers[row] for row in rows]
        for row in rng.choice(rows, negatives):
            others = rng.choice(np.flatnonzero(self.targets != self.targets[row]), 3)
            powers.append(sound_negative(self._powers[row], [self._powers[o] for o in others], rng))
        return [self.features.scaled(frames_of(augmented(power, rng))) for power in powers]


class VectorDataset(ClassifierDataset):
    """Nothing is known of what the vectors mean, so there are no negatives."""

    defaults = VECTOR_DEFAULTS
    threshold = 0.5

    def __init__(self, examples: Sequence[Example]) -> None:
        super().__init__(examples)
        inputs: list[Any] = [vectors_of(example.input) for example in examples]
        self.features = VectorFeatures.learn(inputs)
        self.sequences = self.features(inputs)

    def batch(self, rows: Rows, negatives: int, rng: Generator) -> Sequences:
        return [self.sequences[row] for row in rows]


def dataset_of(
    examples: Sequence[Example],
    options: ClassifierOptions,
    base: PretrainedModel | None,
    english: Callable[[], PretrainedModel],
    grammar: Grammar | None = None,
) -> ClassifierDataset:
    """Texts start from `base`, or else from the English model if it suits them."""
    kind, is_reshaped = (
        kind_of_input(examples[0].input),
        options.cell or options.hidden or options.tokens,
    )
    require(
        not (base and options.from_scratch),
        Template("{base} and {from_scratch} exclude each other"),
        "choose one",
    )
    require(
        not (base and is_reshaped),
        Template("{base} settles {cell}, {hidden} and {tokens}"),
        "leave them out",
    )
    _warn_of_mislabelling(Counter(example.label for example in examples))
    if kind != "text":
        require(
            not (base or options.tokens),
            Template("{base} and {tokens} are for text"),
            "leave them out",
        )
        return SoundDataset(examples) if kind == "sound" else VectorDataset(examples)
    if is_default := not (base or options.from_scratch or is_reshaped):
        base = _if_suited(english(), [example.input for example in examples])
    tokens = options.tokens or "subword"
    if grammar or any(example.slots for example in examples):
        return CommandDataset(examples, base, tokens, options.seed, grammar)
    takes_encoder = is_default and base and options.bidirectional is not False
    return TextDataset(
        examples, base, tokens, options.seed, english_encoder() if takes_encoder else None
    )


def _if_suited(english: PretrainedModel, texts: Sequence[str]) -> PretrainedModel | None:
    sample = " " + " ".join(texts[:: 1 + len(texts) // 1000])[:100_000].lower()
    if len(sample) < _ENGLISH_LETTERS_A_TOKEN * len(english.tokenizer.encode(sample)):
        log.info("Starting from nothing, as the texts are not like English.")
        return None
    log.info(Advice("Starting from a model of English", Template("{from_scratch=True} would not.")))
    return english


def _warn_of_mislabelling(counts: Counter[str]) -> None:
    spellings: dict[str, str] = {}
    for label in counts:
        if (first := spellings.setdefault(label.casefold(), label)) != label:
            log.warning('"%s" and "%s" are taken for different labels.', first, label)
    if lone := [label for label, count in counts.items() if count == 1]:
        log.warning("%s labels have only one example, such as %s.", len(lone), lone[0])
