"""The upload sheet and the word-list panel without a browser, where their work is done at once."""

import pytest

from explorer.corpus.library import Library, prepare
from explorer.views import dropzone
from explorer.views.upload import UploadPanel
from explorer.views.wordlist import WordListPanel


@pytest.fixture
def panel(tmp_path):
    return UploadPanel(Library(tmp_path), lambda key: None)


def offer(panel, name, size):
    panel.dropzone._handle_custom_msg({"offer": 1, "files": [{"name": name, "size": size}]}, [])


def upload(panel, name, content):
    offer(panel, name, len(content))
    panel.dropzone._handle_custom_msg({"offer": 1}, [memoryview(content)])


def test_the_size_limit_is_shown_and_enforced_before_anything_is_sent(panel):
    assert "Up to 2 GB" in panel.dropzone.hint
    offer(panel, "big.csv", dropzone.UPLOAD_BYTES + 10**8)
    assert "That makes 2.10 GB, and the limit is 2 GB" in panel.status.markup
    panel.dropzone._handle_custom_msg({"offer": 1}, [memoryview(b"text")])
    assert not panel.dropzone.files


def test_no_more_is_stored_than_was_offered(panel):
    offer(panel, "a.txt", 2)
    panel.dropzone._handle_custom_msg({"offer": 1}, [memoryview(b"more than two")])
    assert "could not read a.txt" in panel.status.markup
    assert not panel.dropzone.files


@pytest.mark.parametrize("name", ["../../up.txt", "/root.txt", "..", "", "a\0b.txt", "ü" * 300 + ".txt"])
def test_a_file_name_stays_in_its_folder(panel, name):
    upload(panel, name, b"The ferry left.")
    [file] = panel.dropzone.files
    assert file.resolve().parents[1].name.startswith("upload-")
    assert file.read_bytes() == b"The ferry left."


@pytest.mark.parametrize("content", [b"", b"PK\3\4 cut short"])
def test_an_unreadable_file_is_named_without_its_folder(panel, content):
    upload(panel, "broken.xlsx", content)
    shown = panel.status.markup + panel.form.markup
    assert "ex-problem" in shown and "broken.xlsx" in shown
    assert "upload-" not in shown and "went wrong" not in shown


def test_the_language_is_suggested_and_says_what_it_lacks(panel):
    upload(
        panel,
        "nave.txt",
        "Il traghetto è partito con la nave che non era più nel porto della città.".encode(),
    )
    assert '<option value="it" selected>' in panel.form.markup
    assert "Italian has no names model" in panel.form.markup
    panel.run()
    assert panel.library.open(*panel.library.own()).index.language == "it"


def test_word_list_edits_are_checked_saved_and_undone(tmp_path, make_corpus):
    entry = prepare(str(make_corpus(["The ferry met a boat."]).index.folder))
    library, seen = Library(tmp_path, [entry]), []
    panel = WordListPanel(library, seen.append)
    panel.show(entry.key, library.open(entry.key))

    def press(action, **typed):
        for name, value in typed.items():
            panel.edits.receive({"key": f"set:{name}", "value": value})
        panel.edits.receive({"key": action})
        return library.open(entry.key).index.words.text

    assert press("hide", word="fery") == "" and "No document has" in panel.message.markup
    assert press("apply", text="same: ferry") == "" and "Line 1" in panel.message.markup
    assert press("merge", word="boat", into="ferry") == "same: boat = ferry\n"
    assert seen[-1].index.term_ids("boat") == seen[-1].index.term_ids("ferry")
    assert press("type", word="ferry", type="place").endswith("type: ferry = place\n")
    assert press("split").endswith("split: ferry\n")
    assert [press("undo").count("\n") for _ in range(4)] == [2, 1, 0, 0]


def test_two_pages_keep_each_others_word_list_edits(tmp_path, make_corpus):
    entry = prepare(str(make_corpus(["The ferry met a boat, a tug and a yacht."]).index.folder))
    library = Library(tmp_path, [entry])
    one, other = (WordListPanel(library, lambda corpus: None) for _ in range(2))
    for panel in one, other:
        panel.show(entry.key, library.open(entry.key))

    def press(panel, action, **typed):
        for name, value in typed.items():
            panel.edits.receive({"key": f"set:{name}", "value": value})
        panel.edits.receive({"key": action})
        return [rule.word for rule in library.saved_words(entry.key).rules]

    press(one, "hide", word="ferry")
    assert press(other, "hide", word="boat") == ["ferry", "boat"]
    assert press(one, "undo") == ["ferry", "boat"] and "changed elsewhere" in one.message.markup
    press(one, "hide", word="tug")
    assert press(other, "apply", text="hide: ferry\nhide: boat\nyacht") == ["ferry", "boat", "tug"]
    assert press(other, "apply") == ["ferry", "boat", "tug", "yacht"]
