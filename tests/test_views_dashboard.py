import json

import polars as pl
import pytest

from explorer.corpus.library import Entry, Library
from explorer.errors import InputError
from explorer.views.dashboard import Dashboard
from explorer.views.export import ExportPanel
from explorer.views.files import result_file
from explorer.views.state import from_address
from tests.news import news


@pytest.fixture(scope="module")
def library(make_corpus, tmp_path_factory):
    corpora = {"all": make_corpus(news()), "few": make_corpus(news()["text"][:24])}
    served = [Entry(key, key, str(corpus.index.stored.folder)) for key, corpus in corpora.items()]
    return Library(tmp_path_factory.mktemp("library"), served)


def test_a_tab_is_built_when_it_is_first_opened_and_gets_its_settings_then(library):
    dashboard = Dashboard(library, {"evolution.period": "year", "sources": "herald"})
    assert list(dashboard.pages) == ["topics"]
    assert from_address(dashboard._frame.address)["evolution.period"] == "year"
    dashboard.show_tab("evolution")
    assert dashboard.page.result.periods.labels == ["2024"]
    assert dashboard.page.result.sources == ["herald"]


def test_a_saved_state_gives_the_same_numbers(library):
    first = Dashboard(library, {"tab": "evolution", "query": "strike OR rocket", "evolution.view": "sources"})
    first.session.select(range(0, 40, 2), "Every other")
    again = Dashboard(library, json.loads(json.dumps(first.state(complete=True))))
    assert again.page.result.records() == first.page.result.records() != []
    assert again.state() == first.state()


def test_topics_and_evolution_turn_to_the_topic_chosen_on_the_other(library):
    dashboard = Dashboard(library, {"evolution.top": 1})
    dashboard.page.list.on_click(3)
    dashboard.show_tab("evolution")
    assert dashboard.page.list.chosen == 3
    dashboard.session.filter(sources=("herald",))
    dashboard.page.list.on_click(2)
    dashboard.show_tab("topics")
    assert dashboard.page.topic.id == 2


def test_each_tab_lists_its_own_documents(library):
    dashboard = Dashboard(library, {"communities.query": "rocket"})
    dashboard.page.list.on_click(2)
    second = dashboard.documents.evidence
    dashboard.show_tab("communities")
    assert dashboard.documents.evidence.label == "Matches of rocket"
    dashboard.show_tab("topics")
    assert dashboard.documents.evidence is second
    dashboard.session.filter(query="NOT Oslo")
    assert dashboard.documents.evidence.label == "The selection"
    dashboard.show_tab("communities")
    dashboard.page.query.value = "strike"
    assert dashboard.documents.evidence.label == "Matches of strike"


def test_a_file_that_fails_does_not_take_the_waiting_ones_with_it(library, monkeypatch):
    panel, delivered = ExportPanel(Dashboard(library, {})), []
    monkeypatch.setattr(panel.courier, "deliver", lambda name, content: delivered.append(name))

    def too_large():
        panel._enqueue("second.csv", bytes)
        raise InputError("Too large.")

    panel._enqueue("first.xlsx", too_large)
    assert delivered == ["second.csv"]


def test_another_corpus_starts_with_a_clean_selection(library):
    dashboard = Dashboard(library, {"sources": ["post"], "topics.near": "Oslo"})
    dashboard.open("few")
    assert [record["documents"] for record in dashboard.page.result.records()] == [24]
    assert dashboard.state() == {"corpus": "few", "tab": "topics"}


def test_an_address_that_does_not_fit_is_said_and_does_no_harm(library):
    dashboard = Dashboard(library, {"corpus": "/etc", "tab": "os"})
    assert dashboard.session is None and "not here" in dashboard._status.markup
    dashboard.restore({"corpus": "all", "since": "soon", "topics.top": "many", "topics.view": [1]})
    assert len(dashboard.page.result.corpus) == 55 and dashboard.page.changed_settings == {}


def test_the_upload_form_stays_when_a_corpus_finishes_opening_behind_it(library, monkeypatch):
    dashboard, real_open = Dashboard(library, {}), library.open

    def open_while_the_user_clicks(_, key):
        dashboard._toggle_upload()
        return real_open(key)

    monkeypatch.setattr(Library, "open", open_while_the_user_clicks)
    dashboard.open("few")
    assert len(dashboard.page.result.corpus) == 24
    assert "ex-uploading" in dashboard.widget._dom_classes


def test_the_table_of_a_search_over_time_lists_the_selection_with_its_topics(library):
    page = Dashboard(library, {"tab": "evolution", "query": "strike", "evolution.view": "sources"}).page
    assert {record["label"] for record in page.result.records()} == {"strike"}
    table = pl.read_csv(result_file(page.result, "documents", ".csv"))
    assert table["topic"].to_list() == [1] * len(page.session.corpus)
