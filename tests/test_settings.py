import json

import polars as pl
import pytest
from click.testing import CliRunner

import explorer
from explorer.cli import main
from explorer.corpus.library import Library
from explorer.corpus.wordlist import WordList
from explorer.errors import InputError
from explorer.views.dashboard import Dashboard
from explorer.views.export import ExportPanel
from explorer.views.offstage import offstage, unseen_page
from explorer.views.settings import merged_words, page_state, replayed_page
from explorer.views.state import from_address, to_address
from tests.news import news

WORDS = WordList.parse("hide: strike\nsame: Anna Berg = The Minister\n")
ANALYSES = {
    "topics": lambda corpus: explorer.topics(corpus, top=2, terms=4),
    "neighbours": lambda corpus: explorer.neighbours(corpus, "Maria Lopez", top=3),
    "evolution": lambda corpus: explorer.evolution(corpus, period="week", by="source"),
    "communities": lambda corpus: explorer.communities(corpus, "dockers", gamma=1, ratio=0.5),
    "categories": lambda corpus: explorer.categories(corpus, "dockers + wages, rocket", top=4),
    "keywords": lambda corpus: explorer.keywords(corpus, top=3, window=4),
    "trends": lambda corpus: explorer.trends(corpus, cycle="week"),
}


@pytest.fixture(scope="module")
def corpus(make_corpus):
    return make_corpus(news())


@pytest.fixture(scope="module")
def settings(corpus, tmp_path_factory):
    file = explorer.save(explorer.topics(corpus), tmp_path_factory.mktemp("settings") / "topics.json")
    return json.loads(file.read_bytes())


@pytest.mark.parametrize("name", ANALYSES)
def test_a_colleague_gets_the_same_numbers_from_the_same_documents(
    corpus, make_corpus, tmp_path, caplog, name
):
    selected = (
        corpus.with_words(WORDS).where(since="2024-01-05", query="NOT weather").only(range(2, 55), "Some")
    )
    result = ANALYSES[name](selected)
    again = explorer.replay(explorer.save(result, tmp_path / "settings.json"), make_corpus(news()))
    assert again.records() == result.records() and again.assignments() == result.assignments()
    assert again.corpus.rows.tolist() == selected.rows.tolist() and again.corpus.index.words == WORDS
    assert not caplog.records


def test_columns_and_a_day_order_chosen_by_hand_are_replayed(tmp_path, caplog):
    columns = news()
    days = [f"{row % 12 + 1:02}/{row % 3 + 1:02}/2024" for row in range(len(columns["text"]))]
    file = tmp_path / "posts.csv"
    pl.DataFrame({"Words": columns["text"], "Date": days, "Group": columns["source"]}).write_csv(file)
    explorer.import_documents(file, into=tmp_path / "mine", columns={"source": "Group"}, day_first=True)
    result = explorer.evolution(explorer.load(tmp_path / "mine"), by="source")
    settings = explorer.save(result, tmp_path / "settings.json")

    library = Library(tmp_path / "library")
    key, _ = library.create("Theirs", [file], day_first=False)
    for documents in (file, library.open(key), tmp_path / "mine"):
        assert explorer.replay(settings, documents).records() == result.records()
    assert "may differ" not in caplog.text

    dashboard = Dashboard(library, {"corpus": key})
    ExportPanel(dashboard).open_settings(settings.read_bytes())
    assert dashboard.page.result.records() == result.records()
    assert [entry.title for entry in library.own().values()] == ["Theirs", "Theirs, as in the settings"]


def test_filters_are_saved_in_words(corpus, tmp_path):
    selected = corpus.where(until="2024-02", sources=["post", "herald"], query="strike OR rocket").where(
        query="day"
    )
    saved = json.loads(explorer.save(explorer.topics(selected), tmp_path / "settings.json").read_bytes())
    assert (saved["until"], saved["sources"]) == ("2024-02-29", ["post", "herald"])
    assert saved["query"] == "(strike OR rocket) AND (day)" and "steps" not in saved


def test_other_documents_are_replayed_with_a_warning(settings, make_corpus, caplog):
    fewer = make_corpus({name: values[:40] for name, values in news().items()})
    assert len(explorer.replay(settings, fewer).topics) == 2
    assert "other documents (55 then, 40 now)" in caplog.text


