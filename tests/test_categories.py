import json
import os
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer
from explorer import InputError, WordList, categories
from explorer.methods.categories import Category, example_names, sections, space
from explorer.methods.categories.naming import read_names
from explorer.methods.categories.subjects import likeness
from explorer.progress import watching
from explorer.views.categories import CategoriesPage
from explorer.views.session import Session
from tests.themes import PHRASES, THEMES, themed

SIZES = {"business": 200, "health": 250, "sport": 180, "cooking": 220}


@pytest.fixture(scope="module")
def corpus(make_corpus):
    return make_corpus(themed(SIZES))


@pytest.fixture(scope="module")
def result(corpus):
    return categories(corpus, "sport, health, business")


def found(result):
    return result.assignments()["category"]


def truth(result):
    return [theme if theme in result.names else None for theme in result.corpus.documents["theme"]]


def texts(result, name, **options):
    return [phrase.text for phrase in result.phrases(name, **options)]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (" sport ,health;\r\n\nbusiness, ", [("sport",), ("health",), ("business",)]),
        ("sport + golf+tennis - betting shop", [("sport", ("golf", "tennis"), ("betting shop",))]),
        ("sport: golf, tennis; health", [("sport", ("golf", "tennis")), ("health",)]),
        ("C++, covid-19 – flu, “arts, culture”", [("C++",), ("covid-19", (), ("flu",)), ("arts, culture",)]),
        (["sport", "health + flu"], [("sport",), ("health", ("flu",))]),
        ({"sport": ["golf"], "health": "flu, diet"}, [("sport", ("golf",)), ("health", ("flu", "diet"))]),
        ("sport + golf - golf +", [("sport", (), ("golf",))]),
    ],
)
def test_names_as_people_type_them(typed, expected):
    wanted = [Category(*fields) for fields in expected]
    assert read_names(typed) == wanted
    assert read_names(", ".join(map(str, wanted))) == wanted


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (" , ", {}, "at least one"),
        ("sport, Sport", {}, "named twice"),
        ("sport + goal, health + goals", {}, "both 'sport' and 'health'"),
        ("+ goal", {}, "needs a name"),
        ("sport: goal, health: diet", {}, "semicolon"),
        ([f"name{n}" for n in range(51)], {}, "50 at most"),
        ("x" * 20_001, {}, "characters"),
        ("helth, sport", {}, "No document mentions 'helth'. Did you mean: health"),
        ("blood type", {}, "Did you mean: .*blood"),
        ("the", {}, "too common"),
        ("<b>(*", {}, "too common a word, or no word"),
        ("sport", {"top": 0}, "`top` must"),
        ("sport", {"top": 2.0}, "whole number"),
        ("sport", {"kappa": (2, 1)}, "low to high"),
        ("sport", {"reading": "all"}, "sections"),
    ],
)
def test_bad_names_and_options_are_explained(corpus, names, options, message):
    with pytest.raises(InputError, match=message):
        categories(corpus, names, **options)


def test_sections_take_documents_that_never_say_the_name_and_leave_a_theme_without_one(result):
    assert result.assignment.is_section.all()
    assert found(result) == truth(result)
    assert "630 of 850 documents fit a category; 220 are unassigned" in result.note
    assert set(result.select(None).documents["theme"]) == {"cooking"}
    assert "can take in a whole theme" in result.note


@pytest.mark.parametrize(
    ("spread", "explicit", "are_sections"),
    [
        ([0.6, 0.6, 0.6], [0.2, 0.5, 0.8], True),
        ([0.37, 0.5, 0.5], [0.1, 0.1, 0.1], True),
        ([0.6, 0.6, 0.6], [0.8, 1, 1], False),
    ],
)
def test_some_of_the_themes_are_sections_unless_every_name_is_always_said(
    make_corpus, monkeypatch, spread, explicit, are_sections
):
    positions = np.array([spread, [0.8] * 3, explicit])
    monkeypatch.setattr("explorer.methods.categories.reading._name_positions", lambda *_: positions)
    result = categories(make_corpus(themed(SIZES)), "sport, health, business")
    assert result.assignment.is_section.tolist() == [are_sections] * 3


