import os

import numpy as np
import pytest

from rag.models import encoders as names
from rag.models.cores import available_cores
from rag.models.encoders import EncoderOptions, Encoders

POPULATION = (
    "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square "
    "kilometers."
)
MUSEUMS = "Berlin is well known for its museums."


def test_the_converted_reranker_scores_as_sentence_transformers_does(encoders):
    scores = encoders.reranker(False).score(
        "How many people live in Berlin?", [POPULATION, MUSEUMS]
    )
    assert scores.tolist() == pytest.approx([8.61, -4.32], abs=0.6)


def test_the_converted_embedder_agrees_with_sentence_transformers(encoders):
    texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    vectors = encoders.embedder(names.ENGLISH_EMBEDDER).embed_passages(texts)
    assert (vectors @ vectors[0]).tolist() == pytest.approx([1, 0.666, 0.105], abs=0.04)


def test_the_multilingual_models_match_across_languages(encoders):
    question = "베를린의 인구는 몇 명인가요?"
    embedder = encoders.embedder(names.MULTILINGUAL_EMBEDDER)
    texts = ["How many people live in Berlin?", MUSEUMS]
    cosines = embedder.embed_passages(texts) @ embedder.embed_query(question)
    scores = encoders.reranker(True).score(question, [POPULATION, MUSEUMS])
    assert embedder.multilingual and cosines[0] > cosines[1] and scores[0] > scores[1]


def test_a_vector_depends_on_its_own_text_alone(encoders):
    embedder, done = encoders.embedder(names.ENGLISH_EMBEDDER), []
    together = embedder.embed_passages([MUSEUMS, "word " * 50_000, "", "\ud800"], done.append)
    assert np.array_equal(together[0], embedder.embed_passages([MUSEUMS])[0])
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-4)
    assert sum(done) == 4


@pytest.mark.parametrize(
    ("languages", "chosen", "model"),
    [
        ({"en": 1}, None, names.ENGLISH_EMBEDDER),
        ({"en": 0.99, "fr": 0.01}, None, names.ENGLISH_EMBEDDER),
        ({"en": 0.8, "ko": 0.2}, None, names.MULTILINGUAL_EMBEDDER),
        ({"ko": 1}, "my/model", "my/model"),
    ],
)
def test_the_embedder_follows_the_docs_unless_it_is_set(tmp_path, languages, chosen, model):
    assert Encoders(EncoderOptions(tmp_path, chosen)).embedding_model_for(languages) == model


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 8),
        ({"cpu.max": "max 100000"}, 8),
        ({"cpu.max": "150000 100000"}, 2),
        ({"cpu.max": "6400000 100000"}, 8),
        ({"cpu/cpu.cfs_quota_us": "300000", "cpu/cpu.cfs_period_us": "100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8),
    ],
)
def test_a_containers_quota_limits_the_cores(tmp_path, monkeypatch, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text + "\n")
    assert available_cores(tmp_path) == cores
