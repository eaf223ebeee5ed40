import pytest
from playwright.sync_api import expect

from tests.posts import LEADERS, columns, day, planted, word

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def corpus(make_corpus):
    posts = [(today, HOSTILE if name == "cy" else name, text) for today, name, text in planted(60)]
    documents = columns(posts)
    documents["authors"] = [[name] for name in documents["authors"]]
    return make_corpus(documents, "other")


@pytest.fixture(scope="module")
def screen(dashboard, corpus):
    return dashboard(corpus, "trends", state={"trends.date": day(50)})


def test_a_prediction_shows_its_outcome_and_opens_its_posts(screen):
    phrase = word("cloud", 50)
    expect(screen.find(".ex-side .ex-ranking li").filter(has_text=phrase)).to_contain_text(
        f"broke out on {day(52)}"
    )
    screen.click_item(phrase)
    screen.expect_documents(phrase, 3)
    assert screen.marks() == {phrase}
    screen.click_item(HOSTILE)
    screen.expect_documents(f"by {HOSTILE}", 1)
    assert not screen.find(".ex-trends img").count()
    screen.click_point(1, 30)
    screen.expect_documents(f"{day(50)} to {day(52)}", 23)


def test_the_slider_replays_another_day(screen):
    screen.slide("Replay", 1)
    expect(screen.find(".ex-today b")).to_have_text(day(51))
    expect(screen.find(".ex-side .ex-ranking")).to_contain_text(word("farm", 51))
    screen.press("Previous breakout")
    expect(screen.find(".ex-content h2")).to_have_text(word("cloud", 48))
    expect(screen.find(".ex-today b")).to_have_text(day(50))


def test_the_network_of_leaders_opens_their_early_posts(screen):
    screen.press("Leaders")
    expect(screen.find(".ex-ranking table")).to_be_visible()
    screen.settle().click_node(LEADERS["farm"][0])
    screen.expect_documents("dot early")
    assert all(mark.startswith("farm") for mark in screen.marks()) and screen.marks()


def test_the_track_record_stands_beside_the_baselines(screen):
    screen.press("Track record")
    expect(screen.find(".ex-content")).to_contain_text("That lead is beyond chance")
    expect(screen.find(".ex-chart")).to_contain_text("Kleinberg")
    screen.click_item(word("farm", 57))
    expect(screen.find(".ex-today b")).to_have_text(day(59))
    screen.expect_documents(word("farm", 57))
    assert not screen.errors