def test_a_few_proper_names_are_subjects_and_a_section_opens_on_its_name(make_corpus, monkeypatch):
    positions = np.array([[0.6] * 2, [0.8] * 2, [0.5] * 2])
    monkeypatch.setattr("explorer.methods.categories.reading._name_positions", lambda *_: positions)
    texts = themed(SIZES)["text"]
    common = categories(make_corpus(texts), "sport, health")
    assert common.assignment.is_section.all()
    assert all("sport" in texts[row].lower() for row in common.rows("sport")[:10])
    renamed = [text.replace("sport", "Brazil").replace("health", "Kenya") for text in texts]
    assert not categories(make_corpus(renamed), "brazil, kenya").assignment.is_section.any()


def test_unnamed_themes_stay_out_even_if_they_stand_only_a_little_apart(make_corpus, monkeypatch):
    silhouette = sections._silhouette
    monkeypatch.setattr(sections, "_silhouette", lambda *clustering: silhouette(*clustering) / 100)
    result = categories(make_corpus(themed(SIZES)), "sport, health", reading="sections")
    assert found(result) == truth(result)


def test_a_slightly_better_separation_does_not_split_a_named_theme(corpus, monkeypatch):
    monkeypatch.setattr(sections, "_silhouette", lambda _, clusters: clusters.max() / 1000)
    points = space.centred(space.learnt_space(corpus.index, 0).layout)
    themes = corpus.documents["theme"].to_numpy()[space.learnt_space(corpus.index, 0).rows]
    mentions = (themes[:, None] == list(SIZES)).astype(np.float32)
    centres, _ = sections._best_centres(points, mentions, space.unit_length(mentions.T @ points))
    assert len(np.unique((points @ centres.T).argmax(axis=1))) == len(SIZES)


def test_a_section_keeps_both_of_the_clusters_that_use_its_name(make_corpus):
    columns = themed(SIZES)
    columns["text"] = [text.replace("cooking", "health") for text in columns["text"]]
    columns["theme"] = [theme.replace("cooking", "health") for theme in columns["theme"]]
    result = categories(make_corpus(columns), "sport, health", reading="sections")
    assert found(result) == truth(result)


@pytest.mark.parametrize(
    ("uses", "closeness", "joins"), [(8, -0.2, True), (3, 0.2, True), (3, -0.2, False), (1, 0.2, False)]
)
def test_a_cluster_that_uses_a_name_less_must_resemble_the_section_to_join_it(uses, closeness, joins):
    rates = np.array([[10, uses, 0, 0]]) / np.mean([10, uses, 0, 0])
    centres = np.array([[1, 0], [closeness, 1], [-1, 0], [-1, -1]])
    parts = sections.join_clusters(rates, centres)
    assert parts.tolist() == ([0, 0, 1, 2] if joins else [0, 1, 2, 3])


def test_the_chance_spread_of_a_rare_name_does_not_make_another_a_section(make_corpus, monkeypatch):
    texts = themed(SIZES)["text"]
    corpus = make_corpus([text + " Curling, curling." * (row < 4) for row, text in enumerate(texts)])
    spread_held_explicit = np.array([[0.5, 1, 0], [0.9, 0.9, 0], [0.1, 0, 0]])
    monkeypatch.setattr(
        "explorer.methods.categories.reading._name_positions", lambda *_: spread_held_explicit
    )
    assert not categories(corpus, "sport, curling, health").assignment.is_section.any()


@pytest.mark.parametrize("reading", ["auto", "subjects", "sections"])
def test_names_that_cover_the_corpus_leave_nothing_out(corpus, reading):
    result = categories(corpus, list(SIZES), reading=reading)
    assert np.mean(np.array(found(result)) == truth(result)) > 0.97


