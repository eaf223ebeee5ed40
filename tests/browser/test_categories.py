import pytest
from playwright.sync_api import expect

from explorer import categories
from tests.themes import themed

COLUMNS = themed({"business": 120, "health": 150, "sport": 100, "cooking": 130}, naming=0.35)


@pytest.fixture(scope="module")
def corpus(make_corpus):
    return make_corpus(COLUMNS)


@pytest.fixture(scope="module")
def result(corpus):
    return categories(corpus, "sport, health, business")


@pytest.fixture(scope="module")
def screen(dashboard, corpus):
    return dashboard(corpus, "categories")


def counted(result, name, column="text", start=""):
    return sum(COLUMNS[column][row].startswith(start) for row in result.rows(name))


def holding(*words):
    return sum(all(word in text for word in words) for text in COLUMNS["text"])


def column(screen, name):
    return screen.find(f'.ex-columns section[aria-label="{name}"] li > button')


def test_it_opens_on_an_example(screen):
    expect(screen.find(".ex-columns section")).to_have_count(4)
    expect(screen.find(".ex-note")).to_contain_text("These names are an example")


def test_a_misspelt_name_gets_a_suggestion(screen):
    screen.type("Category names", "sport, helth")
    expect(screen.find(".ex-problem")).to_contain_text("Did you mean: health")


def test_columns_and_clouds_stand_in_the_order_typed_and_open_their_documents(screen, result):
    screen.type("Category names", "sport, <i>care</i> + health, business")
    for part in (".ex-columns h3", ".ex-cloud h3"):
        expect(screen.find(part)).to_have_text(["sport", "<i>care</i>", "business"])
    screen.type("Category names", "sport, health, business")
    column(screen, "health").get_by_text("doctor").click()
    screen.expect_documents("doctor", holding("doctor"))
    assert screen.marks() == {"doctor"}
    screen.click_word("profit", cloud=2)
    screen.expect_documents("profit", holding("profit"))
    screen.click_item("Unassigned")
    screen.expect_documents("Unassigned", counted(result, None))


def test_a_rejected_phrase_goes_and_can_be_taken_back(screen):
    screen.page.get_by_label("Reject coach").click()
    expect(screen.control("Category names")).to_have_value("sport - coach, health, business")
    expect(column(screen, "sport").get_by_text("coach")).to_have_count(0)
    screen.find(".ex-edits button").click()
    screen.page.get_by_label("Accept coach").click()
    expect(screen.find(".ex-edits button")).to_have_text("sport + coach ×")
    screen.find(".ex-edits button").click()
    expect(column(screen, "sport").get_by_text("coach")).to_have_count(1)


def test_the_kappa_range_chooses_phrases(screen):
    expect(column(screen, "sport")).to_have_count(10)
    upper = screen.find(".widget-slider").filter(has_text="κ").get_by_role("slider").last
    upper.press("Home")
    expect(column(screen, "sport")).to_have_count(0)
    upper.press("End")
    expect(column(screen, "sport")).to_have_count(10)


def test_the_map_and_the_bars_open_their_documents(screen, result):
    screen.press("Map")
    phrase = result.phrases("health")[0].text
    screen.click_node(phrase)
    screen.expect_documents(phrase, holding(phrase))
    screen.press("By source")
    screen.settle().click_point(1, 0)
    screen.expect_documents("Category health · Courier", counted(result, "health", "source", "Courier"))
    screen.press("Over time")
    screen.press("Month")
    expect(screen.find(".ex-chart .xtick").first).to_have_text("2024-01")
    screen.click_point(2, 1)
    screen.expect_documents("Category business · 2024-02", counted(result, "business", "date", "2024-02"))


def test_a_category_becomes_the_selection(screen, result):
    screen.click_item("sport")
    screen.expect_documents("Category sport", counted(result, "sport"))
    screen.press("Use as selection")
    expect(screen.find(".ex-total")).to_contain_text(f"{counted(result, 'sport')} of 500")
    assert not screen.errors
