"""Trends from end to end, on invented streams."""

import json
import shutil

import numpy as np
import polars as pl
import pytest

import explorer
from explorer.errors import InputError
from explorer.methods.trends.stream import Stream
from explorer.methods.trends.watch import Watch
from explorer.methods.trends.window import Window
from explorer.views.offstage import offstage, unseen_page
from tests.posts import CROWD, LEADERS, chatter, columns, day, planted, word

FORECAST = ("phrase", "date", "score", "leaders", "variants", "support", "needed")


@pytest.fixture(scope="module")
def led(make_corpus):
    return explorer.trends(make_corpus(columns(planted(80)), "other"))


@pytest.fixture
def advanced(monkeypatch):
    """The cycles that any watch works through."""
    cycles, advance = [], Watch.advance
    monkeypatch.setattr(
        Watch, "advance", lambda watch, seen: (cycles.append(seen.window.cycle), advance(watch, seen))
    )
    return cycles


def record(result):
    return {row["method"]: row for row in result.backtest_records()}


def known_on(result, date):
    """All that was said on a date, without the outcomes."""
    lists = [result.at(date, forecast=name).records() for name in ("explorer", "trust")]
    then = result.at(date)
    return [[row[field] for field in FORECAST] for rows in lists for row in rows], then.hot, then.domains


def broke_out(result):
    return [(row["date"], row["phrase"]) for row in result.breakout_records()]


def crowd(today, text, size=25):
    return [(today, author, f"{text}, {number}") for number, author in enumerate(CROWD[:size])]


def test_planted_leaders_are_found_and_give_a_gain(led):
    assert {row["phrase"]: set(row["leaders"]) for row in led.records()[:2]} == {
        word("farm", 79): set(LEADERS["farm"]),
        word("cloud", 78): set(LEADERS["cloud"]),
    }
    for domain in led.domains[:2]:
        assert {leader.name for leader in domain.leaders[:3]} == set(
            LEADERS["cloud" if "cloud" in domain.label else "farm"]
        )
    scores = record(led)
    assert scores["explorer"]["precision_at_10"] == scores["explorer"]["ceiling"] == 0.2
    assert scores["explorer"]["median_lead"] == 2 and scores["explorer"]["recall"] == 1
    for method in "explorer without trust", "trust, equal for all", "trust, shuffled", "frequency", "burst":
        assert scores[method]["behind_by"][0] > 0
    assert "improved it" in led.verdict


def test_with_authors_shuffled_the_gain_goes(make_corpus):
    documents = columns(planted(80))
    documents["authors"] = np.random.default_rng(0).permutation(documents["authors"]).tolist()
    scores = record(explorer.trends(make_corpus(documents, "other")))
    assert scores["explorer"]["precision_at_10"] < 0.1
    for method in "explorer without trust", "trust, equal for all", "trust, shuffled":
        assert scores[method]["behind_by"][0] <= 0


def test_leaders_help_even_when_they_mention_nothing_trusted(make_corpus):
    scores = record(explorer.trends(make_corpus(columns(planted(70, beside=False)), "other")))
    assert scores["trust"]["precision_at_10"] == 0
    assert scores["explorer without trust"]["behind_by"][0] > 0


def test_later_posts_change_no_earlier_forecast(make_corpus):
    posts = [(today, author, f"The {text} report") for today, author, text in planted(44)]
    early = [post for post in posts if post[0] <= 36]
    # The later posts respell the earlier words, use them as verbs, and repeat an earlier sentence.
    texts = [post[2] for post in early[-1500:]]
    later = [
        (37 + at % 9, f"new{at % 90}", f"We will {text.upper()}. {texts[-1]}")
        for at, text in enumerate(texts)
    ]
    scrambled = {name: values[::-1] for name, values in columns(early + later).items()}
    whole, *others = (explorer.trends(make_corpus(c)) for c in (columns(posts), columns(early), scrambled))
    for date in day(24), day(30), day(36):
        said = known_on(whole, date)
        assert all(said) and all(known_on(other, date) == said for other in others)


