from itertools import permutations

import numpy as np
import pytest

import explorer
from explorer.corpus.wordlist import WordList
from explorer.errors import InputError
from explorer.methods.keywords import candidates, document_keywords, keywords, pasted, result
from explorer.methods.keywords.rules import DECOMPOSITIONS, RULES
from tests.reefs import BANK, REEFS, TEXTS


@pytest.fixture(scope="module")
def corpus(make_corpus):
    return make_corpus(TEXTS)


def of(text, **options):
    [record] = keywords(text, **options).records()
    return record["keywords"]


def folded(phrases):
    return [phrase.casefold() for phrase in phrases]


def test_repeated_noun_phrases_come_first():
    assert set(folded(of(REEFS, top=3))) == {"coral reefs", "ocean warming", "marine biologists"}


def test_names_stay_whole_without_titles_and_dates_and_verbs_are_left_out():
    found = of(BANK, top=20)
    assert {"Bank of England", "interest rates", "inflation"} <= set(found[:5])
    assert sum("Quill" in phrase for phrase in found) == 1
    assert not {"Thursday", "Mrs", "Governor", "raised", "said", "fall"} & set(" ".join(found).split())


def test_no_keyword_holds_another_or_respells_it():
    found = folded(of(f"{REEFS} The data sets grow. New datasets arrive. Each data-set is large.", top=30))
    assert not any(set(one.split()) <= set(other.split()) for one, other in permutations(found, 2))
    assert sum(phrase.replace("-", "").replace(" ", "") in ("dataset", "datasets") for phrase in found) == 1


def test_each_document_has_a_record_and_a_column(corpus):
    found = keywords(corpus, top=2)
    assert [record["id"] for record in found.records()] == [f"d{row}" for row in range(6)]
    assert folded(found.records()[3]["keywords"])[0] == "coral reefs"
    assert found.records()[4]["keywords"] == []
    assert found.assignments()["keywords"] == ["; ".join(record["keywords"]) for record in found.records()]


def test_a_document_has_the_same_keywords_however_it_is_asked_for(corpus, monkeypatch):
    lists = [record["keywords"] for record in keywords(corpus).records()]
    assert document_keywords(corpus.index, [3, 0, 4, 3]) == [lists[3], lists[0], [], lists[3]]
    assert document_keywords(corpus.index, []) == []
    assert keywords(corpus.only([1], "one")).records() == [{"id": "d1", "keywords": lists[1]}]
    assert keywords(corpus).anatomy("d2").keywords["text"].to_list() == lists[2]
    monkeypatch.setattr(candidates, "BATCH_TOKENS", 20)
    assert [record["keywords"] for record in keywords(corpus).records()] == lists


def test_import_order_changes_nothing(corpus, make_corpus):
    forward, backward = keywords(corpus), keywords(make_corpus(TEXTS[::-1]))
    assert [r["keywords"] for r in backward.records()][::-1] == [r["keywords"] for r in forward.records()]
    assert backward.phrases == forward.phrases


def test_a_group_has_phrases_that_open_their_documents(corpus):
    whole, sea = keywords(corpus), keywords(corpus.where(query="coral"))
    assert (whole.phrases[0].text, sorted(whole.phrases[0].rows)) == ("interest rates", [1, 2, 5])
    assert (sea.phrases[0].text.casefold(), sea.phrases[0].documents) == ("coral reefs", 2)
    assert list(keywords(corpus.only([0, 2], "two")).evidence("interest rates").rows) == [2]
    assert whole.graph["interest rates"]["Bank of England"]["weight"] == 1


def test_a_large_group_is_sampled_but_counts_all_its_documents(corpus, monkeypatch):
    monkeypatch.setattr(result, "GROUP_TOKENS", 1)
    found = keywords(corpus.where(query='"interest rates"'))
    assert "1 of its 3 documents" in found.note
    assert {phrase.text.casefold(): phrase.documents for phrase in found.phrases}["interest rates"] == 3


def test_an_empty_selection_says_so(corpus):
    found = keywords(corpus.only([], "none"))
    assert (found.records(), found.phrases, found.note) == ([], [], "No document is selected.")


def test_a_text_is_read_as_a_stored_document_is(make_corpus):
    assert of(BANK) == keywords(make_corpus([BANK])).records()[0]["keywords"]


def test_a_text_learns_from_the_corpus_what_is_common(make_corpus):
    garden = make_corpus([f"The gardener planted plot {n} with seed {n + 50}." for n in range(40)])
    text = "The gardener met the engineer."
    assert of(text) == ["gardener", "engineer"]
    assert of(text, corpus=garden) == ["engineer", "gardener"]
    assert of(text, corpus=garden.with_words(WordList().hiding("engineer"))) == ["gardener"]


def test_a_hidden_phrase_goes_with_its_words(corpus):
    listed = corpus.with_words(WordList.parse("hide: coral reef\nhide: Bank of England"))
    found = keywords(listed, top=30)
    shown = folded(phrase for record in found.records() for phrase in record["keywords"])
    assert {"ocean warming", "great barrier reef", "interest rates"} <= set(shown)
    assert not {"reefs", "bank", "england"} & set(
        " ".join(shown + folded(p.text for p in found.phrases)).split()
    )
    assert of("Coral reefs", corpus=listed) == []
    assert "Bank" in of("The Bank is in England.", corpus=listed)


