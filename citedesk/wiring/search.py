"""Builds the local models and the searcher from the settings."""

import os
from functools import cache
from pathlib import Path

from citedesk.settings import Settings
from rag.index.reader import IndexReader
from rag.models.encoders import EncoderOptions, Encoders
from rag.search.results import ApprovedAnswers, Searcher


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


def build_searcher(
    settings: Settings, index: IndexReader, approved: ApprovedAnswers | None = None
) -> Searcher:
    from rag.search.searcher import HybridSearcher

    return HybridSearcher(index, build_encoders(settings), threshold(settings), approved)


def threshold(settings: Settings) -> float:
    """The confidence from which an excerpt is posted."""
    from rag.search.searcher import THRESHOLDS

    return THRESHOLDS[settings.strictness] if settings.threshold is None else settings.threshold


@cache
def _shared_encoders(options: EncoderOptions) -> Encoders:
    """However many searchers a process builds, each model is in memory once."""
    return Encoders(options)
