# ruff: noqa: E501 (sample files keep their lines)
import json
from datetime import datetime

import polars as pl
import pytest

import explorer
from explorer.corpus.links import citations, match_references, shown_links
from explorer.errors import InputError

TITLE = "Night buses and the growth of harbour towns"
TEXT = "We count buses. Towns grow by 5%."
REFERENCES = ["Om, C., On ferries (1999) Boats, 3, pp. 1-9", "Ek, B., On trams (2001) Rails, 4"]
SCOPUS_HEADER = "Authors,Title,Year,Source title,Cited by,DOI,Abstract,Funding Text 1,References,Source,EID\n"
WORKS = {
    "scopus.csv": "\ufeff"
    + SCOPUS_HEADER
    + f'"Lée A., Ek B.",{TITLE},2004,Transit,3,10.1000/ABC,{TEXT},one,two,"{"; ".join(REFERENCES)}",Scopus,2-s2.0-1\n',
    "wos.txt": "\ufeffFN Clarivate\nVR 1.0\nPT J\nAU Lee, A\n   Ek, B\nAF Lée, Ann\n   Ek, Bo\n"
    "TI Night buses and the growth\n   of harbour towns\nSO Transit\nID BUS; TOWN\n"
    f"AB {TEXT}\nCR {REFERENCES[0]}\n   {REFERENCES[1]}\nPD MAY-JUN\nPY 2004\nDI 10.1000/abc\nUT WOS:1\nER\n\nEF",
    "wos tab.txt": (
        "PT\tAU\tTI\tSO\tID\tAB\tCR\tPD\tPY\tDI\tUT\n"
        f"J\tLée, A; Ek, B\t{TITLE}\tTransit\tBUS\t{TEXT}\t{'; '.join(REFERENCES)}\t03-May\t2004\t10.1000/abc\tWOS:1\t\n"
    ).encode("utf-16"),
    "a.ris": f"\ufeffTY  - JOUR\nTI  - {TITLE}\nT2  - Transit\nPY  - 2004/05//\nDO  - https://doi.org/10.1000/abc\n"
    "AU  - Lée, A.\nAU  - Ek, B.\nAB  - We count buses.\nTowns grow by 5%.\nN1  - Cited By :3\n"
    f"N1  - References: {REFERENCES[0]};\n{REFERENCES[1]}\nER  -\n",
    "a.bib": "Scopus\nEXPORT DATE: today\n\n@ARTICLE{Lee2004,\n author = {L{\\'e}e, Ann and {Ek and Sons}},\n"
    'title = {{Night} buses and the growth\n of harbour towns}, journal = "Transit", year = 2004, month = may,\n'
    "doi = {10.1000/abc}, abstract = {We count \\emph{buses}. Towns grow by 5%.}, source = {Scopus},\n"
    f"references = {{{'; '.join(REFERENCES)}}}\n}}\n",
    "wos.bib": f"@article{{ WOS:1,\nAuthor = {{Lée, Ann and Ek,\n   Bo}},\nTitle = {{{{{TITLE}}}}},\nJournal = {{{{Transit}}}},\n"
    "Year = {{2004}},\nMonth = {{MAY 3}},\nAbstract = {{We count buses. Towns grow by 5\\%.}},\nDOI = {{10.1000/abc}},\n"
    f"Cited-References = {{{{{REFERENCES[0]}.\n   {REFERENCES[1]}.}}}},\nUnique-ID = {{{{WOS:1}}}},\n}}\n",
    "pubmed.txt": "PMID- 17\r\nDP  - 2004 May 3\r\nTI  - Night buses and the growth \r\n      of harbour towns\r\n"
    f"LID - S01 [pii]\r\nLID - 10.1000/abc [doi]\r\nAB  - {TEXT}\r\nFAU - Lée, Ann\r\nAU  - Lée A\r\nFAU - Ek, Bo\r\n"
    "AU  - Ek B\r\nJT  - Transit\r\n",
    "openalex.csv": "id,display_name,abstract,publication_date,doi,authorships.author.display_name,"
    "primary_location.source.display_name,referenced_works\n"
    f"W1,{TITLE},{TEXT},2004-05-03,https://doi.org/10.1000/abc,Ann Lée|Bo Ek,Transit,W7|W8\n",
    "openalex.json": json.dumps(
        {
            "meta": {"count": 1},
            "results": [
                {
                    "id": "https://openalex.org/W1",
                    "doi": "https://doi.org/10.1000/abc",
                    "title": TITLE.replace("Night", "<i>Night</i>"),
                    "publication_date": "2004-05-03",
                    "primary_location": {"source": {"display_name": "Transit"}},
                    "authorships": [{"author": {"display_name": name}} for name in ("Ann Lée", "Bo Ek")],
                    "abstract_inverted_index": {
                        word: [at] for at, word in sorted(enumerate(TEXT.split()), key=lambda pair: pair[1])
                    },
                    "referenced_works": ["W7", "W8"],
                }
            ],
        }
    ),
}


