"""Small cases that other tools are known to get wrong, followed from the page to the export."""

import polars as pl

import explorer
from explorer.corpus.wordlist import WordList
from explorer.views.offstage import drawn_parts, offstage, picture_of, unseen_page
from tests.themes import themed


def drawn(corpus, tab, state=None, **settings):
    with offstage():
        page = unseen_page(corpus, state or {}, tab)
        page.set(settings)
    return page


def saved(result, folder, what="results"):
    return pl.read_csv(explorer.save(result, folder / "saved.csv", what=what))


def test_the_latest_months_are_on_the_chart(make_corpus):
    dates = [f"{2019 + month // 12}-{month % 12 + 1:02}-15 05:30:00+00:00" for month in range(4, 52)]
    page = drawn(make_corpus({"text": ["harbour strike"] * 48, "date": dates}), "evolution", period="month")
    [bars] = page.charts.upper.chart.figure.data
    assert (len(bars.x), bars.x[-1], sum(bars.y)) == (48, "2023-04", 48)


def test_categories_stand_in_the_order_typed_each_with_its_own_words(make_corpus, tmp_path):
    columns = themed({"sport": 10, "health": 30, "business": 20}, naming=1)
    page = drawn(make_corpus(columns), "categories", names="sport, health, business")
    table = saved(page.result, tmp_path)
    assert table.select("category", "documents").rows() == [("sport", 10), ("health", 30), ("business", 20)]
    assert [item.label for item in page.list.items[:3]] == table["category"].to_list()
    for cloud, (name, phrases) in zip(drawn_parts(page), table["category", "phrases"].rows(), strict=True):
        own = " ".join(text for text in columns["text"] if name in text).lower()
        assert cloud.title == name and cloud.words[0].word in phrases
        assert all(phrase.lower() in own for phrase in phrases.split("; "))


def test_equal_posts_get_equal_results_and_the_rest_can_be_listed(make_corpus):
    corpus = make_corpus(["Good morning. Good morning."] * 20 + ["Bus and train fares rise."] * 20)
    for result in (explorer.topics(corpus), explorer.categories(corpus, "fares")):
        columns = pl.DataFrame(result.assignments())
        assert columns[:20].n_unique() == columns[20:].n_unique() == 1
    page = drawn(corpus, "categories", names="fares")
    assert [item.value for item in page.list.items] == ["20 · 50%", "20 · 50%"]
    page.list.on_click("")
    assert sorted(page.session.evidence.rows) == list(range(20))


def test_a_topic_has_one_id_and_label_in_the_chart_python_and_the_csv(make_corpus, tmp_path):
    texts = ["violin cello concert"] * 5 + ["wheat barley harvest"] * 20 + ["comet orbit telescope"] * 10
    corpus = make_corpus({"text": texts, "date": ["2024-01-05"] * 35})
    found = explorer.topics(corpus)
    topics = [(topic.id, topic.label, len(topic.rows)) for topic in found.topics]
    assert sorted(size for *_, size in topics) == [5, 10, 20]
    assert saved(found, tmp_path).select("id", "label", "documents").rows() == topics
    assert [(item.key, item.label, int(item.value)) for item in drawn(corpus, "topics").list.items] == topics
    cells = picture_of(drawn(corpus, "evolution").charts.lower.chart).numbers()
    assert cells["series", "value"].rows() == [(f"{number}. {label}", size) for number, label, size in topics]


def test_a_stop_word_with_an_apostrophe_leaves_every_view(make_corpus):
    texts = [f"{start} plant {what}." for start in ("We'll", "We’ll") for what in ("trees", "hedges", "oaks")]
    corpus = make_corpus(texts).with_words(WordList.parse("we'll"))
    for tab, settings in {"topics": {}, "communities": {"query": "plant"}, "keywords": {}}.items():
        shown = " ".join(
            text for part in drawn_parts(drawn(corpus, tab, **settings)) for text in picture_of(part).texts()
        )
        assert "trees" in shown and "ll" not in shown and "we" not in shown.lower()


def test_a_share_is_of_the_whole_week_or_month(make_corpus):
    columns = {"text": ["A flood came.", *["It was dry."] * 9], "date": ["2024-03-04", *["2024-03-05"] * 9]}
    corpus = make_corpus(columns)
    for period in ("week", "month"):
        page = drawn(corpus, "evolution", {"query": "flood"}, period=period, measure="share")
        numbers = picture_of(page.charts.upper.chart).numbers()
        assert numbers["value", "documents", "total"].rows() == [(0.1, 1, 10)]


def test_each_bar_lists_its_own_stories_every_time(make_corpus):
    texts = ["flood closes bridge", "flood hits farms", "flood aid agreed", "sunny again"]
    corpus = make_corpus({"text": texts, "date": ["2024-01-10", "2024-02-10", "2024-02-11", "2024-02-12"]})
    page = drawn(corpus, "evolution", {"query": "flood"}, period="month")
    for bar, rows in ((0, [0]), (1, [1, 2]), (0, [0])):
        page.charts.upper.chart.on_click(0, bar)
        assert page.session.evidence.rows.tolist() == rows
        assert page.charts.upper.chart.figure.data[0].y[bar] == len(rows)