def test_a_narrow_name_takes_only_its_corner(make_corpus):
    columns = themed(SIZES)
    for row in range(0, 850, 25):
        added = "Canada, Ottawa, Quebec, Canadians, Canada" if row % 50 else "Ottawa, Canada"
        columns["text"][row] = f"{added}, {columns['text'][row]}"
    result = categories(make_corpus(columns), "canada")
    assert set(result.rows("canada")) >= set(range(0, 850, 25))
    assert len(result.rows("canada")) <= 36
    assert set(texts(result, "canada")) == {"Ottawa", "Quebec", "Canadians"}
    assert "plain neighbours" in result.note


def test_phrases_are_the_themes_own_and_run_from_general_to_specific(result):
    for name in result.names:
        assert set(texts(result, name, top=13)) == {*THEMES[name], PHRASES[name]}
        kappas = [phrase.kappa for phrase in result.phrases(name)]
        assert kappas == sorted(kappas)


def test_a_word_of_several_themes_is_more_general_than_a_word_of_one(corpus):
    learnt = space.learnt_space(corpus.index, 0)
    labels = explorer.corpus.phrases.phrases(corpus.index).labels.gather(learnt.units)
    kappa = dict(zip(labels, learnt.kappa, strict=True))
    assert max(kappa["balak"], kappa["huluk"]) < min(kappa["match"], kappa["racket"])


def test_documents_are_weighed_by_their_tf_idf_vectors(corpus):
    learnt = space.learnt_space(corpus.index, 0)
    weights = np.random.default_rng(0).normal(size=(3, len(learnt.rarity), 2))
    products, totals = learnt.weighed(learnt.rows, weights)
    features, folds = learnt.features.toarray(), learnt.text_keys[learnt.rows] % 3
    assert products == pytest.approx(np.einsum("rt,rtc->rc", features, weights[folds]), abs=1e-5)
    assert totals == pytest.approx(features.sum(axis=1), abs=1e-5)


def test_a_kappa_range_keeps_the_phrases_within_it(corpus, result):
    low = sorted(phrase.kappa for phrase in result.phrases("sport", top=13))[9]
    narrowed = categories(corpus, result.names, kappa=(low, np.inf))
    assert texts(narrowed, "sport") == texts(result, "sport", top=13)[9:]


def test_a_name_may_be_a_phrase_or_only_a_label_for_its_seeds(corpus):
    result = categories(corpus, "bank of england, Leisure + tennis + zither, doctor/nurse, olive_oil")
    themes = dict(zip(result.names, ["business", "sport", "health", "cooking"], strict=True))
    assert np.mean([themes.get(name) for name in found(result)] == corpus.documents["theme"]) > 0.95
    assert "No document mentions 'zither'" in result.note


def test_accepting_and_rejecting_move_phrases_and_documents(corpus, result):
    edited = categories(corpus, "sport - tennis, health + garlic + recipe, business", reading="subjects")
    assert "tennis" not in texts(edited, "sport", top=50)
    assert len(edited.phrase_evidence("sport", "tennis", own_only=True)) < 10
    assert len(result.phrase_evidence("sport", "tennis", own_only=True)) > 30
    assert "oven" in texts(edited, "health", top=50)


def test_the_word_list_applies(corpus):
    edited = corpus.with_words(WordList.parse("hide: goal\nhide: blood pressure\nhide: cooking"))
    result = categories(edited, "sport, health", top=50)
    assert not {"goal", "blood pressure", "blood"} & {*texts(result, "sport"), *texts(result, "health")}
    with pytest.raises(InputError, match="word list hides 'cooking'"):
        categories(edited, "cooking")


def test_a_selection_changes_no_documents_category(corpus, result):
    part = categories(corpus.where(sources="Herald", query="NOT tennis"), result.names)
    everyone = {record["id"]: record for record in result.assignment_records()}
    assert part.assignment_records() == [everyone[id] for id in part.corpus.documents["id"]]
    assert "tennis" not in texts(part, "sport", top=50)
    assert "No selected document fits 'sport'" in categories(corpus.where(query="oven"), result.names).note


