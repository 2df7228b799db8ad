"""Builds the local models and the searcher from the settings."""

import os
from functools import cache
from pathlib import Path

from citedesk.settings import Settings
from rag.index.reader import IndexReader
from rag.models.card import Role
from rag.models.cores import available_cores
from rag.models.encoders import ENGLISH_EMBEDDER, EncoderOptions, Encoders
from rag.models.inference import Inference, entailment_model_for
from rag.search.results import ApprovedAnswers, Searcher

_shared_encoders, _shared_inference = cache(Encoders), cache(Inference)
"""However many searchers a process builds, each model is in memory once."""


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


def build_entailment(settings: Settings) -> Inference:
    """For the claim check. Loads nothing yet."""
    return _shared_inference(build_encoders(settings).store)


def spare_cores(settings: Settings) -> int:
    """For indexing beside a bot. Niceness does nothing against a container's quota."""
    return max(1, (settings.cores or available_cores()) - 1)


def needed_models(settings: Settings, *, multilingual: bool) -> list[tuple[str, Role]]:
    """Every local model that an installation with these settings may load."""
    encoders = build_encoders(settings)
    models: list[tuple[str, Role]] = [(ENGLISH_EMBEDDER, "embedder")]  # For understanding messages.
    for language in ("en", "ko") if multilingual else ("en",):
        models.append((encoders.embedding_model_for({language: 1}), "embedder"))
        models.append((entailment_model_for(language), "classifier"))
        models.append((encoders.reranking_model_for(language != "en"), "reranker"))
    return sorted(set(models))


def build_searcher(
    settings: Settings, index: IndexReader, approved: ApprovedAnswers | None = None
) -> Searcher:
    from rag.search.searcher import HybridSearcher

    return HybridSearcher(
        index, build_encoders(settings), threshold(settings), approved, build_entailment(settings)
    )


def threshold(settings: Settings) -> float:
    """The confidence from which an excerpt is posted."""
    from rag.search.judge import THRESHOLDS

    return THRESHOLDS[settings.strictness] if settings.threshold is None else settings.threshold
