"""A count on the page is the length of the list that it opens, and Python, the command and the export agree."""

import json
import re
from collections import Counter

import networkx as nx
import polars as pl
import pytest
from click.testing import CliRunner

import explorer
from explorer.cli import main
from explorer.views.chart import Chart
from explorer.views.cloud import Cloud
from explorer.views.documents import Documents
from explorer.views.network import Network
from explorer.views.offstage import drawn_parts, offstage, picture_of, unseen_page
from explorer.views.ranking import Ranking
from tests.news import news

VIEWS = [
    ("topics", {"view": "all"}),
    ("topics", {"view": "one", "external": 1}),
    ("topics", {"view": "classic"}),
    ("topics", {"near": "Maria Lopez"}),
    ("topics", {"near": "maria lopez and lisbon"}),
    *(("evolution", {"view": view, "period": "month"}) for view in ("time", "sources", "table", "sides")),
    *(("communities", {"view": view, "query": "strike OR rocket"}) for view in ("clouds", "statistics")),
    *(
        ("categories", {"view": view, "names": "dockers, rocket"})
        for view in ("phrases", "map", "time", "source")
    ),
    *(("keywords", {"view": view}) for view in ("selection", "document")),
]


@pytest.fixture(scope="module")
def corpus(make_corpus):
    """Every fifth article is printed again by another outlet, and one of those has no date."""
    columns = news()
    for row in range(0, 50, 5):
        columns["text"].append(columns["text"][row])
        columns["date"].append("2024-03-10" if row else None)
        columns["source"].append("wire")
    return make_corpus(columns)


def number(text, pattern=r"([\d,]+) documents?\b"):
    found = re.search(pattern, text)
    return found and int(found[1].replace(",", ""))


def clicks(page):
    """Each clickable thing on view: its action, the action's arguments, and the count shown with it."""
    for part in drawn_parts(page):
        if isinstance(part, Network):
            yield from ((part.on_node, [node], None) for node in part.graph)
            yield from ((part.on_edge, edge, None) for edge in part.graph.edges)
        elif isinstance(part, Cloud):
            yield from ((part.on_word, [word.word], number(word.tip)) for word in part.words)
        elif isinstance(part, Chart):
            picture = picture_of(part)
            numbers = picture.numbers().filter(pl.col("value") != 0).to_dicts()
            for item, row in zip(picture.items(), numbers, strict=True):
                yield part.on_click, item, row.get("documents")
    for ranking in reversed(list(page.parts(Ranking))):  # The side list is last, as it changes the figures.
        for item in ranking.items:
            shown = item.value or next(iter(item.cells), "")
            yield ranking.on_click, [item.key], number(shown, r"^([\d,]+)($| ·)")


def check(page):
    """Click everything, and say how many counts there were."""
    session, counts = page.session, 0
    for action, arguments, shown in list(clicks(page)):
        session.open(None)
        action(*arguments)
        rows = session.corpus.rows if session.evidence is None else session.evidence.rows
        assert len(set(rows)) == len(rows) == (len(rows) if shown is None else shown), (action, arguments)
        assert session.corpus.mask[rows].all() and (len(rows) or shown == 0), (action, arguments)
        counts += shown is not None
    return counts


@pytest.mark.parametrize("selection", [{}, {"query": "NOT Oslo", "sources": ["herald", "post", "wire"]}])
@pytest.mark.parametrize(("tab", "settings"), VIEWS)
def test_everything_opens_as_many_selected_documents_as_it_shows(corpus, selection, tab, settings):
    with offstage():
        page = unseen_page(corpus, selection, tab)
        page.set(settings)
        assert check(page) or settings["view"] == "document"


def test_a_communitys_captions_facets_and_note_count_what_they_open(corpus):
    with offstage():
        page = unseen_page(corpus, {}, "communities")
        page.set({"query": "strike OR rocket"})
        matches = len(corpus.where(query="strike OR rocket"))
        assert number(page.note, r"^(\d+) of") == len(page.session.evidence) == matches
        for cloud in drawn_parts(page):
            cloud.receive({"key": "cloud"})
            assert number(cloud.markup) == len(page.session.evidence)
            assert check(page)


def test_the_panels_copies_and_keywords_open_what_they_say(corpus):
    with offstage():
        session = unseen_page(corpus, {"sources": ["wire", "herald"]}, "topics").session
        panel = Documents(session)
        copies = re.findall(r'data-key="(copies:\d+)"[^>]*>(\d+) copies', panel.markup)
        keywords = re.findall(r'data-key="keyword:([^"]+)"', panel.markup)
        assert copies and keywords
        for key, count in copies:
            panel.receive({"key": key})
            assert number(panel.markup) == len(panel.evidence) == int(count)
        for phrase in keywords[:5]:
            panel.receive({"key": f"keyword:{phrase}"})
            assert number(panel.markup) == len(session.corpus.where(query=f'"{phrase}"'))