@pytest.mark.parametrize(
    ("name", "id", "day", "authors", "links"),
    [
        ("scopus.csv", "2-s2.0-1", (1, 1), ["Lée A.", "Ek B."], REFERENCES),
        ("wos.txt", "WOS:1", (5, 1), ["Lée, Ann", "Ek, Bo"], REFERENCES),
        ("wos tab.txt", "WOS:1", (5, 3), ["Lée, A", "Ek, B"], REFERENCES),
        ("a.ris", "10.1000/abc", (5, 1), ["Lée, A.", "Ek, B."], REFERENCES),
        ("a.bib", "Lee2004", (5, 1), ["Lée, Ann", "Ek and Sons"], REFERENCES),
        ("wos.bib", "WOS:1", (5, 3), ["Lée, Ann", "Ek, Bo"], REFERENCES),
        ("pubmed.txt", "17", (5, 3), ["Lée, Ann", "Ek, Bo"], []),
        ("openalex.csv", "W1", (5, 3), ["Ann Lée", "Bo Ek"], ["W7", "W8"]),
        ("openalex.json", "https://openalex.org/W1", (5, 3), ["Ann Lée", "Bo Ek"], ["W7", "W8"]),
    ],
    ids=WORKS,
)
def test_one_work_in_every_format(read, write, name, id, day, authors, links):
    documents = read(write(name, WORKS[name]))
    assert documents["id", "title", "text", "date", "source", "doi", "authors", "links"].rows() == [
        (id, TITLE, TEXT, datetime(2004, *day), "Transit", "10.1000/abc", authors, links)
    ]


@pytest.mark.parametrize("name", ["a.ris", "wos.txt", "pubmed.txt"])
def test_tagged_records_survive_a_web_page_or_a_word_processor(read, write, name):
    retyped = WORKS[name].replace("AB  -", "AB  –").replace(" ", "\xa0")
    assert read(write(f"retyped {name}", retyped)).equals(read(write(name, WORKS[name])))


def test_all_formats_merge_into_one_document(read, write):
    documents = read(*(write(name, content) for name, content in WORKS.items()))
    assert (documents["id"].to_list(), read.report.merged) == (["2-s2.0-1"], len(WORKS) - 1)
    assert {"WOS:1", "17", "W1"} < set(documents["record_ids"][0].split("; "))


def test_cut_off_and_broken_records_are_not_lost_silently(read, write):
    with pytest.raises(InputError, match="begins 2 records but closes only 1"):
        read(write("a.ris", WORKS["a.ris"] + "TY  - JOUR\nTI  - Cut"))
    entries = "@book{a, title={One}}\n@book{b, title={Two\n@book{a, title={Three}}\n"
    assert read(write("a.bib", entries))["id", "title"].rows() == [("a", "One"), ("a~2", "Three")]
    assert "1 dropped, not valid BibTeX (a missing brace or comma?): line 2" in str(read.report)


def ris(title, year=2004, **tags):
    lines = {"TY": "JOUR", "TI": title, "PY": year} | tags | {"ER": ""}
    return "".join(f"{tag}  - {value}\n" for tag, value in lines.items())


@pytest.mark.parametrize(
    ("first", "second", "merged"),
    [
        (ris("One", DO="10.1000/a"), ris("Other", 2005, DO="10.1000/A"), 1),
        (ris(TITLE, DO="10.1000/a"), ris(TITLE.upper() + "."), 1),
        (ris(TITLE, AU="Lée, A."), ris(TITLE, AU="Ann Lee"), 1),
        (ris("Editorial", AU="Lee A"), ris("Editorial", AU="Lee, Ann"), 1),
        (ris(TITLE, DO="10.1000/a"), ris(TITLE, DO="10.1000/b"), 0),
        (ris(TITLE), ris(TITLE, 2005), 0),
        (ris(TITLE, AU="Lee, A."), ris(TITLE, AU="Ek, B."), 0),
        (ris(TITLE, VL="6016"), ris(TITLE, VL="6017"), 0),
        (ris("Editorial", T2="Boats"), ris("Editorial", T2="Rails"), 0),
    ],
    ids=range(9),
)
def test_what_counts_as_the_same_work(read, write, first, second, merged):
    assert read(write("a.ris", first + second)).height == 2 - merged
    assert read.report.merged == merged