def test_appended_posts_continue_from_the_stored_state(make_corpus, led, advanced):
    documents = pl.DataFrame(columns(planted(80)))
    is_early = pl.col("date") < pl.lit(f"{day(77)} 12:00").str.to_datetime()
    corpus = make_corpus(documents.filter(is_early).to_dict(as_series=False), "other")
    explorer.trends(corpus)
    explorer.import_documents([documents.filter(~is_early)], into=corpus.index.folder)
    advanced.clear()
    continued = explorer.trends(explorer.load(corpus.index.folder))
    assert len(advanced) == 3
    assert known_on(continued, day(79)) == known_on(led, day(79))
    assert continued.backtest_records() == led.backtest_records()


def test_a_late_post_a_word_list_or_a_damaged_state_replays_history(make_corpus, advanced):
    corpus = make_corpus(columns(chatter(36) + crowd(30, "flood", 9)), "other")
    assert broke_out(explorer.trends(corpus)) == []
    late = pl.DataFrame(columns([(30, "ada", "deluge"), (30, "ben", "flood")])).with_columns(
        id="late" + pl.col("id")
    )
    explorer.import_documents([late], into=corpus.index.folder)
    corpus = explorer.load(corpus.index.folder)
    assert broke_out(explorer.trends(corpus)) == [(day(30), "flood")]
    [state] = corpus.index.state_folder("trends").iterdir()
    state.write_bytes(state.read_bytes()[:5000])
    shutil.rmtree(corpus.index.folder / "derived")
    assert broke_out(explorer.trends(corpus)) == [(day(30), "flood")]
    assert broke_out(explorer.trends(corpus.with_words(explorer.WordList().hiding("flood")))) == []
    merged = explorer.trends(corpus.with_words(explorer.WordList().merging("deluge", "flood")))
    assert [story.support for story in merged.breakouts()] == [11]
    assert len(advanced) == 5 * 36


def test_a_hidden_phrase_is_no_trend_and_nor_are_its_words(make_corpus):
    corpus = make_corpus(columns(chatter(36) + crowd(30, "harbour strike") + crowd(34, "harbour")), "other")
    assert (day(30), "harbour strike") in broke_out(explorer.trends(corpus))
    listed = corpus.with_words(explorer.WordList().hiding("Harbour strike"))
    assert broke_out(explorer.trends(listed)) == [(day(34), "harbour")]
    with pytest.raises(InputError, match="No document is selected"):
        explorer.trends(corpus.only([], "none"))


def test_everyday_words_and_the_calendar_are_no_trends_and_variants_are_one(make_corpus):
    posts = (
        chatter(50) + crowd(40, "Harbour strike, and the dockers") + crowd(42, "Happy Easter to all. Eggs")
    )
    posts += crowd(44, "On Veterans Day") + crowd(
        45, "It is Monday in February, #EarthDay2021 #FridayFeeling"
    )
    for today in range(50):
        posts += crowd(today, "coffee", 40) + crowd(today, "podcast") * (today % 7 == 0)
    result = explorer.trends(make_corpus(columns(posts)))
    [story] = result.breakouts()
    assert (story.date, {story.phrase, *story.variants}) == (day(40), {"Harbour strike", "dockers"})


def test_a_yearly_fixture_is_a_trend_only_once_or_when_it_doubles(make_corpus):
    posts = [post for post in chatter(430) if post[0] < 50 or post[0] > 360]
    posts += crowd(40, "pumpkins") + crowd(407, "pumpkins") + crowd(44, "flood", 15) + crowd(410, "flood", 40)
    result = explorer.trends(make_corpus(columns(posts), "other"))
    assert broke_out(result) == [(day(40), "pumpkins"), (day(44), "flood"), (day(410), "flood")]


