"""Three people's work from their files to what they publish. A class is one task, and its tests are the steps."""

import io
import json
import zipfile
from urllib.parse import urlsplit

import networkx as nx
import polars as pl
import pytest
from PIL import Image
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

import explorer
from explorer.corpus.wordlist import WordList
from explorer.views.page import TABS
from tests.browser import task_files
from tests.browser.task_files import BOILERPLATE, MARRIED_NAME


@pytest.fixture(scope="module")
def screen(dashboard, make_corpus):
    return dashboard(make_corpus(["The ferry left at noon."]))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


def imported(files, **options):
    explorer.import_documents(files, into=(stored := files[0].with_suffix("")), **options)
    return explorer.load(stored)


def upload(screen, files):
    screen.press("+ Add yours")
    screen.page.locator(".ex-dropzone input").set_input_files(files)


def explore(screen, count):
    screen.press("Explore")
    expect(screen.find(".ex-total")).to_have_text(f"{count} of {count} documents")


def tool(screen, name):
    """Have the word list or the export panel open."""
    if screen.find(".ex-tools button").filter(has_text=name).get_attribute("aria-pressed") == "false":
        screen.press(name)
    screen.find(".ex-export" if name == "Export" else ".ex-wordlist").wait_for()


def export(screen, button):
    tool(screen.settle(), "Export")
    with screen.page.expect_download() as arriving:
        screen.press(button)
    return arriving.value.path().read_bytes()


def exported_table(screen, button):
    return pl.read_csv(export(screen, button), infer_schema=False)


def expect_listed(screen, label, ids):
    """The panel's count, its first page and its export all agree with these ids."""
    screen.expect_documents(label, len(ids))
    table = exported_table(screen, f"The {len(ids)} documents below: CSV")
    listed = next(table[name] for name in ("explorer_id", "ID", "id") if name in table.columns)
    assert sorted(listed) == sorted(ids)
    shown = screen.find(".ex-documents article").evaluate_all("(all) => all.map((one) => one.dataset.id)")
    assert len(shown) == min(10, len(ids)) and set(shown) <= set(ids)


def ids_of(corpus, rows=None):
    return corpus.index.table["id"].gather(corpus.rows if rows is None else rows).to_list()


def side(screen, part=".ex-value"):
    return screen.find(f".ex-side .ex-ranking {part}")


def open_settings(screen, file):
    tool(screen, "Export")
    screen.page.get_by_label("Open settings").set_input_files(file)
    expect(screen.find(".ex-export")).to_contain_text("The settings are restored.")