def test_an_empty_selection_gives_empty_categories(corpus):
    result = categories(corpus.only([], "nothing"), "sport, health")
    assert [(r["phrases"], r["documents"]) for r in result.records()] == [([], 0), ([], 0)]


def test_evidence_and_shares_agree_with_counting_by_hand(corpus, result):
    table = corpus.documents.assign(category=[name or "" for name in found(result)])
    for by, groups in (("source", table["source"]), ("month", table["date"].dt.strftime("%Y-%m"))):
        shares = result.shares(by=by).fillna({"category": ""})
        counted = Counter(zip(table["category"], groups, strict=True))
        assert (
            dict(zip(zip(shares["category"], shares[by], strict=True), shares["documents"], strict=True))
            == counted
        )
        assert shares.groupby(by)["share"].sum().tolist() == pytest.approx([1] * groups.nunique())
    holders = np.flatnonzero(table["text"].str.contains("blood pressure"))
    assert sorted(result.phrase_evidence("health", "blood pressure").rows) == holders.tolist()
    scores = result.assignment.scores[result.evidence("sport").rows]
    assert (np.diff(scores) <= 0).all() and 0 < scores.min() <= scores.max() <= 1


def test_the_map_leads_from_each_name_to_ever_more_specific_phrases(result):
    import networkx as nx

    for name in result.names:
        tree = result.graph.subgraph([name, *texts(result, name)])
        assert nx.is_tree(tree) and len(tree) == 11
        kappa = nx.get_node_attributes(tree, "kappa", 0)
        assert all(kappa[parent] <= kappa[child] for parent, child in nx.bfs_edges(tree, name))


def test_new_names_do_not_learn_the_corpus_again(make_corpus):
    corpus, stages = make_corpus(themed({"sport": 20, "health": 20})), []
    with watching(lambda stage, done, total: stages.append(stage)):
        categories(corpus, "sport, health")
        assert "Learning phrase vectors" in stages
        stages.clear()
        categories(explorer.load(corpus.index.folder), "goal, nurse")
    assert "Learning phrase vectors" not in stages


def test_the_command_repeats_on_other_cores_and_in_another_file_order(make_corpus, result):
    backwards = make_corpus({name: values[::-1] for name, values in themed(SIZES).items()})
    threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"], "3")
    command = [sys.executable, "-m", "explorer.cli", "categories", backwards.index.folder, *result.names]
    printed = subprocess.check_output([*command, "--format", "json"], env=os.environ | threads)
    assert json.loads(printed) == result.records()


def test_a_corpus_past_the_sample_is_assigned_whole_and_copies_alike(make_corpus, monkeypatch):
    monkeypatch.setattr(space, "MOST_DOCUMENTS", 500)
    monkeypatch.setattr("explorer.methods.categories.guiding.JUDGED_TOKENS", 3000)
    columns = {name: values * 2 for name, values in themed(SIZES).items()}
    result = categories(make_corpus(columns), list(SIZES), reading="subjects")
    assigned = list(zip(*result.assignments().values(), strict=True))
    assert assigned[:850] == assigned[850:]
    assert all(set(texts(result, name)) <= {*THEMES[name], PHRASES[name]} for name in SIZES)
    assert np.mean(np.array(found(result)) == truth(result)) > 0.95


def test_categories_come_back_in_the_order_typed(make_corpus):
    documents = (
        ["Sport: goal and coach."] * 10
        + ["Health: nurse and clinic."] * 30
        + ["Business: profit, bond."] * 20
    )
    corpus = make_corpus(documents)
    records = categories(corpus, "sport, health, business").records()
    expected = [
        ("sport", {"goal", "coach"}, 10),
        ("health", {"nurse", "clinic"}, 30),
        ("business", {"profit", "bond"}, 20),
    ]
    assert [(r["category"], set(r["phrases"]), r["documents"]) for r in records] == expected
    page = CategoriesPage(Session(corpus))
    page.restore({"names": "sport, health, business"})
    page.activate()
    assert (
        [cloud.title for cloud in page.clouds.children[:3]]
        == page.columns.names
        == ["sport", "health", "business"]
    )
    assert page.result.records() == records


