import csv
import gzip
import io
import json
from datetime import datetime

import polars as pl
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from explorer.errors import InputError
from explorer.readers import delimited, limits
from explorer.readers.cells import author_lists, link_lists
from explorer.readers.preview import preview

ROWS = [
    ["id", "headline", "body", "published", "outlet", "author"],
    ["1380000000000000001", "Hafen", 'Die Bürger sagen "nein"; größere Straßen', "2021-04-03", "Post", "NA"],
    ["007", "Fares", "Fares rise,\nagain.", "2021-04-25", "Star", "Lee, Ann"],
    ["", "Only a title", "", "", "", ""],
]
EXPECTED = [
    (ROWS[1][0], "Hafen", ROWS[1][2], datetime(2021, 4, 3), "Post", None, ["NA"], []),
    ("007", "Fares", ROWS[2][2], datetime(2021, 4, 25), "Star", None, ["Lee, Ann"], []),
    ("doc-3", "Only a title", "", None, None, None, [], []),
]


def as_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy", "strings_to_formulas": False}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


CLEAN = as_csv(ROWS)
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
SAVED = {
    "semicolons.csv": as_csv(ROWS, delimiter=";").encode("cp1252"),
    "unicode.txt": as_csv(ROWS, delimiter="\t").encode("utf-16"),
    "mark.CSV": CLEAN.encode("utf-8-sig"),
    "mac.csv": CLEAN.replace("\r\n", "\n").replace("\n", "\r"),
    "decomposed.csv": CLEAN.replace("ü", "u\u0308").replace("Only a", "Only\xa0a"),
    "title.csv": "Press review\n\nSource,Archive\nDate,2024-01-01\n\n" + CLEAN,
    "hint.csv": "sep=|\n" + as_csv(ROWS, delimiter="|"),
    "gaps.csv": as_csv([[name.upper() + " " for name in ROWS[0]], ROWS[1], [], [" "], *ROWS[2:], [""] * 6]),
    "joined.csv": as_csv([*ROWS[:2], ROWS[0], *ROWS[2:]]),
    "trailing.csv": as_csv([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
    "unnamed.csv": as_csv([["", *row, ""] for row in ROWS]),
    "padded.csv": as_csv(ROWS, quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "days.csv": CLEAN.replace("2021-04-03", "03.04.2021").replace("2021-04-25", "25.04.2021"),
    "not a workbook.xls": as_csv(ROWS, delimiter="\t"),
    "no extension": CLEAN,
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)).replace(f'"{ROWS[1][0]}"', ROWS[1][0]),
    "lines.json": "\n".join(map(json.dumps, RECORDS)),
    "array.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"title": "Answer", "response": {"count": 3, "docs": RECORDS}}),
    "lists.json": json.dumps({name: [record[name] for record in RECORDS] for name in ROWS[0]}),
    "pandas.json": json.dumps({name: dict(enumerate(r[name] for r in RECORDS)) for name in ROWS[0]}),
    "split.json": json.dumps({"columns": ROWS[0], "data": ROWS[1:]}),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_is_the_same_however_it_was_saved(read, write, name):
    assert read(write(name, SAVED[name])).rows() == EXPECTED


def test_workbooks(read, tmp_path):
    typed = [ROWS[0], ROWS[1], [], [*ROWS[2][:3], datetime(2021, 4, 25), *ROWS[2][4:]]]
    path = workbook(
        tmp_path / "a.xlsx",
        Notes=[["Made by the press office"], ["Please ask before sharing"]],
        April=[["Press review"], [], *typed],
        May=[ROWS[0], ROWS[3]],
    )
    assert read(path).rows() == EXPECTED
    assert "sheet 'Notes' has other columns and was left out" in str(read.report)
    numbers = workbook(tmp_path / "b.xlsx", A=[["id", "text", "year", "n"], [12, "=1+1", 2019, 0.5]])
    assert read(numbers)["id", "text", "date", "n"].row(0) == ("12", "=1+1", datetime(2019, 1, 1), "0.5")


def test_parquet_types(read, tmp_path):
    pl.DataFrame(
        {
            "id": [1380000000000000001, None],
            "text": ["a b", "c d"],
            "date": pl.Series([datetime(2021, 4, 3, 1)] * 2).dt.replace_time_zone("Europe/Berlin"),
            "links": [[7], None],
            "user": [{"name": "ann"}, None],
            "tags": [["x", "y"], []],
            "score": [2.0, float("nan")],
        }
    ).write_parquet(path := tmp_path / "[a].parquet")
    assert read(path).drop("title", "source", "url").rows() == [
        ("1380000000000000001", "a b", datetime(2021, 4, 2, 23), ["ann"], ["7"], "x; y", "2"),
        ("doc-2", "c d", datetime(2021, 4, 2, 23), [], [], "", None),
    ]


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text('ab,;"\n\té ', max_size=8), min_size=1, max_size=30), st.sampled_from(",;\t"))
def test_both_csv_parsers_read_back_what_was_written(read, write, monkeypatch, cells, separator):
    monkeypatch.setattr(delimited, "FIRST_BATCH_ROWS", 2)
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 40)
    rows = [["id", "text", "note"], *([number, f"<{cell}>", cell] for number, cell in enumerate(cells))]
    rows.insert(len(rows) // 2 + 3, [])
    documents = read(write("a.csv", as_csv(rows, delimiter=separator)))
    assert documents["text", "note"].rows() == [(f"<{cell}>", cell or None) for cell in cells]


def test_quotation_marks_in_unquoted_text_stay_and_swallow_nothing(read, write):
    texts = ['"Stop," she said', '"open', "between", 'a 5"', '"never closed', "plain"]
    path = write("a.tsv", "text\tid\n" + "".join(f"{text}\t{n}\n" for n, text in enumerate(texts)))
    assert read(path)["text"].to_list() == texts
    escaped = write("a.csv", 'text,id\n"say \\"yes\\", then go",1\n"a "b" c",2\n')
    assert read(escaped)["text"].to_list() == ['say "yes", then go', 'a "b" c']


def test_ragged_rows_are_reported_by_number(read, write):
    documents = read(write("a.csv", "text,date\nfine,2020\n\none, two,2020\nshort\n,2020\nlate,soon\n"))
    assert documents["text", "unread date"].rows() == [("fine", None), ("short", None), ("late", "soon")]
    assert (read.report.read, read.report.kept, read.report.dropped) == (5, 3, 2)
    assert sorted(read.report.files[0].rows.values()) == [[4], [5], [6], [7]]
    assert read(write("b.csv", "id,text\n1,one, two\n"))["text"].to_list() == ["one, two"]
    assert read(write("c.csv", "text\none, two\nthree; four\n"))["text"].to_list() == [
        "one, two",
        "three; four",
    ]


def test_a_late_accent_and_a_late_key(read, write):
    late = write("a.csv", "id,text\n" + "1,plain words\n" * 20_000 + "2,Die Bürger müssen\n", "cp1252")
    assert read(late)["text"][-1] == "Die Bürger müssen"
    lines = '{"text": "a"}\n' * 1_200 + '{"text": "cut \\ud83d", "date": 2020, "user": {"age": 3}}'
    last = read(write("a.jsonl", lines))["text", "date", "user.age"].row(-1)
    assert last == ("cut \ufffd", datetime(2020, 1, 1), "3")


def test_columns_are_found_by_their_values_where_names_say_nothing(read, write):
    path = write(
        "a.csv", "q1,q2,when,link,citations\nyes,The bus is late,2020-01-05,https://www.A.example/x,12\n"
    )
    assert read(path).row(0) == (
        *("doc-1", "", "The bus is late", datetime(2020, 1, 5), "a.example", "https://www.A.example/x"),
        *([], [], "yes", "12"),
    )
    assert read(write("b.csv", "1,Fares rise again on the bus.\n2,Dockers walk out on Monday.\n")).height == 2


@pytest.mark.parametrize(
    "top",
    [
        "q1,q2,q3",
        ",q2,q3",
        "Survey\nSource,Archive\nAuthor,Ann\n\nq1,q2,q3",
        "Survey,,\nq1,q2,q3",
        "a,,b\n\nq1,q2,q3",
    ],
)
def test_a_header_without_usual_names_is_found(read, write, top):
    documents = read(write("a.csv", top + "\nyes,the bus is late,x\nno,the tram is full,y\n"))
    assert documents["text", "q3"].rows() == [("the bus is late", "x"), ("the tram is full", "y")]


def test_a_title_above_one_column(read, write):
    assert read(write("a.csv", "Press review\n\ntext\nfares rise\n"))["text"].to_list() == ["fares rise"]


def test_json_paragraphs_and_lists(read, write):
    lines = '{"text": ["One.", "Two."], "authors": [{"name": "Ann"}]}\n{"text": "a; b", "authors": "Bo; Cy"}'
    assert read(write("a.jsonl", lines))["text", "authors"].rows() == [
        ("One.\n\nTwo.", ["Ann"]),
        ("a; b", ["Bo", "Cy"]),
    ]


def test_a_date_in_several_columns(read, write):
    parts = write("a.csv", "text,day,month,year\na,3,4,2021\nb,,May,2021\nc,,,2021\n")
    assert read(parts)["date"].to_list() == [datetime(2021, 4, 3), datetime(2021, 5, 1), datetime(2021, 1, 1)]
    assert read(write("b.csv", "text,Datum,Uhrzeit\na,25.04.2021,10:15\n"))["date"][0] == datetime(
        2021, 4, 25, 10, 15
    )


def test_a_link_chosen_as_the_source_gives_its_host_and_stays(read, write):
    path = write("a.csv", "text,source,url\na,Post,https://www.post.example/1\n")
    assert read(path, columns={"source": "url"})["source", "url"].row(0) == (
        "post.example",
        "https://www.post.example/1",
    )


def test_chosen_columns(read, write):
    path = write("a.csv", "Lead,Rest,text,date\nOne.,Two.,other,soon\n")
    documents = read(path, columns={"text": ["lead", "Rest"], "date": ""})
    assert documents["text", "text (original)", "date (original)"].row(0) == ("One.\n\nTwo.", "other", "soon")
    with pytest.raises(InputError, match="no column 'Body'.*'Lead', 'Rest', 'text', 'date'"):
        read(path, columns={"text": "Body"})
    with pytest.raises(InputError, match="'body' is not a field"):
        read(path, columns={"body": "Rest"})


def test_markup_and_formulas_stay_text(read, write):
    cells = ["<script>alert(1)</script>", "=HYPERLINK(1)", "+1", "@x", "{0}", "$1"]
    documents = read(write("<b>{}.csv", as_csv([["text", "<i>", "*", "^.*$", "=1+1", "<i>"], cells])))
    assert documents.columns[8:] == ["<i>", "(*)", "(^.*$)", "=1+1", "<i> (6)"]
    assert [documents["text"][0], *documents.row(0)[8:]] == cells


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "a.csv is empty"),
        ("a.csv", "id,text\n", "no documents in a.csv"),
        ("a.csv", "a,b\n1,2\n", "no column was recognised as the text.*'a', 'b'"),
        ("a.csv", 'id,text\n1,ok\n2,"cut off here', "a.csv, row 3: a quotation mark"),
        ("a.csv", bytes(range(256)) * 9, "a.csv (does not hold text|is damaged)"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "a.jsonl, line 2"),
        ("a.json", "[" * 100_000, "nested deeper"),
        ("a.json", '{"a":' * 99 + "1" + "}" * 99, "nested deeper"),
        ("a.parquet", "PAR1 and no more", "a.parquet cannot be read"),
        ("a.xlsx", "PK\x03\x04 and no more", "a.xlsx cannot be read"),
        ("a.png", b"\x89PNG" + bytes(500), "not in a format that can be read"),
        ("a.xml", "<records><a/></records>", "not an RSS or Atom feed"),
    ],
    ids=range(12),
)
def test_bad_files_are_named_with_the_cause(read, write, name, content, message):
    with pytest.raises(InputError, match=message):
        read(write(name, content))


