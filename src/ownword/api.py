"""The entry points that join one feature to another."""

from pathlib import Path
from typing import Any, get_args, overload

from ownword.encoder import model as classifier
from ownword.encoder.model import Classifier
from ownword.errors import require
from ownword.inputs.examples import Labelled
from ownword.inputs.text import Files, PathLike, lines_of, read_text
from ownword.language import model as language
from ownword.language.model import ENGLISH, LanguageModel
from ownword.modelfile import ModelFile, kind_of
from ownword.output import check_not_an_input
from ownword.profile.bans import Bans
from ownword.profile.model import LearningModel
from ownword.profile.store import Profile
from ownword.responder import model as responder
from ownword.responder.model import Responder
from ownword.runtime.session import Precision
from ownword.voice import model as voice
from ownword.voice.model import Voice
from ownword.voice.steering import Words

AnyModel = LanguageModel | Classifier | Responder | Voice
KINDS = (language.KIND, classifier.KIND, responder.KIND, voice.KIND)


@overload
def load(
    path: PathLike | None = None,
    precision: Precision = "int8",
    *,
    profile: str,
    swearing: bool = False,
) -> LearningModel: ...
@overload
def load(
    path: None = None,
    precision: Precision = "int8",
    *,
    profile: str | None = None,
    swearing: bool = False,
) -> LanguageModel: ...
@overload
def load(
    path: PathLike,
    precision: Precision = "int8",
    *,
    profile: str | None = None,
    swearing: bool = False,
) -> Any: ...
def load(
    path: PathLike | None = None,
    precision: Precision = "int8",
    *,
    profile: str | None = None,
    swearing: bool = False,
) -> AnyModel:
    """Open a model of any kind, or the bundled English model.

    With a profile it can `learn`, and with `swearing` it suggests swear words too.
    """
    if profile is not None or swearing:
        return load_language(path, precision, profile, swearing=swearing)
    return load_kind(path, precision, *KINDS)  # type: ignore[no-any-return]


def load_kind(path: PathLike | None, precision: Precision, *kinds: str) -> Any:
    """A model of any other kind is refused."""
    choices = get_args(Precision)
    require(precision in choices, f"precision must be one of: {', '.join(choices)}")
    file = ModelFile.read(ENGLISH if path is None else Path(path), *kinds)
    if file.kind == classifier.KIND:
        return Classifier.from_file(file)
    if file.kind == responder.KIND:
        return Responder.from_file(file, precision)
    if file.kind == voice.KIND:
        require(precision == "int8", "a voice runs only in int8; leave out the precision")
        return Voice.from_file(file)
    return LanguageModel.from_file(file, precision)


def load_language(
    path: PathLike | None, precision: Precision, profile: str | None, *, swearing: bool = False
) -> LanguageModel:
    model: LanguageModel = load_kind(path, precision, language.KIND)
    model = model.with_swearing() if swearing else model
    return model if profile is None else LearningModel(model, Profile(profile))


def load_words(path: PathLike | None, profile: str | None = None) -> Words | None:
    """What steers a transcription: a language model, or a file with a phrase on each line."""
    if path is None and profile is None:
        return None
    if path is None or kind_of(Path(path)):
        return load_language(path, "int8", profile)
    require(profile is None, f"--profile goes with a language model, and {path} is a list")
    return lines_of(read_text(Path(path)))


def personalize(
    files: Files | None = None,
    output: PathLike | None = None,
    *,
    base: PathLike | LanguageModel | None = None,
    profile: str | None = None,
    **options: Any,
) -> LanguageModel:
    """Adapt a model to one person's writing, leaving out the words that `profile` has forgotten."""
    from ownword.language.personal import personalize as personal  # its readers are slow to import

    forgotten = Bans() if profile is None else Profile(profile).bans()
    if isinstance(base, LearningModel):
        forgotten |= base.profile.bans()
        base = base.base
    return personal.personalize(files, output, base=base, leave_out=forgotten, **options)


def train_classifier(
    examples: Labelled,
    output: PathLike | None = None,
    *,
    base: PathLike | LanguageModel | None = None,
    from_scratch: bool = False,
    **options: Any,
) -> Classifier:
    """Learn from a table, a folder of recordings or (input, label) pairs, and return the model.

    Texts start from the language model `base`; by default the English one, if they are English.
    `options` are the fields of `ClassifierOptions` and `ExampleOptions`, and those of `train`.
    """
    from ownword.encoder import train  # what it needs would slow every command's start

    require(not (base and from_scratch), "--base and --from-scratch exclude each other; choose one")
    if base is not None and not isinstance(base, LanguageModel):
        check_not_an_input(Path(output or ""), [Path(base)])
        base = LanguageModel.load(base)
    english = None if from_scratch else LanguageModel.load
    return train.train_classifier(examples, output, base, english, **options)
