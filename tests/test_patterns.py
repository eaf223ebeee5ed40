import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.corpus import batches
from explorer.corpus.patterns import AT_ONCE, Matcher

WORDS = ["harbour", "crane", "tide", "the", "pier"]


@settings(max_examples=5)
@given(st.integers(0, 10**6))
def test_many_phrases_at_once_equal_a_search_of_the_text(make_corpus, seed):
    random = np.random.default_rng(seed)
    texts = [" ".join(random.choice(WORDS, random.integers(1, 9))) + f" {row}" for row in range(40)]
    sought = [" ".join(random.choice(WORDS, random.integers(1, 4))) for _ in range(AT_ONCE + 5)]
    corpus, rows = make_corpus(texts), random.permutation(40)[:30]
    found = Matcher(corpus.index, sought).holders(rows)
    assert [held.tolist() for held in found] == [[r for r in rows if text in texts[r]] for text in sought]
    assert corpus.only(rows, "some").holding("tide", "pier").tolist() == [
        row for row in sorted(rows) if "tide" in texts[row] and "pier" in texts[row]
    ]


def test_batches_keep_the_order_of_their_rows(make_corpus):
    index = make_corpus(["one two three", "four", "five six"]).index
    parts = batches.in_batches(index, np.array([2, 1, 0]), np.ndarray.tolist, tokens=3)
    assert list(parts) == [[2, 1], [0]]
    assert list(batches.in_batches(index, np.arange(0), len)) == [0]
