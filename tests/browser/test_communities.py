import random

import pytest
from playwright.sync_api import expect

SUBJECTS = ["ferry", "hive", "comet", "glacier", "violin", "cactus", "magnet", "<b>lantern"]
SIZE = 6


@pytest.fixture(scope="module")
def screen(dashboard, make_corpus):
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
    corpus = make_corpus(
        dict(
            zip(
                ("id", "title", "text", "links", "authors"),
                map(list, zip(*documents, strict=True)),
                strict=True,
            )
        )
    )
    return dashboard(corpus, "communities", state={"communities.query": "survey"})


def test_clouds_come_six_at_a_time(screen):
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


def test_a_word_gives_its_scores_and_opens_its_documents(screen):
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


def test_a_cloud_opens_its_network_and_every_node_its_document(screen):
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


def test_the_count_opens_the_statistics(screen):
    screen.press("8 communities")
    expect(screen.find(".ex-chart .main-svg .bars")).to_have_count(2)
    screen.click_point(0, 0, chart=0)
    screen.expect_documents("in all communities")
    screen.click_point(0, 0, chart=1)
    screen.expect_documents("in community", SIZE + 1)


def test_controls_change_the_result_and_failures_say_why(screen):
    screen.slide("Hop number", -1)
    screen.press("8 in none")
    screen.expect_documents("In no community", 8)
    screen.type("Communities around", "zeppelin")
    expect(screen.find(".ex-problem")).to_contain_text("No selected document holds zeppelin")
    screen.type("Communities around", "ferry or hive")
    expect(screen.find(".ex-around")).to_have_text("around ferry OR hive")
    expect(screen.find(".ex-cloud")).to_have_count(2)
    assert screen.errors == []
