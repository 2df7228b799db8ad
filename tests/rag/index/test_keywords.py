import math
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rag.index.keywords import K1, B, KeywordDraft, KeywordIndex

TERMS = ["a", "b", "c", "환불", "x\ny"]
rows = st.lists(st.tuples(st.lists(st.sampled_from(TERMS), max_size=6), st.booleans()), max_size=7)


def build(folder, texts, base=None, kept=()):
    draft = KeywordDraft(base)
    for terms in texts:
        draft.add(terms)
    folder.mkdir()
    draft.write(folder, np.array(kept, bool))
    return KeywordIndex(folder)


def bm25(term, texts, visible):
    holders = sum(term in text for text, shown in zip(texts, visible, strict=True) if shown)
    rarity = math.log(1 + (sum(visible) - holders + 0.5) / (holders + 0.5))
    mean = max(sum(map(len, texts)), 1) / max(len(texts), 1)
    for text, shown in zip(texts, visible, strict=True):
        count = text.count(term) * shown
        yield rarity * count * (K1 + 1) / (count + K1 * (1 - B + B * len(text) / mean))


@settings(max_examples=60)
@given(rows, rows)
def test_an_updated_index_scores_as_the_formula_says(old, new):
    with tempfile.TemporaryDirectory() as folder:
        base = build(Path(folder, "old"), [text for text, _ in old])
        index = build(Path(folder, "new"), [t for t, _ in new], base, [kept for _, kept in old])
    texts = [text for text, kept in old if kept] + [text for text, _ in new]
    shown = [True] * (len(texts) - len(new)) + [visible for _, visible in new]
    visible = np.array(shown, bool)
    for term in TERMS:
        expected = [2 * score for score in bm25(term, texts, shown)]
        assert index.scores({term: 2}, visible).tolist() == pytest.approx(expected, rel=1e-5)
    assert set(index.vocabulary(None)) == {term for text in texts for term in text}
    assert set(index.vocabulary(visible)) == {
        term for text, is_shown in zip(texts, shown, strict=True) if is_shown for term in text
    }
