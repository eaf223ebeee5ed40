import asyncio
import csv
import io
import json
import zipfile
from xml.etree import ElementTree

import ipywidgets
import networkx as nx
import numpy as np
import pytest
from PIL import Image

import explorer
from explorer.errors import NOTHING_SELECTED, InputError
from explorer.export import graphs
from explorer.export.charts import ChartPicture
from explorer.export.figures import CloudPicture
from explorer.views import chart
from explorer.views.cloud import lay_out
from explorer.views.network import Network
from explorer.views.offstage import drawn_parts, offstage, picture_of, unseen_page
from tests.news import news
from tests.test_counts import VIEWS

ODD = 'a <b> & "$x^2$" %{y}'


@pytest.fixture(scope="module")
def corpus(make_corpus):
    return make_corpus(news())


@pytest.fixture(scope="module")
def results(corpus):
    return {
        "topics": explorer.topics(corpus),
        "neighbours": explorer.neighbours(corpus, "Maria Lopez"),
        "evolution": explorer.evolution(corpus, by="source"),
        "compare": explorer.compare(corpus.where(sources="post"), corpus.where(sources="herald")),
        "communities": explorer.communities(corpus, "strike"),
        "categories": explorer.categories(corpus, "strike, rocket"),
        "keywords": explorer.keywords(corpus),
        "document": explorer.keywords(news()["text"][0]),
        "trends": explorer.trends(corpus),
    }


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def rows(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def test_every_network_comes_back_from_gexf_and_graphml(results, tmp_path):
    for name, result in results.items():
        weights = sorted(weight for *_, weight in result.graph.edges(data="weight", default=1))
        for ending, read in ("gexf", nx.read_gexf), ("graphml", nx.read_graphml):
            graph = read(explorer.save(result, tmp_path / f"{name}.{ending}"))
            assert sorted(label for _, label in graph.nodes(data="label")) == sorted(
                about.get("label", node).strip() for node, about in result.graph.nodes.items()
            )
            assert sorted(weight for *_, weight in graph.edges(data="weight", default=1)) == pytest.approx(
                weights
            )


@pytest.mark.parametrize(
    ("write", "read"), [(graphs.gexf_file, nx.read_gexf), (graphs.graphml_file, nx.read_graphml)]
)
def test_odd_keys_and_values_survive(write, read):
    graph = nx.Graph()
    graph.add_node(("author", "a\x01"), label=f"{ODD}\x0b!", score=1, topics=[1, 2], gap=None)
    graph.add_node(("author", "a\x02"), score=np.float32(0.5), topics=[])
    graph.add_edge(*graph, weight=np.int64(3))
    back = read(io.BytesIO(write(graph)))
    first, second = back.nodes.values()
    assert (first["label"], first["topics"], first["score"], second["score"]) == (f"{ODD} !", "1; 2", 1, 0.5)
    assert [weight for *_, weight in back.edges(data="weight")] == [3]


def test_vosviewer_gets_quoted_labels_and_no_network_that_it_would_refuse():
    graph = nx.path_graph(["Lee, Ann", "a; b", 'the "c"', "<i>d</i>", *range(1_000)])
    nx.set_node_attributes(graph, {node: at for at, node in enumerate(graph)}, "community")
    lines = zipfile.ZipFile(io.BytesIO(graphs.vosviewer_zip(graph))).read("map.txt").decode().splitlines()
    assert lines[1:4] == ['1\t"Lee, Ann"\t1', '2\t"a; b"\t2', '3\t"the ""c"""\t3']
    assert lines[4] == '4\t"＜i＞d＜/i＞"\t4' and lines[-1] == '1004\t"999"\t1000'
    for small in (nx.path_graph(2), nx.empty_graph(5)):
        with pytest.raises(InputError, match="three nodes and an edge"):
            graphs.vosviewer_json(small)


def test_vosviewer_files_agree_and_cluster_by_topic(results, tmp_path):
    found = results["topics"]
    archive = zipfile.ZipFile(explorer.save(found, tmp_path / "vosviewer.zip"))
    items, links = (
        list(csv.reader(archive.read(name).decode().splitlines(), "excel-tab"))
        for name in ("map.txt", "network.txt")
    )
    assert items[0] == ["id", "label", "cluster"]
    clusters, labels = {label: cluster for _, label, cluster in items[1:]}, {one[0]: one[1] for one in items}
    assert clusters["Maria Lopez"] == clusters["Lisbon"] != clusters["Oslo"]
    label = dict(found.graph.nodes(data="label"))
    assert {(labels[a], labels[b]): float(strength) for a, b, strength in links} == pytest.approx(
        {(label[a], label[b]): weight for a, b, weight in found.graph.edges(data="weight")}, abs=1e-4
    )
    network = json.loads(archive.read("network.json"))["network"]
    assert [[str(value) for value in link.values()] for link in network["links"]] == links


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("topics", {}, {"Maria Lopez", "Canberra", "Person"}),
        ("topics", {"figure": 2, "item": 2}, {"Peter Walsh", "rocket"}),
        ("neighbours", {}, {"Around Maria Lopez", "Lisbon"}),
        ("evolution", {}, {"herald", "Feb", "Documents"}),
        ("evolution", {"view": "table", "measure": "share"}, {"Topics by source", "courier"}),
        ("compare", {"figure": 2}, {"In both"}),
        ("communities", {"view": "statistics"}, {"Popular across communities"}),
        ("categories", {"view": "source"}, {"Unassigned", "100%", "herald"}),
        ("keywords", {}, {"Key phrases of 55 documents"}),
        ("document", {"figure": 3}, {"Rank"}),
    ],
)
def test_figures_hold_their_words_as_text(results, tmp_path, name, options, expected):
    assert expected <= set(
        texts(explorer.save(results[name], tmp_path / "figure.svg", **options).read_bytes())
    )


