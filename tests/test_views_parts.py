import asyncio
import itertools
import threading

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markupsafe import Markup
from numba import njit

from explorer import progress
from explorer.errors import InputError
from explorer.views import chart
from explorer.views.cloud import Cloud, font, lay_out
from explorer.views.job import COMPILING, Job
from explorer.views.network import MOST_NODES, Network
from explorer.views.part import Html, html_button
from explorer.views.placement import place
from explorer.views.ranking import Item, Ranking
from explorer.views.state import from_address, to_address

TAG = '<img src=x onerror="alert(1)">'


@settings(max_examples=25)
@given(st.integers(1, 90), st.sampled_from([0, 0.03, 0.2, 1]), st.integers(0, 99))
def test_placed_boxes_stay_inside_the_picture_and_off_each_other(count, density, seed):
    hops = nx.floyd_warshall_numpy(nx.gnp_random_graph(count, density, seed))
    boxes = np.random.default_rng(seed).uniform([15, 25], [190, 45], (count, 2))
    centres, room = place(hops, boxes, (720, 400))
    assert (centres - boxes / 2 >= -1e-6).all() and (centres + boxes / 2 <= room + 1e-6).all()
    for a, b in itertools.combinations(range(count), 2):
        assert (np.abs(centres[a] - centres[b]) >= (boxes[a] + boxes[b]) / 2).any()
    assert (place(hops, boxes, (720, 400))[0] == centres).all()


def test_linked_nodes_are_placed_together():
    hops = nx.floyd_warshall_numpy(nx.connected_caveman_graph(6, 5))
    centres, room = place(hops, np.tile([60.0, 32.0], (30, 1)), (720, 400))
    distances = np.linalg.norm(centres[:, None] - centres, axis=2)
    assert tuple(room) == (720, 400)
    assert distances[hops == 1].mean() < distances[hops != 1].mean() / 2.5


def test_a_network_keeps_what_it_drew_and_leaves_the_given_graph_alone():
    graph, network = nx.Graph([("a", "b", {"weight": 1}), ("b", "c", {"weight": 9})]), Network()
    network.show(graph, title=TAG)
    assert graph.nodes["a"] == {}
    assert [width for *_, width in network.graph.edges(data="width")] == [1.2, 4.5]
    assert network.graph.nodes["a"]["x"] == network.positions.centres["a"][0]
    assert "<img" not in network.children[0].markup


def test_a_network_too_large_to_draw_says_so():
    network = Network()
    network.show(nx.relabel_nodes(nx.path_graph(MOST_NODES + 5), str))
    assert len(network.graph) == MOST_NODES
    assert f"first {MOST_NODES} of {MOST_NODES + 5}" in network.children[0].markup


def test_cloud_words_grow_with_their_weight_and_do_not_touch():
    weights = {f"{'word' * (1 + rank % 3)}{rank}": 1 / (1 + rank) for rank in range(20)}
    words = lay_out(weights)
    assert [word.word for word in words] == list(weights) and words == lay_out(weights)
    assert [word.size for word in words] == sorted((word.size for word in words), reverse=True)
    covered = np.zeros((220, 420), int)
    for word in words:
        ink, (left, top) = font(word.size).getmask2(word.text, anchor="ls")
        patch = np.array(ink).reshape(ink.size[::-1]) > 0
        covered[word.y + top :, word.x + left :][: len(patch), : patch.shape[1]] += patch
    assert covered.max() == 1


def test_a_cloud_takes_any_word_and_any_weight():
    odd = {"東京": 3, "大阪": 3, "مرحبا": 2, "two\nlines": 2, "x" * 500: 5, TAG: 1}
    heard = []
    cloud = Cloud(heard.append)
    cloud.show(odd | {"none": 0, "nan": float("nan"), " ": 4, "minus": -1}, title=TAG)
    assert {word.word for word in cloud.words} == set(odd)
    assert next(word for word in cloud.words if word.word == "東京").width >= 2 * cloud.words[1].size
    assert "<img" not in cloud.markup
    cloud.receive({"key": "word:東京"})
    cloud.receive({"key": "word:none"})
    assert heard == ["東京"]
    assert lay_out({}) == []


@pytest.mark.parametrize("columns", [(), ("Name", TAG)])
def test_a_ranking_shows_text_as_text_and_ignores_clicks_on_a_replaced_list(columns):
    heard = []
    ranking = Ranking(heard.append, title=TAG, columns=columns)
    ranking.show([Item((1, 2), TAG, TAG, TAG, tip=TAG, cells=[TAG])])
    assert "<img" not in ranking.markup
    ranking.receive({"key": "pick:1-0"})
    ranking.show([Item("other", "other")])
    ranking.receive({"key": "pick:1-0"})
    assert heard == [(1, 2)]


def test_html_escapes_plain_text_and_reports_a_failed_click():
    def refuse():
        raise InputError("No.")

    part, sent = Html(TAG, actions={"go": refuse}), []
    assert Markup(part.markup).unescape() == TAG != part.markup
    part.send = sent.append
    part._handle_custom_msg({"key": "go"}, [])
    assert sent == [{"error": "No."}]


def test_chart_text_holds_no_tag_or_template():
    assert chart.plain("<b>R&D</b> %{x}") == "&lt;b&gt;R&amp;D&lt;/b&gt; %&#123;x}"


def test_a_newer_request_stops_the_older_one():
    heard, started, replaced = [], threading.Event(), threading.Event()

    def slow():
        started.set()
        replaced.wait()
        progress.report("Still going")
        heard.append("went on")

    async def ask_three_times():
        ended = asyncio.Event()
        job = Job(on_error=heard.append, on_end=ended.set)
        job.start(slow, heard.append)
        started.wait()
        job.start(lambda: "second", heard.append)
        job.start(lambda: "third", heard.append)
        replaced.set()
        await ended.wait()

    asyncio.run(ask_three_times())
    assert heard == ["third"]


@given(
    st.dictionaries(
        st.sampled_from(["query", "sources", "topics.top"]),
        st.text() | st.sampled_from(["12", "null", "NaN", '"a b"']) | st.integers() | st.lists(st.text()),
    )
)
def test_a_state_comes_back_from_its_address_without_the_token(state):
    assert from_address(f"token=secret&{to_address(state)}") == state


def test_a_job_says_when_it_waits_for_the_compiler():
    heard, double = [], njit(lambda number: 2 * number)
    job = Job(on_error=heard.append, on_progress=lambda stage, *_: heard.append(stage))
    for _ in range(2):
        job.start(lambda: double(21), heard.append)
    assert heard == [COMPILING, 42, 42]


def test_a_button_escapes_its_text_and_says_what_is_false_only_to_screen_readers():
    assert html_button("<a>", 'go:"', "", title="", disabled=False, aria_pressed=False) == (
        '<button data-key="go:&#34;" aria-pressed="false">&lt;a&gt;</button>'
    )
