"""Communities from a corpus: queries, links, words, messages and the cache."""

import json
import random

import networkx as nx
import numpy as np
import polars as pl
import pytest

import explorer
from explorer.corpus.phrases import phrases
from explorer.errors import InputError
from explorer.methods.communities import communities, example_query, finding
from tests.posts import word

SUBJECTS = {
    "tides": "The harbour tide lifts each ferry. A tide gauge measures the current near the pier.",
    "bees": "The hive sends bees to the orchard. A waggle dance points to pollen and nectar.",
    "stars": "The telescope tracks a comet. A red giant outshines the nebula and the planet.",
}
SIZE = 12


def subject_texts():
    lots = random.Random(0)
    texts = []
    for subject in SUBJECTS.values():
        words = [word.strip(".") for word in subject.split() if len(word) > 3]
        phrase = " ".join(subject.split(". ")[1].split()[1:3])
        for _ in range(SIZE):
            a, b, c, d, e, f = lots.sample([word for word in words if word not in phrase], 6)
            texts.append(f"A field survey of {a} and {b}, with {c}. The {d} has a {phrase} for {e} or {f}.")
    return texts


def subject_ids():
    return [{f"d{row}" for row in range(start, start + SIZE)} for start in range(0, 3 * SIZE, SIZE)]


def cited(row):
    first = row - row % SIZE
    return [f"d{first + (row + step) % SIZE}" for step in (1, 2, 5)] + ["d36"]


def members(result):
    return sorted(
        (set(record["documents"]) for record in result.records()), key=lambda ids: int(min(ids).lstrip("d"))
    )


@pytest.fixture(scope="module")
def example(make_corpus):
    texts = ["xml query", "query index", "database query query", "index", "xml stream", "survey"]
    texts += ["xml schema", "database schema index", "xml database tutorial"]
    links = [["2"], ["3", "6"], ["4"], ["5"], [], [], ["8"], [], []]
    return make_corpus({"id": list("123456789"), "text": texts, "links": links})


@pytest.fixture(scope="module")
def papers(make_corpus):
    """Three subjects that cite among themselves, a handbook that all cite, and a survey that none does."""
    rows = range(3 * SIZE)
    return make_corpus(
        {
            "text": [*subject_texts(), "A handbook of methods.", "A survey of soup."],
            "links": [*map(cited, rows), [], []],
            "authors": [[f"Lead {row // SIZE}", f"Helper {row // 3}"] for row in rows] + [[], []],
            "source": ["Journal A" if row % 3 else "Journal B" for row in range(38)],
            "date": [f"{2000 + row % 2}-01-01" for row in range(38)],
        }
    )


@pytest.mark.parametrize(
    ("ratio", "documents", "scores"),
    [
        (0.25, ["12345", "78", "9"], [10.4108, 2.6027, 0]),
        (0.4, ["123", "345", "78", "9"], [4.0411, 3.3480, 3.0603, 0]),
    ],
)
def test_worked_example_by_the_papers_rules(example, ratio, documents, scores):
    records = communities(example, "xml database", ratio=ratio, rules="paper").records()
    assert ["".join(sorted(record["documents"])) for record in records] == documents
    assert [record["score"] for record in records] == pytest.approx(scores, abs=1e-4)


@pytest.mark.parametrize("rules", finding.RULES)
def test_worked_example_has_the_same_networks_and_iscores_by_both_rules(example, rules):
    result = communities(example, "xml database", rules=rules)
    assert [dict(c.words.select("word", "iscore").iter_rows()) for c in result] == [
        {"query": 7, "index": 4, "stream": 1},
        {"schema": 2, "index": 1},
        {"tutorial": 0},
    ]
    assert result[0].words.filter(word="index")["total"].item() == 5
    assert result.popular.row(0) == ("query", 7, 1)
    assert ("index", 4, 1) in result.hot.rows()
    network = result.network(result[0])
    assert nx.utils.edges_equal(network.edges, ["12", "23", "34", "45"])
    assert {node for node, role in network.nodes(data="role") if role == "connector"} == {"2", "4"}
    assert members(communities(example, "xml database", gamma=0, rules=rules)) == [{"9"}]


def test_a_hub_makes_one_blob_by_the_papers_rules_but_not_by_default(papers):
    blob = communities(papers, "survey", rules="paper")
    assert len(blob[0].rows) == 3 * SIZE + 1
    for gamma in (1, 2, 7):
        result = communities(papers, "survey", gamma=gamma)
        assert members(result) == subject_ids()
        assert result.lone.tolist() == [37]
    assert "37 of 38 documents match survey" in result.note
    assert "links in the file" in result.note


def test_clouds_show_phrases_and_never_the_query(papers):
    clouds = [set(community.words["word"]) for community in communities(papers, "surveys")]
    assert [
        sum(phrase in cloud for cloud in clouds) for phrase in ("tide gauge", "waggle dance", "red giant")
    ] == [1, 1, 1]
    assert all("field" in cloud for cloud in clouds)  # what is left of "field survey"
    assert not any("survey" in word for cloud in clouds for word in cloud)
    assert not any("field" in community.label for community in communities(papers, "surveys"))