@pytest.mark.parametrize(
    ("rules", "label"),
    [
        ("same: ocean warming = heat", "heat"),
        ("same: heat = ocean warming", "ocean warming"),
        ("same: heat = ocean warming\nsame: ocean warming = climate change", "climate change"),
        ("same: heat = fever\nsame: ocean warming = heat", "fever"),
    ],
)
def test_synonyms_are_counted_and_shown_as_one(corpus, rules, label):
    found = keywords(REEFS, top=30, corpus=corpus.with_words(WordList.parse(rules))).anatomy().keywords
    uses = dict(zip(folded(found["text"]), found["uses"], strict=True))
    assert uses.pop(label) == 3
    assert not {"ocean", "warming", "heat"} & set(" ".join(uses).split())


def test_a_text_is_not_stored(corpus, tmp_path, monkeypatch):
    of(REEFS, corpus=corpus)
    before = set(corpus.index.folder.rglob("*"))
    monkeypatch.chdir(tmp_path)
    assert keywords(BANK, corpus=corpus).phrases
    assert set(corpus.index.folder.rglob("*")) == before
    assert not list(tmp_path.iterdir())


def test_the_posters_abstract_gives_the_posters_graph():
    found = keywords(
        "Mathematical aspects of computer-aided share trading: problems of statistical analysis of share "
        "prices, probabilistic characteristics of price series, and methods of mathematical models of price "
        "series with probabilistic characteristics.",
        phrases=False,
        rule="crp",
    )
    assert (len(found.graph), found.graph.number_of_edges()) == (14, 70)
    assert found.graph.nodes["price"] == {"number": 11, "score": 120, "kept": True}
    assert folded(found.records()[0]["keywords"]) == [
        "mathematical",
        "price",
        "analysis",
        "share",
        "probabilistic",
    ]


@pytest.mark.parametrize("decomposition", DECOMPOSITIONS)
def test_single_words_are_those_that_the_rule_keeps(corpus, decomposition):
    for rule in RULES:
        found = keywords(
            corpus.only([1, 4], "two"), decomposition=decomposition, rule=rule, phrases=False, top=99
        )
        kept = found.anatomy().words.filter("kept")["word"].to_list()
        assert kept and [record["keywords"] for record in found.records()] == [kept, []]


@pytest.mark.parametrize("text", ["", " \n ", "the of and", "12 345 !?", "\x00\ud800"])
def test_a_text_without_words_has_no_keywords(text):
    found = keywords(text)
    assert (found.records()[0]["keywords"], found.phrases, len(found.graph)) == ([], [], 0)
    assert "no words" in found.note


@pytest.mark.parametrize("word", ["volcano", "Beautiful", "ran", "Tuesday", "president", "火山"])
def test_one_word_is_its_own_keyword(word):
    assert of(word) == of(f"{word}, {word}.") == [word]


def test_capitals_give_the_same_keywords():
    assert set(folded(of(REEFS.upper(), top=3))) == set(folded(of(REEFS, top=3)))
    assert not {"SAID", "TOLD", "EXPECTS"} & set(" ".join(of(BANK.upper(), top=20)).split())


def test_a_book_has_its_subject_first():
    rng = np.random.default_rng(0)
    nouns = ["".join(rng.choice(list("bdklmprt"), 5)) + "ation" for _ in range(3000)]
    lines = [f"The {a} is near the {b}." for a, b in rng.choice(nouns, (20_000, 2))]
    lines[::40] = [f"The white whale is near the {noun}." for noun in nouns[:500]]
    assert of(" ".join(lines))[0] == "white whale"


def test_a_language_without_word_classes_still_has_phrases():
    found = keywords("Le taux de chômage baisse. Le taux de chômage est bas dans les villes.", language="fr")
    first, *others = found.records()[0]["keywords"]
    assert first == "taux de chômage" and sorted(others) == ["baisse", "villes"]
    assert "French has no word classes" in found.note


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": 1}, "`window` must be a whole number from 2"),
        ({"top": 0}, "`top` must be"),
        ({"top": 2.5}, "`top` must be"),
        ({"rule": "best"}, "Unknown rule 'best'"),
        ({"decomposition": "onion"}, "Unknown decomposition"),
        ({"language": "xx"}, "Unknown language"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        explorer.keywords(REEFS, **options)


def test_what_cannot_be_read_is_refused(corpus):
    with pytest.raises(InputError, match="a text or a corpus"):
        keywords([REEFS])
    with pytest.raises(InputError, match="the limit is"):
        keywords("a" * (pasted.LONGEST_TEXT + 1))
    with pytest.raises(InputError, match="No document has the id 'x'"):
        keywords(corpus).anatomy("x")


def test_a_small_corpus_has_its_subject_first(make_corpus):
    pairs = ["space force", "restaurant owner", "jobs guarantee", "trade war", "water supply", "bus driver"]
    things = ["garden", "river", "market", "castle", "engine", "island"]
    texts = [
        f"The {pair} worried Quill in the {thing}. A {pair} is what Quill fears. The {thing} heard Quill."
        for pair, thing in zip(pairs, things, strict=True)
    ]
    texts += [f"The {thing} has people, and Quill likes the {thing}." for thing in things]
    found = [phrase.text for phrase in keywords(make_corpus(texts), top=20).phrases]
    assert found[0] == "Quill" and found.index("garden") < found.index("space force")


def test_an_outlet_is_no_subject_of_its_own_documents(make_corpus):
    texts = [f"A diver told Harbour Post that {count} coral reefs died." for count in range(8)]
    for source, is_listed in ("harbourpost.com", False), ("Courier", True):
        found = keywords(make_corpus({"text": texts, "source": [source] * 8})).phrases
        assert ("Harbour Post" in [phrase.text for phrase in found]) == is_listed
