import itertools
import math
import random
from collections import defaultdict

import numpy as np
import polars as pl
import pytest

import explorer
from explorer.methods.topics import Node, Topic, node_at
from explorer.methods.topics.network import Network
from explorer.methods.topics.paper import heaviest_edges
from tests.invented_news import SIZES, STORIES, invented_news


def spelled(documents):
    """Capitals are names, small letters terms, and / ends a sentence. Without a model, capitals alone tell a name."""
    word = lambda letter: f"{letter}name" if letter.isupper() else f"{letter}term"  # noqa: E731
    return [
        " ".join(" , ".join(map(word, part.split())) + " ." for part in text.split("/")) for text in documents
    ]


def weights(corpus, **options):
    network, index = Network(corpus, **options), corpus.index
    labels = [label[0] for label in [*index.names.labels, *index.terms]]
    return {
        (labels[entity], labels[other]): weight
        for entity in range(network.entity_count)
        for other, weight in enumerate(network.edges(entity).weights)
        if weight
    }


@pytest.fixture(scope="module")
def example(make_corpus):
    texts = spelled(["A B t / C", "A t / B t", "X Y", "A B t", "A u / t"])
    return make_corpus({"text": texts, "date": [f"2024-01-0{day}" for day in "11244"]}, language="other")


def test_worked_example(example):
    found, slides = weights(example), weights(example, span=True)
    edges = ["AB", "XY", "AC", "At", "Bt"]
    assert [round(found[a, b], 4) for a, b in edges] == [0.7317, 0.6, 0.3087, 0.7826, 0.7826]
    assert [round(slides[a, b], 4) for a, b in edges] == [0.7317, 1.5, 0.4465, 0.7826, 0.7826]
    [topic] = explorer.topics(example, rules="paper").records()
    assert (topic["entities"], topic["terms"], topic["score"]) == (["Aname", "Bname"], ["tterm"], 0.8038)
    assert explorer.topics(example, rules="slides", top=1).records()[0]["entities"] == ["Xname", "Yname"]
    first_day = example.where(until="2024-01-01")
    assert round(weights(first_day)["A", "B"], 4) == 0.8665
    assert round(weights(first_day, span=True)["A", "B"], 4) == 1.2185


def test_neighbours_of_a_name_and_of_a_pair(example):
    assert explorer.neighbours(example, "aname").records() == [
        {"name": "Bname", "type": "other", "weight": 0.7317, "documents": 3},
        {"name": "tterm", "type": "term", "weight": 0.7826, "documents": 3},
    ]
    assert [row["name"] for row in explorer.neighbours(example, "Aname", "Bname").records()] == ["tterm"]
    with pytest.raises(explorer.InputError, match="nearest: .*Bname"):
        explorer.neighbours(example, "Bnome")


def brute_force(documents, days):
    holders, meetings = defaultdict(set), defaultdict(list)
    for row, text in enumerate(documents):
        mentions = [(node, at) for at, part in enumerate(text.split("/")) for node in part.split()]
        for node, _ in mentions:
            holders[node].add(row)
        for (a, here), (b, there) in itertools.permutations(mentions, 2):
            if a.isupper() and a != b and abs(here - there) <= (5 if b.isupper() else 0):
                meetings[a, b].append((row, abs(here - there)))
    found = {}
    for (a, b), met in meetings.items():
        rows = {row for row, _ in met}
        time = len(set(days)) / len({days[row] for row in rows})
        distance = len(met) / sum(math.exp(-gap) for _, gap in met)
        found[a, b] = (3 / (len(holders[a] | holders[b]) / len(rows) + time + distance), len(rows))
    return found


@pytest.mark.parametrize("seed", range(8))
def test_weights_equal_brute_force_and_a_filter_equals_a_rebuild(make_corpus, seed):
    draw = random.Random(seed)
    sentence = lambda: " ".join([*draw.choices("ABCDEtuv", k=draw.randint(1, 4)), draw.choice("wxyz")])  # noqa: E731
    documents = [" / ".join(sentence() for _ in range(draw.randint(2, 9))) for _ in range(9)]
    days = [f"2024-01-0{draw.randint(1, 5)}" for _ in documents]
    table = pl.DataFrame({"text": spelled(documents), "date": days, "source": draw.choices("pq", k=9)})
    corpus = make_corpus(table.to_dict(as_series=False), language="other")
    expected = brute_force(documents, days)
    assert weights(corpus) == pytest.approx({edge: weight for edge, (weight, _) in expected.items()})
    scores = [w * math.log(n) for (a, b), (w, n) in expected.items() if a < b and b.isupper() and n > 1]
    found = heaviest_edges(Network(corpus), 3, supported=True)
    assert [score for score, _, _ in found] == pytest.approx(sorted(scores, reverse=True)[:3])

    part = corpus.where(since="2024-01-02", sources=[table["source"][0]])
    if len(part):
        rebuilt = make_corpus(table[part.rows].to_dict(as_series=False), language="other")
        assert weights(part) == pytest.approx(weights(rebuilt))


def test_each_story_is_one_topic_with_its_own_names_terms_and_documents(news):
    result = explorer.topics(news)
    assert len(result.topics) == len(STORIES)
    for topic, (story, (names, words)) in zip(result.topics, STORIES.items(), strict=True):
        assert {node.label for node in topic.entities} == set(names)
        assert {node.label for node in list(topic.terms)[:6]} <= set(words.split())
        assert news.index.table["story"].gather(topic.rows).to_list() == [story] * SIZES[story]
    assert result.note == "3 topics cover 62 of 62 documents."
    assert explorer.topics(news, top=2).records() == result.records()[:2]
    assert result.assignments()["topic"] == [list(STORIES).index(s) + 1 for s in news.index.table["story"]]


