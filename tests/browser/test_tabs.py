"""One visitor goes through the Categories, Communities and Keywords tabs, each on a corpus made for it."""

import random

import polars as pl
import pytest
from playwright.sync_api import expect

from explorer import categories
from explorer.corpus.library import Library
from tests.reefs import TEXTS
from tests.themes import themed

COLUMNS = themed({"business": 120, "health": 150, "sport": 100, "cooking": 130}, naming=0.35)
SUBJECTS = ["ferry", "hive", "comet", "glacier", "violin", "cactus", "magnet", "<b>lantern"]
SIZE = 6


@pytest.fixture(scope="module")
def result(make_corpus):
    return categories(make_corpus(COLUMNS), "sport, health, business")


@pytest.fixture(scope="module")
def screen(dashboard, result):
    return dashboard(result.corpus, "categories")


def turn_to(screen, library_folder, documents, tab):
    key, report = Library(library_folder).create(tab, [pl.DataFrame(documents)])
    screen.tab(tab).control("Corpus").select_option(key)
    expect(screen.find(".ex-total")).to_have_text(f"{report.total} of {report.total} documents")
    return screen.settle()


def surveys():
    """Eight subjects of six surveys each. A subject's last survey is linked only through a handbook."""
    lots, documents = random.Random(0), []
    for subject in SUBJECTS:
        for number in range(SIZE):
            filler = ", ".join(lots.sample(["method", "sample", "error", "figure", "table", "result"], 3))
            cited = (
                [f"{subject}-{other}" for other in range(number)]
                if number < SIZE - 1
                else [f"{subject}-book"]
            )
            text = f"A survey of the {subject}, with {filler}."
            documents.append((f"{subject}-{number}", f"{subject} {number}", text, cited, [f"Ann {subject}"]))
        documents.append((f"{subject}-book", f"{subject} handbook", "Tools.", [f"{subject}-0"], []))
    return pl.DataFrame(documents, ("id", "title", "text", "links", "authors"), orient="row")


def counted(result, name, column="text", start=""):
    return sum(COLUMNS[column][row].startswith(start) for row in result.rows(name))


def holding(*words):
    return sum(all(word in text for word in words) for text in COLUMNS["text"])


def column(screen, name):
    return screen.find(f'.ex-columns section[aria-label="{name}"] li > button')


class TestCategories:
    def test_it_opens_on_an_example(self, screen):
        expect(screen.find(".ex-columns section")).to_have_count(4)
        expect(screen.find(".ex-note")).to_contain_text("These names are an example")

    def test_a_misspelt_name_gets_a_suggestion(self, screen):
        screen.type("Category names", "sport, helth")
        expect(screen.find(".ex-problem")).to_contain_text("Did you mean: health")

    def test_columns_and_clouds_stand_in_the_order_typed_and_open_their_documents(self, screen, result):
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

    def test_a_rejected_phrase_goes_and_can_be_taken_back(self, screen):
        screen.page.get_by_label("Reject coach").click()
        expect(screen.control("Category names")).to_have_value("sport - coach, health, business")
        expect(column(screen, "sport").get_by_text("coach")).to_have_count(0)
        screen.find(".ex-edits button").click()
        screen.page.get_by_label("Accept coach").click()
        expect(screen.find(".ex-edits button")).to_have_text("sport + coach ×")
        screen.find(".ex-edits button").click()
        expect(column(screen, "sport").get_by_text("coach")).to_have_count(1)

    def test_the_kappa_range_chooses_phrases(self, screen):
        expect(column(screen, "sport")).to_have_count(10)
        upper = screen.find(".widget-slider").filter(has_text="κ").get_by_role("slider").last
        upper.press("Home")
        expect(column(screen, "sport")).to_have_count(0)
        upper.press("End")
        expect(column(screen, "sport")).to_have_count(10)

    def test_the_map_and_the_bars_open_their_documents(self, screen, result):
        screen.press("Map")
        phrase = result.phrases("health")[0].text
        screen.click_node(phrase)
        screen.expect_documents(phrase, holding(phrase))
        screen.press("By source")
        screen.settle().click_point(1, 0)
        screen.expect_documents("Category health · Courier", counted(result, "health", "source", "Courier"))
        screen.press("Over time")
        screen.press("Month")
        expect(screen.find(".ex-chart .xtick").first).to_have_text("Jan2024")
        screen.click_point(2, 1)
        screen.expect_documents("Category business · 2024-02", counted(result, "business", "date", "2024-02"))

    def test_a_category_becomes_the_selection(self, screen, result):
        screen.click_item("sport")
        screen.expect_documents("Category sport", counted(result, "sport"))
        screen.press("Use as selection")
        expect(screen.find(".ex-total")).to_contain_text(f"{counted(result, 'sport')} of 500")
        assert not screen.errors


