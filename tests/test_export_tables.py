import csv
import io
import os
import zipfile
from datetime import datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

import explorer
from explorer.errors import InputError
from explorer.export import tables
from explorer.saving import write_whole
from tests.browser import task_files
from tests.news import news

AWKWARD = [
    "=1+1",
    "@anna hello",
    "-minus",
    " +spaced",
    "\tabbed",
    "<r><t>rich</t></r>",
    "{=SUM(A1)}",
    "https://example.org/x",
    'a "quote", a comma\nand a line',
    "1234567890123456789",
    "007",
    "_x0041_",
    "Größe 東京 🙂",
]


def csv_rows(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def sheet_rows(content):
    return (
        CalamineWorkbook.from_filelike(io.BytesIO(content))
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )


@given(st.lists(st.sampled_from(AWKWARD) | st.text(min_size=1), min_size=1))
def test_csv_gives_text_back_and_only_guards_what_a_spreadsheet_would_run(texts):
    head, *rows = csv_rows(tables.csv_file(pl.DataFrame({"=head": texts, "number": -1.5})))
    assert head == ["'=head", "number"]
    for text, (cell, number) in zip(texts, rows, strict=True):
        assert number == "-1.5"
        if cell != text:
            assert cell == f"'{text}" and text.lstrip()[:1] in "=+-@" or text[0] in "\t\r"
        elif cell.lstrip(" ")[:1] in ("=", "+", "-", "@"):
            float(cell.replace(",", "."))


def test_numbers_that_are_stored_as_text_stay_as_they_are_in_csv():
    values = ["-3", "+49", "-0,5", "-1.5e-3"]
    assert csv_rows(tables.csv_file(pl.DataFrame({"value": values})))[1:] == [[value] for value in values]


def test_xlsx_keeps_all_text_as_it_is_and_has_no_formula_or_link():
    content = tables.xlsx_file(pl.DataFrame({"=head": AWKWARD}))
    assert sheet_rows(content) == [["=head"], *([text] for text in AWKWARD)]
    sheet = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in sheet and b"<hyperlink" not in sheet


@pytest.mark.parametrize("text", ["ab" * 40_000, "🙂" * 20_000], ids=["letters", "emoji"])
def test_text_too_long_for_a_cell_goes_on_in_the_next_columns(text):
    head, row, short = sheet_rows(tables.xlsx_file(pl.DataFrame({"text": [text, "x"], "after": ["y", "z"]})))
    assert head[:2] == ["text", "text (2)"] and head[-1] == "after"
    assert "".join(row[:-1]) == text and "".join(short) == "xz"
    assert all(len(cell.encode("utf-16-le")) <= 2 * 32_767 for cell in row)


def test_dates_lists_and_gaps_reach_the_sheet():
    dates = [datetime(2024, 3, 1, 12, 30), datetime(1850, 1, 2)]
    table = pl.DataFrame({"date": dates, "list": [[1, 2], []], "share": [0.5, float("nan")]})
    assert sheet_rows(tables.xlsx_file(table))[1:] == [[dates[0], "1; 2", 0.5], ["1850-01-02", "", ""]]


def test_a_table_too_long_for_a_sheet_is_refused():
    with pytest.raises(InputError, match="Save it as CSV"):
        tables.xlsx_file(pl.select(number=pl.int_range(1_048_576)))


@pytest.mark.parametrize(("ending", "read"), [("csv", csv_rows), ("xlsx", sheet_rows)])
def test_the_users_table_keeps_its_ids_text_and_columns_beside_the_results(
    make_corpus, tmp_path, ending, read
):
    columns = news()
    columns["id"] = [str(10**18 + row) for row in range(len(columns["text"]))]
    columns["Topic"] = [f"0{row}" for row in range(len(columns["text"]))]
    found = explorer.topics(make_corpus(columns).where(sources="herald"))
    head, *rows = read(explorer.save(found, tmp_path / f"mine.{ending}", what="documents").read_bytes())
    saved = dict(zip(head, map(list, zip(*rows, strict=True)), strict=True))
    assert head == ["text", "date", "source", "id", "Topic", "explorer_topic", "topic_label", "topics"]
    for name in ("id", "text", "Topic"):
        assert saved[name] == [columns[name][row] for row in found.corpus.rows]
    for topic in found.records():
        assert saved["topic_label"].count(topic["label"]) == topic["documents"]


POSTS = [
    ["Nr", "Wann", "Gruppe", "Lead", "Rumpf", "Von", "source", "Link"],
    [
        "007",
        "03.04.2024",
        "A",
        " Dockers\xa0strike ",
        "Cranes\r\nstop.",
        "Ann Lee and Bo Ek",
        "x",
        "http://a.org/1",
    ],
    ["007", "soon", "B", "", "Cafe\u0301s close.", "", "", ""],
    ["", "", "B", "Rocket", "", "Ek, Bo|Lee, Ann", "z", "www.b.org"],
]
CHOSEN = {"id": "Nr", "date": "Wann", "text": ["Lead", "Rumpf"], "source": "Gruppe", "authors": "Von"}


def csv_of(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


@pytest.mark.parametrize(("ending", "read"), [("csv", csv_rows), ("xlsx", sheet_rows)])
def test_every_cell_comes_back_as_it_was_written_under_its_own_heading(tmp_path, ending, read):
    file = csv_of(tmp_path / "posts.csv", POSTS)
    explorer.import_documents(file, into=tmp_path / "stored", columns=CHOSEN, day_first=True)
    corpus = explorer.load(tmp_path / "stored")
    saved = read(explorer.save(corpus, tmp_path / f"mine.{ending}").read_bytes())
    assert [row[:-1] for row in saved] == POSTS
    assert [row[-1] for row in saved] == ["explorer_id", "007", "007~2", "doc-3"]
    assert list(corpus.records()[0])[8:] == ["source (original)", "unread date"]


def test_only_cells_that_the_import_changed_are_stored_twice(make_corpus):
    texts = [f"Report {row}: " + "long words " * 500 + "end." + " " * (row == 0) for row in range(50)]
    [shard] = make_corpus(texts).index.folder.glob("data-*/documents-*")
    assert shard.stat().st_size < 1.2 * sum(map(len, texts))


def test_files_of_different_layouts_keep_their_columns_when_an_edge_list_rewrites_the_store(tmp_path):
    first = csv_of(tmp_path / "a.csv", [["Text", "ID", "Date"], ["Dockers strike.", "a", "2024-01-02"]])
    second = csv_of(
        tmp_path / "b.csv", [["ID", "Body", "Date"], ["b", "Rockets fly. ", "2024-01-03 05:00:00"]]
    )
    edges = csv_of(tmp_path / "edges.csv", [["from", "to"], ["a", "b"]])
    explorer.import_documents(first, into=tmp_path / "stored")
    explorer.import_documents(second, into=tmp_path / "stored", links=edges)
    table = tables.documents_table(explorer.load(tmp_path / "stored"), {})
    assert table["Date"].dtype == pl.Datetime
    assert csv_rows(tables.csv_file(table)) == [
        ["Text", "ID", "Date", "Body"],
        ["Dockers strike.", "a", "2024-01-02", ""],
        ["", "b", "2024-01-03 05:00:00", "Rockets fly. "],
    ]


def test_a_scopus_table_comes_back_whole_and_records_come_under_the_fields_names(tmp_path):
    papers = task_files.papers()[:5]
    (scopus := tmp_path / "scopus.csv").write_text(task_files.scopus_csv(papers), "utf-8-sig")
    (wos := tmp_path / "wos.txt").write_text(task_files.wos_text(papers), "utf-8-sig")
    for file in (scopus, wos):
        explorer.import_documents(file, into=file.with_suffix(""))
    saved = tables.csv_file(tables.documents_table(explorer.load(scopus.with_suffix("")), {}))
    assert csv_rows(saved) == csv_rows(scopus.read_bytes())
    assert tables.documents_table(explorer.load(wos.with_suffix("")), {}).columns[:3] == [
        "id",
        "title",
        "text",
    ]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def no_room(_):
        raise OSError(28, "No space left on device")

    write_whole(tmp_path / "good.csv", b"old")
    monkeypatch.setattr(os, "fsync", no_room)
    with pytest.raises(InputError, match="No space left"):
        write_whole(tmp_path / "good.csv", b"new")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("good.csv", b"old")]


def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    (real := tmp_path / "real.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(real)
    write_whole(link, b"new")
    assert link.is_symlink() and real.read_bytes() == b"new" and real.stat().st_mode & 0o777 == 0o600
