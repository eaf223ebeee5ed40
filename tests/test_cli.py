import csv
import io
import json
import subprocess
import sys

import networkx as nx
import polars as pl
import pytest
from click.testing import CliRunner

import explorer
from explorer.cli import main
from tests.news import news

COMMAND = [sys.executable, "-m", "explorer.cli"]


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


@pytest.fixture(scope="module")
def corpus(make_corpus):
    return make_corpus(news())


@pytest.fixture
def folder(corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EXPLORER_LIBRARY", str(tmp_path / "library"))
    return corpus.index.folder


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["documents"], lambda corpus: corpus.records()),
        (["topics", "--top", 2], lambda corpus: explorer.topics(corpus, top=2).records()),
        (["neighbours", "Oslo"], lambda corpus: explorer.neighbours(corpus, "Oslo").records()),
        (["classic"], lambda corpus: explorer.classic(corpus).records()),
        (["evolution", "--by", "source"], lambda corpus: explorer.evolution(corpus, by="source").records()),
        (["communities", "strike"], lambda corpus: explorer.communities(corpus, "strike").records()),
        (["keywords"], lambda corpus: explorer.keywords(corpus).records()),
        (["keywords", "--group"], lambda corpus: explorer.keywords(corpus).phrases_records()),
        (
            ["categories", "strike", "rocket", "--assign"],
            lambda corpus: explorer.categories(corpus, "strike, rocket").assignment_records(),
        ),
        (["trends", "--backtest"], lambda corpus: explorer.trends(corpus).backtest_records()),
        (["trends", "--breakouts"], lambda corpus: explorer.trends(corpus).breakout_records()),
    ],
)
def test_json_is_alone_on_standard_output_and_agrees_with_python(corpus, folder, arguments, expected):
    name, *rest = arguments
    done = run(name, folder, *rest, "--since", "2024-01-03", "--format", "json", "--save", "same.csv")
    records = json.loads(done.stdout)
    assert done.exit_code == 0
    assert records == json.loads(json.dumps(expected(corpus.where(since="2024-01-03"))))
    with open("same.csv", encoding="utf-8-sig", newline="") as saved:  # noqa: PTH123
        assert len(list(csv.DictReader(saved))) == len(records)


def test_csv_and_the_table_hold_the_same_topics(corpus, folder):
    expected = explorer.topics(corpus).records()
    rows = list(csv.DictReader(io.StringIO(run("topics", folder, "--format", "csv").stdout)))
    assert [row["terms"].split("; ") for row in rows] == [topic["terms"] for topic in expected]
    lines = run("topics", folder).stdout.splitlines()[1:]
    assert [int(line.split()[-1]) for line in lines] == [24, 16, 10]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["topics", "missing.csv"], "missing.csv"),
        (["topics", None, "--since", "soon"], "soon"),
        (["topics", None, "--source", "heralb"], "herald"),
        (["topics", None, "--query", "(strike"], "bracket"),
        (["topics", None, "--save", "figure.pdf"], "must end in"),
        (["topics", None, "--set", "view"], "NAME=VALUE"),
        (["documents", None, "--save", "figure.svg"], "A corpus has no figure"),
        (["report", None, "--output", "page.txt"], "must end in one of .html"),
        (["report", None, "--output", "page.html", "--tab", "maps"], "Choose tabs among"),
        (["replay", "missing.json"], "Could not read the settings"),
        (["import", "--into", "new"], "Give a FILE"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(folder, tmp_path, arguments, message):
    done = run(*(folder if argument is None else argument for argument in arguments))
    assert (done.exit_code, done.stdout) == (2, "")
    [line] = done.stderr.splitlines()
    assert line.startswith("Error: ") and message in line
    assert not list(tmp_path.iterdir())


def test_the_file_that_is_read_is_never_saved_over(folder, tmp_path):
    (tmp_path / "mine.csv").write_text("text\nMy only copy.\n")
    done = run("topics", "mine.csv", "--save-documents", tmp_path / "mine.csv")
    assert done.exit_code == 2 and (tmp_path / "mine.csv").read_text() == "text\nMy only copy.\n"


def test_saved_settings_replay_to_the_same_output_and_files(folder, tmp_path):
    (tmp_path / "words.txt").write_text("strike\n")
    options = ["--top", 2, "--source", "herald", "--words", "words.txt", "--set", "view=one", "--item", 2]
    first = run(
        "topics", folder, *options, "--save", "s.json", "--save", "1.svg", "--save-documents", "1.xlsx"
    )
    again = run(
        "replay", "s.json", folder, "--save", "2.svg", "--save-documents", "2.xlsx", "--save", "n.gexf"
    )
    assert first.stdout == again.stdout and "Lopez" in first.stdout and "strike" not in first.stdout
    for ending in ("svg", "xlsx"):
        assert (tmp_path / f"1.{ending}").read_bytes() == (tmp_path / f"2.{ending}").read_bytes()
    assert "person:Maria Lopez" in nx.read_gexf("n.gexf")
    assert (
        run("report", folder, "--settings", "s.json", "--tab", "topics", "--output", "r.html").exit_code == 0
    )
    assert "2 topics cover" in (tmp_path / "r.html").read_text("utf-8")


def test_links_can_be_added_without_a_file_of_documents(folder, tmp_path):
    pl.DataFrame({"id": ["a", "b"], "text": ["The first paper.", "The second one."]}).write_csv("papers.csv")
    (tmp_path / "links.csv").write_text("source,target\nb,a\n")
    assert run("import", "papers.csv", "--into", "papers").exit_code == 0
    assert run("import", "--into", "papers", "--edges", "links.csv").exit_code == 0
    assert [one["links"] for one in json.loads(run("documents", "papers", "--format", "json").stdout)] == [
        [],
        ["a"],
    ]


def test_a_closed_pipe_ends_the_command_quietly(make_corpus):
    long = make_corpus([f"Document {number} " + "goes on " * 500 for number in range(100)])
    command = [*COMMAND, "documents", long.index.folder, "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.read(1) == b"["
        process.stdout.close()
        assert process.stderr.read() == b""


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "report" in done.stdout and "click" in imported
    assert not imported & {"numpy", "polars", "numba", "ipywidgets", "matplotlib", "distributed"}


@pytest.mark.parametrize("name", main.commands)
def test_no_command_has_two_options_of_one_name(name):
    options = [option for parameter in main.commands[name].params for option in parameter.opts]
    assert len(options) == len(set(options))


def test_an_import_stands_even_if_its_indexes_cannot_be_built(folder, tmp_path, monkeypatch):
    def offline(corpus):
        raise explorer.InputError("No model.")

    monkeypatch.setattr("explorer.methods.topics.topics", offline)
    (tmp_path / "one.txt").write_text("The ferry left at noon.")
    done = run("import", "one.txt", "--into", "stored")
    assert done.exit_code == 0 and "left for later. No model." in done.stderr
    assert len(explorer.load("stored")) == 1
