"""Builds the local models and the searcher from the settings."""

import os
from functools import cache
from pathlib import Path

from citedesk.settings import Settings
from rag.models.encoders import EncoderOptions, Encoders


def model_cache(settings: Settings) -> Path:
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
    return settings.model_cache or user_cache / "citedesk" / "models"


def build_encoders(settings: Settings, cores: int | None = None) -> Encoders:
    """Loads nothing yet. A sync beside a running bot passes fewer `cores`."""
    return _shared_encoders(
        EncoderOptions(
            cache=model_cache(settings),
            embedder=settings.embedding_model,
            reranker=settings.reranking_model,
            cores=cores or settings.cores,
        )
    )


@cache
def _shared_encoders(options: EncoderOptions) -> Encoders:
    """However many searchers a process builds, each model is in memory once."""
    return Encoders(options)
