"""The entry points that join a model to a profile."""

from collections.abc import Iterable
from typing import Any, overload

from ownword.inputs.text import PathLike
from ownword.language.model import LanguageModel
from ownword.profile.model import LearningModel
from ownword.profile.store import Profile
from ownword.runtime.session import Precision


@overload
def load(
    path: PathLike | None = None, precision: Precision = "int8", *, profile: str
) -> LearningModel: ...
@overload
def load(
    path: PathLike | None = None, precision: Precision = "int8", *, profile: str | None = None
) -> LanguageModel: ...
def load(
    path: PathLike | None = None, precision: Precision = "int8", *, profile: str | None = None
) -> LanguageModel:
    """Open a model file, or the bundled English model. With a profile it can `learn`."""
    model = LanguageModel.load(path, precision)
    return model if profile is None else LearningModel(model, Profile(profile))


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
