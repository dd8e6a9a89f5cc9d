"""Fetching a model's files from Hugging Face, going on from wherever an earlier try stopped.

The client's own downloads start again from nothing, and one that is killed leaves its part behind.
"""

import hashlib
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ownword.errors import OwnwordError, Template, option
from ownword.output import move, remove
from ownword.pretrained.checkpoint import FILES

Report = Callable[[float], None]  # the share of a file that is here

_LARGE = 50_000_000  # bytes; the progress of smaller files is not worth reporting

log = logging.getLogger(__name__)


class DownloadError(OwnwordError):
    """A published model could not be fetched."""


@dataclass(frozen=True)
class Release:
    name: str
    revision: str
    size: str
    option: str  # the one that names a folder with a copy
    files: tuple[str, ...] = FILES


def in_hub_cache(release: Release) -> Path | None:
    """The folder of its files, if the client's own cache has them all."""
    _without_telemetry()
    from huggingface_hub import try_to_load_from_cache

    name, revision = release.name, release.revision
    cached = [try_to_load_from_cache(name, file, revision=revision) for file in release.files]
    return Path(str(cached[0])).parent if all(isinstance(path, str) for path in cached) else None


def download(release: Release, folder: Path, report: Report | None = None) -> Path:
    """The folder that has the files: the client's cache if it has them all, or else this one."""
    if cached := in_hub_cache(release):
        return cached
    from huggingface_hub import hf_hub_url

    name, revision = release.name, release.revision
    with _explained(release, "try again, which goes on from there"):
        for file in release.files:
            if not (path := folder / file).exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                _fetch(hf_hub_url(name, file, revision=revision), path, report or _Tenths())
    return folder


def check_reachable(release: Release) -> None:
    """It asks for one file's size, and fetches nothing."""
    _without_telemetry()
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    with _explained(release, "check the connection to the internet"):
        url = hf_hub_url(release.name, release.files[0], revision=release.revision)
        get_hf_file_metadata(url, token=False, timeout=15)


def _without_telemetry() -> None:
    """The client reads this as it is imported."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


@contextmanager
def _explained(release: Release, remedy: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the client passes on those of several network libraries
        cause = str(error).strip().partition("\n")[0]
        copy = Template("name a copy of it with {}", option(release.option))
        raise DownloadError(f"cannot download {release.name}: {cause}", remedy, copy) from error


def _fetch(url: str, path: Path, report: Report) -> None:
    from huggingface_hub import constants, get_hf_file_metadata, get_session

    timeout, client = constants.HF_HUB_DOWNLOAD_TIMEOUT, get_session()  # it follows redirects
    about = get_hf_file_metadata(url, token=False, timeout=timeout)
    part, size = path.with_name(path.name + ".part"), about.size or 0
    with part.open("ab") as file:
        if not 0 < file.tell() == size:
            headers = {"Range": f"bytes={file.tell()}-"} if 0 < file.tell() < size else {}
            with client.stream("GET", url, headers=headers, timeout=timeout) as response:
                if response.raise_for_status().status_code != 206:  # so it is sending the whole
                    file.seek(file.truncate(0))
                for block in response.iter_bytes():
                    file.write(block)
                    if size > _LARGE:
                        report(file.tell() / size)
    with part.open("rb") as whole:
        has_digest = len(about.etag or "") == 64  # a large file's tag is its SHA-256
        is_sound = not has_digest or hashlib.file_digest(whole, "sha256").hexdigest() == about.etag
    if not is_sound:
        remove(part)
        raise OwnwordError(f"{path.name} arrived damaged")
    move(part, path)


class _Tenths:
    reported = 0

    def __call__(self, share: float) -> None:
        if (tenths := int(10 * share)) > self.reported:
            self.reported = tenths
            log.info("Fetched %d%%.", 10 * tenths)
