import os
import subprocess
import sys
from datetime import datetime

import pandas as pd
import polars as pl
import pytest

import explorer
from explorer.corpus.links import citations
from explorer.corpus.wordlist import WordList
from explorer.errors import InputError
from explorer.readers import table
from explorer.readers.given import own_table
from explorer.text.languages import LANGUAGES

FIRST = "id,text\n1,harbour strike\n2,bus fares\n"
MORE = "id,text\n" + "".join(f"n{number},flood aid for farm {number}\n" for number in range(3_000))
# Imports with small shards, and runs the code in its first argument once some are written.
INTERRUPTED = """
import os, resource, signal, sys
import explorer, explorer.corpus.store as store
from explorer.progress import watching
store.SHARD_BYTES = 5_000
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
def listen(stage, done, total):
    if stage == "Reading documents" and 500 < done < 700:
        exec(sys.argv[1])
with watching(listen):
    explorer.import_documents(sys.argv[2], into=sys.argv[3])
"""
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EXPLORER_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def folder(write, tmp_path):
    explorer.import_documents(write("first.csv", FIRST), into=tmp_path / "corpus")
    return tmp_path / "corpus"


def stored(source, *columns, **options):
    return explorer.load(source, **options).index.table.select(columns or ("id", "text")).rows()


def words(source):
    index = explorer.load(source).index
    return index.forms.gather(index.tokens).to_list()


def start(code, *arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-c", code, *arguments], text=True, **pipes)


def test_the_cache_is_reused_but_never_stale(write):
    path = write("folder/a.csv", FIRST)
    fingerprint, times = explorer.load(path).index.fingerprint, path.stat()
    assert explorer.load(str(path)).index.fingerprint == fingerprint
    write("folder/a.csv", FIRST.replace("bus", "cab"))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert stored(path)[1] == ("2", "cab fares")
    assert stored(path, columns={"id": ""})[1] == ("doc-2", "cab fares")
    assert len(explorer.load(path.parent)) == 2
    write("folder/b.txt", "a note")
    assert len(explorer.load(path.parent)) == 3


def test_a_thinned_out_cache_is_filled_again(write):
    path = write("a.csv", FIRST)
    next(explorer.load(path).index.folder.glob("data-*/tokens.bin")).unlink()
    assert words(path) == ["harbour", "strike", "bus", "fares"]


def test_opening_a_cached_file_imports_no_reader(write):
    explorer.load(path := write("a.csv", FIRST))
    modules = start(
        "import sys, explorer; explorer.load(sys.argv[1]); print(*sys.modules)", path
    ).communicate()[0]
    assert "explorer.corpus.loading" in modules
    assert not {"pandas", "chardet", "explorer.readers.sources"} & set(modules.split())


def test_dataframes():
    frame = pd.DataFrame(
        {
            "Text": ["a bus", "a tram"],
            "year": [2019, None],
            "authors": [["Ann"], "Bo"],
            "source": pd.Categorical(["Post", None]),
            0: [1, "x"],
        },
        index=pd.Index([7.0, None], name="id"),
    )
    assert stored(frame, "id", "date", "source", "authors", "0") == [
        ("7", datetime(2019, 1, 1), "Post", ["Ann"], "1"),
        ("doc-2", None, None, ["Bo"], "x"),
    ]
    frame.loc[7.0, "Text"] = "a cab"
    assert stored(frame, "text")[0] == ("a cab",)
    assert stored(pl.DataFrame({"text": ["a ferry"], "nested": [[{"a": 1}]]}), "nested") == [('[{"a": 1}]',)]


def test_what_is_no_source(tmp_path):
    for source, message in [
        (tmp_path / "no.csv", "no file or folder"),
        (7, "not a int"),
        ([], "no documents"),
        ("", "no file"),
    ]:
        with pytest.raises(InputError, match=message):
            explorer.load(source)


def test_load_tells_of_dropped_rows_and_takes_a_word_list(write, caplog):
    hiding = explorer.load(path := write("a.csv", FIRST + "3,\n")).index.words.hiding("harbour")
    assert caplog.messages[0] == "a.csv: 1 dropped, no title and no text: row 4"
    assert explorer.load(path, words=write("words.txt", hiding.text)).index.term_ids("harbour") == [-1]


def test_a_word_list_in_python(folder, caplog):
    rules = ["harbour", "same: bus = strike"]
    expected = WordList.parse("\n".join(rules))
    for given in (rules, set(rules), pd.Series(rules), expected):
        assert explorer.load(folder, words=given).index.words == expected
    assert len(explorer.load(folder, words=[])) == len(explorer.load(folder, words=["bus", "harbuor"]))
    assert caplog.messages == ["In the word list, but in no document: “harbuor”."]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("words", {"hide": ["bus"]}),
        ("words", [("bus", "tram")]),
        ("columns", "text"),
        ("columns", ["text"]),
        ("language", ["en", "de"]),
        ("day_first", "no"),
        ("links", pl.DataFrame({"from": [2], "to": [1]})),
        ("links", [(2, 1)]),
        ("into", None),
        ("executor", 4),
    ],
)
def test_an_option_of_the_wrong_kind_is_named(folder, name, value):
    if name not in ("into", "executor"):
        with pytest.raises(InputError, match=f"`{name}` takes"):
            explorer.load(folder, **{name: value})
    if name != "words":
        with pytest.raises(InputError, match=f"`{name}` takes"):
            explorer.import_documents([], **{"into": folder, name: value})