def test_copies_and_reposts_add_support_but_earn_no_trust(make_corpus):
    early = [(34, "ada", "flood https://a.example/1"), (35, "ben", "flood https://a.example/2")]
    early += [(35, "cy", "RT @ada: flood"), (35, "dot", "flood!"), *[(35, "dot", str(n)) for n in range(7)]]
    result = explorer.trends(make_corpus(columns(chatter(37) + early + crowd(36, "flood")), "other"))
    assert result.hot[0].support == 29
    # 1 over the root of an author's posts in the two days before, which include two of chatter
    trust = {row["author"]: row["trust"] for row in result.leader_records()}
    assert trust == {"ada": round(3**-0.5, 2), "dot": round(10**-0.5, 2)}


def test_belief_links_are_the_phrases_beside_a_trusted_one(make_corpus):
    texts = {
        "bob": "Still, hang, cloud computing. Hadoop cluster",
        "ann": "cloud computing, hadoop",
        "cy": "hadoop",
    }
    posts = [(0, author, text) for author, text in [*texts.items(), ("ann", "hadoop, cloud computing")]]
    watch = explorer.trends(make_corpus(columns(posts), "other"), cycle="day").watch
    stream = watch.stream
    window = Window(watch.reader, stream.cycles[0])
    phrases = np.arange(len(window.keys))
    forms = [
        stream.index.forms[stream.index.tokens[a : a + n]]
        for a, n in zip(*window.spellings(phrases), strict=True)
    ]
    names = [" ".join(words).lower() for words in forms]
    links = window.links(phrases, np.array([names.index("cloud computing")]), np.array([0]))
    belief = {name: value for name, value in zip(names, links.belief(np.ones(2)), strict=True) if value}
    assert belief == {"still": 1, "hang": 1, "hadoop": 2, "cluster": 1, "hadoop cluster": 1}


def test_curves_and_evidence_show_the_posts_that_were_counted(led):
    then = led.at(day(60))
    [story] = [story for story in then.predicted if story.phrase == word("cloud", 60)]
    assert (story.outcome, story.broke_out) == ("came true", day(62))
    curve = then.curve(story)
    assert curve.dates[curve.now] == day(60)
    assert curve.support[curve.now - 1 : curve.now + 3] == [0, 3, 3, 23]
    assert (story.support, story.needed) == (3, curve.needed[curve.now])

    def authors(evidence):
        return sorted(led.corpus.index.table["authors"][evidence.rows].explode())

    assert authors(then.evidence(story)) == LEADERS["cloud"]
    assert authors(then.evidence(story, author="ben")) == ["ben"]
    assert len(then.evidence(story, date=day(62))) == 23
    assert story.leaders[0].phrases == (word("cloud", 56),)
    led_by_ada = led.corpus.index.table[then.lead_evidence(author="ada").rows]
    assert set(led_by_ada["authors"].explode()) == {"ada"} and str(led_by_ada["date"].max()) < day(60)
    assert {story.outcome for story in then.predicted} == {"came true", "missed"}
    assert {story.outcome for story in led.predicted} == {"open"}


def test_the_track_record_is_that_of_the_lists_shown(led):
    rows = [
        row for row in explorer.trends(led.corpus, at="all").records() if day(40) <= row["date"] <= day(74)
    ]
    hits = sum(row["outcome"] == "came true" for row in rows)
    assert record(led)["explorer"]["precision_at_10"] == pytest.approx(hits / 350)
    assert sum(band["predictions"] for band in led.calibration_records()) == len(rows)
    json.dumps([rows, led.backtest_records(), led.leader_records(), led.breakout_records()], allow_nan=False)


