"""Nothing is sent anywhere. Libraries go quiet by themselves on CI, so these runs hide it."""

import os
import subprocess
import sys

from speaking import tiny_voice
from speech import save_clips, texts

WATCH = """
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
"""
WRITING = """
model = ownword.train(text="some private words", epochs=1)
model.generate(), model.score("words")
ownword.personalize(text=["some more private words"] * 9, base=model).suggest("some ")
model.embed("words")
ownword.train_classifier([("a", "b"), ("c", "d")], epochs=1).classify("a")
ownword.train_responder([("a", "b")], epochs=1).respond("a")
"""
SPEAKING = """
voice = ownword.enroll(sys.argv[1], recogniser=sys.argv[2], minutes=0.001)
voice.transcribe(sys.argv[1] + "/0.wav", words=ownword.load())
list(ownword.listen(sys.argv[1] + "/0.wav", voice))
ownword.load_synthesiser(sys.argv[3]).synthesise("some private words")
"""
HUB = 'print("hub client:", "huggingface_hub" in sys.modules)'


def assert_quiet(work, folder, *arguments):
    home = dict.fromkeys(["HOME", "USERPROFILE", "LOCALAPPDATA", "APPDATA"], str(folder))
    kept = ("PATH", "SYSTEMROOT", "OWNWORD_CACHE")
    bare = {name: os.environ[name] for name in kept if name in os.environ}
    result = subprocess.run(
        [sys.executable, "-c", WATCH + work + HUB, *arguments],
        env=bare | home | {"ORT_DISABLE_TELEMETRY": "0"},
        capture_output=True,
        text=True,
    )
    assert result.stdout.splitlines() == ["telemetry off: 1", "hub client: False"]
    # ONNX Runtime's uploader is native code. It begins by storing a device id under the home.
    assert not list(folder.rglob("*"))


def test_writing_uses_no_telemetry_and_no_network(tmp_path):
    assert_quiet(WRITING, tmp_path)


def test_speech_uses_no_telemetry_and_no_network(parakeet, tmp_path, tmp_path_factory):
    clips = save_clips(tmp_path_factory.mktemp("clips"), texts(5))
    assert_quiet(SPEAKING, tmp_path, clips, parakeet, tiny_voice(clips))
