"""Downloads, against a stand-in for the hub that this test serves on 127.0.0.1."""

import hashlib
import json
import threading
from contextlib import nullcontext
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from corpusal.embeddings.hub import default_model, model_folder
from corpusal.engines import make_engine
from corpusal.errors import EngineError

pytestmark = pytest.mark.slow

COMMIT = "c" * 40
NEEDED = ["1_Pooling/config.json", "config.json", "model.safetensors", "tokenizer.json"]
FILES = [*NEEDED, "README.md", "pytorch_model.bin", "onnx/model.onnx", "onnx/config.json"]
SHARDS = [f"model-0000{n}-of-00002.safetensors" for n in (1, 2)]


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        self.server.asked.append(path)
        status, body = 200, path.encode()
        if "acme/encoder" not in path or path.endswith(self.server.broken):
            status = 404
        elif path.startswith("/api/"):
            listing = [{"rfilename": name, "size": 5_000_000} for name in self.server.files]
            body = json.dumps({"id": "acme/encoder", "sha": COMMIT, "siblings": listing}).encode()
        elif path.endswith("/config.json") and self.server.config:
            body = json.dumps(self.server.config).encode()
        elif path.endswith(".index.json"):
            body = json.dumps({"weight_map": dict(enumerate(SHARDS))}).encode()
        self.send_response(status)
        if "acme/encoder" not in path:
            self.send_header("X-Error-Code", "RepoNotFound")
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha1(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    from huggingface_hub import constants

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.broken, server.files, server.config = [], (), FILES, None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        yield server
        server.shutdown()


def test_a_download_is_announced_fetches_what_is_needed_and_happens_once(hub, reports):
    folder = model_folder("acme/encoder")
    assert reports.notes[0].startswith("Downloading acme/encoder (4 files, 20 MB) from http://127.")
    files = [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]
    assert sorted(files) == NEEDED
    hub.asked.clear()
    assert model_folder("acme/encoder") == folder
    assert not hub.asked and len(reports.notes) == 1


def test_a_download_that_broke_off_is_finished_by_the_next_run(hub):
    hub.broken = ("model.safetensors",)
    with pytest.raises(EngineError, match="could not be downloaded"):
        model_folder("acme/encoder")
    hub.broken = ()
    assert (model_folder("acme/encoder") / "model.safetensors").is_file()


def test_a_sharded_download_is_whole_only_with_every_shard(hub):
    hub.files = ["config.json", "tokenizer.json", "model.safetensors.index.json", *SHARDS]
    hub.broken = (SHARDS[1],)
    with pytest.raises(EngineError, match="could not be downloaded"):
        model_folder("acme/encoder")
    hub.broken = ()
    assert (model_folder("acme/encoder") / SHARDS[1]).is_file()
    hub.asked.clear()
    model_folder("acme/encoder")
    assert not hub.asked


def test_no_network_is_explained(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(EngineError, match=r"not on this machine.*give its folder"):
        model_folder("acme/encoder")


def test_a_missing_model_is_explained(hub, tmp_path):
    with pytest.raises(EngineError, match="neither a folder nor a model"):
        model_folder("acme/misspelt")
    hub.asked.clear()
    with pytest.raises(EngineError, match="There is no model folder"):
        model_folder(str(tmp_path / "absent"))
    with pytest.raises(EngineError, match=r"needs config\.json"):
        model_folder(str(tmp_path))
    assert not hub.asked


@pytest.mark.parametrize(
    ("kind", "language", "model"),
    [
        ("ce", "en-GB", "distilbert-base-uncased"),
        ("pe", "EN", "all-MiniLM-L6-v2"),
        ("ce", "de", "xlm-roberta-base"),
        ("pe", "pt_BR", "paraphrase-multilingual-MiniLM-L12-v2"),
        ("pe", "eng", "all-MiniLM-L6-v2"),
        ("pe", "nob", "paraphrase-multilingual-MiniLM-L12-v2"),
        ("pe", "yo", "LaBSE"),
    ],
)
def test_the_default_model_suits_the_language(kind, language, model):
    assert default_model(kind, language).endswith(f"/{model}")


@pytest.mark.parametrize(("kind", "loads"), [("mistral3", False), ("gemma3", True)])
def test_an_engine_downloads_only_a_model_that_it_can_load(kind, loads, hub):
    engine = make_engine({"name": "huggingface", "model": "acme/encoder"}, "en", "fr")
    hub.config = {"model_type": kind, "text_config": {}}
    with nullcontext() if loads else pytest.raises(EngineError, match="so it is not downloaded"):
        engine.check()
    assert any("safetensors" in path for path in hub.asked) == loads
