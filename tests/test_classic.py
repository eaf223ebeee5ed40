import math
from itertools import combinations
from statistics import mean

import pytest

import explorer
from explorer.errors import InputError
from explorer.methods import classic
from tests.news import news

STORIES = {"Lopez": range(24), "Walsh": range(24, 40), "Berg": range(40, 50)}


@pytest.fixture(scope="module")
def corpus(make_corpus):
    return make_corpus({name: values[:50] for name, values in news().items()})


def test_overlap_is_the_jaccard_index_of_the_first_terms():
    assert classic.overlaps([[1, 2, 3, 9]], [[2, 3, 4, 9], [7], [3, 2, 1]], 3).tolist() == [[0.5, 0, 1]]


@pytest.mark.parametrize("model", ["nmf", "lda"])
def test_both_sides_find_the_planted_stories_and_are_paired(corpus, model):
    found = explorer.classic(corpus, model=model)
    ours, theirs = found.records()[:3], found.records()[3:]
    for surname, rows in STORIES.items():
        [topic] = [topic for topic in ours if surname in topic["terms"]]
        near = theirs[topic["nearest"] - 1]
        assert near["model"] == model and surname in near["terms"]
        assert sorted(found.evidence(1, near["id"]).rows) == list(rows) and near["documents"] == len(rows)
        shared = set(topic["terms"]) & set(near["terms"])
        assert topic["overlap"] == round(len(shared) / len({*topic["terms"], *near["terms"]}), 4)
        assert set(found.assignments()[f"{model}_topic"][rows.start : rows.stop]) == {near["id"]}
    assert explorer.classic(corpus, model=model).records() == found.records()


def test_coherence_is_npmi_counted_by_hand(corpus):
    documents = [set(text.replace(".", "").split()) for text in news()["text"][:50]]

    def share(*words):
        return mean(document.issuperset(words) for document in documents)

    def npmi(one, other):
        both = share(one, other)
        return math.log(both / share(one) / share(other)) / -math.log(both) if both else -1

    words = ["strike", "wages", "Lisbon", "rocket"]
    terms = [corpus.index.term_ids(word)[0] for word in words]
    expected = mean(npmi(*pair) for pair in combinations(words, 2))
    assert classic.coherence(corpus.index, corpus.rows, [terms]) == pytest.approx([expected])


def test_the_summary_has_both_directions_and_a_yardstick(corpus):
    found = explorer.classic(corpus)
    summary = found.summary_records()
    assert [row["against"] for row in summary] == ["nmf", "explorer", "nmf, another seed"]
    assert summary[0]["overlap_at_10"] == pytest.approx(
        mean(row["overlap"] for row in found.records()[:3]), abs=1e-3
    )
    assert summary[2]["overlap_at_10"] > 0.8


def test_a_sample_is_called_a_sample_and_all_documents_are_still_placed(corpus, monkeypatch):
    monkeypatch.setattr(classic, "MOST_DOCUMENTS", 40)
    found = explorer.classic(corpus)
    assert "fitted to 40 of 50 documents" in found.note and None not in found.assignments()["nmf_topic"]


def test_refusals_name_their_cause(corpus):
    with pytest.raises(InputError, match="nmf, lda"):
        explorer.classic(corpus, model="lsa")
    with pytest.raises(InputError, match="Select more documents"):
        explorer.classic(corpus.only([0], "One"))