def test_limits(read, write, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 50)
    with pytest.raises(InputError, match="a.csv, row 3: the document is longer than the limit of 50"):
        read(write("a.csv", f"text\n{'é' * 50}\n{'a' * 51}\n"))
    monkeypatch.setattr(limits, "FILE_BYTES", 5)
    with pytest.raises(InputError, match="b.csv is larger than the limit"):
        read(write("b.csv", "text\nwords\n"))


def test_lists_of_authors():
    cases = {
        "Lee, Ann": ["Lee, Ann"],
        "van der Berg, Jan Willem": ["van der Berg, Jan Willem"],
        "Ann Lee, Bo Ek and Cy Om": ["Ann Lee", "Bo Ek", "Cy Om"],
        "By Ann Lee & Bo Ek": ["Ann Lee", "Bo Ek"],
        "Lee, A., Ek, B. C.": ["Lee, A.", "Ek, B. C."],
        "Lee, Ann and Ek, Bo": ["Lee, Ann", "Ek, Bo"],
        "Lee, Ann; Ek, Bo;": ["Lee, Ann", "Ek, Bo"],
        "ann, bo, cy": ["ann", "bo", "cy"],
        "Ann Lee, Jr.": ["Ann Lee Jr."],
        "Office for Health and Safety": ["Office for Health and Safety"],
        "['Ann Lee', \"Bo O'Ek\"]": ["Ann Lee", "Bo O'Ek"],
        r'["Jos\u00e9 Ruiz", "Al \"B\" Cy"]': ["José Ruiz", 'Al "B" Cy'],
        r"""['Bo "B" O\'Ek']""": ['Bo "B" O\'Ek'],
        "[deleted]": ["[deleted]"],
        "[]": [],
    }
    assert dict(zip(cases, author_lists(pl.Series(list(cases))).to_list(), strict=True)) == cases


