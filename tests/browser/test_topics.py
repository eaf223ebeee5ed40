"""One visitor clicks each kind of thing on the Topics and Evolution tabs and in the bars and panels around them."""

import csv
import io
import itertools
import json
import re

import networkx as nx
import pytest
from playwright.sync_api import expect

import explorer
from tests.browser.screen import Screen
from tests.news import news

MARKUP = '</script><img src="x" id="planted"> &'
STORY = {1: range(24), 2: range(24, 40), 3: range(40, 50)}


@pytest.fixture(scope="module")
def corpus(make_corpus):
    columns = news()
    return make_corpus(columns | {"authors": [[MARKUP]] * len(columns["text"])})


@pytest.fixture(scope="module")
def visitor(dashboard, corpus):
    return dashboard(corpus, state={"evolution.period": "month"})


@pytest.fixture
def screen(visitor):
    return cleared(visitor)


def cleared(visitor):
    while (crumbs := visitor.find(".ex-crumb button")).count():
        left = crumbs.count() - 1
        crumbs.first.click()
        expect(crumbs).to_have_count(left)
    return visitor.tab("topics")


def ids(rows, where=lambda text, day, source: True):
    documents = list(zip(*news().values(), strict=True))
    return {f"d{row}" for row in rows if where(*documents[row])}


def download(screen, button):
    with screen.page.expect_download() as arriving:
        screen.press(button)
    return arriving.value.suggested_filename, arriving.value.path().read_bytes()


def choose(screen, name):
    """Click the topic that has this name in its label."""
    screen.find(".ex-side .ex-ranking button").filter(has_text=name).click()
    screen.expect_documents(name)
    screen.find(f'.ex-rename [value*="{name}"], .ex-content h3:has-text("{name}")').first.wait_for()


def test_labels_do_not_overlap_and_nodes_are_coloured_by_type(screen):
    nodes = screen.nodes()
    colours = {node["label"]: node["colour"] for node in nodes}
    assert colours["Maria Lopez"] == colours["Peter Walsh"] != colours["Lisbon"] == colours["Canberra"]
    for a, b in itertools.combinations((node["box"] for node in nodes), 2):
        assert a["x2"] < b["x1"] or b["x2"] < a["x1"] or a["y2"] < b["y1"] or b["y2"] < a["y1"]


def test_a_node_and_an_edge_open_their_documents(screen):
    screen.click_node("Peter Walsh")
    screen.expect_documents("Peter Walsh", 16)
    assert screen.marks() == {"Peter Walsh"}
    assert set(screen.document_ids()) == ids(STORY[2])
    screen.click_edge("Anna Berg", "Oslo")
    screen.expect_documents("Oslo", 10)
    assert screen.marks() == {"Anna Berg", "Oslo"}


def test_a_word_and_a_ranked_term_open_their_documents(screen):
    choose(screen, "Peter Walsh")
    screen.click_word("rocket")
    screen.expect_documents("rocket in")
    assert set(screen.document_ids()) == ids(STORY[2], lambda text, *_: "rocket" in text)
    screen.click_item("orbit")
    screen.expect_documents("orbit in")
    assert screen.marks() == {"orbit"}


def test_the_keyboard_reaches_the_list_and_the_network(screen):
    lines = screen.find(".ex-side .ex-ranking button")
    lines.nth(1).focus()
    for key in ("ArrowDown", "Enter"):
        screen.page.keyboard.press(key)
    screen.expect_documents(lines.nth(2).locator(".ex-name").inner_text())
    for key in ("ArrowRight", "Enter"):
        screen.find(".custom-widget").press(key)
    expect(screen.find(".ex-documents h2")).to_have_text(screen.nodes()[0]["label"])


def test_neighbours_of_a_name_can_be_expanded(screen):
    screen.press("More options")
    screen.page.get_by_role("slider", name="Terms per topic").press("Home")
    screen.type("Neighbours of", "peter walsh")
    screen.expect_documents("Peter Walsh", 16)
    screen.expect_nodes(3)
    screen.click_node("Peter Walsh", double=True)
    screen.expect_nodes(4)
    assert {"Canberra", "Space Agency"} < {node["label"] for node in screen.nodes()}
    screen.press("‹ Back to the topics")
    screen.expect_nodes(9)
    terms = screen.find(".widget-slider").filter(has_text="Terms per topic").locator(".widget-readout")
    terms.fill("20")
    terms.press("Enter")
    expect(screen.find(".ex-detail .ex-ranking li").first).to_be_visible()


def test_search_dates_and_sources_set_the_selection(screen):
    screen.type("Search", "strike or rocket")
    expect(screen.find(".ex-crumb")).to_contain_text("strike OR rocket")
    screen.find(".ex-menu summary").click()
    screen.page.get_by_role("checkbox", name="herald").click()
    expect(screen.find(".ex-crumb")).to_have_count(2)
    screen.type("From", "2024-02-01")
    wanted = ids(
        range(50),
        lambda text, day, source: (
            ("strike" in text or "rocket" in text) and source == "herald" and day >= "2024-02"
        ),
    )
    screen.expect_documents("The selection", len(wanted))
    assert set(screen.document_ids()) == wanted
    screen.type("Search", "(strike")
    expect(screen.find(".ex-toast")).to_contain_text("bracket")
    screen.find(".ex-toast").click()


