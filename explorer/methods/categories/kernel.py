"""Gradient steps of the category-guided embedding (CatE; Meng et al. 2020).

A word has a vector, a context vector and a specificity, kappa. It predicts its neighbours and its document,
and a category's words predict their category. One thread and an explicit random state make runs repeat.
"""

import numpy as np
from numba import njit

WINDOW = 5
NEGATIVES = 5
SHARED_NEGATIVES = 10  # drawn once for a whole window, and weighted to count as NEGATIVES for each neighbour
DOCUMENT_WEIGHT = 1.5
KAPPA_RATE = 0.5
CATEGORY_WEIGHT = 20.0
TOKENS_PER_CATEGORY_STEP = 96


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def predict_step(
    word: np.ndarray,
    kappa: float,
    targets: np.ndarray,
    chosen: np.ndarray,
    true_count: int,
    rates: tuple[float, float],
    offset: float,
    scratch: np.ndarray,
) -> float:
    """Move `word` toward the first `true_count` chosen targets and away from the rest. Return the new kappa.

    A target's loss is -log sigmoid(+-(kappa * word . target + offset)); `rates` are for true and false ones.
    """
    number = word.dtype.type
    steps, change = scratch[0], scratch[1]
    for place in range(len(chosen)):
        target, product = np.uint64(chosen[place]), number(0)
        for axis in range(len(word)):
            product += word[axis] * targets[target, axis]
        steps[place] = product
    kappa_change = 0.0
    for place in range(len(chosen)):
        chance = 1 / (1 + np.exp(number(min(-kappa * steps[place] - offset, 30.0))))
        error = rates[0] * (1 - chance) if place < true_count else -rates[1] * chance
        kappa_change += error * steps[place]
        steps[place] = error * kappa
    for axis in range(len(word)):
        change[axis] = 0
    for place in range(len(chosen)):
        target, step = np.uint64(chosen[place]), steps[place]
        for axis in range(len(word)):
            before = targets[target, axis]
            change[axis] += step * before
            targets[target, axis] = before + step * word[axis]
    for axis in range(len(word)):
        word[axis] += change[axis]
    return max(0.0, kappa + KAPPA_RATE * kappa_change)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def category_step(word: np.ndarray, centres: np.ndarray, category: int, rate: float) -> None:
    """Descend -log softmax(word . centres)[category], moving both the word and the centres."""
    chances = np.zeros(len(centres))
    highest = -1e30
    for other in range(len(centres)):
        for axis in range(len(word)):
            chances[other] += word[axis] * centres[other, axis]
        highest = max(highest, chances[other])
    total = 0.0
    for other in range(len(centres)):
        chances[other] = np.exp(chances[other] - highest)
        total += chances[other]
    for axis in range(len(word)):
        before = word[axis]
        for other in range(len(centres)):
            error = rate * ((other == category) - chances[other] / total)
            word[axis] += error * centres[other, axis]
            centres[other, axis] += error * before


@njit(cache=True, nogil=True)
def _draw(chosen: np.ndarray, pool: np.ndarray, state: int) -> int:
    for place in range(len(chosen)):
        state = (state * 25214903917 + 11) & (2**48 - 1)
        chosen[place] = pool[((state >> 20) * len(pool)) >> 28]
    return state


@njit(cache=True, nogil=True)
def read_documents(
    stream: np.ndarray,
    starts: np.ndarray,
    order: np.ndarray,
    model: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    pools: tuple[np.ndarray, np.ndarray],
    guide: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    rate: float,
    state: int,
) -> int:
    """Train on the documents in `order`, in place, and return the next random state.

    `model` is (words, kappa, contexts, documents). `pools` hold the words and the documents that negatives
    are drawn from. `guide` is (centres, member words, their categories, their weights), and may be empty.
    """
    words, kappa, contexts, documents = model
    centres, members, member_categories, member_weights = guide
    # With this offset kappa * word . target is mutual information, so an uninformative word has kappa 0.
    offset = -np.log(NEGATIVES)
    chosen = np.empty(2 * WINDOW + SHARED_NEGATIVES, np.int64)
    scratch = np.empty((2, max(len(chosen), words.shape[1])), words.dtype)
    document_rates = (DOCUMENT_WEIGHT * rate, DOCUMENT_WEIGHT * rate)
    tokens_read = 0
    for document in order:
        start, end = starts[document], starts[document + 1]
        for at in range(start, end):
            word, strength = words[stream[at]], 1.0 * kappa[stream[at]]
            found = 0 * at  # no literal, or `predict_step` would be compiled once for each
            for near in range(max(start, at - WINDOW), min(end, at + WINDOW + 1)):
                if near != at:
                    chosen[found] = stream[near]
                    found += 1
            local = chosen[: found + SHARED_NEGATIVES]
            state = _draw(local[found:], pools[0], state)
            rates = (rate, rate * NEGATIVES * found / SHARED_NEGATIVES)
            strength = predict_step(word, strength, contexts, local, found, rates, offset, scratch)
            chosen[0] = document
            state = _draw(chosen[1 : 1 + NEGATIVES], pools[1], state)
            strength = predict_step(
                word,
                strength,
                documents,
                chosen[: 1 + NEGATIVES],
                1 + 0 * at,
                document_rates,
                offset,
                scratch,
            )
            kappa[stream[at]] = strength
            tokens_read += 1
            if tokens_read % TOKENS_PER_CATEGORY_STEP == 0:
                for member in range(len(members)):
                    weighted_rate = rate * CATEGORY_WEIGHT * member_weights[member]
                    category_step(words[members[member]], centres, member_categories[member], weighted_rate)
    return state


@njit(cache=True, nogil=True)
def weigh_documents(
    firsts: np.ndarray,
    ends: np.ndarray,
    terms: np.ndarray,
    counts: np.ndarray,
    columns: np.ndarray,
    rarity: np.ndarray,
    damped: np.ndarray,
    weights: np.ndarray,
    folds: np.ndarray,
    order: np.ndarray,
    products: np.ndarray,
    totals: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Add up each document's TF-IDF values: times its fold's `weights`, alone, and squared."""
    for row in order:
        fold, total, square = np.uint64(folds[row]), np.float32(0), np.float32(0)
        for entry in range(np.uint64(firsts[row]), np.uint64(ends[row])):
            column = columns[np.uint32(terms[entry])]
            if column >= 0:
                value = damped[np.uint32(min(counts[entry], len(damped) - 1))] * rarity[np.uint32(column)]
                total, square = total + value, square + value * value
                for part in range(weights.shape[2]):
                    products[row, part] += value * weights[fold, np.uint32(column), part]
        totals[row], squares[row] = total, square