def test_a_few_outlets_stand_in_for_authors_and_count_more_than_once(make_corpus):
    posts = [
        (today, f"outlet{n % 6}", f"{word('chat', n % 5)}, {n}") for today in range(40) for n in range(36)
    ]
    posts += [(today, f"outlet{today % 6}", "virus") for today in range(0, 40, 2)]
    posts += [(35, f"outlet{n % 6}", f"virus, {n}") for n in range(24)]
    posts += [(37, "outlet0", f"sale, {n}") for n in range(40)]
    documents = columns(posts)
    documents["source"] = documents.pop("authors")
    result = explorer.trends(make_corpus(documents, "other"))
    assert broke_out(result) == [(day(35), "virus")]
    assert "6 sources" in result.note and result.repeats == 4


def test_verbs_qualifiers_and_passing_mentions_are_no_subjects(make_corpus):
    filler = "It is so. " * 30
    titles = {30: "Floods", 32: "It proposes and denies", 34: "It is so", 36: "It is so", 38: "It is so"}
    texts = {
        34: "There is a possession.",
        36: "It is an embargo. The embargo is on.",
        38: "We saw Richard {}.",
    }
    posts = chatter(40) + crowd(0, "It proposes that, and it denies that", 2)
    documents = {**columns(posts), "title": [""] * len(posts)}
    for today, title in titles.items():
        text = filler + texts.get(today, "")
        added = [(today, name, text.format(word("Mac", n))) for n, name in enumerate(CROWD[:25])]
        for name, values in {**columns(added), "title": [title] * 25}.items():
            documents[name] += [f"{today}{value}" for value in values] if name == "id" else values
    assert broke_out(explorer.trends(make_corpus(documents))) == [(day(30), "Floods"), (day(36), "embargo")]


def test_a_verb_is_a_name_where_it_is_capitalised_in_prose(make_corpus):
    posts = chatter(36) + crowd(1, "We must replace them") + crowd(32, "We must replace them")
    posts += crowd(34, "People cheer at Replace")
    [story] = explorer.trends(make_corpus(columns(posts))).breakouts()
    assert story.date == day(34) and "Replace" in (story.phrase, *story.variants)


def test_a_subject_breaks_out_in_a_corpus_that_grows(make_corpus):
    papers = [
        (year, word("chat", n % 5)) for year in range(2000, 2020) for n in range(5 if year < 2018 else 20)
    ]
    papers += [(2019, f"graphene, {n}") for n in range(8)]
    years, texts = zip(*papers, strict=True)
    authors = [word("Ito", n) for n in range(len(papers))]
    corpus = make_corpus({"date": list(map(str, years)), "authors": authors, "text": texts}, "other")
    assert broke_out(explorer.trends(corpus)) == [("2019-01-01", "graphene")]


def test_the_tab_opens_on_a_lively_date_and_names_an_unreadable_one(led):
    with offstage():
        page = unseen_page(led.corpus, {}, "trends")
        page.set({})
        assert page.result.date == day(79) and len(page.result.landmarks) == 12
        page.set({"date": "1999"})
        assert page.result.date == day(0)
        with pytest.raises(InputError, match="Cannot read the date"):
            page.set({"date": "2017-13-45"})


def test_the_report_stays_on_its_date_while_it_links_the_breakouts(led, tmp_path):
    report = explorer.report(led.corpus, tmp_path / "a.html", tabs=["trends"]).read_text()
    assert (
        f"As known on {day(79)}" in report and f"{led.predicted[0].phrase}, {day(77)} to {day(79)}" in report
    )


def test_papers_go_by_years_and_every_author_of_an_early_one_leads(make_corpus):
    papers = [
        (year, f"A{year}x{n}; B{n}", word("chat", n % 8)) for year in range(2000, 2020) for n in range(40)
    ]
    papers += [(2014, "Ito; Okafor; Silva; Novak; Haas; Roy; Berg", "graphene")]
    papers += [(2015, f"C{n}", f"graphene, {n}") for n in range(12)]
    years, authors, texts = zip(*papers, strict=True)
    result = explorer.trends(
        make_corpus({"date": list(map(str, years)), "authors": authors, "text": texts}, "other")
    )
    assert broke_out(result) == [("2015-01-01", "graphene")]
    assert result.lively_date == "2015-01-01" and "2010 to 2016" in result.verdict
    assert len({row["author"] for row in result.leader_records()}) == 7