PROSE = {
    "en": "The ferry is not on the river any more, and we have to take a bus to Los Angeles.",
    "de": "Die Fähre ist nicht mehr auf dem Fluss, und wir müssen mit dem Bus in die Stadt fahren.",
    "es": "El barco ya no está en el río, y los vecinos tienen que ir a la ciudad con el autobús.",
    "fr": "Le bac ne passe plus sur la rivière, et nous devons aller en ville avec les autres.",
    "nl": "De veerboot is niet meer op de rivier, en wij moeten met de bus naar het dorp.",
}


@pytest.mark.parametrize("code", PROSE)
def test_the_language_is_recognised_and_named(write, caplog, code):
    path = write("a.csv", f'text\n"{PROSE["en"]}"\n' + f'"{PROSE[code]}"\n' * 9)
    assert explorer.load(path).index.language == code
    assert (f"Read as {LANGUAGES[code]}, recognised" in caplog.text) == (code != "en")
    assert explorer.load(path, language="it").index.language == "it"


def test_an_unclear_language_is_english_and_appending_keeps_it(write, tmp_path):
    titles = write("a.csv", "title\n" + "Man dies in war\nLa Paz: Rio de Janeiro wins\n" * 50)
    assert "English, as the text does not show" in str(explorer.import_documents(titles, into=tmp_path / "c"))
    german = write("b.csv", f'text\n"{PROSE["de"]}"\n')
    assert "Read as" not in str(explorer.import_documents(german, into=tmp_path / "c"))
    assert explorer.load(tmp_path / "c").index.language == "en"


def test_ids(write, folder):
    second = write(
        "b.csv", "id,text,links\n1,harbour strike,\n2,other fares,\n3,bus fares,\n2,third fares,\n"
    )
    report = explorer.import_documents(second, into=folder)
    assert [id for id, _ in stored(folder)] == ["1", "2", "2~2", "3", "2~3"]
    assert (report.read, report.kept, report.dropped, report.total) == (4, 3, 1, 5)
    assert "same id and content: row 2" in str(report)
    assert "another document has: rows 3, 5" in str(report)
    assert explorer.import_documents(second, into=folder).kept == 0