def test_png_is_print_quality_and_the_same_each_time(results, tmp_path):
    first, second = (explorer.save(results["topics"], tmp_path / name) for name in ("1.png", "2.png"))
    assert first.read_bytes() == second.read_bytes()
    with Image.open(first) as image:
        assert image.width > 2400 and round(image.info["dpi"][0]) == 300
        assert (213, 94, 0) in {colour for _, colour in image.convert("RGB").getcolors(10**6)}  # a person


def test_a_charts_numbers_are_the_results(results, tmp_path):
    found = results["evolution"]
    saved = rows(explorer.save(found, tmp_path / "cells.csv", what="numbers", figure=2))
    assert {(row["series"], row["label"]): (int(row["value"]), int(row["total"])) for row in saved} == {
        (record["source"], record["period"]): (record["documents"], record["total"])
        for record in found.records()
        if record["topic"] == 1
    }


def test_no_exported_graph_or_table_has_the_cut_labels_of_a_drawing(make_corpus):
    columns = news()
    body = "Harbour Union Of Northern Atlantic Dockworkers"
    columns["text"] = [text.replace("Harbour Union", body) for text in columns["text"]]
    columns["source"] = [
        f"The {name} and advertiser of the northern harbour towns" for name in columns["source"]
    ]
    columns["title"] = [text.partition(".")[0] for text in columns["text"]]
    corpus, cut = make_corpus(columns), set()
    for tab, settings in VIEWS:
        with offstage():
            page = unseen_page(corpus, {}, tab)
            page.set(settings)
            if settings.get("view") == "clouds":
                page.show_community(0)
        for part in drawn_parts(page):
            picture = picture_of(part)
            assert "…" not in picture.numbers().write_csv(), part.title
            if isinstance(part, Network):
                file = graphs.gexf_file(part.graph)
                assert "…" not in file.decode()
                assert all(label for _, label in nx.read_gexf(io.BytesIO(file)).nodes(data="label"))
            cut |= {tab for text in picture.texts() if "…" in text}
    assert cut >= {"topics", "evolution", "communities"}


def test_stacked_bars_stand_on_each_other_and_users_text_stays_text():
    names = [chart.plain(ODD), "b"]
    bars = [
        {"type": "bar", "name": name, "x": names, "y": y}
        for name, y in zip(names, ([1, 2], [3, 4]), strict=True)
    ]
    picture = ChartPicture(ODD, chart.figure(*bars, barmode="stack"))
    [axes] = picture.draw({}).axes
    assert [(bar.get_y(), bar.get_height()) for bar in axes.patches] == [(0, 1), (0, 2), (1, 3), (2, 4)]
    assert texts(picture.svg()).count(ODD) == 3
    assert picture.numbers().row(0) == (ODD, ODD, 1)


def test_letters_that_no_font_has_are_named_and_stay_in_the_svg():
    picture = CloudPicture("", lay_out({"plain": 2, "\U000f0000": 1}), (420, 220))
    assert "\U000f0000" in picture.lacking and "\U000f0000" in texts(picture.svg())
    assert not CloudPicture("", lay_out({"Größe": 2, "Москва": 1}), (420, 220)).lacking


def test_saving_works_inside_a_kernels_event_loop_and_leaves_no_widget(results, tmp_path):
    async def cell():
        return explorer.save(results["topics"], tmp_path / "figure.svg", top=1)

    before = len(ipywidgets.widgets.widget._instances)
    assert "The main names of 1 topic" in texts(asyncio.run(cell()).read_bytes())
    assert len(ipywidgets.widgets.widget._instances) == before


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.pdf", {}, "must end in one of .csv"),
        ("a.svg", {"what": "documents"}, "must end in one of .csv, .xlsx"),
        ("a.csv", {"what": "backtest"}, "Choose one of: results"),
        ("a.svg", {"figure": 3}, "no figure 3. This view has 1: "),
        ("a.svg", {"item": 9}, "no item 9"),
        ("a.svg", {"colour": "red"}, "no setting “colour”"),
        ("a.svg", {"view": "round"}, "not a possible value"),
    ],
)
def test_a_wrong_request_names_its_cause_and_writes_nothing(results, tmp_path, name, options, message):
    with pytest.raises(InputError, match=message):
        explorer.save(results["topics"], tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_an_empty_selection_has_no_figure_and_says_so(results, tmp_path):
    nothing = results["topics"].corpus.where(query="zeppelin")
    for result in explorer.categories(nothing, "strike, rocket"), explorer.topics(nothing):
        with pytest.raises(InputError, match=NOTHING_SELECTED):
            explorer.save(result, tmp_path / "figure.svg")
