"""The functions that open and train models.

Training has one shape: make a `Run`, read the data, and only then import the module that needs
PyTorch. So every mistake is refused at once. Each takes the arguments of `Run`, which are `resume`,
`force`, `on_progress` and `started`, and the fields of its options class.
"""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args, overload

from ownword.audio.recordings import Recordings, find_clips
from ownword.classifier.config import ClassifierOptions
from ownword.classifier.examples import ExampleOptions, Labelled, read_examples
from ownword.classifier.model import Classifier
from ownword.errors import Template, option, require, require_extra
from ownword.language.config import SETTLED_BY_A_BASE, TrainOptions
from ownword.language.data import read_corpus
from ownword.language.model import LanguageModel
from ownword.modelfile import ModelFile, kind_of
from ownword.profile.bans import Bans
from ownword.profile.model import LearningModel
from ownword.profile.store import Profile
from ownword.responder.config import ResponderOptions
from ownword.responder.data import PairOptions, Pairs, read_pairs
from ownword.responder.model import Responder
from ownword.runtime.session import Precision
from ownword.text.files import Files, PathLike, as_paths, lines_of, one_line, read_text
from ownword.text.table import RowOptions, refuse_table_options
from ownword.training.launch import launch
from ownword.training.options import Options
from ownword.training.run import Run
from ownword.voice.base import BaseRecogniser
from ownword.voice.biasing import Words
from ownword.voice.data import MOST_CORRECTIONS, usable_utterances
from ownword.voice.model import Voice, load_voice
from ownword.wake.config import WakeOptions
from ownword.wake.model import WakeWord

AnyModel = LanguageModel | Classifier | Responder | Voice | WakeWord
KINDS = (LanguageModel.kind, Classifier.kind, Responder.kind, Voice.kind, WakeWord.kind)


@overload
def load(
    path: PathLike | None = None,
    precision: Precision = "int8",
    *,
    profile: str,
    swearing: bool = False,
    large: bool = False,
    large_from: PathLike | None = None,
) -> LearningModel: ...
@overload
def load(
    path: None = None,
    precision: Precision = "int8",
    *,
    profile: str | None = None,
    swearing: bool = False,
    large: bool = False,
    large_from: PathLike | None = None,
) -> LanguageModel: ...
@overload
def load(
    path: PathLike,
    precision: Precision = "int8",
    *,
    profile: str | None = None,
    swearing: bool = False,
    large: bool = False,
    large_from: PathLike | None = None,
) -> Any: ...
def load(
    path: PathLike | None = None,
    precision: Precision = "int8",
    *,
    profile: str | None = None,
    swearing: bool = False,
    large: bool = False,
    large_from: PathLike | None = None,
) -> AnyModel:
    """Open a model of any kind, or the bundled English model.

    With a profile it can `learn`, and with `swearing` it suggests swear words too. With `large`,
    the large model is mixed in. That is fetched once, unless `large_from` is a folder with a copy.
    """
    if profile is not None or swearing or large or large_from:
        options = {"swearing": swearing, "large": large}
        return load_language(path, precision, profile, large_from=large_from, **options)
    return load_kind(path, precision, *KINDS)  # type: ignore[no-any-return]


def load_kind(path: PathLike | None, precision: Precision, *kinds: str) -> Any:
    """A model of any other kind is refused."""
    choices = get_args(Precision)
    require(precision in choices, f"precision must be one of: {', '.join(choices)}")
    if path is None:
        return LanguageModel.load(None, precision)
    file = ModelFile.read(Path(path), *kinds)
    if file.kind == Classifier.kind:
        return Classifier.from_file(file)
    if file.kind == WakeWord.kind:
        return WakeWord.from_file(file)
    if file.kind == Responder.kind:
        return Responder.from_file(file, precision)
    if file.kind == Voice.kind:
        require(precision == "int8", "a voice runs only in int8", "leave out the precision")
        return Voice.from_file(file)
    return LanguageModel.from_file(file, precision)


