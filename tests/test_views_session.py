import json
import re
from datetime import date

import ipywidgets as widgets
import numpy as np
import pytest

from explorer.corpus.evidence import Evidence
from explorer.errors import InputError
from explorer.views.documents import Documents
from explorer.views.page import Page
from explorer.views.part import Html
from explorer.views.selection import FilterBar, Trail
from explorer.views.session import Session
from explorer.views.state import from_address, restore_selection, selection_state, to_address

TAG = "<script>alert(1)</script>"
COPIED = (
    "The harbour strike went into a second week as dockers turned down the latest offer on pay and hours."
)


@pytest.fixture(scope="module")
def corpus(make_corpus):
    texts = [f"The flood closed road {n}." if n % 2 else f"A ferry sailed at {n}." for n in range(24)]
    return make_corpus(
        {
            "title": [""] * 26 + [TAG],
            "text": [*texts, COPIED, COPIED, f"Flood & {TAG}"],
            "date": [f"2024-01-{day:02}" for day in range(1, 28)],
            "source": ["north", "south"] * 13 + [TAG],
            "url": ["https://example.org/a?b=1&c=2"] * 26 + ["javascript:alert(1)"],
            TAG: [TAG] * 27,
        }
    )


def listed(documents):
    return re.findall(r'data-id="(.*?)"', documents.markup)


def test_paging_lists_every_document_once_in_the_order_given(corpus):
    session = Session(corpus)
    documents = Documents(session)
    session.open(Evidence("Backwards", np.arange(24)[::-1], words=("flood",)))
    assert "24 documents" in documents.markup and "<mark>flood</mark>" in documents.markup
    ids = []
    for _ in range(3):
        ids += listed(documents)
        documents.receive({"key": "turn:1"})
    assert ids == [f"d{row}" for row in reversed(range(24))]
    documents.receive({"key": "go", "value": "nonsense"})
    assert documents.page == 2


def test_a_click_with_nothing_behind_it_lists_nothing(corpus):
    session = Session(corpus)
    documents = Documents(session)
    session.open(Evidence("Empty cell", np.array([], int)))
    assert "0 documents" in documents.markup and listed(documents) == []


def test_text_stays_text_and_only_web_links_are_links(corpus):
    session = Session(corpus)
    parts = [Documents(session), FilterBar(session), Trail(session)]
    session.select([0, 26], TAG)
    parts[0].receive({"key": "whole:26"})
    assert all("<script" not in part.markup and "&lt;script" in part.markup for part in parts)
    assert re.findall(r'href="(.*?)"', parts[0].markup) == ["https://example.org/a?b=1&amp;c=2"]


def test_copies_are_counted_and_listed(corpus):
    session = Session(corpus)
    documents = Documents(session)
    session.open(Evidence("One", np.array([24])))
    assert "2 copies" in documents.markup
    documents.receive({"key": "copies:24"})
    assert listed(documents) == ["d24", "d25"]


def test_each_part_of_the_trail_can_be_taken_back(corpus):
    session = Session(corpus)
    trail = Trail(session)
    session.filter(query="flood or ferry", until=date(2024, 1, 10))
    session.select([1, 2, 3, 20, 25], "Picked")
    assert "flood OR ferry" in trail.markup and session.corpus.rows.tolist() == [1, 2, 3]
    trail.receive({"key": "dates"})
    assert session.corpus.rows.tolist() == [1, 2, 3, 20]
    trail.receive({"key": "step:0"})
    assert "<b>25</b> of 27 documents" in trail.markup


def test_a_refused_search_leaves_the_selection_as_it_was(corpus):
    session = Session(corpus)
    session.filter(query="ferry")
    with pytest.raises(InputError, match="bracket"):
        session.filter(query="(flood")
    assert (session.filters.query, len(session.corpus)) == ("ferry", 12)


def test_a_selection_comes_back_from_its_address_and_its_file(corpus, make_corpus):
    session = Session(corpus)
    session.filter(query="flood", since=date(2024, 1, 3), sources=("south",))
    session.select([1, 3, 4, 5], "Picked")
    session.rename("A – B", "2024")
    state = selection_state(session)
    for saved in (from_address(to_address(state)), json.loads(json.dumps(state))):
        again = Session(corpus)
        restore_selection(again, saved)
        assert again.corpus.rows.tolist() == [3, 5]
        assert (again.filters, again.names["A – B"]) == (session.filters, "2024")
    with pytest.raises(InputError, match="other documents"):
        restore_selection(Session(make_corpus({"id": list("abcdef"), "text": list("uvwxyz")})), state)


@pytest.mark.parametrize(
    "state", [{"since": "May"}, {"steps": "[{"}, {"steps": [{"rows": "AA"}]}, {"names": 3}]
)
def test_a_damaged_state_is_refused(corpus, state):
    with pytest.raises(InputError, match="damaged"):
        restore_selection(Session(corpus), state)


class CountPage(Page):
    def build(self):
        self.computed = 0
        self.divisor = self.setting("divisor", widgets.IntSlider(1, max=9))
        self.unit = self.setting("unit", widgets.Dropdown(options=["items", "posts"]), recompute=False)
        self.line = Html()
        self.arrange(controls=[self.divisor, self.unit], main=[self.line])

    def compute(self, corpus, *, divisor):
        self.computed += 1
        return len(corpus) // divisor

    def draw(self, result):
        self.line.write(f"{result} {self.unit.value}")


def said(page):
    return page.widget.children[1].children[0].markup


def test_a_page_works_only_when_it_is_on_view_and_has_to(corpus):
    page = CountPage(Session(corpus))
    page.session.filter(query="ferry")
    page.restore({"divisor": 2, "unit": "no such choice"})
    assert page.computed == 0
    page.activate()
    page.unit.value = "posts"
    page.activate()
    assert (page.line.markup, page.computed) == ("6 posts", 1)
    assert page.changed_settings == {"divisor": 2, "unit": "posts"}


def test_a_page_says_what_went_wrong_and_recovers(corpus):
    page = CountPage(Session(corpus))
    page.activate()
    page.divisor.value = 0
    page.unit.value = "posts"
    assert "ZeroDivisionError" in said(page) and list(page.parts(Html)) == []
    page.session.filter(query="absent")
    assert "No document is selected" in said(page)
    page.divisor.value = 3
    page.session.filter(query="")
    assert (said(page), page.line.markup) == ("", "9 posts")
