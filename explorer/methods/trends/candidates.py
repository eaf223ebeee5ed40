"""Noun phrases: the spans of at most four adjectives and nouns, inside a sentence, that end in a noun."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from explorer.text.hashing import mix

OTHER, ADJECTIVE, NOUN = 0, 1, 2
TAG_ROLES = {"NOUN": NOUN, "PROPN": NOUN, "X": NOUN, "ADJ": ADJECTIVE}
LONGEST = 4


@njit(cache=True, nogil=True)
def spans(words: np.ndarray, roles: np.ndarray, opens: np.ndarray) -> tuple[np.ndarray, ...]:
    """Every span of a chunk, by start and then length: start, length, key, and key less the first word.

    `words` are the tokens' keys and `opens` marks the first token of each sentence. Spans that end in an
    adjective are no candidates, but are needed as the first part of longer ones.
    """
    room = 0
    for role in roles:
        room += LONGEST * (role != OTHER)
    starts, lengths = np.empty(room, np.int64), np.empty(room, np.int64)
    keys, tails = np.empty(room, np.uint64), np.empty(room, np.uint64)
    size = 0
    for start in range(len(words)):
        key = tail = np.uint64(0)
        for last in range(start, min(start + LONGEST, len(words))):
            if roles[last] == OTHER or (last > start and opens[last]):
                break
            key = mix(key, words[last])
            if last > start:
                tail = mix(tail, words[last])
            starts[size], lengths[size], keys[size], tails[size] = start, last - start + 1, key, tail
            size += 1
    return starts[:size], lengths[:size], keys[:size], tails[:size]


@njit(cache=True, nogil=True)
def apart(start: int, length: int, other_start: int, other_length: int) -> bool:
    return start + length <= other_start or other_start + other_length <= start


def candidates(words: Sequence[str], tags: Sequence[str], *, through: str = "") -> list[str]:
    """The candidates of a text with universal POS tags, when it is read through a trusted phrase.

    A phrase is also listed with its determiner. Counting treats the two as one.

    >>> candidates("the hang of cloud computing".split(), "DET NOUN ADP NOUN NOUN".split(), through="cloud")
    ['hang', 'the hang', 'computing']
    """
    roles = np.array([TAG_ROLES.get(tag, OTHER) for tag in tags], np.uint8)
    starts, lengths, *_ = spans(np.zeros(len(words), np.uint64), roles, np.zeros(len(words), bool))
    texts = {
        (at, size): " ".join(words[at : at + size]).lower() for at, size in zip(starts, lengths, strict=True)
    }
    trusted = [span for span, text in texts.items() if text == through.lower()]
    found = []
    for (start, length), text in texts.items():
        if roles[start + length - 1] == NOUN and all(apart(start, length, *span) for span in trusted):
            found.append(text)
            if start and tags[start - 1] == "DET" and length < LONGEST:
                found.append(f"{words[start - 1].lower()} {text}")
    return list(dict.fromkeys(found))
