import random
from collections import Counter

import numpy as np
import pytest

from explorer import WordList
from explorer.corpus import phrases as module
from explorer.corpus.collocations import npmi
from explorer.corpus.phrases import phrases

PLANTED = ["Bank of England", "interest rates", "Theresa May", "New York", "New York Times", "Kim Jong Un"]


def sentences(seed=0):
    """Planted phrases among words that follow each other by chance."""
    dice = random.Random(seed)
    filler = [f"{a}{b}{c}x" for a in "bdfgk" for b in "aeiou" for c in "lmnprt"] + ["the", "of"] * 10

    def some():
        return " ".join(dice.choices(filler, k=4))

    return [f"{some()} {PLANTED[n % len(PLANTED)]} {some()}, {some()} harbour, crane." for n in range(120)]


@pytest.fixture(scope="module")
def corpus(make_corpus):
    return make_corpus(
        [*sentences(), "It was an interest rate rise for the BANK OF ENGLAND.", "A bank, NYT.", "the"]
    )


def mined(corpus):
    return set(phrases(corpus.index).labels[len(corpus.index.terms) :])


def read(corpus, row):
    found = phrases(corpus.index)
    return found.labels.gather(found.read(np.array([row]))[0]).to_list()


def test_npmi_of_the_worked_example_and_its_limits():
    values = npmi(np.array([0.2, 0.0, 1.0]), np.array([0.4 * 0.3, 0.1, 1.0]))
    assert values == pytest.approx([0.317394, -1, 1], abs=1e-6)


def test_planted_phrases_are_found_whole_and_nothing_else(corpus):
    assert mined(corpus) == set(PLANTED)


def test_other_forms_count_under_the_usual_spelling(corpus):
    assert read(corpus, 120) == ["interest rates", "rise", "Bank of England"]
    assert read(corpus, 122) == []


def test_the_longest_match_wins(corpus):
    found = phrases(corpus.index)
    totals = found.counts.sum(axis=0)
    assert [totals[found.find(text)] for text in ("new york", "new york times", "bank", "york")] == [
        20,
        20,
        1,
        0,
    ]


def test_counts_agree_with_the_stream(corpus):
    found = phrases(corpus.index)
    for row in range(corpus.index.size):
        counts = found.counts[[row]]
        assert dict(zip(found.labels.gather(counts.indices), counts.data, strict=True)) == Counter(
            read(corpus, row)
        )


def test_find_and_terms_of(corpus):
    found = phrases(corpus.index)
    assert found.terms_of(found.find("bank of england")) == tuple(corpus.index.term_ids("bank england"))
    assert found.find("harbours") == corpus.index.term_ids("harbour")[0]
    assert [found.find(text) for text in ("bank for england", "zebra", "the", "", "harbour crane")] == [
        None
    ] * 5


def test_a_hidden_phrase_leaves_the_stream_with_the_phrases_that_hold_it(corpus):
    edited = corpus.with_words(WordList().hiding("new york"))
    assert mined(edited) == set(PLANTED) - {"New York", "New York Times"}
    assert "York" not in read(edited, 3)
    assert phrases(edited.index).find("New York") is None


@pytest.mark.parametrize("word", ["England", "of"])
def test_no_phrase_holds_a_hidden_word(corpus, word):
    assert mined(corpus.with_words(WordList().hiding(word))) == set(PLANTED) - {"Bank of England"}


@pytest.mark.parametrize(
    ("name", "into"), [("NYT", "New York Times"), ("New York Times", "NYT"), ("New York Times", "Gray Lady")]
)
def test_a_phrase_and_its_synonym_are_one_unit(corpus, name, into):
    found = phrases(corpus.with_words(WordList().merging(name, into)).index)
    unit = found.find(name)
    assert found.labels[unit] == into
    assert found.counts[:, [unit]].sum() == 20 + ("NYT" in (name, into))


def test_a_repeated_quotation_makes_no_phrases(make_corpus):
    quotation = "Purple herons carry silver lanterns across frozen marshes toward distant orchards."
    assert mined(make_corpus([f"{text} {quotation}" for text in sentences()])) == set(PLANTED)


def test_a_large_corpus_is_mined_on_a_sample_and_read_whole(make_corpus, monkeypatch):
    corpus = make_corpus(sorted(sentences(1), key=lambda text: [p in text for p in PLANTED]))
    monkeypatch.setattr(module, "MINED_TOKENS", len(corpus.index.tokens) // 2 + 1)
    found = phrases(corpus.index)
    assert found.counts[:, [found.find("Bank of England")]].sum() == 20


def test_a_corpus_without_content_words(make_corpus):
    found = phrases(make_corpus(["the", "of it"]).index)
    assert (len(found.labels), found.counts.shape) == (0, (2, 0))
