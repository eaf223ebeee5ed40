import pandas as pd
import pytest

import explorer
from explorer.corpus.periods import fitting_unit, periods
from explorer.views.notebook import ResultView
from tests.invented_news import OUTLETS, STORIES, invented_news


@pytest.mark.parametrize(("period", "code"), [("day", "D"), ("week", "W-SUN"), ("month", "M"), ("year", "Y")])
def test_counts_agree_with_pandas_and_with_their_documents(news, period, code):
    table = pd.DataFrame(invented_news())
    table["period"] = pd.to_datetime(table["date"]).dt.to_period(code)
    result = explorer.evolution(news, period=period, by="source")
    assert result.sources == OUTLETS
    for topic, story in zip(result.topics.topics, STORIES, strict=True):
        expected = pd.crosstab(
            table["period"], table["source"], table["story"] == story, aggfunc="sum"
        ).fillna(0)
        assert result.counts(topic, by_source=True).tolist() == expected.to_numpy().tolist()
        last = len(expected) - 1
        assert len(result.evidence(topic, period=last, source=1)) == expected.iloc[last, 1]


def test_the_latest_months_are_on_the_timeline(make_corpus):
    days = [f"{month}-15 05:30:00+00:00" for month in pd.period_range("2019-05", "2023-04", freq="M")]
    records = explorer.evolution(make_corpus({"text": ["harbour strike"] * 48, "date": days})).records()
    assert (len(records), records[-1]["period"], sum(r["documents"] for r in records)) == (48, "2023-04", 48)
    assert [r["period"] for r in records if r["partial"]] == ["2019-05", "2023-04"]


@pytest.mark.parametrize("period", ["week", "month"])
def test_a_share_is_of_the_whole_period(make_corpus, period):
    texts = ["flood bridge"] + ["wheat harvest"] * 9 + ["flood bridge"]
    corpus = make_corpus({"text": texts, "date": ["2024-03-04"] + ["2024-03-05"] * 9 + ["2024-05-01"]})
    flood = [r for r in explorer.evolution(corpus, period=period).records() if "flood" in r["label"]]
    assert (flood[0]["documents"], flood[0]["total"], flood[0]["share"]) == (1, 10, 0.1)
    assert (flood[1]["total"], flood[1]["share"]) == (0, None)


def test_each_period_opens_its_own_documents(make_corpus):
    texts = ["flood closes bridge", "flood hits farms", "flood aid agreed", "flood undated"]
    corpus = make_corpus({"text": texts, "date": ["2024-01-10", "2024-02-10", "2024-02-11", None]})
    result = explorer.evolution(corpus)
    assert [result.evidence(None, period=at).rows.tolist() for at in (0, 1, 0)] == [[0], [1, 2], [0]]
    assert "1 have no date" in result.note


def test_weeks_are_iso_weeks_and_chosen_dates_make_periods_partial(make_corpus, news):
    corpus = make_corpus({"text": ["a", "b"], "date": ["2020-12-28", "2021-01-10"]})
    weeks = periods(corpus, "week")
    assert (weeks.labels, weeks.partial.tolist()) == (["2020-W53", "2021-W01"], [False, False])
    assert periods(news.where(since="2024-02", until="2024-02"), "month").partial.tolist() == [False]
    assert periods(news.where(since="2024-02", until="2024-02-20"), "month").partial.tolist() == [True]


def test_papers_dated_by_year_fill_whole_years(make_corpus):
    corpus = make_corpus({"text": ["a", "b"], "date": ["2019", "2021"]})
    assert fitting_unit(make_corpus({"text": ["a", "b"], "date": ["2019-01", "2019-03"]})) == "month"
    assert (fitting_unit(corpus), periods(corpus, "year").partial.any()) == ("year", False)


def test_two_networks_mark_what_they_share(news):
    first, second = news.where(query="harbour OR vaccine"), news.where(query="vaccine OR drought")
    sides = {row["name"]: row["side"] for row in explorer.compare(first, second).records()}
    assert (sides["Lisbon"], sides["Geneva"], sides["Nairobi"]) == ("first", "both", "second")


def test_missing_columns_are_named(make_corpus):
    corpus = make_corpus(["wheat harvest"] * 2)
    with pytest.raises(explorer.InputError, match="date column"):
        explorer.evolution(corpus)
    with pytest.raises(explorer.InputError, match="no sources"):
        explorer.evolution(corpus, period="all", by="source")


def test_options_beside_found_topics_are_refused(news):
    with pytest.raises(explorer.InputError, match="'peroid' cannot apply"):
        explorer.evolution(explorer.topics(news), peroid="week")


def test_counts_of_some_sources_are_those_columns_of_all(news):
    found = explorer.evolution(news, period="week")
    topic = found.topics.topics[0]
    assert (found.counts(topic, by_source=[2, 0]) == found.counts(topic, by_source=True)[:, [2, 0]]).all()


def test_dates_that_mostly_give_only_a_year_are_counted_by_year(make_corpus):
    papers = make_corpus({"text": ["harbour strike"] * 4, "date": ["2019", "2020", "2020", "2020-05-12"]})
    assert explorer.evolution(papers).periods.unit == fitting_unit(papers) == "year"
    assert "year only" not in explorer.evolution(papers).note
    assert "3 seem to be dated by year only" in explorer.evolution(papers, period="month").note
    dates = ["2019-12-31", "2020-01-01", "2020-01-01"]
    party = explorer.evolution(make_corpus({"text": ["harbour strike"] * 3, "date": dates}))
    assert (party.periods.unit, "year only" in party.note) == ("month", False)


@pytest.mark.parametrize("by", [None, "source"])
def test_the_figures_of_a_search_open_on_its_share_of_all_documents(news, tmp_path, by):
    hits = news.where(query="harbour")
    result = explorer.evolution(hits, by=by)
    saved = explorer.save(result, tmp_path / "a.csv", what="numbers", measure="share", figure=2 if by else 1)
    assert pd.read_csv(saved)[["documents", "total"]].sum().tolist() == [len(hits), len(news)]
    assert ResultView(result).page.list.items[0].detail == f"among {len(news)} documents"
    assert explorer.replay(explorer.save(result, tmp_path / "a.json"), news).records() == result.records()