def test_a_community_knows_its_documents_authors_venues_and_years(papers):
    result = communities(papers, "survey")
    tides = next(community for community in result if 0 in community.rows)
    record = json.loads(json.dumps(result.records()))[tides.id - 1]
    assert (record["authors"][0], record["venues"], sorted(record["years"])) == (
        "Lead 0",
        ["Journal A", "Journal B"],
        [2000, 2001],
    )
    assert sorted(result.facet(tides, "venues")["Journal B"]) == [0, 3, 6, 9]
    holders = [row for row, text in enumerate(subject_texts()) if "ferry" in text]
    assert sorted(result.word_evidence("ferry", tides).rows) == holders
    assert result.assignments()["community"][:SIZE] == [tides.id] * SIZE
    assert result.assignments()["community"][-2:] == [None, None]
    assert (len(result.graph), result.graph.number_of_edges()) == (3 * SIZE, 9 * SIZE)


def test_every_word_of_a_cloud_opens_the_documents_that_it_was_counted_in(make_corpus):
    texts = [text.replace("ferry", "housing").replace("pollen", "house") for text in subject_texts()]
    result = communities(make_corpus(texts), "survey")
    assert sum(len({"house", "housing"} & set(one.words["word"])) for one in result) == 2
    for one in result:
        assert all(len(result.word_evidence(word, one)) for word in one.words["word"])


def test_queries_take_phrases_alternatives_and_exclusions(papers):
    tides, bees, stars = subject_ids()

    def found(query):
        return set().union(*members(communities(papers, query, gamma=1)))

    assert found('"waggle dance" OR "red giant"') == bees | stars
    assert found("field -waggle") == tides | stars
    assert found('"dance waggle"') == set()
    assert '"tide gauge" AND survey' in communities(papers, "“tide gauge” survey").note


def test_only_selected_documents_match_or_connect(example, papers):
    without_connector = example.only(np.array([0, 2, 3, 4, 6, 7]), "some")
    assert members(communities(without_connector, "xml database")) == [set("345"), set("78")]
    assert set().union(*members(communities(papers.where(sources="Journal B"), "survey"))) <= {
        f"d{row}" for row in range(0, 38, 3)
    }


@pytest.mark.parametrize("links", ["authors", "similarity"])
def test_the_user_chooses_the_links(papers, links):
    result = communities(papers, "field", links=links)
    assert result.links == links
    assert members(result) == subject_ids()


@pytest.mark.parametrize(
    ("links", "authors", "ending"),
    [
        ("authors", lambda row: [f"Lead {row // SIZE}", f"Helper {row // 3}"], lambda row: ""),
        ("mentions", lambda row: [f"user{row}"], lambda row: f", says @USER{row - row % SIZE}"),
        ("similarity", lambda row: ["Staff"], lambda row: ""),
    ],
)
def test_without_links_the_best_other_kind_is_used_and_named(make_corpus, links, authors, ending):
    texts = [text[:-1] + ending(row) for row, text in enumerate(subject_texts())]
    corpus = make_corpus({"text": texts, "authors": [authors(row) for row in range(len(texts))]})
    result = communities(corpus, "survey")
    assert result.links == links
    assert finding.LINKS[links] in result.note
    assert members(result) == subject_ids()
    with pytest.raises(InputError, match="do not link to each other"):
        communities(corpus, "survey", links="stated")


@pytest.mark.parametrize("query", ["@herald", "@HERALD survey", "@her*"])
def test_a_handle_that_the_query_asks_for_links_nothing(make_corpus, query):
    corpus = make_corpus([f"{text[:-1]}, says @Herald" for text in subject_texts()])
    result = communities(corpus, query)
    assert result.links == "similarity" and members(result) == subject_ids()
    assert not communities(corpus, query, links="mentions").graph.number_of_edges()


def test_a_name_that_the_query_asks_for_links_nothing(make_corpus):
    corpus = make_corpus([f"The {word('zo', row)} was with Angela Merkel at {row}." for row in range(20)])
    assert corpus.index.names.labels.to_list() == ["Angela Merkel"]
    assert not communities(corpus, '"Angela Merkel"').graph.number_of_edges()


@pytest.mark.parametrize("links", ["authors", "mentions"])
def test_a_large_group_with_one_name_has_no_hubs_in_its_first_rows(make_corpus, links):
    texts = [f"survey {word('zo', row)} @herald" for row in range(150)]
    corpus = make_corpus({"text": texts, "authors": [["Ann Lee"]] * len(texts)}, "other")
    assert {degree for _, degree in communities(corpus, "survey", links=links).graph.degree} == {20}


def test_among_documents_of_one_author_the_most_alike_are_linked(make_corpus):
    corpus = make_corpus({"text": subject_texts(), "authors": [["Ann Lee"]] * 3 * SIZE})
    assert members(communities(corpus, "survey", links="authors")) == subject_ids()


def test_a_mention_in_a_sign_off_links_nothing(make_corpus):
    corpus = make_corpus([f"{text} Follow us at @herald today." for text in subject_texts()])
    assert corpus.index.furniture.sum() == 3 * SIZE
    assert communities(corpus, "survey").links == "similarity"


