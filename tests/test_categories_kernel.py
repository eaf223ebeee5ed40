"""The kernel against the worked example, and against gradients of the loss written out in NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import isotonic_regression
from scipy.sparse import csr_array
from scipy.special import log_expit, log_softmax, softmax
from scipy.stats import vonmises_fisher

from explorer.methods.categories import kernel
from explorer.methods.categories.space import concentration
from explorer.methods.categories.subjects import rising


def prediction_loss(word, kappa, targets, true_count, weights=(1, 1), offset=0.0):
    logits = kappa * (targets @ word) + offset
    return (
        -weights[0] * log_expit(logits[:true_count]).sum()
        - weights[1] * log_expit(-logits[true_count:]).sum()
    )


def category_loss(word, centres, category):
    return -log_softmax(centres @ word)[category]


def gradient(loss, point):
    point = np.asarray(point, float)
    nudges = 1e-6 * np.eye(point.size).reshape(point.size, *point.shape)
    return np.reshape([(loss(point + nudge) - loss(point - nudge)) / 2e-6 for nudge in nudges], point.shape)


def predict(word, kappa, targets, true_count, rates, offset=0.0):
    word, targets, chosen = word.copy(), targets.copy(), np.arange(len(targets))
    scratch = np.empty((2, 32), word.dtype)
    return (
        word,
        kernel.predict_step(word, kappa, targets, chosen, true_count, rates, offset, scratch),
        targets,
    )


def test_the_worked_example_of_a_local_step():
    word, contexts = np.array([1.0, 0.0]), np.array([[0.6, 0.8], [0.0, 1.0]])
    assert prediction_loss(word, 1, contexts, 1) == pytest.approx(1.130635, abs=1e-6)
    word, kappa, contexts = predict(word, 1.0, contexts, 1, (0.025, 0.025))
    assert word == pytest.approx([1.005315, -0.005413], abs=1e-6)
    assert contexts == pytest.approx(np.array([[0.608859, 0.8], [-0.0125, 1]]), abs=1e-6)
    assert kappa == pytest.approx(1.002658, abs=1e-6)


def test_the_worked_example_of_a_category_step():
    word, centres = np.array([0.6, 0.8]), np.eye(2)
    assert category_loss(word, centres, 0) == pytest.approx(0.798139, abs=1e-6)
    kernel.category_step(word, centres, 0, 1.0)
    assert [1, 0] - (word - [0.6, 0.8]) == pytest.approx([0.450166, 0.549834], abs=1e-6)


@given(st.integers(0, 10**6), st.integers(1, 4), st.integers(1, 9))
def test_a_prediction_step_descends_its_loss(seed, true_count, dimensions):
    random = np.random.default_rng(seed)
    word, targets = random.normal(size=dimensions), random.normal(size=(true_count + 3, dimensions))
    kappa, rates, offset = random.uniform(0, 2), tuple(random.uniform(0, 0.1, 2)), -random.random()
    new_word, new_kappa, new_targets = predict(word, kappa, targets, true_count, rates, offset)

    def loss(word=word, kappa=kappa, targets=targets):
        return prediction_loss(word, kappa, targets, true_count, rates, offset)

    assert new_word == pytest.approx(word - gradient(lambda w: loss(word=w), word), abs=1e-7)
    assert new_targets == pytest.approx(targets - gradient(lambda t: loss(targets=t), targets), abs=1e-7)
    assert new_kappa == pytest.approx(max(0, kappa - gradient(lambda k: loss(kappa=k), kappa) / 2), abs=1e-7)


@given(st.integers(0, 10**6), st.integers(1, 5))
def test_a_category_step_descends_its_loss(seed, count):
    random = np.random.default_rng(seed)
    word, centres, category = random.normal(size=6), random.normal(size=(count, 6)), seed % count
    new_word, new_centres = word.copy(), centres.copy()
    kernel.category_step(new_word, new_centres, category, 0.1)
    assert new_word == pytest.approx(
        word - 0.1 * gradient(lambda w: category_loss(w, centres, category), word)
    )
    expected = centres - 0.1 * gradient(lambda c: category_loss(word, c, category), centres)
    assert new_centres == pytest.approx(expected)


def test_reading_documents_agrees_with_plain_numpy():
    """With one word and one document to draw negatives from, a whole pass has no chance in it."""
    random = np.random.default_rng(0)
    stream, starts, rate = (
        random.integers(0, 7, 200).astype(np.int32),
        np.array([0, 1, 1, 120, 200, 200]),
        0.01,
    )
    sizes = [(8, 5), 8, (8, 5), (5, 5)]
    model = tuple(random.uniform(0.1, 0.6, size).astype(np.float32) for size in sizes)
    centres, members = random.normal(size=(2, 5)).astype(np.float32), np.array([0, 3])
    words, kappa, contexts, documents, plain_centres = (part.astype(float) for part in (*model, centres))

    def step(word, table, true, false, weights):
        products = table[true + false] @ words[word]
        chances = 1 / (1 + kernel.NEGATIVES * np.exp(-kappa[word] * products))
        errors = rate * np.append(weights[0] * (1 - chances[: len(true)]), -weights[1] * chances[len(true) :])
        before = words[word].copy()
        for target, error in zip(true + false, errors, strict=True):
            words[word] += error * kappa[word] * table[target]
            table[target] += error * kappa[word] * before
        kappa[word] = max(0, kappa[word] + 0.5 * errors @ products)

    for at, word in enumerate(stream):
        document = int(np.searchsorted(starts, at, "right")) - 1
        near = [stream[n] for n in range(*starts[document : document + 2]) if 0 < abs(n - at) <= 5]
        step(
            word, contexts, near, [7] * kernel.SHARED_NEGATIVES, (1, 5 * len(near) / kernel.SHARED_NEGATIVES)
        )
        step(word, documents, [document], [4] * 5, (1.5, 1.5))
        if (at + 1) % 96 == 0:
            for category, member in enumerate(members):
                errors = rate * 20 / 2 * (np.eye(2)[category] - softmax(plain_centres @ words[member]))
                before = words[member].copy()
                words[member] += errors @ plain_centres
                plain_centres += np.outer(errors, before)

    pools = (np.array([7], np.int32), np.array([4], np.int32))
    guide = (centres, members, np.arange(2), np.full(2, 1 / 2))
    kernel.read_documents(stream, starts, np.arange(4), model, pools, guide, rate, 1)
    for found, expected in zip(
        (*model, centres), (words, kappa, contexts, documents, plain_centres), strict=True
    ):
        assert found == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("kappa", [20, 60, 200])
def test_kappa_recovers_the_concentration_of_a_known_distribution(kappa):
    directions = vonmises_fisher(np.eye(64)[0], kappa, seed=0).rvs(3000)
    assert 64 * concentration(csr_array(np.ones((3000, 1))), directions) == pytest.approx([kappa], rel=0.03)


@given(st.integers(0, 10**6), st.integers(1, 30))
def test_rising_is_isotonic_regression(seed, size):
    random = np.random.default_rng(seed)
    values, weights = random.normal(size=size), random.integers(1, 99, size)
    assert rising(values, weights) == pytest.approx(isotonic_regression(values, weights=weights).x)
