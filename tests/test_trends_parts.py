"""The mechanism's parts, against the source's examples and against brute force."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csc_array, csr_array

from explorer.corpus.periods import period_numbers, period_starts
from explorer.errors import InputError
from explorer.methods.trends import baselines
from explorer.methods.trends.backtest import average_precision, block_bootstrap
from explorer.methods.trends.domains import cosines_of, memberships
from explorer.methods.trends.forecast import Forecast
from explorer.methods.trends.memory import KEY, Tally
from explorer.methods.trends.phrases import spans
from explorer.methods.trends.settings import checked, natural_cycle
from explorer.methods.trends.signals import SIGNALS
from explorer.methods.trends.trust import Ledger, Links, pair
from explorer.methods.trends.window import concepts, stories
from explorer.methods.trends.words import NOUN, OTHER, TAG_ROLES

BOB, ANN = 0, 1
CLOUD, AWS = 0, 1
HADOOP = 2  # among Bob's seven candidates, "the hang" being counted as "hang"
PAIRS = pair([CLOUD, AWS, CLOUD, AWS], np.array([BOB, BOB, ANN, ANN]))
MATES = csr_array(np.array([[0.0, 1], [1, 0]]))
NOTHING = np.empty(0, KEY)


def candidates(words, tags):
    roles = np.array([TAG_ROLES.get(tag, OTHER) for tag in tags], np.uint8)
    starts, lengths, *_ = spans(np.zeros(len(words), KEY), roles, np.zeros(len(words), bool))
    return [
        " ".join(words[a : a + n]) for a, n in zip(starts, lengths, strict=True) if roles[a + n - 1] == NOUN
    ]


def test_the_example_sentence_gives_its_eight_candidates():
    """The source lists "the hang" beside "hang". Here a determiner makes no other phrase."""
    text = "Still getting the hang of cloud computing . Looking into hadoop cluster maintenance ."
    tags = "ADV VERB DET NOUN ADP NOUN NOUN PUNCT VERB ADP NOUN NOUN NOUN PUNCT"
    eight = ["hang", "the hang", "hadoop", "cluster", "maintenance"]
    eight += ["hadoop cluster", "cluster maintenance", "hadoop cluster maintenance"]
    trusted = {"cloud", "computing", "cloud computing"}
    found = set(candidates(text.split(), tags.split()))
    assert found == {phrase.removeprefix("the ") for phrase in eight} | trusted


def test_a_candidate_ends_in_a_noun_and_has_at_most_four_words():
    found = candidates(list("abcdef"), ["ADJ", "NOUN", "ADJ", "NOUN", "NOUN", "ADJ"])
    assert set(found) == {"a b", "b", "a b c d", "b c d", "c d", "d", "b c d e", "c d e", "d e", "e"}


def staked_on_hadoop(**options):
    ledger = Ledger(**options)
    ledger.credit(pair([CLOUD, CLOUD], np.array([BOB, ANN])), np.array([1, 4]) ** -0.5, MATES)
    used = csr_array(np.array([[1] * 7, np.arange(7) == HADOOP], np.float32))
    links = Links(pair([CLOUD, CLOUD], np.array([BOB, ANN])), np.arange(7, dtype=KEY), used)
    return ledger, links, ledger.predict(0, links)


def test_the_worked_trust_example():
    ledger, links, belief = staked_on_hadoop()
    assert ledger.trust[PAIRS] == pytest.approx([1, 0.2, 0.5, 0.1])
    assert belief.tolist() == [1, 1, 1.5, 1, 1, 1, 1]
    ledger.predict(1, links)  # it is still open, so nothing more is staked
    assert ledger.stakes.rows[["cycle", "candidate"]].tolist() == [(0, HADOOP)] * 2
    ledger.settle(4, 5, NOTHING, MATES)
    assert ledger.trust[PAIRS] == pytest.approx([1, 0.2, 0.5, 0.1])
    for cycle in 5, 6:
        ledger.settle(cycle, 5, NOTHING, MATES)
        assert ledger.trust[PAIRS] == pytest.approx([0.6667, 0.1333, 0.3333, 0.0667], abs=1e-4)


def test_a_prediction_that_comes_true_pays_each_pair_its_share():
    ledger, *_ = staked_on_hadoop()
    ledger.settle(5, 5, np.array([HADOOP], KEY), MATES)
    assert ledger.trust[PAIRS] == pytest.approx([5 / 3, 1 / 3, 5 / 6, 1 / 6])


@pytest.mark.parametrize(
    "options, trust",
    [({"spill": 0}, [2 / 3, 0, 1 / 3, 0]), ({"penalty": 0}, [1, 0.2, 0.5, 0.1]), ({"penalty": 9}, [0] * 4)],
)
def test_ablations_and_the_floor_of_zero(options, trust):
    ledger, *_ = staked_on_hadoop(**options)
    ledger.settle(5, 5, NOTHING, MATES)
    assert ledger.trust[PAIRS] == pytest.approx(trust)


def test_san_antonio_absorbs_antonio():
    support, phrases = (
        np.array([14_585, 2_855, 2_385, 900, 20]),
        np.arange(5),
    )  # the last is "san" + the fourth
    kept = concepts(
        phrases, np.array([1, 1, 2, 1, 2]), np.array([0, 1, 0, 3, 0]), np.array([0, 1, 1, 3, 3]), support
    )
    assert kept.tolist() == [True, False, True, True, False]


@given(st.lists(st.lists(st.tuples(st.integers(0, 6), st.integers(-3, 3)), max_size=6), max_size=6))
def test_a_tally_is_a_dictionary_of_amounts_above_zero(rounds):
    tally, expected = Tally(), np.zeros(7)
    for changes in rounds:
        keys, amounts = np.array(changes, int).reshape(-1, 2).T
        tally.fade(0.5)
        tally.add(keys.astype(KEY), amounts)
        expected = np.maximum(expected / 2 + np.bincount(keys, amounts, 7), 0)
    assert tally[np.arange(7, dtype=KEY)].tolist() == expected.tolist()


@pytest.mark.parametrize("rule", ["kmeans", "hierarchical", "fuzzy"])
def test_domains_recover_groups_that_share_posts(rule):
    groups = np.arange(18) % 3
    chances = np.where((np.arange(300) % 3)[:, None] == groups, 0.4, 0.02)
    posts = csc_array((np.random.default_rng(0).random(chances.shape) < chances).astype(float))
    members = memberships(cosines_of(posts), rule)
    assert ((members @ members.T > 0.5) == (groups[:, None] == groups)).all()


def test_a_fuzzy_domain_can_share_a_phrase():
    posts = csc_array(np.array([[1, 1, 0, 0, 1]] * 9 + [[0, 0, 1, 1, 1]] * 9, float))
    members = memberships(cosines_of(posts), "fuzzy")
    assert members[4] == pytest.approx([0.5, 0.5], abs=0.3)
    assert members[:4].max(axis=1).min() > 0.9


def test_variants_fold_under_the_better_ranked_phrase():
    posts = [[1, 1, 0, 0], [1, 1, 0, 0], [1, 0, 1, 0], [0, 0, 1, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
    held = csc_array(np.array(posts, float))
    assert stories(held, np.array([1, 2, 0, 3]), 9).tolist() == [0, 1, 0, 3]
    assert stories(held, np.array([1, 2, 0, 3]), 2).tolist() == [0, 1, 0]


@given(st.lists(st.integers(0, 8), min_size=2, max_size=7))
def test_bursts_match_the_cheapest_of_all_state_sequences(posts):
    base = (sum(posts[1:]) + 0.5) / (20 * len(posts[1:]) + 1)
    rates, cheapest = (base, min(2 * base, (1 + base) / 2)), [math.inf, math.inf]
    for states in itertools.product((0, 1), repeat=len(posts)):
        cost = math.log(len(posts)) * sum(b > a for a, b in itertools.pairwise((0, *states)))
        for state, held in zip(states, posts[::-1], strict=True):
            cost -= held * math.log(rates[state]) + (20 - held) * math.log(1 - rates[state])
        cheapest[states[-1]] = min(cheapest[states[-1]], cost)
    [score] = baselines.burst(np.array(posts)[:, None], np.full(len(posts), 20))
    assert score == pytest.approx(cheapest[0] - cheapest[1])


def test_growth_and_z_score():
    authors = np.array([[11], [1], [3], [1], [3]])
    assert baselines.growth(authors) == pytest.approx([12 / (5 / 3 + 1)])
    assert baselines.z_score(authors) == pytest.approx([4.5])


def test_average_precision_matches_scikit_learn_and_an_abstention_finds_nothing():
    from sklearn.metrics import average_precision_score

    random = np.random.default_rng(0)
    scores, came_true = random.integers(1, 9, 200), random.random(200) < 0.2
    assert average_precision(scores, came_true) == pytest.approx(average_precision_score(came_true, scores))
    assert average_precision(np.array([2, 0, 0]), np.array([True, True, False])) == 0.5


def test_the_bootstrap_widens_for_runs_of_equal_outcomes():
    values = np.random.default_rng(0).normal(size=(400, 1))
    assert block_bootstrap(values, 10).std() == pytest.approx(400**-0.5, rel=0.25)
    assert block_bootstrap(values[:80].repeat(5, axis=0), 10).std() == pytest.approx(80**-0.5, rel=0.3)


def test_the_forecast_learns_true_chances_and_its_twin_does_not_see_trust():
    random, forecast = np.random.default_rng(0), Forecast()
    for cycle in range(120):
        signals = random.normal(size=(300, SIGNALS)).astype(np.float32)
        signals[:, :2] = 0
        truth = 1 / (1 + np.exp(2 - 2 * signals[:, -1]))
        forecast.learn(cycle, signals, 2.0 * (random.random(300) < truth))
    with_trust, without = forecast.chance(forecast.odds(signals))
    assert np.abs(with_trust - truth).mean() < 0.04
    assert abs(np.corrcoef(without, truth)[0, 1]) < 0.15


@pytest.mark.parametrize(
    "start, step, count, each, cycle",
    [
        ("2021-01-01T00", 1, 72, 30, "hour"),
        ("2021-01-01T00", 1, 2000, 30, "day"),
        ("2021-01-01", 1, 5, 100, "day"),
        ("2021-01-01", 1, 60, 3, "day"),
        ("2021-01-01", 1, 700, 5, "week"),
        ("2001-01-01", 1, 4000, 1, "month"),
        ("2021-01", 1, 12, 50, "month"),
        ("1990-01", 1, 360, 5, "year"),
        ("2015", 1, 6, 500, "year"),
        ("2021-01-04", 7, 12, 50, "week"),
    ],
)
def test_the_cycle_follows_the_rate_and_the_precision_of_the_dates(start, step, count, each, cycle):
    dates = (np.datetime64(start) + step * np.arange(count)).astype("datetime64[us]").repeat(each)
    assert natural_cycle(dates) == cycle


def test_weeks_begin_on_monday_also_before_1970():
    dates = np.array(["2024-03-03T23:59", "2024-03-04", "1969-12-28"], "datetime64[us]")
    mondays = period_starts(period_numbers(dates, "week"), "week")
    assert mondays.astype("M8[D]").astype(str).tolist() == ["2024-02-26", "2024-03-04", "1969-12-22"]


@pytest.mark.parametrize(
    "option",
    [{"window": 0}, {"horizon": 2.5}, {"rise": 1}, {"rise": math.nan}, {"hot": "x"}, {"min_authors": 1}],
)
def test_a_bad_option_is_named(option):
    with pytest.raises(InputError, match=next(iter(option))):
        checked(**option)
