"""The entry points that join one feature to another."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, overload

from ownword.errors import require
from ownword.inputs.text import PathLike, lines_of, read_text
from ownword.language import model as language
from ownword.language.model import ENGLISH, LanguageModel
from ownword.modelfile import ModelFile, kind_of
from ownword.profile.model import LearningModel
from ownword.profile.store import Profile
from ownword.runtime.session import Precision
from ownword.voice import model as voice
from ownword.voice.model import Voice
from ownword.voice.steering import Words


@overload
def load(
    path: PathLike | None = None, precision: Precision = "int8", *, profile: str
) -> LearningModel: ...
@overload
def load(
    path: None = None, precision: Precision = "int8", *, profile: str | None = None
) -> LanguageModel: ...
@overload
def load(path: PathLike, precision: Precision = "int8", *, profile: str | None = None) -> Any: ...
def load(
    path: PathLike | None = None, precision: Precision = "int8", *, profile: str | None = None
) -> LanguageModel | Voice:
    """Open a model of any kind, or the bundled English model. With a profile it can `learn`."""
    if profile is not None:
        return load_language(path, precision, profile)
    file = ModelFile.read(ENGLISH if path is None else Path(path), language.KIND, voice.KIND)
    if file.kind == voice.KIND:
        require(precision == "int8", "a voice runs only in int8; leave out the precision")
        return Voice.from_file(file)
    return LanguageModel.from_file(file, precision)


def load_language(
    path: PathLike | None, precision: Precision, profile: str | None
) -> LanguageModel:
    model = LanguageModel.load(path, precision)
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
    files: PathLike | Iterable[PathLike] | None = None,
    output: PathLike | None = None,
    *,
    base: PathLike | LanguageModel | None = None,
    profile: str | None = None,
    **options: Any,
) -> LanguageModel:
    """Adapt a model to one person's writing, leaving out the words that `profile` has forgotten."""
    from ownword.language.personal import personalize as personal  # its readers are slow to import

    forgotten = set() if profile is None else Profile(profile).forgotten()
    if isinstance(base, LearningModel):
        forgotten |= base.profile.forgotten()
        base = base.base
    return personal.personalize(files, output, base=base, leave_out=forgotten, **options)
