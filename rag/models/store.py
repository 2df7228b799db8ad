"""Fetches a model once, prepares it for onnxruntime, and keeps it in the cache folder."""

import hashlib
import json
import logging
import re
import shutil
from collections.abc import Callable, Mapping
from http import HTTPStatus
from pathlib import Path
from typing import Any

from filelock import FileLock

from rag.errors import CitedeskError, UsageError
from rag.models.card import (
    CARD_FILE,
    DEBERTA,
    FORMAT_VERSION,
    MULTILINGUAL_VOCABULARY,
    NETWORK_FILE,
    TOKENIZER_FILE,
    Card,
    Role,
)

log = logging.getLogger(__name__)

CONVERTIBLE = ("bert", "electra", "roberta", "xlm-roberta")
CONFIG_FILE = "config.json"
ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")

Fetch = Callable[[str], Path | None]
"""Gives a file of the model by name, or None if the model has no such file."""


class ModelStore:
    def __init__(self, folder: Path, revisions: Mapping[str, str] | None = None) -> None:
        self.folder, self._revisions = folder, revisions or {}

    def location(self, name: str, role: Role) -> Path:
        """An operator's folder is prepared again when its files change."""
        source = Path(name).expanduser()
        key = name.replace("/", "--")
        if source.is_dir():
            files = sorted(file for file in source.rglob("*") if file.is_file())
            state = [(str(f.absolute()), f.stat().st_size, f.stat().st_mtime_ns) for f in files]
            key = f"{source.name}-{hashlib.sha256(repr(state).encode()).hexdigest()[:16]}"
        elif not _HUB_NAME.fullmatch(name):
            raise UsageError(f"The {role} {name} is neither a folder nor a name on the model hub.")
        return self.folder / f"v{FORMAT_VERSION}" / role / key

    def prepared(self, name: str, role: Role) -> Path:
        """Once a model is here, nothing is written and the network is not touched."""
        target = self.location(name, role)
        if (target / CARD_FILE).exists():
            return target
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{target}.lock"):
                if not (target / CARD_FILE).exists():
                    _install(name, self._revisions.get(name), role, target)
        except OSError as error:
            raise CitedeskError(
                f"Cannot store the model {name} in {self.folder}: {error.strerror or error}.\n"
                "Set CITEDESK_MODEL_CACHE to a folder that can be written and has room."
            ) from error
        return target


def _install(name: str, revision: str | None, role: Role, target: Path) -> None:
    log.info("Preparing the %s %s; this happens once.", role, name)
    # A download that was cut off leaves its finished files here for the next attempt.
    downloads = Path(f"{target}.download")
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir()
    source = Path(name).expanduser()
    fetch = _from_folder(source) if source.is_dir() else _from_hub(name, revision, downloads)
    card = _prepare(name, role, fetch, target)
    # The card marks the folder as complete, so it appears last and at once.
    downloads.mkdir(exist_ok=True)
    card.save(downloads)
    (downloads / CARD_FILE).replace(target / CARD_FILE)
    shutil.rmtree(downloads)


def _from_folder(folder: Path) -> Fetch:
    return lambda file: folder / file if (folder / file).is_file() else None


def _from_hub(name: str, revision: str | None, downloads: Path) -> Fetch:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    def fetch(file: str) -> Path | None:
        nonlocal revision
        if isinstance(cached := try_to_load_from_cache(name, file, revision=revision), str):
            return Path(cached)
        try:
            return Path(hf_hub_download(name, file, revision=revision, local_dir=downloads))
        # The hub's client lets the errors of several libraries through.
        except Exception as error:
            # The configuration is fetched first, so all files come from one revision.
            if file == CONFIG_FILE and revision and _missing(error):
                log.warning("The hub lacks revision %s of %s; taking the newest.", revision, name)
                revision = None
                return fetch(file)
            is_optional = file != CONFIG_FILE and _missing(error)
            if is_optional or isinstance(error, RemoteEntryNotFoundError):
                return None
            raise CitedeskError(
                f"Cannot download the model {name} ({type(error).__name__}). Check its name and "
                "the network.\nOr run `citedesk models --to FOLDER` on a machine with a network, "
                "copy the folder here and set CITEDESK_MODEL_CACHE to it."
            ) from error

    return fetch


def _missing(error: Exception) -> bool:
    """Mirrors report a missing file without the header that the client looks for."""
    response = getattr(error.__cause__ or error, "response", None)
    return getattr(response, "status_code", None) in (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)


def _prepare(name: str, role: Role, fetch: Fetch, target: Path) -> Card:
    config = _read_json(fetch(CONFIG_FILE))
    tokenizer = fetch(TOKENIZER_FILE) if config else None
    if not tokenizer:
        raise UsageError(f"The {role} {name} needs a config.json and a tokenizer.json.")
    shutil.copyfile(tokenizer, target / TOKENIZER_FILE)
    if _is_convertible(config, role) and (weights := fetch("model.safetensors")):
        _convert(name, role, weights, config, target)
    elif network := next(filter(None, map(fetch, ONNX_FILES)), None):
        shutil.copyfile(network, target / NETWORK_FILE)
    else:
        raise UsageError(
            f"Cannot run the {role} {name}: it needs an ONNX file, or a model.safetensors of one "
            f"of these kinds: {', '.join(CONVERTIBLE)}."
        )
    return _describe(name, role, config, fetch)


def _is_convertible(config: dict[str, Any], role: Role) -> bool:
    """DeBERTa has many variants, and only that of the entailment models is built here."""
    kinds = (DEBERTA,) if role == "classifier" else CONVERTIBLE
    return config.get("model_type") in kinds and config.get("hidden_act") == "gelu"


def _convert(name: str, role: Role, weights: Path, config: dict[str, Any], target: Path) -> None:
    from safetensors import SafetensorError

    from rag.models.convert import convert

    try:
        convert(weights, config, role, target)
    except KeyError as error:
        raise UsageError(f"The model {name} cannot serve as {role}: it lacks {error}.") from error
    except (SafetensorError, TypeError) as error:
        raise UsageError(f"Cannot read the weights of {name}: {error}.") from error


def _describe(name: str, role: Role, config: dict[str, Any], fetch: Fetch) -> Card:
    pooling = _read_json(fetch("1_Pooling/config.json")) if role == "embedder" else {}
    # The E5 family is trained with these prefixes, which none of its files record.
    e5 = role == "embedder" and re.search(r"\be5\b", Path(name).name.lower())
    return Card(
        max_tokens=min(512, config.get("max_position_embeddings", 512)),
        multilingual=config.get("vocab_size", 0) >= MULTILINGUAL_VOCABULARY,
        pool_first_token=bool(pooling.get("pooling_mode_cls_token")),
        query_prefix="query: " if e5 else "",
        passage_prefix="passage: " if e5 else "",
    )


def _read_json(file: Path | None) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes())) if file else {}
    except (ValueError, TypeError) as error:
        raise UsageError(f"{file} is not a JSON object: {error}.") from error
