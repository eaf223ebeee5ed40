import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer import arrays
from explorer.corpus import index
from tests.invented_news import invented_news

PAIRS = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 2**31 - 1) | st.integers(0, 2)), max_size=30)


@given(PAIRS)
def test_tallies_in_chunks_equal_a_counter(pairs):
    ones, others = np.array(pairs, np.int32).reshape(-1, 2).T
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(arrays, "CHUNK", 4)
        assert arrays.tally(ones, 5).tolist() == [Counter(ones.tolist())[number] for number in range(5)]
        found = zip(*(part.tolist() for part in arrays.tally_pairs(ones, others)), strict=True)
        assert [((one, other), count) for one, other, count in found] == sorted(Counter(pairs).items())


@given(PAIRS)
def test_the_top_of_each_group(pairs):
    groups, values = np.array(pairs, np.int64).reshape(-1, 2).T
    expected = [pair for group in range(5) for pair in sorted(p for p in pairs if p[0] == group)[:2]]
    assert [pairs[at] for at in arrays.top_of_each(groups, 2, values)] == expected


def test_blocks_of_any_size_give_the_same_topics(news, make_corpus, monkeypatch):
    expected = explorer.topics(news).records()
    monkeypatch.setattr(index, "BLOCK_TOKENS", 50)
    monkeypatch.setattr(index, "HELD_BLOCKS", 3)
    again = make_corpus(invented_news())
    assert explorer.topics(again).records() == expected != []
    assert np.array_equal(again.index.furniture, news.index.furniture)
    assert np.array_equal(again.index.names.starts, news.index.names.starts)


def test_a_sample_does_not_depend_on_the_order_of_documents(make_corpus):
    texts = [f"The {'very ' * number}long boat sailed on day {number} of May." for number in range(20)]
    drawn = []
    for ordered in texts, texts[::-1]:
        corpus = make_corpus(ordered)
        rows = corpus.index.sample(corpus.rows, documents=8, tokens=100)
        assert 0 < np.diff(corpus.index.document_starts)[rows].sum() <= 100
        drawn.append([ordered[row] for row in rows])
    assert drawn[0] == drawn[1]


def test_a_small_sample_does_not_favour_short_documents(make_corpus):
    lots = random.Random(0)
    texts = [" ".join(f"w{lots.randrange(10**6)}" for _ in range(size)) for size in [2, 60] * 1000]
    corpus = make_corpus(texts)
    assert 0.3 < np.mean(corpus.index.sample(corpus.rows, documents=60) % 2) < 0.7
