"""How ownword was installed, and so the command that adds an extra to it."""

import json
import shutil
import sys
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

# The modules that show each extra to be there.
EXTRAS = {
    "serve": ["fastapi", "uvicorn", "python_multipart"],
    "speak": ["piper_tts", "av"],
    "listen": ["av"],
    "train": ["torch"],
    "voice": ["torch", "av", "jiwer", "whisper_normalizer"],
    "plot": ["matplotlib"],
    "sklearn": ["sklearn"],
}
_WITH_PYTORCH = {"train", "voice", "sklearn"}
_CPU_BUILDS = "--extra-index-url https://download.pytorch.org/whl/cpu"


@cache  # the page asks often, and a new package is not used before a restart
def missing_extras() -> dict[str, str]:
    """Those that the page can use, each with the command that adds it."""
    lacking = [extra for extra in ("listen", "speak", "train", "voice") if not _has(extra)]
    return {extra: command_to_add(extra) for extra in lacking}


def command_to_add(extra: str) -> str:
    """It brings no CUDA to a computer without a GPU."""
    home = Path(sys.prefix)
    if not any((home / note).exists() for note in ("uv-receipt.toml", "pipx_metadata.json")):
        return _with_pip(extra)
    # These two tools make the environment afresh, so what it has must be named again.
    every = sorted({extra, *filter(_has, EXTRAS)})
    whole = '"' + " @ ".join(filter(None, [f"ownword[{','.join(every)}]", _source()])) + '"'
    if (home / "uv-receipt.toml").exists():
        backend = " --torch-backend auto" * bool(_WITH_PYTORCH.intersection(every))
        return (
            f"uv tool install --python {sys.version_info[0]}.{sys.version_info[1]}{backend} {whole}"
        )
    return f"pipx install --force {whole}" + f' --pip-args="{_CPU_BUILDS}"' * _is_spared(every)


def _with_pip(extra: str) -> str:
    wanted = f'install "ownword[{extra}]"'
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    if not find_spec("pip"):  # as in an environment that uv made
        return f"uv pip {wanted} --python {python} --torch-backend auto"
    return f"{python} -m pip {wanted}" + f" {_CPU_BUILDS}" * _is_spared([extra])


def _has(extra: str) -> bool:
    return all(map(find_spec, EXTRAS[extra]))


def _is_spared(extras: Iterable[str]) -> bool:
    """Only on Linux does the usual PyTorch come with CUDA."""
    is_needless = sys.platform == "linux" and not shutil.which("nvidia-smi")
    return is_needless and bool(_WITH_PYTORCH.intersection(extras))


def _source() -> str:
    """The wheel, folder or repository that it came from, as the installer noted it."""
    from importlib.metadata import distribution  # slow to import

    origin = json.loads(distribution("ownword").read_text("direct_url.json") or "{}")
    control = origin.get("vcs_info", {})
    revision = f"@{control['commit_id']}" if control else ""
    return f"{control['vcs'] + '+' if control else ''}{origin.get('url', '')}{revision}"