def test_a_result_that_the_controls_cannot_give_is_refused(corpus, tmp_path):
    with pytest.raises(InputError, match="cannot give this result"):
        explorer.save(explorer.evolution(corpus, period="all"), tmp_path / "a.json")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"explorer_settings": None}, "not a settings file"),
        ({"explorer_settings": 99}, "newer Explorer"),
        ({"tab": "maps"}, "“tab” must be one of"),
        ({"columns": ["text"]}, "“columns” must be a record"),
        ({"words": 3}, "“words” must be text"),
        ({"words": "same: x"}, "Line 1 of the word list"),
        ({"order": "eJw="}, "“order” is not an order"),
        ({"since": "soon"}, "damaged"),
        ({"topics.top": -1}, "-1 is not a possible value for “top”"),
        ({"topics.tops": 3}, "no setting “tops”"),
    ],
)
def test_damaged_settings_name_their_fault(corpus, settings, change, message):
    with pytest.raises(InputError, match=message):
        explorer.replay(settings | change, corpus)


def test_settings_need_their_documents(settings, monkeypatch, tmp_path):
    monkeypatch.setenv("EXPLORER_LIBRARY", str(tmp_path))
    with pytest.raises(InputError, match="Give the corpus too"):
        explorer.replay(settings)


def test_the_users_own_rules_are_set_aside_and_not_lost():
    merged = merged_words(WORDS, WordList.parse("hide: strike\nhide: mine"))
    assert merged.rules == WORDS.rules and "# hide: mine\n" in merged.text


def written(folder, parts):
    files = [folder / f"{number}.csv" for number in range(len(parts))]
    for file, part in zip(files, parts, strict=True):
        part.write_csv(file)
    return files


SPLITS = {
    "no ids": lambda table: [table[:20], table[20:30], table[30:]],
    "files that overlap": lambda table: [table[:35], table[25:]],
    "the same ids in each": lambda table: [part.with_row_index("id") for part in table.iter_slices(20)],
}


@pytest.mark.parametrize("split", SPLITS)
def test_files_in_another_order_give_the_same_numbers(tmp_path, caplog, split):
    files = written(tmp_path, SPLITS[split](pl.DataFrame(news()).rename({"text": "Words"})))
    result = explorer.keywords(explorer.load(files, columns={"text": "Words"}).only(range(3, 28), "Some"))
    settings = explorer.save(result, tmp_path / "settings.json")
    table = explorer.save(result, tmp_path / "mine.csv", what="documents").read_bytes()

    arguments = ["replay", settings, *files[::-1], "--save-documents", tmp_path / "theirs.csv"]
    CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert (tmp_path / "theirs.csv").read_bytes() == table
    assert explorer.replay(settings, files[::-1]).records() == result.records()
    assert "may differ" not in caplog.text

    library = Library(tmp_path / "library")
    dashboard = Dashboard(library, {"corpus": library.create("Theirs", files[::-1])[0], "tab": "keywords"})
    panel = ExportPanel(dashboard)
    for _ in range(2):
        panel.open_settings(settings.read_bytes())
    assert dashboard.page.result.records() == result.records() and len(library.own()) == 2
    assert "restored" in panel.status.markup


def test_an_order_that_cannot_be_restored_is_named(tmp_path, caplog):
    """Of two equally full records of a work, the first is kept."""
    record = "TY  - JOUR\nTI  - Dockers strike\nAB  - Dockers ask for {}.\nDO  - 10.1000/1\nER  - \n"
    files = [tmp_path / "wages.ris", tmp_path / "leave.ris"]
    for file in files:
        file.write_text(record.format(file.stem))
    explorer.replay(explorer.save(explorer.keywords(explorer.load(files)), tmp_path / "a.json"), files[::-1])
    assert "files that overlap, added in another order" in caplog.text


def test_an_address_never_stands_for_other_documents(corpus, make_corpus):
    """Ids follow the rows here, as made-up ones do."""
    turned = make_corpus({name: values[::-1] for name, values in news().items()})
    with offstage():
        page = unseen_page(corpus, {}, "keywords")
        page.set({})
        page.pick_document("d2")
        page.session.select(range(10), "Some")
        state = from_address(to_address(page_state(page)))
        with pytest.raises(InputError, match="another order"):
            replayed_page(turned, state)
        assert replayed_page(turned, state | {"steps": []}).documents.chosen == "d52"
        assert "so this is another" in replayed_page(turned, state | {"steps": [], "query": "rocket"}).note
