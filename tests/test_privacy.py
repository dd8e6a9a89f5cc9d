"""Nothing is sent anywhere. Libraries go quiet by themselves on CI, so these runs hide it."""

import os
import subprocess
import sys

WATCHED_SESSION = """
import os, sys

def watch(event, arguments):
    if event.startswith("socket.") and event != "socket.gethostname":
        print("network:", event, flush=True)
        os._exit(1)
    if event == "import" and arguments[0] == "onnxruntime":
        print("telemetry off:", os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        if os.environ.get("ORT_DISABLE_TELEMETRY") != "1":
            os._exit(1)

sys.addaudithook(watch)
import ownword
model = ownword.train(text="some private words", epochs=1)
model.generate(), model.score("words")
ownword.personalize(text=["some more private words"] * 9, base=model).suggest("some ")
print("hub client:", "huggingface_hub" in sys.modules)
"""


def test_no_telemetry_and_no_network(tmp_path):
    home = dict.fromkeys(["HOME", "USERPROFILE", "LOCALAPPDATA", "APPDATA"], str(tmp_path))
    bare = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    result = subprocess.run(
        [sys.executable, "-c", WATCHED_SESSION],
        env=bare | home | {"ORT_DISABLE_TELEMETRY": "0"},
        capture_output=True,
        text=True,
    )
    assert result.stdout.splitlines() == ["telemetry off: 1", "hub client: False"]
    # ONNX Runtime's uploader is native code. It begins by storing a device id under the home.
    assert not list(tmp_path.rglob("*"))
