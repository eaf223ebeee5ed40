import base64
import json

import lxml.html
import pytest

import explorer
from explorer.corpus.evidence import Passage
from explorer.errors import InputError
from explorer.export import report
from tests.news import news


def opened(path):
    page = lxml.html.fromstring(path.read_text("utf-8"))
    return page, json.loads(page.get_element_by_id("data").text)


@pytest.fixture(scope="module")
def corpus(make_corpus):
    return make_corpus(news() | {"url": [f"javascript:alert({row})" for row in range(55)]})


@pytest.fixture(scope="module")
def whole(corpus, tmp_path_factory):
    file = tmp_path_factory.mktemp("report") / "all.html"
    return explorer.report(corpus, file, title="<News>", around="strike", categories=["strike", "rocket"])


def test_every_tab_is_there_and_every_count_is_that_of_its_documents(whole, corpus):
    page, data = opened(whole)
    assert page.findtext(".//h1") == "<News>"
    assert page.xpath("//section/@id") == [
        "topics",
        "evolution",
        "communities",
        "categories",
        "trends",
        "keywords",
    ]
    for section in ("topics", "evolution", "communities", "categories", "keywords"):
        entries = page.xpath(f"//section[@id='{section}']//li/a")
        assert entries and page.xpath(f"//section[@id='{section}']//svg//a")
        for entry in entries:
            item = data["items"][int(entry.get("href").removeprefix("#item-"))]
            assert int(entry.findtext("span").split()[0]) == item["count"]
    labels = page.xpath("//section[@id='topics']//li//b/text()")
    assert labels[:3] == [topic["label"] for topic in explorer.topics(corpus).records()]


def test_a_node_holds_the_sentences_that_name_it(whole):
    _, data = opened(whole)
    item = next(item for item in data["items"] if item["label"] == "Anna Berg")
    assert sorted(item["rows"]) == list(range(40, 50))
    for row, (_, *numbers) in zip(item["rows"], item["read"], strict=False):
        for pieces in (data["passages"][number] for number in numbers):
            assert pieces[1::2] == ["Anna Berg"] and "".join(pieces) in news()["text"][row]


def test_nothing_points_outside_the_page_and_its_settings_replay(whole, corpus):
    page, _ = opened(whole)
    assert all(link.startswith(("#", "data:")) for link in page.xpath("//@href | //@src"))
    assert "javascript:" not in whole.read_text("utf-8") and str(corpus.index.folder) not in whole.read_text(
        "utf-8"
    )
    [link] = page.xpath("//footer//a/@href")
    settings = json.loads(base64.b64decode(link.partition(",")[2]))
    assert explorer.replay(settings | {"tab": "categories"}, corpus).names == ["strike", "rocket"]


def test_a_tab_that_cannot_be_drawn_says_why_and_alone_it_is_an_error(make_corpus, tmp_path):
    undated = make_corpus(news()["text"])
    page, _ = opened(explorer.report(undated, tmp_path / "a.html", tabs=["trends", "keywords"]))
    assert "date" in page.get_element_by_id("trends").text_content()
    with pytest.raises(InputError, match="date"):
        explorer.report(undated, tmp_path / "b.html", tabs=["trends"])


def test_a_result_is_saved_as_its_own_tab(corpus, tmp_path):
    page, _ = opened(explorer.save(explorer.topics(corpus, top=1).renamed({1: "Docks"}), tmp_path / "a.html"))
    assert page.xpath("//li//b/text()") == ["Docks", "In none of these"]


def test_a_long_passage_is_cut_around_its_mark():
    pieces = report._pieces(Passage("x" * 2000 + "here" + "y" * 2000 + "far", [(2000, 2004), (4004, 4007)]))
    assert pieces == ("…" + "x" * 200, "here", "y" * 396 + "…")
