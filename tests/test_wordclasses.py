import numpy as np
import pytest

from explorer.corpus import wordclasses
from explorer.corpus.wordclasses import WordClass, class_shares, word_classes

TEXTS = [
    "The old farmer sold a beautiful horse to Margaret in Lisbon, for 40 coins.",
    "Farmers will vote on Friday. They counted the vote slowly. #running",
    "THE JUDGES DESTROYED THE EVIDENCE",
]
STEMS = [a + b + "l" for a in ("br", "gl", "sn", "tr", "fr") for b in "aeiou"]
MADE_UP = [f"Yesterday they {stem}ized the {stem}ation of the city." for stem in STEMS]


def classes(corpus):
    return dict(zip(corpus.index.forms, map(WordClass, word_classes(corpus.index)), strict=True))


@pytest.fixture
def asked(monkeypatch):
    """The windows that the model reads, under a budget too small for the made-up words."""
    windows, read = [], wordclasses.read_windows
    monkeypatch.setattr(wordclasses, "BUDGET", 120)
    monkeypatch.setattr(wordclasses, "read_windows", lambda *given: windows.extend(given[2]) or read(*given))
    return windows


def test_words_are_classed(make_corpus):
    corpus = make_corpus(TEXTS)
    found = classes(corpus)
    expected = {
        WordClass.NOUN: ["farmer", "horse", "#running", "EVIDENCE"],
        WordClass.PROPER: ["Margaret", "Lisbon"],
        WordClass.ADJECTIVE: ["old", "beautiful"],
        WordClass.VERB: ["sold", "counted", "DESTROYED"],
        WordClass.OTHER: ["The", "40", ",", "slowly"],
    }
    assert {
        kind: [word for word in words if found[word] == kind] for kind, words in expected.items()
    } == expected
    shares = class_shares(corpus.index)
    assert shares.sum(axis=1) == pytest.approx(1)
    assert shares[corpus.index.forms.index_of("vote"), [WordClass.NOUN, WordClass.VERB]].min() > 0.4


def test_unread_words_are_classed_by_their_ending_and_the_model_is_asked_once(make_corpus, asked):
    corpus = make_corpus(MADE_UP)
    found = classes(corpus)
    classes(corpus)
    read = [word for window in asked for word in window]
    assert len(read) == 120 and "city" in read
    unread = [stem for stem in STEMS if not {f"{stem}ized", f"{stem}ation"} & set(read)]
    assert {(found[f"{s}ized"], found[f"{s}ation"]) for s in unread} == {(WordClass.VERB, WordClass.NOUN)}


def test_import_order_does_not_change_what_is_read(make_corpus, asked, monkeypatch):
    monkeypatch.setattr(wordclasses, "SAMPLE", 200)
    texts = MADE_UP + TEXTS
    indexes = [make_corpus(order).index for order in (texts, texts[::-1])]
    first, second = (class_shares(index)[index.forms.arg_sort()] for index in indexes)
    assert np.array_equal(first, second)
    assert asked[: len(asked) // 2] == asked[len(asked) // 2 :]


def test_without_a_tagger_words_are_nouns_or_names(make_corpus, asked):
    found = classes(make_corpus(["Chômage en baisse à Marseille."], language="fr"))
    assert [found[word] for word in ("Chômage", "baisse", "Marseille", "en")] == [
        WordClass.NOUN,
        WordClass.NOUN,
        WordClass.PROPER,
        WordClass.OTHER,
    ]
    assert not asked