class TestJournalist:
    QUERY = "housing OR rent"

    @pytest.fixture(scope="class")
    @staticmethod
    def file(folder):
        task_files.articles().write_excel(folder / "articles.xlsx")
        return folder / "articles.xlsx"

    @pytest.fixture(scope="class")
    @staticmethod
    def corpus(file):
        return imported([file], day_first=True)

    def test_1_load_a_spreadsheet(self, screen, file):
        upload(screen, file)
        columns = {"Title": "Headline", "Text": "Text", "Source": "Outlet", "Web address": "Link"}
        for field, name in columns.items():
            expect(screen.control(field).locator(":checked")).to_have_text(name)

    def test_2_confirm_day_first_dates_and_read_the_report(self, screen):
        expect(screen.page.get_by_role("button", name="Import", exact=True)).to_be_disabled()
        screen.control("Order of day and month").select_option("day")
        expect(screen.find("td.ex-cell-date").nth(1)).to_have_text("2 Jan 2024")
        screen.press("Import")
        report = screen.find(".ex-report")
        expect(report).to_contain_text("Read 105: kept 104, merged 0, dropped 1.")
        expect(report).to_contain_text("no title and no text: row 104")
        expect(report).to_contain_text("unreadable (such as 'soon'): row 105")
        expect(report).to_contain_text("1 kept, though equal to an earlier row: row 106")
        explore(screen, 104)

    def test_3_search_and_see_the_communities(self, screen, corpus):
        screen.type("Search", self.QUERY)
        expect(screen.find(".ex-total")).to_have_text("44 of 104 documents")
        hits = corpus.where(query=self.QUERY)
        expect_listed(screen, "The selection", ids_of(hits))
        found = explorer.communities(hits, self.QUERY).records()
        expect(side(screen.tab("communities"))).to_have_text([str(len(one["documents"])) for one in found])
        expect(screen.find(".ex-cloud")).to_have_count(len(found))
        assert {"tenants", "leases"} <= {term for one in found for term in one["terms"]}
        side(screen).first.click()
        expect_listed(screen, "Community 1", found[0]["documents"])

    def test_4_compare_outlets_by_monthly_share(self, screen):
        screen.tab("evolution")
        for choice in ("Month", "Share", "Source × time"):
            screen.press(choice)
        expect(screen.find(".ex-chart .legendtext")).to_have_text(["Herald", "Courier"])
        expect(screen.find(".ex-note")).to_contain_text("Partly covered: 2024-04.")

    def test_5_read_the_stories_of_a_peak(self, screen, corpus):
        screen.settle().click_point(0, 1)
        peak = corpus.where(query=self.QUERY, sources=["Herald"], since="2024-02", until="2024-02")
        expect_listed(screen, "Herald", ids_of(peak))
        assert sorted(screen.document_ids()) == sorted(ids_of(peak)) and len(peak) == 12
        assert screen.marks() <= {"housing", "rent"} and screen.marks()

    def test_6_merge_two_names_and_read_an_edge(self, screen):
        tool(screen.tab("topics"), "Word list")
        screen.click_node(MARRIED_NAME)
        screen.expect_documents(MARRIED_NAME, 10)
        expect(screen.control("Word or name")).to_have_value(MARRIED_NAME)
        screen.control("Same as").fill("Maria Lopez")
        screen.press("Merge")
        screen.expect_nodes(6)
        screen.click_edge("Maria Lopez", "Harbour Union")
        screen.expect_documents("Harbour Union", 25)
        assert screen.marks() <= {"Maria Lopez", MARRIED_NAME, "Harbour Union"}
        assert len(screen.document_ids()) == 25

    def test_7_save_the_chart_its_numbers_and_an_offline_page(self, screen, browser, folder):
        chart = f"Largest sources by month: {self.QUERY}"
        svg = export(screen.tab("evolution"), f"{chart}: SVG").decode()
        assert all(f">{text}<" in svg for text in ("Herald", "Courier", "Share of documents"))
        numbers = exported_table(screen, f"{chart}: CSV")
        herald = numbers.filter(series="Herald")
        assert herald["value"].cast(float).to_list() == pytest.approx([4 / 14, 12 / 14, 4 / 14, 3 / 12])
        assert ["partial" in note for note in herald["note"]] == [False, False, False, True]
        (file := folder / "editor.html").write_bytes(export(screen, "Offline report: This tab"))
        with browser.new_page(offline=True) as page:
            page.goto(file.as_uri())
            page.locator("li a", has_text="Maria Lopez").first.click()
            expect(page.locator("aside header")).to_contain_text("25 documents")
        assert screen.errors == []


