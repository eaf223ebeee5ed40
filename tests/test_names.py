import numpy as np
import pytest

from explorer import InputError, WordList, neighbours


def mentioned(corpus, row):
    names = corpus.index.names
    return names.labels.gather(names.entities[slice(*names.document_mentions[row : row + 2])]).to_list()


@pytest.fixture(scope="module")
def corpus(make_corpus):
    return make_corpus(
        [
            "On Monday, Chancellor Angela Merkel flew to Russia. Later, Merkel's aides met Russian officials.",
            "The trip by Mrs Merkel pleased the European Union, and the EU said so in Russia.",
            "Yesterday Angela Merkel said that the U.S. and the United States of America are one country.",
            "The president, Bill Clinton, spoke first. Then Clinton left the hall.",
            "A crowd heard Hillary Clinton speak. Afterwards Clinton thanked the crowd.",
            "A leader, Kim Jong-un, met nobody. It was Kim Jong Un who said so.",
            "MERKEL VISITS RUSSIA",
            "Critics said that they flew to Peking, and that Beijing was cold.",
        ]
    )


def test_spellings_titles_possessives_and_demonyms_are_linked(corpus):
    assert mentioned(corpus, 0) == ["Angela Merkel", "Russia", "Angela Merkel", "Russia"]
    assert mentioned(corpus, 1) == ["Angela Merkel", "European Union", "European Union", "Russia"]
    assert len(set(mentioned(corpus, 2)[1:])) == len(set(mentioned(corpus, 5))) == 1
    assert {"Angela Merkel", "Russia"} <= set(mentioned(corpus, 6))
    names = corpus.index.names
    assert [names.types[names.find(name)] for name in ("merkel", "EU", "Russian")] == [
        "person",
        "organisation",
        "place",
    ]


def test_a_surname_means_the_person_in_its_own_document(corpus):
    assert mentioned(corpus, 3) == ["Bill Clinton"] * 2
    assert mentioned(corpus, 4) == ["Hillary Clinton"] * 2


def test_an_initial_stands_for_the_place_that_its_documents_spell_out(make_corpus):
    texts = [
        f"Envoys left N Korea on day {day}. They had flown to North Korea from China." for day in range(3)
    ]
    corpus = make_corpus([*texts, "Rain fell in North Korea and in South Korea."])
    assert mentioned(corpus, 0) == ["North Korea", "North Korea", "China"]
    assert mentioned(corpus, 3) == ["North Korea", "South Korea"]


def test_a_party_is_not_the_people_of_a_rarely_named_place(make_corpus):
    texts = [f"On day {day} the Republicans met Russian envoys from Russia." for day in range(12)]
    corpus = make_corpus([*texts, "The Republicans said that they had flown to the Republic."])
    assert mentioned(corpus, 0) == ["Russia", "Russia"]


def test_the_word_list_merges_splits_types_and_hides_without_the_model(corpus, monkeypatch):
    assert len(set(mentioned(corpus, 7))) == 2
    monkeypatch.setattr("explorer.corpus.names.entities.Dictionary", None)
    rules = "same: Peking = Beijing\nsplit: EU\ntype: Merkel = other\nhide: Russia\nsplit: Clinton"
    edited = corpus.with_words(WordList.parse(rules))
    assert mentioned(edited, 7) == ["Beijing"] * 2
    assert mentioned(edited, 1) == ["Angela Merkel", "European Union", "EU"]
    assert mentioned(edited, 3) == ["Bill Clinton", "Clinton"]
    assert edited.index.names.types[edited.index.names.find("Angela Merkel")] == "other"
    with pytest.raises(InputError, match="No name 'Russia'"):
        edited.index.names.find("Russia")


def test_a_list_of_stop_words_hides_no_name(corpus):
    assert mentioned(corpus.with_words(WordList.parse("us\nwho")), 2) == mentioned(corpus, 2)


def test_a_closing_copyright_notice_is_furniture(make_corpus):
    notices = [
        "© 2019 Quill B.V. Published by Quill.",
        "(C) 2004 Quill Ltd.",
        "Crown Copyright (c) 2008 Quill.",
    ]
    texts = [f"Reefs recover slowly. {notice}" for notice in notices]
    texts += [
        "Reefs die. Copyright law does not help.",
        "Reefs die. (c) 2000 divers agree.",
        "© Ann. Reefs die.",
    ]
    index = make_corpus(texts).index
    kept = index.forms.gather(index.tokens[~index.furniture.repeat(np.diff(index.sentence_starts))]).to_list()
    assert "Quill" not in kept
    assert [kept.count(word) for word in ("Reefs", "law", "divers")] == [6, 1, 1]


