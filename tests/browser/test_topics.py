"""One visitor clicks each kind of thing on the Topics and Evolution tabs and in the bar above them."""

import itertools
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.news import news

STORY = {1: range(24), 2: range(24, 40), 3: range(40, 50)}


@pytest.fixture(scope="module")
def visitor(dashboard, make_corpus):
    return dashboard(make_corpus(news()), state={"evolution.period": "month"})


@pytest.fixture
def screen(visitor):
    while (crumbs := visitor.find(".ex-crumb button")).count():
        left = crumbs.count() - 1
        crumbs.first.click()
        expect(crumbs).to_have_count(left)
    return visitor.tab("topics")


def ids(rows, where=lambda text, day, source: True):
    documents = list(zip(*news().values(), strict=True))
    return {f"d{row}" for row in rows if where(*documents[row])}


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


def test_every_field_has_a_label_and_nothing_is_fetched_from_outside(screen):
    unlabelled = (
        "(all) => all.filter((one) => !one.labels.length && !one.ariaLabel).map((one) => one.outerHTML)"
    )
    assert screen.page.locator(".ex-app :is(input, select)").evaluate_all(unlabelled) == []
    assert screen.page.get_by_role("slider", name="Number of topics").count() == 1
    hosts = {
        urlsplit(url.removeprefix("blob:")).netloc for url in screen.requests if not url.startswith("data:")
    }
    assert hosts == {urlsplit(screen.page.url).netloc}
    assert screen.errors == []