def test_links_stay_inside_their_file_when_two_files_share_ids(write):
    files = [
        write(f"{word}.csv", f"id,text,links\n1,{word} one,\n2,{word} two,1\n") for word in ("bus", "tram")
    ]
    assert [rows.tolist() for rows in citations(explorer.load(files).index)] == [[1, 3], [0, 2]]


def test_rows_without_ids_append_as_in_one_import(write, tmp_path, monkeypatch):
    monkeypatch.setattr(table, "FIRST_BATCH_ROWS", 2)
    first = write("a.csv", "text,group\n" + "Good morning,x\n" * 3)
    second = write("b.csv", "group,text,more\n" + "x,Good morning,\n" * 4 + "y,Good morning,\n")
    for file in (first, second, first, second):
        explorer.import_documents(file, into=tmp_path / "steps")
    expected = [(f"doc-{number}", group) for number, group in enumerate("xxxxy", 1)]
    assert stored(tmp_path / "steps", "id", "group") == stored([first, second], "id", "group") == expected


LONG = "The harbour strike went into its second week as the talks between the port and the union broke down again"


@pytest.mark.parametrize(
    ("first", "second", "total", "remark"),
    [
        (f"text,views\n{LONG},1\n", f"text,views\n{LONG},2\nNew,3\n", 2, "1 dropped, already there but"),
        (f",text\n0,Old\n1,{LONG}\n", f",text\n0,{LONG}\n", 2, "1 dropped, already there but"),
        (f"title,year,n\n{LONG[:40]},2020,1\n", f"title,year\n{LONG[:40]},2020\n", 1, "already there but"),
        (f"text,year\n{LONG},2020\n", f"text,year\n{LONG},2021\n", 2, "1 read, 1 kept"),
        ("text,who\nToo dear,Ann\n", "text,who\nToo dear,Bo\n", 2, "1 kept, though perhaps already there"),
        (f"text,who\n{LONG},Ann\n{LONG},Bo\n", f"text,who\n{LONG},Cy\n", 3, "1 kept, though perhaps"),
        (f"text,who\n{LONG},Ann\n", f"text,who\n{LONG},Bo\n{LONG},Cy\n", 3, "2 kept, though perhaps"),
        ("text,who\nNo,Ann\n", "text,who,explorer_id,topic\nNo,Bo,doc-1,2\nNo,Ann,doc-2,2\n", 2, "1 dropped"),
    ],
    ids=["count", "index", "headline", "other date", "survey", "form letter", "later form letter", "export"],
)
def test_rows_without_ids_that_differ_in_other_columns(write, tmp_path, first, second, total, remark):
    files, steps = [write("a.csv", first), write("b.csv", second)], tmp_path / "steps"
    reports = [explorer.import_documents(file, into=steps) for file in files * 2]
    assert remark in str(reports[1])
    assert [report.total for report in reports[1:]] == [total] * 3
    assert explorer.load(steps).records() == explorer.load(files).records()


def test_markup_is_read_and_exported_as_it_was_written():
    cells = {
        '<p class="lead">Bus <b>fares</b>&nbsp;rise</p><p>Use &amp;lt;</p>': "Bus fares rise\n\nUse &lt;",
        "<!DOCTYPE html><title>x</title><nav>Home</nav><h1>Fares</h1><script>a()</script>": "Fares",
        "Dull.<br /><br />Too long.": "Dull.\n\nToo long.",
        'Hi\n\nSee <a href="https://a.example">this</a>': "Hi\n\nSee this",
        "AT&amp;T &amp;amp; caf&eacute;s &#x1F600; &lt;3 &lt;p&gt;": "AT&T & cafés 😀 <3 <p>",
    }
    mentions = ["Use <b> or <br> here", "a < b, c<d and e>f", "<p> opens and </p> closes it", "<b>Bold</b>"]
    cells |= {cell: cell for cell in [*mentions, "R&D; a&notes; ?a=1&copy=2", "List<String> x"]}
    frame = pl.DataFrame({"text": list(cells), "author": "Ann Lee &amp; Bo Ek"})
    corpus = explorer.load(frame)
    assert stored(corpus, "text", "authors") == [(text, ["Ann Lee", "Bo Ek"]) for text in cells.values()]
    assert own_table(corpus.index.stored.rows()).equals(frame)