def test_furniture_holds_no_names_but_stays_in_the_text(news):
    names = news.index.names
    assert set(names.labels.gather(names.entities)).isdisjoint(
        {"Oslo", "OSLO", "Newswire", "Facebook", "Twitter"}
    )
    assert news.index.furniture.sum() == 2 * 21
    assert news.index.table["text"][0].endswith("Facebook or Twitter.")
    assert len(news.where(query="facebook")) == 0


def test_german_nouns_are_not_names(make_corpus):
    texts = [
        "Die Regierung in Berlin hat mit Angela Merkel über die Rente gesprochen.",
        "Der Haushalt für Frankreich steht.",
    ]
    corpus = make_corpus(texts, language="de")
    assert [mentioned(corpus, row) for row in (0, 1)] == [["Berlin", "Angela Merkel"], ["Frankreich"]]


def test_french_uses_the_multilingual_model(make_corpus):
    corpus = make_corpus(["Le président Emmanuel Macron a parlé des retraites à Paris."], language="fr")
    assert mentioned(corpus, 0) == ["Emmanuel Macron", "Paris"]
    assert corpus.index.term_ids("la retraite") == corpus.index.term_ids("des retraites") != [-1]


@pytest.mark.parametrize(
    "text", ["nothing here", "!!!", "Paris", "In \xad Paris", "1 2 3", "ALL IN CAPITALS", "这是一个句子。"]
)
def test_texts_with_next_to_nothing_give_no_topics(make_corpus, text):
    import explorer

    assert explorer.topics(make_corpus([text])).records() == []


def test_names_that_never_part_are_one_and_answer_to_their_whole_label(make_corpus):
    texts = [
        f"on day {day} the {word} met Tarvia and Zelmor , under Clauso 50"
        for day, word in enumerate(["ab", "cd", "ef", "gh", "ij", "kl"])
    ]
    corpus = make_corpus(texts, language="other")
    assert set(mentioned(corpus, 0)) == {"Tarvia and Zelmor", "Clauso 50"}
    assert mentioned(corpus.with_words(WordList().hiding("Tarvia and Zelmor")), 0) == ["Clauso 50"]


def test_a_pasted_stop_word_hides_no_name_that_is_spelled_like_it(make_corpus):
    texts = [
        f"Then Bill Foster told Anna Berg that the bill would cost {n} more. It hurt Bill." for n in range(6)
    ]
    corpus = make_corpus(texts)
    assert {"Bill Foster", "Anna Berg"} <= set(corpus.with_words(WordList.parse("bill")).index.names.labels)
    assert set(corpus.with_words(WordList.parse("Bill Foster\nanna berg")).index.names.labels) == set()


def test_a_title_before_another_title_is_no_part_of_a_name(make_corpus):
    texts = [f"Then Anna Berg spoke {n} times. They gave Ms Berg Dr Holm as an aide." for n in range(6)]
    assert not make_corpus(texts).index.names.labels.str.contains("Ms|Dr").any()


def test_legal_forms_plurals_and_bare_surnames_in_snippets_are_linked(make_corpus):
    texts = [f"On day {day} Oracle Corp said that it won two Oscars and an Oscar." for day in range(4)]
    texts += [f"The company said that Oracle hired {points} staff." for points in range(3)]
    texts += [f"On day {day} Angela Merkel flew to Russia and to Poland." for day in range(6)]
    texts += [f"At {hour} we saw Merkel leave Russia for Poland." for hour in range(40)]
    corpus = make_corpus(texts)
    assert mentioned(corpus, 0)[:1] == mentioned(corpus, 4) == ["Oracle"]
    assert len(set(mentioned(corpus, 0)[1:])) == 1
    assert mentioned(corpus, 20)[0] == "Angela Merkel"


def test_a_typed_name_may_have_a_title_and_is_told_from_a_group_or_a_namesake(make_corpus):
    corpus = make_corpus(
        [
            "Then Bill Clinton met the Democrats and Mr Clinton left.",
            "We saw Hillary Clinton and Bill Clinton.",
        ]
    )
    assert neighbours(corpus, "Mr Bill Clinton").centre[0].label == "Bill Clinton"
    assert neighbours(corpus, "Clinton").note.endswith("Others of that name: Hillary Clinton.")
    with pytest.raises(InputError, match="group of people.*type: Democrats = organisation"):
        neighbours(corpus, "Democrats")