class TestStudent:
    PAPERS = task_files.papers()
    RULES = f"hide: {BOILERPLATE}\nsame: ML = machine learning\n"
    QUERY = '"machine learning"'

    @pytest.fixture(scope="class")
    @classmethod
    def files(cls, folder):
        (folder / "scopus.csv").write_text(task_files.scopus_csv(cls.PAPERS[:400]), "utf-8-sig")
        (folder / "savedrecs.txt").write_text(task_files.wos_text(cls.PAPERS[380:]), "utf-8-sig")
        return [folder / "scopus.csv", folder / "savedrecs.txt"]

    @pytest.fixture(scope="class")
    @classmethod
    def corpus(cls, files):
        return imported(files).with_words(WordList.parse(cls.RULES))

    def test_1_load_two_exports_at_once(self, screen, files):
        upload(screen.tab("keywords"), files)
        screen.press("Import")
        expect(screen.find(".ex-report")).to_contain_text("scopus.csv (Scopus CSV): 400 read")
        expect(screen.find(".ex-report")).to_contain_text("savedrecs.txt (Web of Science): 196 read")

    def test_2_check_duplicates_abstracts_and_references(self, screen):
        inside = sum(len(paper["cites"]) for paper in self.PAPERS)
        for line in ("kept 576, merged 20", "without: text 1", f"{inside:,} of {inside + 576:,}"):
            expect(screen.find(".ex-report")).to_contain_text(line)
        explore(screen, 576)
        screen.settle().find(".ex-total").click()
        expect(screen.find(".ex-facts").first).to_have_text("Kabo, A. · Journal of reefs · 2000")

    def test_3_hide_boilerplate_and_join_an_acronym(self, screen):
        spelt_out = sum("machine learning" in paper["abstract"] for paper in self.PAPERS)
        screen.type("Search", self.QUERY)
        expect(screen.find(".ex-total")).to_have_text(f"{spelt_out} of 576 documents")
        expect(screen.find(".ex-content")).to_contain_text(BOILERPLATE)
        tool(screen, "Word list")
        screen.control("Rules").fill(self.RULES)
        screen.press("Apply")
        expect(screen.find(".ex-total")).to_have_text("96 of 576 documents")
        expect(screen.find(".ex-content")).to_contain_text("Key phrases of 96 documents")
        for tab in ("keywords", "topics", "communities"):
            expect(screen.tab(tab).find(".ex-page")).not_to_contain_text(BOILERPLATE)
        screen.find(".ex-crumb button").click()
        expect(screen.find(".ex-total")).to_have_text("576 of 576 documents")

    def test_4_inspect_citation_communities_and_their_central_papers(self, screen, corpus):
        screen.type("Communities around", self.QUERY)
        expect(screen.find(".ex-note")).to_contain_text("96 of 576 documents match")
        found = explorer.communities(corpus, self.QUERY)
        assert sum(one.match_count for one in found) == 96
        assert all(len({self.PAPERS[row]["field"] for row in one.rows}) == 1 for one in found)
        expect(side(screen)).to_have_text([str(len(one.rows)) for one in found])
        for at, community in enumerate(found):
            side(screen).nth(at).click()
            screen.expect_documents(f"Community {at + 1}", len(community.rows))
            titles = [title for _, title in found.network(community).nodes(data="label")]
            central = screen.page.get_by_role("list", name="Central matches").locator(".ex-name")
            expect(central).to_have_text(titles[: community.match_count])
        expect_listed(screen, f"Community {len(found)}", ids_of(corpus, community.rows))

    def test_5_follow_topics_by_year_and_check_the_forecast(self, screen, corpus):
        screen.tab("evolution")
        for choice in ("Over time", "Year", "Documents"):
            screen.press(choice)
        years = explorer.evolution(corpus, period="year").records()
        first = [row for row in years if row["topic"] == 1]
        expect(screen.find(".ex-content h3").first).to_have_text(f"{first[0]['label']}, by year")
        screen.settle().click_point(0, 10)
        screen.expect_documents("2010", first[10]["documents"])
        forecast = explorer.trends(corpus)
        names = [story.phrase for story in forecast.at(forecast.lively_date).predicted]
        expect(side(screen.tab("trends"), ".ex-name")).to_have_text(names)
        assert names[0].startswith("meth")
        screen.press("Track record")
        expect(screen.find(".ex-content")).to_contain_text(forecast.verdict)
        assert exported_table(screen, "Backtest: CSV")["method"].to_list() == [
            row["method"] for row in forecast.backtest_records()
        ]

    def test_6_keywords_of_a_community_and_of_a_paper(self, screen, corpus):
        side(screen.tab("communities")).first.click()
        screen.expect_documents("Community 1")
        screen.press("Use as selection")
        members = corpus.only(explorer.communities(corpus, self.QUERY)[0].rows, "Community 1")
        expect(screen.find(".ex-total")).to_have_text(f"{len(members)} of 576 documents")
        top = explorer.keywords(members).group(top=40)[0]
        expect(screen.tab("keywords").find(".ex-content td").first).to_have_text(top.text)
        screen.click_item(top.text)
        screen.expect_documents(top.text, top.documents)
        screen.press("Document")
        title = self.PAPERS[members.rows[1]]["title"]
        screen.click_item(title)
        expect(screen.find(".ex-reading h3")).to_have_text(title)
        marked = " ".join(screen.find(".ex-reading mark").all_inner_texts())
        assert " ".join(title.split()[1:3]) in marked
        screen.find(".ex-crumb button").click()
        expect(screen.find(".ex-total")).to_have_text("576 of 576 documents")

    def test_7_export_networks_a_figure_and_settings_that_replay(self, screen, corpus, files, folder):
        found = explorer.communities(corpus, self.QUERY)
        expect(side(screen.tab("communities"))).to_have_count(len(found))
        graph = nx.read_gexf(io.BytesIO(export(screen, "Network: GEXF")))
        assert set(graph) == set(found.graph) and len(graph.edges) == len(found.graph.edges)
        vosviewer = zipfile.ZipFile(io.BytesIO(export(screen, "Network: VOSviewer")))
        assert len(vosviewer.read("map.txt").splitlines()) == len(graph) + 1
        picture = Image.open(io.BytesIO(export(screen, f"1. {found[0].label}: PNG")))
        assert round(picture.info["dpi"][0]) == 300 and picture.width > 1200
        results = export(screen, "Results: CSV")
        (settings := folder / "review.json").write_bytes(export(screen, "Settings and word list: Save"))
        assert explorer.replay(settings, files[0].with_suffix("")).records() == found.records()
        screen.type("Communities around", "wheat")
        expect(screen.find(".ex-around")).to_have_text("around wheat")
        open_settings(screen, settings)
        expect(screen.find(".ex-around")).to_have_text(f"around {self.QUERY}")
        assert export(screen, "Results: CSV") == results
        assert screen.errors == []


