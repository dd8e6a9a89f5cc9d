"""Build a wheel, and use it from outside the checkout as a user would."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent

with tempfile.TemporaryDirectory() as folder:

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(Path(folder, "site")), "OWNWORD_HOME": folder}
        command = [sys.executable, *map(str, arguments)]
        return subprocess.check_output(command, cwd=folder, env=environment, encoding="utf-8")

    python("-m", "build", "--outdir", "dist", CHECKOUT)
    python(
        "-m", "pip", "install", "--no-deps", "--target", "site", *Path(folder).glob("dist/*.whl")
    )
    assert Path(folder, "site/ownword/py.typed").exists()
    assert Path(folder, "site/ownword/server/static/index.html").exists()
    assert Path(folder, "site/ownword/language/large/adapters.ownword").exists()
    for name in ("ordinary.ogg", "ordinary.tsv", "phrases.txt", "start.ownword", "graphs.ownword"):
        assert Path(folder, "site/ownword/voice", name).exists()
    assert "It is" in python("-m", "ownword", "assistant", "--text=the time", "--silent")
    assert Path(folder).name in python("-c", "import ownword; print(ownword.__file__)")
    python("-m", "ownword", "train", CHECKOUT / "README.md", "-o", "model", "--epochs", 1)
    assert python("-m", "ownword", "generate", "The", "-m", "model").startswith("The")
    assert "very" in python("-m", "ownword", "suggest", "thank you v").split()
    assert "water" in python("-m", "ownword", "suggest", "some wster").split()  # reads word lists
    assert "vector" in python("-m", "ownword", "embed", CHECKOUT / "examples/names.txt", "--json")
    print("The wheel trains, generates and suggests.")