def test_lists_of_links():
    cases = {"1,2": ["1", "2"], "p1 p2": ["p1", "p2"], "a|b": ["a", "b"], "[1, 2]": ["1", "2"]}
    cases |= {one: [one] for one in ("Lee, A., On buses (2020)", "10.1002/(SICI)1:3.0.CO;2-8", "my file.txt")}
    assert dict(zip(cases, link_lists(pl.Series(list(cases))).to_list(), strict=True)) == cases


def test_preview(write):
    path = write("a.csv", "Headline,When,Date\nFares,x,03/04/2021\n")
    asked = preview([path])
    assert (asked.columns, asked.mapping) == (
        ["Headline", "When", "Date"],
        {"title": ("Headline",), "date": ("Date",)},
    )
    assert "3 April or 4 March" in asked.question
    assert asked.documents["title", "date"].rows() == [("Fares", None)]
    answered = preview([path], day_first=True)
    assert (answered.question, answered.documents["date"][0]) == (None, datetime(2021, 4, 3))
    assert "no column was recognised" in preview([path], columns={"title": ""}).problem


def test_a_record_with_meta_is_no_page_of_records(read, write):
    story = {"headline": "Fares", "meta": {"views": 3}, "comments": [{"text": "No!"}, {"text": "Yes"}]}
    page = {"meta": {"count": 2}, "data": [{"headline": "Trams"}, {"headline": "Ferries"}]}
    lines = "\n".join(map(json.dumps, [story, page]))
    assert read(write("a.jsonl", lines))["title"].to_list() == ["Fares", "Trams", "Ferries"]


def test_the_only_column_of_web_addresses_is_the_link_whatever_its_name(write, read):
    one = write("a.csv", "text,Web link\nFares rise.,https://post.example/1\n")
    assert read(one)["url", "source"].row(0) == ("https://post.example/1", "post.example")
    two = write("b.csv", "text,Page,Photo\nFares rise.,https://post.example/1,https://img.example/1\n")
    assert read(two)["url"].to_list() == [None]
