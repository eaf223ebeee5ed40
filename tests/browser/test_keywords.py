import pytest
from playwright.sync_api import expect

DOCUMENTS = {
    "title": ["Reefs in trouble", "Rates rise", "Divers & <b>turtles</b>"],
    "text": [
        "Coral reefs are dying. Marine biologists blame ocean warming, which drives algae off coral reefs.",
        "The central bank raised interest rates. High interest rates hurt families and the housing market.",
        "Divers filmed the coral reefs near Fiji. The coral reefs there shelter turtles and young sharks.",
    ],
}


@pytest.fixture(scope="module")
def screen(dashboard, make_corpus):
    return dashboard(make_corpus(DOCUMENTS), "keywords")


def test_the_cloud_and_the_table_open_documents(screen):
    screen.press("Selection")
    screen.click_word("coral reefs")
    screen.expect_documents("coral reefs", 2)
    assert sorted(screen.document_ids()) == ["d0", "d2"]
    screen.click_item("interest rates")
    screen.expect_documents("interest rates", 1)
    expect(screen.find(".ex-documents").get_by_role("button", name="interest rates")).to_be_visible()


def test_a_document_shows_its_marks_graph_and_cut(screen):
    screen.press("Document")
    screen.click_item("Divers & <b>turtles</b>")
    expect(screen.find(".ex-reading h3")).to_have_text("Divers & <b>turtles</b>")
    expect(screen.find(".ex-reading mark").filter(has_text="coral reefs")).to_have_count(2)
    screen.settle().click_node("Fiji")
    screen.expect_documents("Fiji", 1)
    screen.click_edge("coral", "reefs")
    screen.expect_documents("coral and reefs", 2)
    assert screen.document_ids() == ["d2", "d0"]
    assert len({node["colour"] for node in screen.nodes()}) > 1

    screen.control("Rule").select_option(label="TextRank, top third")
    expect(screen.find(".ex-chart").nth(1)).to_contain_text("TextRank (blue: kept)")
    expect(screen.find(".ex-chart").nth(1)).to_contain_text("cut")
    screen.click_point(0, 0, chart=0)
    screen.expect_documents("The words of level")
    screen.control("Decomposition").select_option(label="K-truss")
    expect(screen.find(".ex-legend")).to_contain_text("Truss")


def test_a_pasted_text_is_analysed_and_stays_out_of_the_address(screen):
    screen.press("Your text")
    expect(screen.find(".ex-problem")).to_contain_text("Paste a text")
    screen.control("Text").fill("<i>Storms</i> wreck coral reefs. The coral reefs need calm water.")
    screen.press("Find keywords")
    expect(screen.find(".ex-reading p")).to_contain_text("<i>Storms</i> wreck")
    screen.find(".ex-reading").get_by_role("button", name="coral reefs").click()
    screen.expect_documents("coral reefs", 2)
    assert "wreck" not in screen.page.url
    assert not screen.errors