def load_language(
    path: PathLike | None,
    precision: Precision,
    profile: str | None,
    *,
    swearing: bool = False,
    large: bool = False,
    large_from: PathLike | None = None,
) -> LanguageModel:
    model: LanguageModel = load_kind(path, precision, LanguageModel.kind)
    model = model.with_swearing() if swearing else model
    if large or large_from:
        from ownword.language.large.model import LargeModel  # slow to import

        model = replace(model, large=LargeModel.load(large_from))
    return model if profile is None else LearningModel(model, Profile(profile))


def load_wake(path: PathLike | None) -> WakeWord | None:
    return None if path is None else WakeWord.from_file(ModelFile.read(Path(path), WakeWord.kind))


def load_words(path: PathLike | None, profile: str | None = None) -> Words | None:
    """What steers a transcription: a language model, or a file with a phrase on each line."""
    if path is None and profile is None:
        return None
    if path is None or kind_of(Path(path)):  # what was said is written, swearing or not
        return load_language(path, "int8", profile, swearing=True)
    require(
        profile is None, Template("{profile} goes with a language model, and {} is a list", path)
    )
    return lines_of(read_text(Path(path)))


def _base_model(base: PathLike | LanguageModel | None) -> LanguageModel:
    """Without a profile's words, which are never part of a saved model."""
    if isinstance(base, LanguageModel):
        return base.base if isinstance(base, LearningModel) else base
    is_bundled = str(base) == "english" and not Path("english").is_file()
    return LanguageModel.load(None if is_bundled else base)


def train(
    files: Files | None = None,
    output: PathLike | None = None,
    *,
    text: str | Iterable[str] | None = None,
    valid: PathLike | None = None,
    valid_text: str | Iterable[str] | None = None,
    words: PathLike | None = None,
    base: PathLike | LanguageModel | None = None,
    encoding: str | None = None,
    **options: Any,
) -> LanguageModel:
    """Train a language model on files and folders, or on `text` (a string, or lines).

    It fine-tunes `base`, if there is one; "english" is the bundled model.
    With `output` the model is saved there and the run can be resumed. See `TrainOptions`.
    """
    if launch().rank:
        from ownword.language.train import follow

        return follow(Options.checked({"device": options.get("device")}).device)
    sources = None if files is None else as_paths(files)
    run = Run(TrainOptions, output, [*(sources or []), valid, words, base], **options)
    for name in SETTLED_BY_A_BASE if base else []:
        require(
            options.get(name) is None, Template("{base} settles {}", option(name)), "leave it out"
        )
    start = None if base is None else _base_model(base)
    with read_corpus(run, sources, text, valid, valid_text, words, encoding, start) as corpus:
        from ownword.language.train import train

        return train(run, corpus)


def personalize(
    files: Files | None = None,
    output: PathLike | None = None,
    *,
    text: str | Iterable[str] | None = None,
    base: PathLike | LanguageModel | None = None,
    profile: str | None = None,
    author: str | None = None,
    unclear: Any = "ask",
    encoding: str | None = None,
    **options: Any,
) -> LanguageModel:
    """Fine-tune a model on one person's writing, less the words that `profile` has forgotten."""
    from ownword.language.personal.data import Writing, read_own_words  # slow to import
    from ownword.text.authorship import Authorship

    sources = None if files is None else as_paths(files)
    authorship, run = Authorship(author, unclear), Run(Options, output, sources or [], **options)
    forgotten = Bans() if profile is None else Profile(profile).bans()
    if isinstance(base, LearningModel):
        forgotten |= base.profile.bans()
    start = _base_model(base)
    known = start.known_words().without(forgotten)
    whole = read_own_words(sources, text, encoding, run.files, authorship)
    writing = Writing.prepare(whole, known, forgotten, authorship)
    from ownword.language.personal.train import train

    return train(run, replace(start, lexicon=known), writing)