def test_identical_texts_get_identical_assignments_and_the_rest_can_be_listed(make_corpus):
    result = categories(
        make_corpus(["Good morning. Good morning."] * 20 + ["Bus and train fares rise."] * 20), "fares"
    )
    assert found(result) == [None] * 20 + ["fares"] * 20
    assert len(set(result.assignments()["score"][20:])) == 1
    assert result.evidence(None).rows.tolist() == list(range(20))


def test_a_weeks_share_is_not_an_average_of_its_days(make_corpus):
    columns = {
        "text": ["Flood hits farms."] + ["Choir wins prize."] * 9,
        "date": ["2024-03-04"] + ["2024-03-05"] * 9,
    }
    assert categories(make_corpus(columns), "flood").shares(by="week")["share"].tolist() == [0.1, 0.9]


def test_german_compounds_and_hashtags_count_for_their_name(make_corpus):
    posts = [
        "Das Klima kippt.",
        "Mehr #Klimaschutz jetzt!",
        "Die Rente ist sicher.",
        "Die Rentenreform kommt.",
        "Guten Morgen.",
    ]
    result = categories(make_corpus(posts, language="de"), "Klima, Rente")
    assert found(result) == ["Klima", "Klima", "Rente", "Rente", None]


def test_a_phrase_has_relatives_too(make_corpus):
    columns = themed(SIZES)
    for row, theme in enumerate(columns["theme"]):
        if theme == "cooking":
            columns["text"][row] += (
                f" {columns['text'][row].split()[3]}, Middle {'East' if row % 2 else 'Eastern'}, {row}."
            )
    assert categories(make_corpus(columns), "middle east").topics[0].words == (
        "middle east",
        "Middle Eastern",
    )


def test_example_names_stand_for_different_themes(corpus):
    owners = {word: theme for theme, words in THEMES.items() for word in [*words, theme, PHRASES[theme]]}
    assert {owners[name] for name in example_names(corpus)} == set(SIZES)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=8)
@given(
    st.lists(st.lists(st.sampled_from(["sport", "goal", "the", "nurse", "7", "."]), max_size=4), max_size=5)
)
def test_any_tiny_corpus_gets_a_sound_answer(make_corpus, documents):
    corpus = make_corpus(["sport", *(" ".join(words) or "?" for words in documents)])
    for reading in ("auto", "sections"):
        result = categories(corpus, "sport", reading=reading)
        json.dumps([result.records(), result.assignment_records()], allow_nan=False)
        assert len(result.rows("sport")) + len(result.rows(None)) == len(corpus)
    assert found(categories(corpus, "sport"))[0] == "sport"
    assert example_names(corpus)


def test_the_tab_explains_a_missing_date_and_keeps_its_other_views(make_corpus):
    page = CategoriesPage(Session(make_corpus(themed({"sport": 30, "health": 30})["text"])))
    page.activate()
    assert page.names.value and page.result.names == [
        category.name for category in read_names(page.names.value)
    ]
    for view, column in (("time", "date column"), ("source", "source column")):
        page.view.value = view
        assert column in page.shares.children[-1].markup
    assert page.result is not None


def test_one_word_is_a_third_of_the_evidence_of_a_whole_text(make_corpus):
    corpus = make_corpus([*themed(SIZES)["text"], THEMES["sport"][3]])
    learnt = space.learnt_space(corpus.index, 0)
    alike = likeness(np.ones((1, len(learnt.rarity), 1), np.float32), learnt, corpus.rows)[:, 0]
    assert np.median(alike) == pytest.approx(1) and alike[-1] == pytest.approx(1 / 3)