@pytest.mark.parametrize(
    "edges", ["source,target\n2,1\n9,1\n", "# a comment\n2  1\n9 1\n", "cited;weight;citing\n1;5;2\n1;5;9\n"]
)
def test_edge_lists(write, folder, edges):
    path = write("edges.txt", edges)
    assert stored(folder, "links", links=path) == [([],), (["1"],)]
    assert stored(folder, "links") == [([],), ([],)]
    report = explorer.import_documents([], into=folder, links=path)
    assert "1 of 2 links added" in str(report)
    assert [rows.tolist() for rows in citations(explorer.load(folder).index)] == [[1], [0]]


def test_an_edge_list_in_parquet(folder, tmp_path):
    pl.DataFrame({"to": [1], "from": [2]}).write_parquet(tmp_path / "edges.parquet")
    assert stored(folder, "links", links=tmp_path / "edges.parquet") == [([],), (["1"],)]


def test_an_edge_list_for_other_documents_is_refused(write, folder):
    with pytest.raises(InputError, match="None of the citing ids in edges.csv, such as 'x'"):
        explorer.load(folder, links=write("edges.csv", "x,y\n"))


def test_a_corpus_inside_the_imported_folder_is_not_read(write, tmp_path):
    write("notes/a.txt", "a note")
    for _ in range(2):
        report = explorer.import_documents(tmp_path / "notes", into=tmp_path / "notes" / "corpus")
    assert (report.total, report.skipped) == (1, [])


def test_a_corrupt_file_changes_nothing(write, folder):
    good, lines = write("more.csv", MORE), '{"text": "late news"}\n' * 1_500
    with pytest.raises(InputError, match="bad.jsonl, line 1501"):
        explorer.import_documents([good, write("bad.jsonl", lines + '{"text": "cut')], into=folder)
    assert words(folder) == ["harbour", "strike", "bus", "fares"]
    assert explorer.import_documents([good, write("bad.jsonl", lines)], into=folder).total == 4_502


@posix
@pytest.mark.parametrize(
    ("mishap", "message"),
    [
        ("os.kill(os.getpid(), signal.SIGKILL)", ""),
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))", "Nothing was changed"),
    ],
    ids=["killed", "no room"],
)
def test_an_import_that_dies_changes_nothing_and_can_be_run_again(write, folder, tmp_path, mishap, message):
    process = start(INTERRUPTED, mishap, more := write("more.csv", MORE), folder)
    assert message in process.communicate()[1]
    assert process.returncode == (1 if message else -9)
    assert words(folder) == ["harbour", "strike", "bus", "fares"]
    assert explorer.import_documents(more, into=folder).total == 3_002
    assert words(folder) == words([tmp_path / "first.csv", more])


@posix
def test_racing_imports_both_count(write, folder, tmp_path):
    more, last = (
        write("more.csv", MORE),
        write("last.csv", "id,text\nn0,flood aid for farm 0\nz,last words\n"),
    )
    first = start(INTERRUPTED, "print(flush=True); sys.stdin.read()", more, folder)
    first.stdout.readline()
    announcing = "import filelock; take = filelock.FileLock.acquire\n"
    announcing += "filelock.FileLock.acquire = lambda *a, **k: print(flush=True) or take(*a, **k)\n"
    second = start(announcing + INTERRUPTED, "", last, folder)
    second.stdout.readline()
    assert len(explorer.load(folder)) == 2
    for process in (first, second):
        assert (process.communicate()[1], process.returncode) == ("", 0)
    assert words(folder) == words([tmp_path / "first.csv", more, last])
    assert len(explorer.load(folder)) == 3_003
