"""How ownword was installed, and so the command that adds an extra to it."""

import json
import shutil
import sys
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

# A module that shows each extra to be there.
EXTRAS = {
    "serve": "fastapi",
    "speak": "piper_tts",
    "listen": "av",
    "train": "torch",
    "voice": "jiwer",
    "plot": "matplotlib",
    "sklearn": "sklearn",
}
_WITH_PYTORCH = {"train", "voice", "sklearn"}
_CPU_BUILDS = "--extra-index-url https://download.pytorch.org/whl/cpu"


@cache  # the page asks often, and a new package is not used before a restart
def missing_extras() -> dict[str, str]:
    """Those that the page can use, each with the command that adds it."""
    needs = {"listen": ["av"], "speak": ["piper_tts", "av"], "voice": ["torch", "av", "jiwer"]}
    return {name: command_to_add(name) for name in needs if not all(map(find_spec, needs[name]))}


def command_to_add(*extras: str) -> str:
    """It brings no CUDA to a computer without a GPU."""
    home = Path(sys.prefix)
    if not any((home / note).exists() for note in ("uv-receipt.toml", "pipx_metadata.json")):
        command = f'"{sys.executable}" -m pip install "ownword[{",".join(extras)}]"'
        return command + f" {_CPU_BUILDS}" * _is_spared(extras)
    # These two tools make the environment afresh, so what it has must be named again.
    every = sorted({*extras, *(extra for extra, module in EXTRAS.items() if find_spec(module))})
    whole = '"' + " @ ".join(filter(None, [f"ownword[{','.join(every)}]", _source()])) + '"'
    if (home / "uv-receipt.toml").exists():
        backend = " --torch-backend auto" * bool(_WITH_PYTORCH.intersection(every))
        return (
            f"uv tool install --python {sys.version_info[0]}.{sys.version_info[1]}{backend} {whole}"
        )
    return f"pipx install --force {whole}" + f' --pip-args="{_CPU_BUILDS}"' * _is_spared(every)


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