class TestCommunities:
    @pytest.fixture(scope="class", autouse=True)
    @staticmethod
    def opened(screen, library_folder):
        turn_to(screen, library_folder, surveys(), "communities").type("Communities around", "survey")
        expect(screen.find(".ex-around")).to_have_text("around survey")

    def test_clouds_come_six_at_a_time(self, screen):
        expect(screen.find(".ex-cloud")).to_have_count(6)
        screen.press("Next")
        expect(screen.find(".ex-cloud")).to_have_count(2)
        expect(screen.find(".ex-pager")).to_contain_text("7–8 of 8")
        screen.press("Previous")
        expect(screen.find(".ex-cloud")).to_have_count(6)
        expect(screen.find(".ex-note")).to_contain_text(
            "48 of 56 documents match survey. Linked by the citations"
        )
        expect(screen.find(".ex-cloud b, .ex-name b")).to_have_count(0)

    def test_a_word_gives_its_scores_and_opens_its_documents(self, screen):
        cloud = screen.find(".ex-cloud").first
        word = cloud.locator("text").first.get_attribute("data-key").removeprefix("word:")
        # Five surveys that all cite each other (one also the handbook), and one with a single link, use it twice;
        # the handbook has two links and uses it once.
        score = 2 * (5 * 4 + 1 + 1) + 2
        expect(cloud.locator("text title").first).to_have_text(
            f"{word} iScore {score} in this cloud, {score} in all"
        )
        assert f"{word}: {score}" in cloud.locator("figure").get_attribute("title")
        screen.click_word(word)
        screen.expect_documents(word, SIZE + 1)
        assert all(word in name for name in screen.document_ids())

    def test_a_cloud_opens_its_network_and_every_node_its_document(self, screen):
        screen.find(".ex-cloud h3 button").first.click()
        screen.expect_documents("Community 1", SIZE + 1)
        subject = screen.document_ids()[0].split("-")[0]
        screen.settle().click_node(f"{subject} 2")
        screen.expect_documents(f"{subject} 2", 1)
        assert [node["tip"] for node in screen.nodes() if node["shape"] == "diamond"] == [
            f"{subject} handbook (connector, 2 links)"
        ]
        screen.click_node(f"{subject} handbook")
        screen.expect_documents(f"{subject} handbook", 1)
        screen.click_item(f"Ann {subject}")
        screen.expect_documents(f"Ann {subject}", SIZE)
        screen.press("Back to the clouds")
        expect(screen.find(".ex-cloud")).to_have_count(6)

    def test_the_count_opens_the_statistics(self, screen):
        screen.press("8 communities")
        expect(screen.find(".ex-chart .main-svg .bars")).to_have_count(2)
        screen.click_point(0, 0, chart=0)
        screen.expect_documents("in all communities")
        screen.click_point(0, 0, chart=1)
        screen.expect_documents("in community", SIZE + 1)
        assert "communities.view=statistics" in screen.page.url
        screen.press("Back to the clouds")

    def test_controls_change_the_result_and_failures_say_why(self, screen):
        screen.slide("Hop number", -1)
        screen.press("8 in none")
        screen.expect_documents("In no community", 8)
        screen.type("Communities around", "zeppelin")
        expect(screen.find(".ex-problem")).to_contain_text("No selected document holds zeppelin")
        screen.type("Communities around", "ferry or hive")
        expect(screen.find(".ex-around")).to_have_text("around ferry OR hive")
        expect(screen.find(".ex-cloud")).to_have_count(2)
        assert screen.errors == []


class TestKeywords:
    @pytest.fixture(scope="class", autouse=True)
    @staticmethod
    def opened(screen, library_folder):
        titles = ["Reefs in trouble", "Rates rise", "Divers & <b>turtles</b>"]
        documents = {"id": ["d0", "d1", "d2"], "title": titles, "text": [*TEXTS[:2], TEXTS[3]]}
        turn_to(screen, library_folder, documents, "keywords")

    def test_the_cloud_and_the_table_open_documents(self, screen):
        screen.press("Selection")
        screen.click_word("coral reefs")
        screen.expect_documents("coral reefs", 2)
        assert sorted(screen.document_ids()) == ["d0", "d2"]
        screen.click_item("interest rates")
        screen.expect_documents("interest rates", 1)
        expect(screen.find(".ex-documents").get_by_role("button", name="interest rates")).to_be_visible()

    def test_a_document_shows_its_marks_graph_and_cut(self, screen):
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

    def test_a_pasted_text_is_analysed_and_stays_out_of_the_address(self, screen):
        screen.press("Your text")
        expect(screen.find(".ex-problem")).to_contain_text("Paste a text")
        screen.control("Text").fill("<i>Storms</i> wreck coral reefs. The coral reefs need calm water.")
        screen.press("Find keywords")
        expect(screen.find(".ex-reading p")).to_contain_text("<i>Storms</i> wreck")
        screen.find(".ex-reading").get_by_role("button", name="coral reefs").click()
        screen.expect_documents("coral reefs", 2)
        assert "wreck" not in screen.page.url
        assert not screen.errors