def test_copies_make_no_community_but_follow_their_originals(make_corpus):
    texts = subject_texts()
    result = communities(make_corpus(texts + texts[:1] * 15), "survey")
    tides, bees, stars = subject_ids()
    assert members(result) == [tides | {f"d{row}" for row in range(36, 51)}, bees, stars]
    assert "51 of 51 documents match" in result.note and "Copies (15)" in result.note
    assert sorted(result.evidence().rows) == list(range(51))
    assigned = result.assignments()["community"]
    assert [assigned.count(one.id) for one in result] == [one.match_count for one in result]
    assert all(nx.is_connected(result.network(one)) for one in result)


@pytest.mark.parametrize("rules", finding.RULES)
@pytest.mark.parametrize("query", ["xml", "xml database", "stream schema"])
def test_the_note_counts_the_list_of_matches(example, query, rules):
    result = communities(example, query, rules=rules)
    assert result.note.startswith(f"{len(result.evidence())} of 9 documents")


@pytest.mark.parametrize("rules", finding.RULES)
def test_empty_and_thin_results_say_why(papers, example, rules):
    absent = communities(papers, "survey zeppelin", rules=rules)
    assert absent.records() == [] and len(absent.graph) == 0
    assert absent.assignments()["community"] == [None] * 38
    assert "No selected document holds zeppelin" in absent.note
    assert "hold all the words" in communities(example, "stream schema", rules=rules).note
    assert "each stands alone" in communities(example, "xml", gamma=0, rules=rules).note
    single = communities(papers, "waggle", ratio=0, rules=rules)
    assert [community.score for community in single] == [0]
    assert "one community" in single.note
    assert len(single[0].words)


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        (" ", {}, "Type a word"),
        ("-xml", {}, "only leaves documents out"),
        ("xml", {"gamma": 8}, "from 0 to 7"),
        ("xml", {"gamma": 1.5}, "whole number"),
        ("xml", {"ratio": float("nan")}, "from 0 to 1"),
        ("xml", {"links": "cousins"}, "Unknown links"),
        ("xml", {"links": "authors"}, "no authors"),
        ("xml query index stream schema survey", {"rules": "paper"}, "5 keywords at most"),
    ],
)
def test_bad_requests_name_their_cause(example, query, options, message):
    with pytest.raises(InputError, match=message):
        communities(example, query, **options)


def test_matches_beyond_the_limit_are_counted(papers, monkeypatch):
    monkeypatch.setattr(finding, "MOST_MATCHES", 30)
    result = communities(papers, "survey", ratio=0.24)
    assert "7 were left out" in result.note and len(result.evidence()) == 37
    assert sum(community.match_count for community in result) + len(result.lone) == 30


def test_results_are_shared_on_disk_and_never_stale(make_corpus, monkeypatch):

    corpus = make_corpus({"text": subject_texts(), "links": [cited(row)[:3] for row in range(3 * SIZE)]})
    folder, before = corpus.index.folder, communities(corpus, "survey").records()
    with monkeypatch.context() as patch:
        patch.setattr(finding, "_find", None)
        assert communities(explorer.load(folder), "survey").records() == before

    assert any("ferry" in record["terms"] for record in before)
    edited = communities(corpus.with_words(explorer.WordList().hiding("ferry")), "survey")
    assert not any("ferry" in record["terms"] for record in edited.records())

    more = pl.DataFrame({"id": ["new"], "text": ["A survey of the ferry pier."], "links": [["d0", "d1"]]})
    explorer.import_documents([more], into=folder)
    after = communities(explorer.load(folder), "survey").records()
    assert any({"new", "d0"} <= set(record["documents"]) for record in after)


def test_the_example_query_finds_communities(papers):
    assert len(communities(papers, example_query(papers))[0].rows) > 1


def test_a_near_copy_ranks_behind_a_smaller_but_different_community(make_corpus):
    subjects = ["ferry, tide, pier"] * 2 + ["hive, pollen, nectar"]
    sizes, texts, links = (8, 7, 5), [], []
    for subject, size in zip(subjects, sizes, strict=True):
        first = len(texts)
        texts += [f"survey, {subject}"] * size
        links += [[f"d{first + other}" for other in range(number)] for number in range(size)]
    result = communities(make_corpus({"text": texts, "links": links}), "survey")
    assert [len(community.rows) for community in result] == [8, 5, 7]
    assert result[2].score < 0.05 * result[1].score


def test_a_name_that_holds_a_query_word_leaves_no_stump_in_a_cloud(make_corpus):
    lots = random.Random(0)
    words = ["".join(lots.choices("bdfgklmnprst", k=3)) + "o" for _ in range(300)]

    def text(*more):
        return " of the ".join([*lots.sample(words, 4), *more, *lots.sample(words, 4)])

    texts = [text("housing", lots.choice(words), "White House") for _ in range(40)]
    corpus = make_corpus(texts + [text() for _ in range(200)])
    assert phrases(corpus.index).find("White House") is not None
    shown = {word for community in communities(corpus, "housing") for word in community.words["word"]}
    assert shown & set(words) and "White" not in shown