def test_a_bar_a_cell_and_a_side_open_their_documents(screen):
    choose(screen.tab("evolution"), "Maria Lopez")
    for month in ("2024-01", "2024-02", "2024-01"):
        screen.click_point(0, int(month[-1]) - 1)
        screen.expect_documents(month)
        assert set(screen.document_ids()) == ids(
            STORY[1], lambda _, day, __, month=month: day.startswith(month)
        )
    line = ["Peter Walsh" in name for name in screen.find(".ex-side .ex-name").all_inner_texts()].index(True)
    screen.click_point(0, (line, 2), chart=1)
    screen.expect_documents("2024-03", len(ids(STORY[2], lambda _, day, __: day >= "2024-03")))
    screen.press("Side by side")
    screen.control("Right side").select_option("period:2024-02")
    expect(screen.find(".ex-network").last).to_contain_text(
        f"{sum('-02-' in day for day in news()['date'])} doc"
    )
    screen.click_node("Maria Lopez", 1)
    screen.expect_documents("Maria Lopez · 2024-02", len(ids(STORY[1], lambda _, day, __: "-02-" in day)))


def test_a_quick_click_opens_the_bar_that_it_is_on(screen):
    screen.tab("evolution").press("Over time")
    choose(screen, "Maria Lopez")
    bars = [screen.point(0, month) for month in range(3)]
    for passed, wanted in itertools.permutations(range(3), 2):
        screen.page.mouse.move(*bars[passed])
        screen.page.mouse.click(*bars[wanted])
        screen.expect_documents(f"2024-0{wanted + 1}")


def test_a_click_survives_a_redraw_between_press_and_release(screen):
    screen.type("Search", "rocket")
    screen.control("Search").fill("rocket OR zeppelin")
    screen.find('.ex-documents [data-key^="whole:"]').first.hover()
    screen.page.mouse.down()  # Leaving the field starts the search, which lists the same documents anew.
    expect(screen.find(".ex-crumb")).to_contain_text("zeppelin")
    screen.rest().page.mouse.up()
    expect(screen.find(".ex-documents")).to_contain_text("Less")


def test_the_address_restores_selection_names_and_settings_without_the_token(screen):
    choose(screen, "Peter Walsh")
    screen.press("Use as selection")
    expect(screen.find(".ex-side .ex-ranking button")).to_have_count(1)
    screen.type("Topic name", "Space <i>")
    screen.slide("Number of topics", -1)
    screen.page.wait_for_url("**topics.top=9**")
    assert "token" not in screen.page.url
    screen.page.reload()
    screen.settle()
    expect(screen.find(".ex-total")).to_have_text("16 of 55 documents")
    expect(screen.find(".ex-crumb")).to_contain_text("Peter Walsh")
    expect(screen.find(".ex-side .ex-name")).to_have_text("Space <i>")
    expect(screen.find(".widget-readout").first).to_have_text("9")
    screen.type("Topic name", "")
    expect(screen.find(".ex-side .ex-name")).to_contain_text("Peter Walsh")


class TestExport:
    """Files leave the page and come back, and the report opens its sentences with no server."""

    @pytest.fixture(scope="class")
    @staticmethod
    def screen(visitor):
        cleared(visitor).page.get_by_role("slider", name="Number of topics").press("Home")
        visitor.page.wait_for_url(re.compile(r"topics\.top=1\b"))
        visitor.slide("Number of topics", 1)
        visitor.type("From", "2024-01-03")
        visitor.page.wait_for_url(re.compile(r"since=2024-01-03.*topics\.top=2"))
        visitor.settle().press("Export")
        return visitor

    def test_figures_tables_and_networks_arrive_as_python_makes_them(self, screen, corpus, tmp_path):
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

    def test_settings_go_out_and_come_back_with_their_word_list(self, screen, corpus):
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

    def test_classic_topics_stand_beside_ours_and_open_their_documents(self, screen):
        screen.press("Beside classic topics")
        line = screen.find(".ex-classic tbody tr").filter(has_text="Lopez").first
        line.locator("button").last.click()
        screen.expect_documents("NMF")
        assert "Lopez" in line.locator("mark").all_inner_texts()
        screen.press("All topics")

    def test_the_report_works_offline_and_keeps_text_as_text(self, screen, browser, corpus, tmp_path):
        screen.find(".ex-network").wait_for()
        assert screen.errors == []
        (file := tmp_path / "report.html").write_bytes(download(screen, "Offline report: This tab")[1])
        page, requests = browser.new_page(offline=True), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(file.as_uri())
        panel, count = page.locator("aside"), len(corpus.where(since="2024-01-03", query="Walsh"))

        page.locator("svg text", has_text="Peter Walsh").first.click()
        expect(panel.locator("header")).to_contain_text(f"Peter Walsh{count} documents")
        assert set(panel.locator("mark").all_inner_texts()) == {"Peter Walsh"}
        assert panel.locator("article small").first.inner_text().startswith(MARKUP)
        page.locator("li a", has_text="Peter Walsh").click()
        page.locator("svg text", has_text="rocket").filter(visible=True).click()
        assert "rocket" in panel.locator("mark").all_inner_texts()
        assert not page.locator("#planted").count() and requests == [file.as_uri()]
        page.close()


def test_a_browser_that_is_slow_to_load_the_parts_still_shows_them(browser, server_url):
    screen = Screen(browser)
    screen.page.add_init_script(
        """window.Blob = class extends Blob {
            constructor(parts, options) {
                const wait = "await new Promise((go) => setTimeout(go, 2500));";
                super(options?.type === "text/javascript" ? [wait, ...parts] : parts, options);
            }
        }"""
    )
    screen.visit(server_url).expect_documents(count=2)
    assert screen.errors == []
    screen.close()
