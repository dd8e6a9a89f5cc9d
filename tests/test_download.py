"""Fetching from a stand-in for the hub, on this computer."""

import hashlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from ownword.pretrained.download import DownloadError, Release, download

CONTENT = bytes(range(256)) * 4000
RELEASE = Release("a/model", "0" * 40, "1 MB", "recogniser", ("weights",))


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """Its first answer breaks off half way. Gives where each began."""
    starts = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self, start=0):
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(CONTENT) - start))
            self.send_header("ETag", hashlib.sha256(CONTENT).hexdigest())
            self.send_header("X-Repo-Commit", "0" * 40)
            self.end_headers()

        def do_GET(self):
            starts.append(start := int(self.headers.get("Range", "=0-").partition("=")[2][:-1]))
            self.do_HEAD(start)
            self.wfile.write(CONTENT[start:] if starts[1:] else CONTENT[: len(CONTENT) // 2])

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/weights"
        monkeypatch.setattr("huggingface_hub.hf_hub_url", lambda *_, **__: address)
        with pytest.raises(DownloadError, match="goes on from there"):
            download(RELEASE, tmp_path)
        yield starts
        server.shutdown()


def test_a_download_goes_on_from_where_it_stopped(hub, tmp_path):
    download(RELEASE, tmp_path)
    assert hub == [0, len(CONTENT) // 2]
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [CONTENT]


def test_a_part_that_was_damaged_meanwhile_is_not_used(hub, tmp_path):
    (tmp_path / "weights.part").write_bytes(bytes(99))
    with pytest.raises(DownloadError, match="arrived damaged"):
        download(RELEASE, tmp_path)
    assert not list(tmp_path.iterdir())