def train_classifier(
    examples: Labelled | Any,  # or a `Grammar`, which is slow to import
    output: PathLike | None = None,
    *,
    base: PathLike | LanguageModel | None = None,
    **options: Any,
) -> Classifier:
    """Learn from a table, a folder of recordings, (input, label) pairs or sentence templates.

    Texts start from the language model `base`; by default the English one, if they are English.
    See `ClassifierOptions` and `ExampleOptions`.
    """
    from ownword.classifier.data import dataset_of  # slow to import
    from ownword.classifier.sampling import sampled_examples
    from ownword.classifier.slots.grammar import Grammar, grammar_in

    run = Run(ClassifierOptions, output, [examples, base], ExampleOptions, **options)
    grammar = examples if isinstance(examples, Grammar) else grammar_in(examples)
    if grammar:
        refuse_table_options(run.reading)
        found = sampled_examples(grammar, LanguageModel.load(), run.seed)
    else:
        found = read_examples(examples, **run.reading)
    run.protect(example.input for example in found if isinstance(example.input, Path))
    start = None if base is None else _base_model(base)
    data = dataset_of(found, run.options, start, LanguageModel.load, grammar)
    from ownword.classifier.train import train

    return train(run, data)


def train_responder(
    source: Pairs, target: PathLike | None = None, output: PathLike | None = None, **options: Any
) -> Responder:
    """Learn from two parallel files, a table or pairs. See `ResponderOptions` and `PairOptions`."""
    run = Run(ResponderOptions, output, [source, target], PairOptions, **options)
    require_extra("train", "sacrebleu")
    pairs = read_pairs(source, target, **run.reading)
    from ownword.responder.train import train

    return train(run, pairs)


def enroll(
    recordings: Recordings,
    output: PathLike | None = None,
    *,
    base: PathLike | Voice | None = None,
    recogniser: PathLike | None = None,
    start: bool = True,
    quick: bool = False,
    **options: Any,
) -> Voice:
    """Adapt the voice `base` to some recordings. Without one, adapt the starting voice, if `start`.

    `quick` adds a few corrected clips to a voice in seconds. See `RowOptions`.
    """
    require_extra("voice")
    run = Run(Options, output, [base], RowOptions, **options)
    voice = (
        base if isinstance(base, Voice) else load_voice(base, recogniser=recogniser, start=start)
    )
    clips = find_clips(recordings, dated=True, **run.reading)
    run.protect(file for clip in clips for file in (clip.audio, clip.text_file))
    require(
        not quick or len(clips) <= MOST_CORRECTIONS,
        Template("{quick=True} takes up to {} clips", MOST_CORRECTIONS),
        "give only the new ones",
        "leave it out",
    )
    utterances = usable_utterances(clips, fewest=1) if quick else usable_utterances(clips)
    with run.untimed():
        voice.base.prepare()
    from ownword.voice.train import train

    return train(run, voice, utterances, quick=quick)


def train_wake(
    recordings: Recordings | None = None,
    output: PathLike | None = None,
    *,
    phrase: str | None = None,
    second_look: bool = True,
    recogniser: PathLike | None = None,
    **options: Any,
) -> WakeWord:
    """Learn a wake word from 3 to 10 recordings of it, or from the typed `phrase` alone.

    With `second_look`, the recogniser checks each waking, if it can make the phrase out.
    """
    from ownword.wake import takes  # slow to import

    require_extra("voice", "torch", "av")
    run = Run(WakeOptions, output, [], RowOptions, **options)
    require(
        recordings is not None or phrase is not None, Template("give recordings, or a {phrase}")
    )
    clips = [] if recordings is None else takes.wake_clips(recordings, phrase, **run.reading)
    run.protect([recordings, *(file for clip in clips for file in (clip.audio, clip.text_file))])
    phrase = (
        next((clip.text for clip in clips if clip.text), None)
        if phrase is None
        else one_line(phrase)
    )
    if phrase is not None:
        takes.check_phrase(phrase)
    recorded = [] if recordings is None else takes.recorded_takes(clips)
    base = BaseRecogniser.find(recogniser) if phrase and second_look else None
    with run.untimed():
        takes.fetch(base, with_voices=not recorded)
    found = takes.takes_for(phrase or "", recorded, base, run.seed)
    from ownword.wake.train import train

    return train(run, found)
