import gc
import re
from itertools import cycle, islice

import numpy as np
import pytest
from ipywidgets.widgets.widget import _instances

import explorer
from explorer.views.documents import Documents
from explorer.views.evolution import EvolutionPage
from explorer.views.notebook import ResultView
from explorer.views.session import Session
from explorer.views.topics import TopicsPage
from tests.news import news


@pytest.fixture(scope="module")
def corpus(make_corpus):
    return make_corpus(news())


def opened(page_class, corpus, **settings):
    page = page_class(corpus if isinstance(corpus, Session) else Session(corpus))
    page.restore(settings)
    page.activate()
    return page


def said(page):
    return page._status.markup


def test_the_list_agrees_with_python(corpus):
    listed = [(item.key, item.label, int(item.value)) for item in opened(TopicsPage, corpus).list.items]
    records = explorer.topics(corpus).records()
    assert listed[:-1] == [(record["id"], record["label"], record["documents"]) for record in records]
    assert sorted(count for *_, count in listed) == [5, 10, 16, 24]


def test_a_setting_beyond_its_slider_is_kept(corpus):
    assert opened(TopicsPage, corpus, top=500).result.options["top"] == 500


def test_an_unknown_name_is_said_on_the_page(corpus):
    assert "The nearest: Maria Lopez" in said(opened(TopicsPage, corpus, near="Maria Lopes"))
    assert "Type one name" in said(opened(TopicsPage, corpus, near="+"))


def test_a_renamed_topic_has_its_name_on_both_tabs_and_in_the_results(corpus):
    topics = opened(TopicsPage, corpus)
    evolution = opened(EvolutionPage, topics.session)
    label = topics.topic.label
    topics._rename("<b>Docks</b>")
    for page in (topics, evolution):
        assert page.list.items[0].label == page.result.records()[0]["label"] == "<b>Docks</b>"
    assert evolution.charts.lower.chart.figure.data[0].y[0] == "1. &lt;b&gt;Docks&lt;/b&gt;"
    topics._rename(" ")
    assert topics.topic.label == label


def test_a_search_is_a_share_of_all_documents_and_the_last_month_is_marked(make_corpus):
    days = ["2024-03-01", "2024-03-04", *["2024-03-05"] * 8, "2024-05-10"]
    session = Session(
        make_corpus({"text": ["A flood came.", *["It was dry."] * 9, "A flood went."], "date": days})
    )
    session.filter(query="flood")
    [bars] = opened(EvolutionPage, session, period="month", measure="share").charts.upper.chart.figure.data
    assert (bars.x, bars.y) == (("2024-03", "2024-04", "2024-05"), (0.1, None, 1))
    assert bars.marker.pattern.shape == ("", "", "/") and bars.marker.opacity[2] < 1


def test_stray_dates_are_left_off_the_chart_aloud(make_corpus):
    columns = news()
    columns["date"][0] = "1999-01-01"
    page = opened(EvolutionPage, make_corpus(columns), period="month")
    assert len(page.charts.upper.chart.figure.data[0].x) == 3 and "1 document on stray" in page._note.markup
    page.strays.value = True
    assert np.sum(page.charts.lower.chart.figure.data[0].z) == 50


def test_a_corpus_without_dates_or_sources_is_told_which_column_it_needs(make_corpus):
    page = opened(EvolutionPage, make_corpus(news()["text"]))
    assert "date column" in said(page)
    page.view.value = "table"
    assert "source" in said(page)
    page.view.value = "sides"
    assert "nothing to compare" in said(page)


def test_two_sides_show_shared_names_at_the_same_place(make_corpus):
    texts = news()["text"]
    corpus = make_corpus({"text": texts[:50], "source": ["a"] * 12 + ["b"] * 12 + ["a"] * 16 + ["b"] * 10})
    page = opened(EvolutionPage, corpus, view="sides")
    left, right = (
        {node["label"]: node for node in side.graph.nodes.values()} for side in page.sides.networks
    )
    assert left["Maria Lopez"] == right["Maria Lopez"] and left["Maria Lopez"]["side"] == "both"
    assert "Peter Walsh" in left.keys() - right.keys() and "Anna Berg" in right.keys() - left.keys()


def test_results_from_python_are_shown_as_they_are(corpus):
    found = explorer.topics(corpus, top=2, terms=3).renamed({2: "Space"})
    page = ResultView(found).page
    assert (page.top.value, page.list.items[1].label, len(page.ranked.items)) == (2, "Space", 3)
    assert ResultView(explorer.neighbours(corpus, "peter walsh")).page.near.value == "Peter Walsh"
    page = ResultView(explorer.evolution(corpus, period="year", by="source")).page
    assert np.sum(page.charts.lower.chart.figure.data[0].z) == len(found.topics[0].rows)
    page = ResultView(explorer.compare(corpus.where(sources="post"), corpus.where(sources="herald"))).page
    assert [re.sub(":.*", "", side.title) for side in page.sides.networks] == ["post", "herald"]


def test_using_the_tabs_makes_no_new_widgets(corpus):
    topics = opened(TopicsPage, corpus)
    evolution, session = opened(EvolutionPage, topics.session), topics.session
    Documents(session)
    gc.collect()
    before = len(_instances)
    for view, query in islice(zip(cycle(["sources", "table", "sides", "time"]), cycle(["strike", ""])), 4):
        evolution.view.value = view
        session.filter(query=query)
        topics._pick(1)
    assert len(_instances) == before