@pytest.mark.parametrize(
    ("tab", "settings", "arguments", "column"),
    [
        ("topics", {}, [], "topics"),
        ("communities", {"query": "strike OR rocket"}, ["strike OR rocket"], "community"),
        ("categories", {"names": "dockers, rocket"}, ["dockers, rocket"], "category"),
    ],
)
def test_the_page_python_the_command_and_the_users_table_agree(
    corpus, tmp_path, tab, settings, arguments, column
):
    def sizes(records):
        return [len(count) if isinstance(count := one["documents"], list) else count for one in records]

    with offstage():
        page = unseen_page(corpus, {}, tab)
        page.set(settings)
    records = getattr(explorer, tab)(corpus, *arguments).records()
    assert [number(item.value, r"(\d+)") for item in page.list.items][: len(records)] == sizes(records)
    printed = command_gives(corpus, tab, *arguments, "--save-documents", tmp_path / "mine.csv")
    assert sizes(printed) == sizes(records)
    cells = pl.read_csv(tmp_path / "mine.csv", infer_schema=False)[column].drop_nulls()
    saved = Counter(cells.str.split("; ").explode())
    assert [saved[str(one.get("id", one.get("category")))] for one in records] == sizes(records)


def command_gives(corpus, tab, *arguments):
    command = [tab, corpus.index.folder, *arguments, "--format", "json"]
    return json.loads(CliRunner().invoke(main, list(map(str, command)), catch_exceptions=False).stdout)


@pytest.mark.parametrize(
    ("view", "period", "by"),
    [("time", "month", None), ("sources", "month", "source"), ("table", "all", "source")],
)
def test_every_cell_of_evolution_agrees_with_python_the_command_and_the_users_table(
    corpus, tmp_path, view, period, by
):
    records = explorer.evolution(corpus, period=period, by=by).records()
    mine, numbers = tmp_path / "mine.csv", tmp_path / "numbers.csv"
    saving = ["--save-documents", mine, "--save-numbers", numbers, "--figure", 1 if view == "table" else 2]
    assert (
        command_gives(corpus, "evolution", "--period", period, *["--by", by] * bool(by), *saving) == records
    )

    table = pl.read_csv(mine, infer_schema=False).to_dicts()
    for record in records:
        cell = [
            row
            for row in table
            if (row["date"] or "").startswith(record["period"] or "")
            and record["source"] in (None, row["source"])
        ]
        held = sum(str(record["topic"]) in (row["topics"] or "").split("; ") for row in cell)
        assert (held, len(cell)) == (record["documents"], record["total"])

    with offstage():
        page = unseen_page(corpus, {}, "evolution")
        page.set({"view": view, "period": "month"})
    drawn = picture_of(page.charts.lower.chart).numbers()
    assert page.result.records() == records
    columns = "series", "label", "documents", "total"
    assert pl.read_csv(numbers).select(columns).equals(drawn.select(columns))
    assert set(drawn.select(columns).rows()) == {
        (
            one["source"] if view == "sources" else f"{one['topic']}. {one['label']}",
            one["period"] or one["source"],
            one["documents"],
            one["total"],
        )
        for one in records
        if view != "sources" or one["topic"] == 1
    }


def test_keywords_agree_with_python_the_command_and_the_exports(corpus, tmp_path):
    result, mine, network = explorer.keywords(corpus), tmp_path / "mine.csv", tmp_path / "phrases.gexf"
    assert command_gives(corpus, "keywords", "--save-documents", mine, "--save", network) == result.records()
    lists = [one["keywords"] for one in result.records()]
    assert pl.read_csv(mine)["keywords"].str.split("; ").to_list() == lists

    with offstage():
        page = unseen_page(corpus, {}, "keywords")
        page.set({})
        shown = {item.key: int(item.cells[0]) for item in page.table.items}
        table = [(item.key, *map(int, item.cells[:2])) for item in page.table.items]
        page.pick_document("d7")
    assert table == pl.read_csv(explorer.save(result, mine, what="phrases")).drop("score").rows()
    assert re.findall(r'data-key="keyword:([^"]+)"', page.anatomy.text.markup) == lists[7]
    assert shown == {phrase: len(result.evidence(phrase)) for phrase in shown}
    assert dict(nx.read_gexf(network).nodes(data="documents")) == dict(list(shown.items())[:10])


def test_a_phrase_lists_no_document_that_has_only_another_wording(make_corpus):
    texts = [
        f"The {word} pathways of {kind} cells. These {word} pathways fail."
        for word, kind in [("signaling", "liver"), ("signaling", "skin"), ("signal", "bone")]
    ]
    result = explorer.keywords(make_corpus(texts))
    for phrase in result.phrases:
        assert phrase.keyword_in <= phrase.documents == len(result.evidence(phrase.text))
