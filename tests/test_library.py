import pytest

import explorer
from explorer import progress
from explorer.corpus.library import TITLE_FILE, Library, prepare
from explorer.corpus.wordlist import WordList
from explorer.errors import InputError


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "library")


@pytest.fixture
def table(tmp_path):
    def write(name, *texts):
        (tmp_path / name).write_text(
            "id,text\n" + "".join(f"{name}{n},{text}\n" for n, text in enumerate(texts))
        )
        return [tmp_path / name]

    return write


def test_a_corpus_is_there_next_time_and_can_grow_and_go(library, table):
    key, report = library.create("Ships / 2024", table("a.csv", "The ferry left.", "A tug came."))
    later = Library(library.folder)
    assert (later.titles()[key], len(later.open(key)), report.kept) == ("Ships / 2024", 2, 2)
    later.add(key, table("b.csv", "The barge sank."))
    assert len(later.open(key)) == 3
    later.remove(key)
    assert key not in later.titles()
    assert not list(library.folder.iterdir())


def test_titles_stay_apart(library, table):
    for title in "Ships", " Ships ", "":
        library.create(title, table("a.csv", "The ferry left."))
    assert [entry.title for entry in library.own().values()] == ["My documents", "Ships", "Ships (2)"]


def test_a_stopped_import_leaves_nothing(library, table):
    def stop(*_):
        raise KeyboardInterrupt

    with progress.watching(stop), pytest.raises(KeyboardInterrupt):
        library.create("Ships", table("a.csv", "The ferry left."))
    assert not list(library.folder.iterdir())


def test_a_killed_import_can_be_finished(library, table):
    (library.folder / "ab").mkdir(parents=True)
    (library.folder / "ab" / TITLE_FILE).write_text("Ships")
    with pytest.raises(InputError, match="did not finish"):
        library.open("yours:ab")
    library.add("yours:ab", table("a.csv", "The ferry left."))
    assert len(library.open("yours:ab")) == 1


def test_a_path_is_no_key(library, table):
    [file] = table("a.csv", "The ferry left.")
    for key in str(file), f"served:{file}", "yours:..", "demo:../a.csv":
        for action in library.open, library.remove, lambda key: library.save_words(key, WordList()):
            with pytest.raises(InputError, match="not here"):
                action(key)


def test_a_served_corpus_cannot_be_removed_or_added_to(tmp_path, make_corpus, table):
    entry = prepare(str(make_corpus(["The ferry left."]).index.folder))
    library = Library(tmp_path, [entry])
    for action in library.remove, lambda key: library.add(key, table("a.csv", "A tug came.")):
        with pytest.raises(InputError, match="added yourself"):
            action(entry.key)


@pytest.mark.parametrize("shared", [False, True])
def test_edits_go_with_the_corpus_unless_it_is_shared(tmp_path, make_corpus, shared):
    entry = prepare(str(make_corpus(["The ferry left."]).index.folder))
    mine, other = (Library(tmp_path / name, [entry], shared) for name in ("mine", "other"))
    words = WordList().hiding("ferry")
    mine.save_words(entry.key, words)
    assert mine.open(entry.key).index.words == words
    seen_elsewhere = WordList() if shared else words
    assert other.open(entry.key).index.words == explorer.load(entry.source).index.words == seen_elsewhere