def test_a_selection_has_only_its_own_stories(news):
    [topic] = explorer.topics(news.where(query="drought OR cattle")).records()
    assert set(topic["entities"]) == set(STORIES["drought"][0])
    assert "No document is selected" in explorer.topics(news.where(query="zeppelin")).note
    assert "No two names" in explorer.topics(news.only([0], "one")).note


def test_every_node_and_edge_opens_documents_that_show_it(news):
    result = explorer.topics(news, external=1)
    texts = (news.index.table["title"] + " " + news.index.table["text"]).to_list()
    for topic in result.topics:
        graph = topic.graph
        for keys in [*([key] for key in graph), *graph.edges]:
            nodes = [node_at(graph, key) for key in keys]
            rows = result.evidence(topic, *nodes).rows
            assert len(rows) >= 2
            assert all(node.label in texts[row] for node in nodes for row in rows)


def test_seeds_stay_apart_on_request(news):
    assert {len(topic.entities) for topic in explorer.topics(news, merge=False).topics} == {2}
    assert len(explorer.topics(news, rules="paper", top=9).topics) == 3
    assert len(explorer.topics(news, rules="paper", top=9, merge=False).topics) == 9


def test_copies_are_counted_but_weigh_once(make_corpus, news):
    table = pl.DataFrame(invented_news())
    copied = table.filter(story="drought")[[0] * 40].with_columns(id=pl.format("copy{}", pl.int_range(40)))
    found = explorer.topics(make_corpus(pl.concat([table, copied]).to_dict(as_series=False)))
    assert [set(r["entities"]) for r in found.records()] == [set(names) for names, _ in STORIES.values()]
    assert [len(topic.rows) for topic in found.topics] == [30, 20, 52]
    assert "Copies (40)" in found.note


def test_appending_equals_one_import_in_any_order(tmp_path, make_corpus, news):
    table = pl.DataFrame(invented_news())
    for part in table[:10], table[10:45], table[45:]:
        explorer.import_documents(part, into=tmp_path)
        explorer.topics(explorer.load(tmp_path))
    appended = explorer.load(tmp_path)
    for name, values in news.index.stored.arrays.items():
        assert np.array_equal(appended.index.stored.arrays[name], values), name
    expected = explorer.topics(news).records()
    assert explorer.topics(appended).records() == expected
    turned = explorer.topics(make_corpus(table.reverse().to_dict(as_series=False))).records()
    assert [(set(r["entities"]), r["documents"]) for r in turned] == [
        (set(r["entities"]), r["documents"]) for r in expected
    ]


def test_documents_without_names_get_topics_of_words_under_stable_ids(make_corpus):
    texts = ["violin cello concert"] * 5 + ["wheat barley harvest"] * 20 + ["comet orbit telescope"] * 10
    corpus = make_corpus({"text": texts, "date": ["2024-01-01"] * 35})
    result = explorer.topics(corpus)
    assert [(r["id"], r["documents"]) for r in result.records()] == [(1, 20), (2, 10), (3, 5)]
    assert all(set(topic.label.split(", ")) <= set(texts[topic.rows[0]].split()) for topic in result.topics)
    moving = explorer.evolution(corpus).records()
    assert [(r["topic"], r["label"]) for r in moving] == [(r["id"], r["label"]) for r in result.records()]


def test_a_term_ranks_by_how_much_more_its_topic_has_it_and_repeats_no_word(make_corpus):
    lots, filler = (
        random.Random(0),
        [f"{a}{b}" for a in ("ba", "ko", "mi", "ru") for b in ("len", "tor", "sim")],
    )

    def story(opening, size, *words):
        said = ([word for word, count in words if row < count] for row in range(size))
        return [f"{opening} {' and the '.join([*own, *lots.sample(filler, 3)])}." for own in said]

    texts = story("Maria Lopez told Peter Walsh of the", 20, ("budget", 20), ("crane", 12), ("walsh", 9))
    texts += story("Anna Berg told Henrik Larsen of the", 60, ("budget", 40), ("vaccine", 60))
    topic = explorer.topics(make_corpus(texts), nodes="names").topics[1]
    scores = {node.label: score for node, score in topic.terms.items()}
    assert list(scores)[0] == "crane" and "walsh" not in scores
    for word, near, everywhere in ("crane", 12, 12), ("budget", 20, 60):
        lift = (near - 1) / 20 / (everywhere / 80 + 0.002)
        assert scores[word] == pytest.approx((near - math.sqrt(near)) / 20 * math.log(lift) ** 2)


@pytest.mark.parametrize(
    ("words", "label"),
    [
        ("OA, open access, articles, OA articles, journals", "open access, articles, journals"),
        ("co-authorship, network, coauthorship, economists", "co-authorship, network, economists"),
        ("growth, growth rate, science", "growth, science"),
    ],
)
def test_a_label_says_no_key_word_twice(words, label):
    nodes = {Node(number, word, "concept"): 1.0 for number, word in enumerate(words.split(", "))}
    assert Topic(1, nodes, {}, [], 1.0, np.arange(2)).label == label


@pytest.mark.parametrize("options", [{"top": 0}, {"top": 2.5}, {"terms": -1}, {"nodes": "x"}, {"rules": "x"}])
def test_bad_options_are_named(news, options):
    with pytest.raises(explorer.InputError, match=next(iter(options))):
        explorer.topics(news, **options)
