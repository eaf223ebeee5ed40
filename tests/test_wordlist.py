import pytest

from explorer.corpus.library import Library, prepare
from explorer.corpus.wordlist import WordList
from explorer.views.wordlist import WordListPanel


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("hide: Trump, Mueller,", ["Trump", "Mueller"]),
        ("ferry,boat", ["ferry", "boat"]),
        ('type: "Acme, Inc.", “Bolt” = organisation', ["Acme, Inc.", "Bolt"]),
        ("same: 1,000 = thousand", ["1,000"]),
        (",", [","]),
    ],
)
def test_a_rule_may_list_several_words(line, words):
    assert [rule.word for rule in WordList.parse(line).rules] == words


def test_the_page_takes_a_list_and_names_new_rules_that_match_nothing(tmp_path, make_corpus):
    texts = ["The ferry, boat and tug are investigated by Anna Berg.", "We met Anna Berg on a yacht."]
    entry = prepare(str(make_corpus(texts).index.folder))
    library = Library(tmp_path, [entry])
    panel = WordListPanel(library, lambda corpus: None)
    panel.show(entry.key, library.open(entry.key))

    def press(action, **typed):
        for name, value in typed.items():
            panel.edits.receive({"key": f"set:{name}", "value": value})
        panel.edits.receive({"key": action})
        return panel.message.markup

    assert press("hide", word="ferry, boat") == ""
    assert not {"ferry", "boat"} & set(library.open(entry.key).index.terms)
    assert "no document: “yatch”." in press("hide", word="tug, yatch")
    assert press("hide", word="Anna, Berg") == ""
    assert library.saved_words(entry.key).rules[-1].word == "Anna, Berg"
    assert "takes no *" in press("hide", word="investigat*")
    said = press("apply", text="yatch\nyachts\nthe\nanna berg\nyacht ferry\ninvestigat*\nzeal\nzest\nzinc")
    assert "“yacht ferry”, “investigat*”, “zeal” and 2 more." in said and "alert" not in said