@pytest.mark.parametrize("options", [{"domains": "fuzzy"}, {"domains": "hierarchical"}])
def test_other_rules_find_the_leaders_too(led, options):
    result = explorer.trends(led.corpus.where(until=day(50)), forecast="trust", **options)
    assert result.predicted[0].phrase == word("cloud", 50)
    assert {leader.name for leader in result.predicted[0].leaders} == set(LEADERS["cloud"])


def test_a_window_of_one_day_counts_that_day_alone(led):
    result = explorer.trends(led.corpus.where(until=day(40)), window=1)
    assert [(story.phrase, story.support) for story in result.breakouts(last=1)] == [(word("cloud", 38), 20)]


def test_in_a_weekly_rhythm_the_outlook_is_what_then_happens(make_corpus):
    posts = [post for today in range(48) for post in crowd(today, "coffee", 10 + 3 * (today % 7))]
    watch = Watch(Stream(make_corpus(columns(posts), "other")))
    watch.words.make_room()
    sights = [watch._observe(cycle) for cycle in watch.remaining()]
    coming, bars = watch.history.outlook(sights[42].window.cycle, sights[42].pool)
    assert coming == pytest.approx([sight.watched.totals[0] for sight in sights[43:]])
    assert bars == pytest.approx(np.array([sight.pool.bar for sight in sights[43:]]), abs=2)
    assert np.ptp(bars) > 10


@pytest.mark.parametrize("options", [{"window": 30, "horizon": 1}, {"window": 1, "horizon": 30}])
def test_the_longest_window_and_horizon_give_chances(make_corpus, options):
    result = explorer.trends(make_corpus(columns(chatter(36)), "other"), **options)
    assert result.predicted and all(0 <= story.score <= 1 for story in result.predicted)


def test_hot_can_mean_among_the_most_used(make_corpus):
    result = explorer.trends(make_corpus(columns(chatter(12) + crowd(10, "flood")), "other"), hot="frequent")
    assert broke_out(result) == [(day(10), "flood")]
    assert len(result.hot) == 31


@pytest.mark.parametrize(
    "documents, cause",
    [
        ({"text": ["a", "b", "c"], "authors": ["x", "y", "z"]}, "date column"),
        ({"text": ["a", "b", "c"], "date": [day(0)] * 3}, "author or source column"),
        ({"text": ["a", "b", "c"], "date": [day(0)] * 3, "authors": ["x", "y", "x"]}, "have 2"),
    ],
)
def test_a_missing_column_is_named(make_corpus, documents, cause):
    with pytest.raises(InputError, match=cause):
        explorer.trends(make_corpus(documents, "other"))


@pytest.mark.parametrize(
    "dates", [[day(0)] * 3, ["1901-01-01", day(0), day(1)], [day(0), day(1), day(40), None]]
)
def test_tiny_and_gappy_corpora_say_what_they_lack(make_corpus, dates):
    texts = ["!", "alpha", "beta", "gamma"][: len(dates)]
    result = explorer.trends(
        make_corpus({"text": texts, "date": dates, "authors": list("wxyz")[: len(dates)]})
    )
    assert (
        result.records() == result.backtest_records() == result.leader_records() == result.breakouts() == []
    )
    assert "too few for a forecast" in result.note and "no track record" in result.verdict
    assert ("1 without a date" in result.note) == (None in dates)


def test_dates_to_replay(led):
    assert led.at("2021-02").date == "2021-02-28" and led.at(2030).date == day(79)
    with pytest.raises(InputError, match="begin on 2021-01-01"):
        led.at("2020-12-31")
    with pytest.raises(InputError, match="Cannot read the date"):
        led.at("soon")
