"""Files leave the page and come back, and the report opens its sentences with no server."""

import csv
import io
import json

import networkx as nx
import pytest
from playwright.sync_api import expect

import explorer
from tests.news import news

MARKUP = '</script><img src="x" id="planted"> & '


@pytest.fixture(scope="module")
def corpus(make_corpus):
    columns = news()
    return make_corpus(columns | {"title": [f"{MARKUP}{row}" for row in range(len(columns["text"]))]})


@pytest.fixture(scope="module")
def screen(dashboard, corpus):
    visitor = dashboard(corpus, state={"topics.top": 2, "since": "2024-01-03"})
    visitor.press("Export")
    return visitor


def download(screen, button):
    with screen.page.expect_download() as arriving:
        screen.press(button)
    return arriving.value.suggested_filename, arriving.value.path().read_bytes()


def test_figures_tables_and_networks_arrive_as_python_makes_them(screen, corpus, tmp_path):
    found = explorer.topics(corpus.where(since="2024-01-03"), top=2, terms=20)
    name, svg = download(screen, "The main names of 2 topics: SVG")
    assert name == "topics-the-main-names-of-2-topics.svg"
    assert svg == explorer.save(found, tmp_path / "figure.svg").read_bytes()
    _, sheet = download(screen, "Your table with results: Excel")
    assert sheet == explorer.save(found, tmp_path / "table.xlsx", what="documents").read_bytes()
    assert set(nx.read_graphml(io.BytesIO(download(screen, "Network: GraphML")[1]))) == set(found.graph)
    drawn = nx.read_gexf(io.BytesIO(download(screen, "The main names of 2 topics: GEXF")[1]))
    assert drawn.nodes["person:Maria Lopez"]["viz"]["color"]["r"] == 213

    screen.click_node("Peter Walsh")
    screen.expect_documents("Peter Walsh")
    ids = screen.document_ids()
    listed = download(screen, f"The {len(ids)} documents below: CSV")[1].decode("utf-8-sig")
    assert sorted(row["id"] for row in csv.DictReader(io.StringIO(listed))) == sorted(ids)


def test_settings_go_out_and_come_back_with_their_word_list(screen, corpus):
    saved = json.loads(download(screen, "Settings and word list: Save")[1])
    assert (saved["topics.top"], saved["since"]) == (2, "2024-01-03")

    def upload(content):
        screen.page.get_by_label("Open settings").set_input_files(
            {"name": "settings.json", "mimeType": "application/json", "buffer": content}
        )

    upload(b"text,date\n")
    expect(screen.find(".ex-toast")).to_contain_text("not a settings file")
    changed = saved | {
        "corpus": "yours:elsewhere",
        "topics.top": 3,
        "words": "same: Anna Berg = The Minister",
    }
    upload(json.dumps(changed).encode())
    expect(screen.find(".ex-side .ex-ranking")).to_contain_text("The Minister")
    rows = csv.DictReader(io.StringIO(download(screen.settle(), "Results: CSV")[1].decode("utf-8-sig")))
    assert [(row["label"], int(row["documents"])) for row in rows] == [
        (topic["label"], topic["documents"]) for topic in explorer.replay(changed, corpus).records()
    ]


def test_classic_topics_stand_beside_ours_and_open_their_documents(screen):
    screen.press("Beside classic topics")
    line = screen.find(".ex-classic tbody tr").filter(has_text="Lopez").first
    line.locator("button").last.click()
    screen.expect_documents("NMF")
    assert "Lopez" in line.locator("mark").all_inner_texts()
    screen.press("All topics")


def test_the_report_works_offline_and_keeps_text_as_text(screen, browser, corpus, tmp_path):
    screen.find(".ex-network").wait_for()
    (file := tmp_path / "report.html").write_bytes(download(screen, "Offline report: This tab")[1])
    page, requests = browser.new_page(offline=True), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(file.as_uri())
    panel, count = page.locator("aside"), len(corpus.where(since="2024-01-03", query="Walsh"))

    page.locator("svg text", has_text="Peter Walsh").first.click()
    expect(panel.locator("header")).to_contain_text(f"Peter Walsh{count} documents")
    assert set(panel.locator("mark").all_inner_texts()) == {"Peter Walsh"}
    assert panel.locator("h4").first.inner_text().startswith(MARKUP)
    page.locator("li a", has_text="Peter Walsh").click()
    page.locator("svg text", has_text="rocket").filter(visible=True).click()
    assert "rocket" in panel.locator("mark").all_inner_texts()
    assert not page.locator("#planted").count() and requests == [file.as_uri()]
    page.close()
