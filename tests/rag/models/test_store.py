import hashlib
import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import numpy as np
import pytest
from safetensors.numpy import save_file

from rag.errors import CitedeskError, UsageError
from rag.models.card import Card
from rag.models.encoders import ENGLISH_EMBEDDER, EncoderOptions, Encoders
from rag.models.store import ModelStore

WIDTH = 8
PINNED = "a" * 40


@pytest.fixture
def folder(tmp_path, encoders):
    """A one-layer BERT with random weights, as an operator's own model."""
    shapes = {
        "embeddings.word_embeddings": 30522,
        "embeddings.position_embeddings": 64,
        "embeddings.token_type_embeddings": 2,
    }
    dense = ["attention.self.query", "attention.self.key", "attention.self.value"]
    dense += ["attention.output.dense", "intermediate.dense", "output.dense"]
    norms = ["attention.output.LayerNorm", "output.LayerNorm"]
    layers = [f"encoder.layer.0.{name}" for name in dense + norms] + ["embeddings.LayerNorm"]
    sizes = {f"{name}.weight": (rows, WIDTH) for name, rows in shapes.items()}
    for name in layers:
        sizes[f"{name}.weight"] = (WIDTH,) if "LayerNorm" in name else (WIDTH, WIDTH)
        sizes[f"{name}.bias"] = (WIDTH,)
    chance, model = np.random.default_rng(0), tmp_path / "own"
    model.mkdir()
    weights = {name: chance.standard_normal(size, np.float32) for name, size in sizes.items()}
    save_file(weights, model / "model.safetensors")
    config = {"model_type": "bert", "hidden_act": "gelu", "max_position_embeddings": 64}
    config |= {"num_hidden_layers": 1, "num_attention_heads": 2}
    (model / "config.json").write_text(json.dumps(config))
    shutil.copy(encoders.store.prepared(ENGLISH_EMBEDDER, "embedder") / "tokenizer.json", model)
    return model


@pytest.fixture
def no_network(monkeypatch):
    def refuse(*arguments, **options):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)


def test_an_operators_folder_is_prepared_again_when_it_changes(folder, tmp_path):
    encoders = Encoders(EncoderOptions(tmp_path / "cache"))
    assert encoders.embedder(str(folder)).embed_query("refund " * 500).shape == (WIDTH,)
    first = encoders.store.prepared(str(folder), "embedder")
    (folder / "README.md").write_text("Retrained.")
    assert encoders.store.prepared(str(folder), "embedder") != first


class Hub(SimpleHTTPRequestHandler):
    """Serves a folder's files, and like a mirror names no reason for a missing one."""

    def end_headers(self):
        self.send_header("ETag", hashlib.sha1(self.path.encode()).hexdigest())
        self.send_header("X-Repo-Commit", PINNED if PINNED in self.path else "b" * 40)
        super().end_headers()

    def log_message(self, *arguments):
        pass


@pytest.mark.parametrize(("served", "max_tokens"), [((PINNED, "main"), 64), (("main",), 32)])
def test_a_pinned_revision_is_fetched_where_it_is_served(
    folder, tmp_path, monkeypatch, caplog, served, max_tokens
):
    files = tmp_path / "hub" / "shop" / "own" / "resolve"
    for revision in served:
        shutil.copytree(folder, files / revision)
    config = files / "main" / "config.json"
    config.write_text(config.read_text().replace("64", "32"))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Hub, directory=tmp_path / "hub")) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        endpoint = f"http://127.0.0.1:{hub.server_port}"
        download = partial(huggingface_hub.hf_hub_download, endpoint=endpoint)
        monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
        prepared = ModelStore(tmp_path, {"shop/own": PINNED}).prepared("shop/own", "embedder")
        hub.shutdown()
    assert Card.load(prepared).max_tokens == max_tokens
    assert ("taking the newest" in caplog.text) == (PINNED not in served)
    assert prepared == ModelStore(tmp_path).location("shop/own", "embedder")


def test_a_model_of_the_wrong_kind_is_named(folder, tmp_path):
    with pytest.raises(UsageError, match="cannot serve as reranker"):
        ModelStore(tmp_path / "cache").prepared(str(folder), "reranker")


@pytest.mark.parametrize(
    ("file", "message"),
    [("model.safetensors", "Cannot read the weights"), ("config.json", "not a JSON object")],
)
def test_a_damaged_file_is_named(folder, tmp_path, file, message):
    (folder / file).write_text("<html>")
    with pytest.raises(UsageError, match=message):
        ModelStore(tmp_path / "cache").prepared(str(folder), "embedder")


def test_a_mistyped_folder_is_not_looked_up_on_the_hub(tmp_path):
    with pytest.raises(UsageError, match="neither a folder nor a name"):
        ModelStore(tmp_path).prepared("./no/such/folder", "embedder")


def test_a_failed_download_says_how_to_fetch_ahead(cli, no_network, tmp_path):
    ran = cli("models", "--to", tmp_path / "copy")
    assert ran.status == 1
    assert "citedesk models --to FOLDER" in ran.err and "CITEDESK_MODEL_CACHE" in ran.err


def test_a_cache_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(CitedeskError, match="CITEDESK_MODEL_CACHE"):
        ModelStore(tmp_path / "file").prepared(ENGLISH_EMBEDDER, "embedder")


def test_models_fetched_ahead_work_without_a_network(cli, encoders, tmp_path, request):
    ran = cli("models", "--english")
    listed = [line.partition(":")[0] for line in ran.out.splitlines()[:-1]]
    assert ran.status == 0 and ENGLISH_EMBEDDER in listed and len(listed) == 3
    prepared = encoders.store.location(ENGLISH_EMBEDDER, "embedder")
    shutil.copytree(prepared, tmp_path / "copy" / prepared.relative_to(encoders.store.folder))
    request.getfixturevalue("no_network")
    embedder = Encoders(EncoderOptions(tmp_path / "copy")).embedder(ENGLISH_EMBEDDER)
    assert embedder.embed_query("refund").shape == (384,)