def test_a_fuller_record_replaces_a_stored_one_as_in_one_import(write, tmp_path):
    files = [
        write("notes.csv", "text\nA note on buses\n"),
        write("thin.ris", ris("Other work", AB="Trams.") + ris(TITLE, ID="thin", KW="night")),
        write("scopus.csv", WORKS["scopus.csv"]),
    ]
    explorer.import_documents(files, into=tmp_path / "batch")
    for file in files:
        explorer.import_documents(file, into=tmp_path / "steps")
    batch, steps = (explorer.load(tmp_path / name).index for name in ("batch", "steps"))
    assert steps.table.to_dicts() == batch.table.to_dicts()
    assert steps.table["id", "text", "KW", "Cited by"].row(2) == ("thin", TEXT, "night", "3")
    assert steps.tokens.tolist() == batch.tokens.tolist()
    assert explorer.import_documents(files, into=tmp_path / "steps").kept == 0
    assert explorer.load(tmp_path / "steps").index.fingerprint == steps.fingerprint


def test_a_table_exported_from_a_corpus_reads_back(read, write, tmp_path):
    documents = read(write("a.csv", WORKS["scopus.csv"].replace("Cited by", "Author(s) ID")))
    documents.write_parquet(tmp_path / "again.parquet")
    assert read(tmp_path / "again.parquet").equals(documents)


def test_references_are_matched_with_care():
    cases = {
        "a": 0,
        "https://openalex.org/W5": 1,
        "WOS:9": 0,
        "https://doi.org/10.1000/ABC": 0,
        "Lee A, 2004, TRANSIT, V9, P1, DOI 10.1000/abc": 0,
        "VANECK NJ, 2010, SCIENTOMETRICS, V84, P523": 1,
        "Lee A, 2004, TRANSIT, V32, P115": 0,
        "Lee, A., Ek, B., Night buses: A study (2004) Transit, 32": 0,
        "Lee A., Ek B., Night Buses - a study, Transit, 32, (2004)": 0,
        "Lee, A., Night buses, a study (2004) Transit": 0,
        "van Eck, N.J., Mapping science (2010) Maps": 1,
        "Lee A, 2004, TRANSIT, V32, P200": -1,
        "Lee, A., Night buses: A study (2014) Transit": -1,
        "Om, C., Night buses: A study (2004) Transit": -1,
        "Lee, A., Night buses: A study of towns (2004) Transit": -1,
        "Lee, A., Reply to night buses: A study (2004) Transit": -1,
        "Lee, A., Night buses: A study (2004) Transit, doi:10.1000/other": -1,
        "Om, C., Twice printed (2001) Boats": -1,
        "10.1000/ab": -1,
    }
    table = pl.DataFrame(
        {
            "id": ["a", "W5", "c", "d", "citing"],
            "title": ["Night buses: a study", "Mapping science.", "Twice printed", "Twice printed", ""],
            "date": [datetime(year, 1, 1) for year in (2004, 2010, 2001, 2001, 2020)],
            "authors": [["Ann Lée"], ["van Eck NJ"], ["Om, C."], ["Om, C."], []],
            "url": pl.Series([None] * 5, dtype=pl.String),
            "links": [[], [], [], [], list(cases)],
            "DOI": ["10.1000/abc", None, None, None, None],
            "record_ids": ["a; WOS:9", None, None, None, None],
            "volume": ["32", "84", None, None, None],
            "first_page": ["115", "523", None, None, None],
        }
    )
    assert dict(zip(cases, match_references(table).tolist(), strict=True)) == cases


def test_citations_are_distinct_and_links_show_as_ids(make_corpus):
    links = [["b", "B", "elsewhere", "a"], [], ["https://x.example/b/", "a"]]
    columns = {
        "id": list("abc"),
        "text": list("xyz"),
        "links": links,
        "url": [None, "http://x.example/b", None],
    }
    index = make_corpus(columns).index
    assert [rows.tolist() for rows in citations(index)] == [[0, 2, 2], [1, 0, 1]]
    assert shown_links(index).to_list() == [["b", "b", "elsewhere", "a"], [], ["b", "a"]]
    assert index.table["links"].to_list() == links
