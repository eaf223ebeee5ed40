import json
import random
import shutil

import numpy as np
import pytest

import explorer
from explorer import InputError, WordList
from explorer.corpus import derived, store
from explorer.corpus.evidence import Evidence, marked_title, passages
from explorer.corpus.query import parse

TEXTS = [
    "Housing costs and rents rose.",
    "The house is for rent.",
    "A health-care bill passed, WHO said.",
    "Health care? Who knows. Care for health.",
    "Élections à venir: the U.S. elects.",
]


@pytest.fixture(scope="module")
def corpus(make_corpus):
    days = ["2024-01-31 23:59", "2024-02-01", "2024-02-29 12:00", None, "2025-01-01"]
    return make_corpus({"text": TEXTS, "date": days, "source": ["A", "A", "B", None, "B"]})


@pytest.mark.parametrize(
    ("query", "reading", "rows"),
    [
        ("rent", "rent", [0, 1]),
        ("housing", "housing", [0]),
        ("housing or bill rent", "housing OR (bill AND rent)", [0]),
        ("(housing OR bill) -rent", "(housing OR bill) AND NOT rent", [2]),
        ("“health care”", '"health care"', [2, 3]),
        ("health-care bill", "health-care AND bill", [2]),
        ('"care bill"', '"care bill"', [2]),
        ('"care health"', '"care health"', []),
        ("WHO", "WHO", [2]),
        ("house - rent", "house AND rent", [0, 1]),
        ("US", "US", [4]),
        ("élect*", "élect*", [4]),
        ("<i>.+", "<i>.+", []),
    ],
)
def test_queries(corpus, query, reading, rows):
    assert (parse(query).reading, corpus.where(query=query).rows.tolist()) == (reading, rows)


@pytest.mark.parametrize(
    "query", ["rent OR", "(rent", "rent)", '"rent', "AND rent", "(" * 99, "x" * 9999, "?"]
)
def test_a_broken_query_is_refused(corpus, query):
    with pytest.raises(InputError, match="query"):
        corpus.where(query=query)


def test_dates_are_inclusive_and_sources_are_checked(corpus):
    assert corpus.where(until="2024-01-31").rows.tolist() == [0]
    assert corpus.where(since="2024-02", until="2024").rows.tolist() == [1, 2]
    assert corpus.where(sources="b").where(since=2025).trail == ("b", "since 2025")
    for options, message in [
        ({"since": "03/04/2024"}, "Cannot read the date"),
        ({"since": "2024-02-30"}, "Cannot read the date"),
        ({"since": "2025", "until": "2024"}, "wrong way round"),
        ({"sources": ["C"]}, "no source 'C'"),
    ]:
        with pytest.raises(InputError, match=message):
            corpus.where(**options)


def test_marks_fall_on_the_words_in_any_script(make_corpus):
    corpus = make_corpus({"title": ["Łódź floods"], "text": ["😀 Dry. Żółw saw a flood wall. Floods!"]})
    evidence = Evidence("", np.array([0]), ("flood", "flood wall"))
    shown = [marked_title(corpus.index, 0, evidence), *passages(corpus.index, 0, evidence)]
    assert [[p.text[a:b] for a, b in p.marks] for p in shown] == [["floods"], ["flood wall"], ["Floods"]]
    assert passages(corpus.index, 0, evidence, whole=True)[0].text == corpus.index.table["text"][0]


def test_a_stop_word_goes_under_either_apostrophe(make_corpus):
    corpus = make_corpus(["We'll plant trees.", "We’ll plant hedges."], language="other")
    assert corpus.with_words(WordList.parse("we'll")).index.terms.to_list() == ["hedges", "plant", "trees"]


def test_synonyms_reach_terms_and_queries(corpus):
    edited = corpus.where(query="bill").with_words(
        WordList().merging("bill", "costs").merging("costs", "rent")
    )
    assert edited.rows.tolist() == [0, 1, 2]
    assert edited.index.term_counts[:, edited.index.term_ids("bills")].toarray().ravel().tolist() == [
        2,
        1,
        1,
        0,
        0,
    ]
    assert edited.index.fingerprint != corpus.index.fingerprint