class TestSocialScientist:
    POSTS = task_files.posts()
    RULES = "hide: RT\nsame: Pension = Ruhestand\n"
    ADJUSTED = "Klima + Kohle, Migration, Rente"

    @pytest.fixture(scope="class")
    @classmethod
    def file(cls, folder):
        cls.POSTS.write_csv(folder / "posts.csv", separator=";", include_bom=True)
        return folder / "posts.csv"

    @pytest.fixture(scope="class")
    @classmethod
    def corpus(cls, file):
        whole = imported([file], language="de", columns={"source": "Gruppe"})
        return whole.with_words(WordList.parse(cls.RULES)).where(query="NOT RT")

    def import_posts(self, screen):
        screen.press("Import")
        expect(screen.find(".ex-report")).to_contain_text("Read 672: kept 672, merged 0, dropped 0.")
        explore(screen, 672)

    def test_1_load_a_semicolon_file_with_long_ids(self, screen, file):
        upload(screen.tab("categories"), file)
        expect(screen.control("Language")).to_have_value("de")
        screen.control("Source").select_option(label="Gruppe")
        expect(screen.find("td.ex-cell-source").first).to_have_text("Parteien")
        self.import_posts(screen)
        screen.settle().find(".ex-total").click()
        screen.expect_documents("All documents")
        assert screen.find(".ex-documents article").nth(1).get_attribute("data-id") == "1450000000000000002"

    def test_2_leave_out_reposts_and_find_mentions_and_hashtags(self, screen):
        texts = self.POSTS["Text"]
        for query, count in (("@konto2", 56), ("Rente", texts.str.contains("Rente").sum()), ("NOT RT", 616)):
            screen.type("Search", query)
            expect(screen.find(".ex-total")).to_have_text(f"{count} of 672 documents")
        tool(screen, "Word list")
        screen.control("Rules").fill(self.RULES)
        screen.press("Apply")
        expect(screen.page.get_by_role("button", name="Undo")).to_be_enabled()
        expect(screen.find(".ex-total")).to_have_text("616 of 672 documents")

    def expect_categories(self, screen, found):
        sizes = [len(found.rows(name)) for name in (*found.names, None)]
        expect(side(screen, ".ex-name")).to_have_text(["Klima", "Migration", "Rente", "Unassigned"])
        expect(side(screen)).to_have_text([f"{size} · {size / 616:.0%}" for size in sizes])
        assert sum(sizes) == 616

    def test_3_name_three_categories(self, screen, corpus):
        screen.type("Category names", "Klima, Migration, Rente")
        found = explorer.categories(corpus, "Klima, Migration, Rente")
        self.expect_categories(screen, found)
        for name in (*found.names, None):
            assert (self.POSTS["Thema"].gather(found.rows(name)) == (name or "Fußball")).mean() > 0.8
        for noise in ("konto", "example.org"):
            expect(screen.find(".ex-columns")).not_to_contain_text(noise)

    def test_4_read_each_category_and_adjust_a_seed(self, screen, corpus):
        found = explorer.categories(corpus, "Klima, Migration, Rente")
        for name in (*found.names, None):
            screen.click_item(name or "Unassigned")
            expect_listed(screen, name or "Unassigned", ids_of(corpus, found.rows(name)))
        screen.page.get_by_label("Accept Kohle").click()
        expect(screen.control("Category names")).to_have_value(self.ADJUSTED)
        expect(screen.find(".ex-edits button")).to_have_text("Klima + Kohle ×")
        self.expect_categories(screen, explorer.categories(corpus, self.ADJUSTED))

    def test_5_compare_weekly_shares_of_groups_and_open_a_spike(self, screen, corpus):
        climate = corpus.only(explorer.categories(corpus, self.ADJUSTED).rows("Klima"), "Klima")
        screen.click_item("Klima")
        screen.expect_documents("Klima", len(climate))
        screen.press("Use as selection")
        screen.tab("evolution")
        for choice in ("Week", "Share", "Source × time"):
            screen.press(choice)
        groups = screen.find(".ex-chart .legendtext")
        expect(groups).to_have_count(2)
        screen.settle().click_point(groups.all_text_contents().index("Parteien"), 2)
        spike = climate.where(sources=["Parteien"], since="2024-01-15", until="2024-01-21")
        expect_listed(screen, "Parteien", ids_of(spike))
        numbers = exported_table(screen, "Largest sources by week: Category Klima: CSV")
        peak = numbers.sort(pl.col("value").cast(float)).row(-1, named=True)
        assert (peak["series"], peak["label"]) == ("Parteien", "2024-W03")
        week = corpus.where(sources=["Parteien"], since="2024-01-15", until="2024-01-21")
        assert (int(peak["documents"]), int(peak["total"])) == (len(spike), len(week)) and len(week) == 70
        screen.find(".ex-crumb button").last.click()
        expect(screen.find(".ex-total")).to_have_text("616 of 672 documents")

    def test_6_export_the_table_with_ids_and_text_unchanged(self, screen, corpus):
        found = explorer.categories(corpus, self.ADJUSTED)
        self.expect_categories(screen.tab("categories"), found)
        sheet = io.BytesIO(export(screen, "Your table with results: Excel"))
        book = CalamineWorkbook.from_filelike(sheet)
        names, *rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
        table = pl.DataFrame(
            [[None if cell == "" else cell for cell in row] for row in rows], names, orient="row"
        )
        kept = self.POSTS.filter(~pl.col("Text").str.starts_with("RT"))
        assert names == [*kept.columns, "category", "score"] and table[kept.columns].rows() == kept.rows()
        assert table["category"].to_list() == found.assignments()["category"]
        assert table["score"].to_list() == pytest.approx(found.assignments()["score"])

    def test_7_a_colleague_gets_the_same_table(self, screen, file, folder):
        table = export(screen, "Your table with results: CSV")
        settings = json.loads(export(screen, "Settings and word list: Save"))
        assert settings["words"] == self.RULES
        (sent := folder / "posts.json").write_text(json.dumps(settings))
        # The colleague adds the same file, and does not know which column to choose as the source.
        upload(screen, file)
        expect(screen.control("Language")).to_have_value("de")
        self.import_posts(screen)
        open_settings(screen, sent)
        expect(screen.find(".ex-edits button")).to_have_text("Klima + Kohle ×")
        expect(screen.find(".ex-menu summary")).to_have_text("All sources")
        assert export(screen, "Your table with results: CSV") == table


@pytest.mark.parametrize("tab", TABS)
def test_every_control_has_a_label_and_the_keyboard_reaches_it(screen, tab):
    tool(screen.tab(tab), "Word list" if TABS.index(tab) % 2 else "Export")
    assert screen.unusable_controls() == []
    fold = screen.find(".ex-fold").first
    fold.press("Enter")
    expect(fold).to_have_attribute("aria-expanded", "true")
    expect(fold).to_be_focused()


def test_the_page_had_no_error_and_asked_for_nothing_outside(screen):
    asked = (url.removeprefix("blob:") for url in screen.requests if not url.startswith("data:"))
    assert {urlsplit(url).netloc for url in asked} == {urlsplit(screen.page.url).netloc}
    assert screen.errors == []
