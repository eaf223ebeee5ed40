import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.corpus import batches
from explorer.corpus.evidence import Evidence, passages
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


def test_a_search_finds_the_sentence_that_a_teaser_runs_into_but_not_a_repeated_teaser(make_corpus):
    lots = random.Random(0)
    words = [a + b for a in ("ba", "ko", "mi", "ru") for b in ("len", "tor", "sim", "pad")]

    def sentence():
        return "The {} met a {} near the {} of some {}.".format(*lots.sample(words, 4))

    teased = [f"READ MORE: Why the old zeppelin came down here {sentence()}" for _ in range(20)]
    teased[0] = teased[0].replace("met a", "sought cheap housing from a")
    lasts = teased + ["Few read it."] + [""] * 699
    texts = [" ".join([*(sentence() for _ in range(5)), last]) for last in lasts]
    corpus = make_corpus({"text": texts, "title": ["News"] * 720, "source": ["herald"] * 20 + ["post"] * 700})
    assert corpus.index.furniture.sum() == 20
    assert [len(corpus.where(query=query)) for query in ("zeppelin", "read", "NOT housing")] == [0, 1, 719]
    for query, marked in ("housing", "housing"), ('"cheap housing" OR zebra', "cheap housing"):
        found = corpus.where(query=query)
        [shown] = passages(corpus.index, 0, Evidence("", found.rows, found.query_words))
        assert found.rows.tolist() == [0] and [shown.text[a:b] for a, b in shown.marks] == [marked]


def test_a_search_reads_all_of_a_post(make_corpus):
    post = "We met {0} nurses. They work in {0} clinics. All {0} need help. We asked @Potus {0} times.\n#CareFirst"
    corpus = make_corpus([post.format(number) for number in range(9)])
    assert corpus.index.furniture.sum() == 9
    assert [len(corpus.where(query=query)) for query in ("#carefirst", "CareFirst", "@POTUS")] == [9, 9, 9]


@pytest.fixture(scope="module")
def namesakes(make_corpus):
    return make_corpus(
        [
            "The judge, John Roberts, spoke. Few heard Mr Roberts.",
            "A lawyer, Robert Mueller, wrote to Jeff Sessions and to a Democrat.",
            "Many Democrats met in one session, as they may.",
            "Doctors fight AIDS, and ICE agents came in May.",
            "The aid came late, since ice and more ice aids nobody. Two NGOs broke.",
            "One NGO is left for the vote (c).",
            "We wrote it in C++ twice.",
        ]
    )


@pytest.mark.parametrize(
    ("query", "rows"),
    {
        "Roberts": [0],
        "roberts": [0],
        "Robert": [1],
        "Sessions": [1],
        "Democrat": [1, 2],
        "AIDS": [3],
        "ICE": [3],
        "May": [3],
        "may": [2, 3],
        '"The aid"': [4],
        "NGO": [4, 5],
        "VOTE": [5],
        "C++": [6],
        "C#": [],
    }.items(),
)
def test_a_name_or_acronym_is_not_stemmed_into_another_word(namesakes, query, rows):
    assert namesakes.where(query=query).rows.tolist() == rows


def test_a_german_doer_is_not_the_deed(make_corpus):
    corpus = make_corpus(["Die Arbeit ruht.", "Er spricht mit den Arbeitern."], language="de")
    assert corpus.where(query="Arbeiter").rows.tolist() == [1]