@pytest.mark.parametrize("line", ["merge: a = b", "same: a", "a = b", "type: a = dog", "hide:"])
def test_a_bad_rule_names_its_line(line):
    with pytest.raises(InputError, match="Line 3"):
        WordList.parse(f"# mine\n\n{line}")


def test_near_copies_are_found_and_other_texts_are_not(make_corpus):
    draw = random.Random(0)
    texts = [" ".join(f"w{draw.randrange(500)}" for _ in range(300)) for _ in range(3)]
    half = texts[0][: len(texts[0]) // 2] + texts[1][len(texts[1]) // 2 :]
    corpus = make_corpus(
        [*texts, "By our staff. " + texts[1].upper(), half, "Vote yes today", "Vote no today"]
    )
    assert corpus.index.original.tolist() == [0, 1, 2, 1, 4, 5, 6]


def test_shards_of_any_size_give_the_same_arrays(make_corpus, corpus, monkeypatch):
    monkeypatch.setattr(store, "SHARD_BYTES", 30)
    sharded = make_corpus(TEXTS).index
    assert sharded.stored.manifest.shards > 3
    assert sharded.forms.equals(corpus.index.forms)
    for name, values in corpus.index.stored.arrays.items():
        assert np.array_equal(sharded.stored.arrays[name], values), name


def test_a_newer_or_damaged_corpus_is_refused_untouched(corpus, tmp_path):
    folder = shutil.copytree(corpus.index.folder, tmp_path / "corpus")
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / manifest["data"] / "tokens.bin").write_bytes(b"")
    with pytest.raises(InputError, match="damaged"):
        explorer.load(folder)
    (folder / "manifest.json").write_text(json.dumps(manifest | {"format": store.FORMAT + 1}))
    with pytest.raises(InputError, match="newer Explorer"):
        explorer.import_documents(corpus, into=folder)
    assert (folder / manifest["data"] / "documents-000000.arrow").exists()


def test_derived_values_are_built_once_and_the_oldest_go(tmp_path, monkeypatch):
    monkeypatch.setattr(derived, "SMALLEST_LIMIT", 0)
    built = []

    def ask(key):
        return derived.remembered(
            tmp_path / "derived", key, lambda: built.append(key) or {"x": np.arange(1000)}, 20_000
        )

    for key in "aabcdefa":
        assert ask(key)["x"].sum() == 499_500
    assert built == list("abcdefa")
    assert len(list((tmp_path / "derived").iterdir())) == 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_word_list_reads_the_same_however_it_was_saved(tmp_path, encoding):
    text = "für\nüber\nsame: Müller = Jürgen Müller\n"
    (tmp_path / "words.txt").write_text(text, encoding=encoding)
    assert WordList.read(tmp_path / "words.txt") == WordList.parse(text)


def test_rows_masks_and_a_tables_index_choose_the_same_documents(corpus):
    later = corpus.where(since="2024-02")
    table = later.documents
    for rows in table.source == "B", table.index[table.source == "B"], [2, 4, 3]:
        assert later.only(rows, "B").rows.tolist() == [2, 4]
    for rows in [True, False], [-1], [5], [0.5], ["d0"]:
        with pytest.raises(InputError, match="mask has 2 values|from 0 to 4"):
            later.only(rows, "wrong")


@pytest.mark.parametrize(
    "call",
    ["topics", "evolution", "classic", "trends", "neighbours Oslo", "communities rent", "categories rent"],
)
def test_a_table_or_a_path_in_place_of_a_corpus_is_named(corpus, call):
    name, *arguments = call.split()
    for wrong in corpus.documents, "news.csv":
        with pytest.raises(InputError, match=r"needs a corpus.*explorer\.load"):
            getattr(explorer, name)(wrong, *arguments)


def test_a_terms_document_shows_the_form_that_it_has(corpus):
    [shown] = passages(corpus.index, 1, Evidence("", np.array([1]), ("housing",)))
    assert [shown.text[a:b] for a, b in shown.marks] == ["house"]
