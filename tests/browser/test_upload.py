import random
from itertools import product
from pathlib import Path

import pytest
from playwright.sync_api import expect

from explorer.corpus.library import Library

STORIES = [
    "Angela Merkel met Emmanuel Macron in Berlin to discuss the {} and the {}.",
    "In Tokyo, Shinzo Abe told Toyota about the {} and the {}.",
    "Nelson Mandela spoke with Desmond Tutu in Johannesburg about the {} and the {}.",
]
# Invented words, so that no sentence recurs and is taken for page furniture.
WORDS = ["".join(parts) for parts in product(["ba", "ko", "mi", "ru", "te", "zo", "lu", "fen"], repeat=3)]
FILLER = "It was said that the {} would change the {} before the end of the {}, as it did the {}."


def articles(count, sentences):
    chance = random.Random(0)
    for number in range(count):
        templates = [STORIES[number % 3]] * 2 + [FILLER] * sentences
        yield " ".join(template.format(*chance.choices(WORDS, k=4)) for template in templates)


def upload(screen, files):
    screen.press("+ Add yours")
    screen.find(".ex-dropzone").wait_for()
    screen.page.locator(".ex-dropzone input").set_input_files(files)


def csv(name, text):
    return {"name": name, "mimeType": "text/csv", "buffer": text.encode()}


@pytest.fixture(scope="module")
def screen(dashboard, make_corpus):
    return dashboard(make_corpus(["The ferry left at noon."]))


def test_confirm_columns_then_explore_add_and_remove(screen, library_folder):
    rows = "Datum;<i>Blatt</i>;Text\n03/04/2021;<b>Bote</b>;Die Fähre ist nicht mehr mit uns auf dem Fluss.\n"
    upload(screen, csv("<u>Fähren.csv", rows))
    expect(screen.find(".ex-form .ex-problem")).to_contain_text("3 April or 4 March")
    expect(screen.page.get_by_role("button", name="Import", exact=True)).to_be_disabled()
    expect(screen.control("Language")).to_have_value("de")
    screen.control("Order of day and month").select_option("day")
    expect(screen.find("td.ex-cell-date")).to_have_text("3 Apr 2021")
    screen.control("Source").select_option(label="<i>Blatt</i>")
    expect(screen.find("td.ex-cell-source")).to_have_text("<b>Bote</b>")
    screen.control("Language").select_option("other")
    expect(screen.find(".ex-form")).to_contain_text("no names model")
    screen.press("Import")
    expect(screen.find(".ex-report")).to_contain_text("<u>Fähren.csv")
    screen.press("Explore")
    expect(screen.find(".ex-documents")).to_contain_text("<b>Bote</b>")

    upload(screen, csv("more.csv", "text\nDer Schlepper kam.\nDer Kahn sank.\n"))
    screen.control("Add to").select_option(label="<u>Fähren")
    screen.press("Import")
    screen.press("Explore")
    screen.expect_documents(count=3)

    screen.press("+ Add yours")
    screen.find(".ex-upload li").filter(has_text="<u>Fähren").get_by_text("Remove").click()
    screen.press("Remove for good")
    expect(screen.control("Corpus")).not_to_contain_text("Fähren")
    assert "<u>Fähren" not in Library(library_folder).titles().values()


def test_a_file_over_the_limit_is_refused_aloud(screen, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(2_500_000_000)
    upload(screen, tmp_path / "huge.csv")
    expect(screen.find(".ex-upload .ex-problem")).to_contain_text("2.50 GB, and the limit is 2 GB")
    screen.tab("topics").find(".ex-dropzone").wait_for(state="detached")


def test_a_csv_of_50_megabytes_reaches_its_topics(screen, tmp_path):
    file = tmp_path / "large.csv"
    file.write_text("text\n" + "".join(f'"{text}"\n' for text in articles(12_000, 44)))
    assert file.stat().st_size > 50 * 10**6
    upload(screen, file)
    screen.press("Import")
    screen.press("Explore")
    expect(screen.find(".ex-total")).to_have_text("12,000 of 12,000 documents")
    screen.find(".ex-ranking").filter(has_text="Angela Merkel").first.wait_for()


def test_the_word_list_changes_the_topics_and_is_kept(dashboard, make_corpus):
    screen = dashboard(make_corpus(list(articles(60, 3))))
    topics = screen.find(".ex-side .ex-ranking")
    expect(topics).to_contain_text("Angela Merkel")
    screen.press("Word list")
    screen.click_node("Angela Merkel")
    expect(screen.control("Word or name")).to_have_value("Angela Merkel")
    screen.press("Hide")
    expect(topics).not_to_contain_text("Angela Merkel")
    screen.press("Undo")
    expect(topics).to_contain_text("Angela Merkel")
    screen.control("Same as").fill("The Chancellor")
    screen.press("Merge")
    expect(topics).to_contain_text("The Chancellor")
    screen.control("Rules").fill("same: Angela Merkel = Kanzlerin </textarea>\n")
    screen.press("Apply")
    expect(topics).to_contain_text("Kanzlerin </textarea>")
    screen.page.reload()
    expect(screen.settle().find(".ex-side .ex-ranking")).to_contain_text("Kanzlerin")
    screen.press("Word list")
    with screen.page.expect_download() as download:
        screen.page.get_by_role("link", name="Download").click()
    assert Path(download.value.path()).read_text() == "same: Angela Merkel = Kanzlerin </textarea>\n"
