"""The Trends tab, Python, the command and the saved files say the same."""

import json

import polars as pl
import pytest
from click.testing import CliRunner

import explorer
from explorer.cli import main
from explorer.views.offstage import drawn_parts, offstage, unseen_page
from tests.posts import CROWD, chatter, columns, day, word

TOO_FEW = "too few for a forecast"
LONG_PHRASE = "counterrevolutionary demonstration"


@pytest.fixture(scope="module")
def outlets(make_corpus):
    """Among a few outlets, and with co-authors, support is not the number of documents."""
    posts = [(today, f"o{n % 6}", f"{word('chat', n % 5)}, {n}") for today in range(40) for n in range(36)]
    posts += [(34, "o0; o1" if n else "o2", f"virus, {n}") for n in range(7)]
    posts += [(35, f"o{n % 6}", f"virus, {n}") for n in range(30)]
    return make_corpus(columns(posts), "other")


@pytest.fixture(scope="module")
def sparse(make_corpus):
    """Three posts a day, and one breakout that two of them foretell."""
    posts = [(today, f"a{(today + n) % 9}", word("chat", n % 2)) for today in range(60) for n in range(3)]
    posts += [(45 + (n > 1), f"a{n}", f"{LONG_PHRASE}, {n}") for n in range(9)]
    return make_corpus(columns(posts), "other")


def command(corpus, *arguments):
    done = CliRunner().invoke(main, ["trends", str(corpus.index.folder), "--format", "json", *arguments])
    return json.loads(done.stdout), done.stderr


@pytest.mark.parametrize("date", [day(34), day(35)])
def test_every_count_on_the_tab_is_the_length_of_its_list(outlets, date):
    with offstage():
        page = unseen_page(outlets, {}, "trends")
        page.set({"date": date})
        story = page.story
        assert story.phrase == "virus" and story.support < story.documents == len(page.opening())
        documents, support = (trace.y for trace in page.curve.figure.data[:2])
        now = page.curve.figure.data[0].x.index(date)
        assert (documents[now], support[now]) == (story.documents, story.support)
        for point, count in enumerate(documents):
            page.curve.on_click(0, point)
            assert len(page.session.evidence) == count
        for ranking in page.backers, page.stirring:
            assert ranking.items
            for item in ranking.items:
                ranking.on_click(item.key)
                assert item.value == str(len(page.session.evidence))
        page.landmarks.on_click(0, 0)
        assert page.landmarks.figure.data[0].x == (len(page.session.evidence),) == (37,)


@pytest.mark.parametrize("selection", [{}, {"query": "NOT chatbo"}])
def test_the_page_python_the_command_and_the_csv_agree(outlets, selection, tmp_path):
    listed = []
    with offstage():
        page = unseen_page(outlets, selection, "trends")
        page.set({"date": day(34)})
        for item in page.predicted.items:
            page.predicted.on_click(item.key)
            assert item.tip.startswith(f"{len(page.session.evidence)} documents")
            assert page.session.corpus.mask[page.session.evidence.rows].all()
            listed.append((item.label, len(page.session.evidence)))
        explorer.save(page.result, tmp_path / "page.csv")
    assert ("virus", 7) in listed and len(listed) == 6 - len(selection)
    search = ["--query", selection["query"]] if selection else []
    printed, _ = command(outlets, "--at", day(34), *search, "--save", str(tmp_path / "command.csv"))
    saved = [pl.read_csv(tmp_path / name).to_dicts() for name in ("page.csv", "command.csv")]
    for records in explorer.trends(outlets.where(**selection), at=day(34)).records(), printed, *saved:
        assert [(row["phrase"], row["documents"]) for row in records] == listed


def test_too_few_documents_have_no_forecast_and_no_track_record_anywhere(sparse, tmp_path):
    result = explorer.trends(sparse, at=day(45))
    assert not result.can_forecast and len(result.watch.backtest.shown.rows)
    assert result.predicted == result.records() == result.at(day(46), forecast="trust").predicted == []
    assert result.backtest_records() == result.calibration_records() == []
    assert TOO_FEW in result.note and TOO_FEW in result.verdict
    for arguments in ["--at", "all"], ["--backtest"]:
        printed, note = command(sparse, *arguments, "--save", str(tmp_path / "a.csv"))
        assert printed == [] and TOO_FEW in note
        assert len((tmp_path / "a.csv").read_text().splitlines()) <= 1
    report = explorer.report(sparse, tmp_path / "a.html", tabs=["trends"]).read_text()
    assert result.verdict in report and "Kleinberg" not in report
    with offstage():
        page = unseen_page(sparse, {}, "trends")
        for view in "phrases", "record":
            page.set({"view": view})
            assert TOO_FEW in page.note
            assert [(item.label, item.value) for item in page.main_list.items] == [(LONG_PHRASE, day(46))]
        assert not drawn_parts(page) and not page.chances.items


def test_the_numbers_of_the_breakouts_chart_hold_whole_phrases(sparse, tmp_path):
    saved = explorer.save(explorer.trends(sparse, at=day(46)), tmp_path / "a.csv", what="numbers", figure=2)
    assert f"{LONG_PHRASE} · {day(46)}" in saved.read_text()


@pytest.fixture(scope="module")
def storm(make_corpus):
    """A story that starts small and has a large offshoot, and thirteen others that start larger."""
    posts = [*chatter(48), *((today + 120, *post) for today, *post in chatter(5))]
    posts += [(30, author, f"storm, {n}") for n, author in enumerate(CROWD[:12])]
    posts += [(32, author, f"storm, {n}, {more}") for n, author in enumerate(CROWD) for more in range(2)]
    posts += [(33, author, f"{'storm, ' * (n < 16)}dike, {n}") for n, author in enumerate(CROWD[:45])]
    for story in range(13):
        posts += [
            (35 + story, author, f"{word('news', story)}, {author[4:]}") for author in CROWD[: 20 + story]
        ]
    return make_corpus(columns(posts), "other")


def test_the_landmarks_are_the_stories_with_the_highest_peaks_each_once(storm):
    result = explorer.trends(storm)
    assert "dike" in [story.phrase for story in result.breakouts()]
    first, *others = result.landmarks
    assert (first.phrase, first.broke_out) == ("storm", day(30)) and first.documents >= 128
    assert [story.phrase for story in others] == [word("news", story) for story in range(2, 13)]


@pytest.mark.parametrize("start", [0, 120])
def test_nothing_is_predicted_without_a_past(storm, start):
    for today in range(start, start + 3):
        result = explorer.trends(storm, at=day(today))
        assert result.records() == result.predicted == result.at(day(today), forecast="trust").predicted == []
        assert "Too little came before" in result.note
    assert explorer.trends(storm, at=day(start + 4)).predicted
    assert max(row["needed"] for row in explorer.trends(storm, at="all").records()) < 200


def test_the_track_record_of_an_earlier_date_says_that_it_is_of_all_history(outlets):
    (whole, plain), (then, note) = (command(outlets, "--backtest", *at) for at in ([], ["--at", day(25)]))
    assert then == whole and "of all history" in note and "of all history" not in plain
