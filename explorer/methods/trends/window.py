"""One position of the sliding window: which phrases it holds, who used them, and which are concepts."""

import numpy as np
from numba import njit
from scipy.sparse import csc_array, csr_array

from explorer.arrays import ranges
from explorer.methods.trends.candidates import apart
from explorer.methods.trends.memory import find, row_cells
from explorer.methods.trends.stream import Stream
from explorer.methods.trends.trust import Links, pair
from explorer.text.hashing import number_keys

_SAME_STORY = 0.5


class Window:
    """The posts of the last few cycles. Phrases are positions in the sorted `keys`."""

    def __init__(self, stream: Stream, cycle: int, repeats: int) -> None:
        """An author counts for a phrase up to `repeats` times."""
        self.stream, self.cycle, self.repeats = stream, cycle, repeats
        # Even a window of one cycle needs the one before, to see who was early.
        posts = stream.places(cycle - max(stream.settings.window, 2) + 1, cycle)
        self.posts = posts = posts[np.argsort(stream.voices[posts], kind="stable")]
        self.ages = stream.ages(posts, cycle)
        self.voices = stream.voices[posts]
        self.text = stream.text(posts)
        self.is_original = stream.is_original(self.text)
        self.mentions = stream.mentions(self.text)
        numbers, firsts = number_keys(self.mentions.keys)
        order = np.argsort(self.mentions.keys[firsts])
        places = np.empty(len(order), np.int32)
        places[order] = np.arange(len(order))
        self.example, self.phrase_of = (
            firsts[order],
            places.take(numbers),
        )  # a mention of each phrase, and back
        self.keys = self.mentions.keys[self.example]
        self.support, self.uses, self.authors = self.count(stream.settings.window)
        self._mentioned = np.bincount(self.phrase_of)

    def find(self, keys: np.ndarray) -> np.ndarray:
        return find(self.keys, keys)

    def signers(self, posts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every author of these posts: a position in `posts`, and the author."""
        which, cells = row_cells(self.stream.bylines, self.posts[posts])
        return which, self.stream.authors[cells]

    def count(self, age: float) -> tuple[np.ndarray, ...]:
        """By phrase, over the last `age` cycles: its support, its posts and its distinct authors."""
        wanted = self.ages <= age
        return _count(self.phrase_of, self.mentions.posts, self.voices, wanted, len(self.keys), self.repeats)

    def active(self, age: float) -> tuple[int, int]:
        """The authors and the posts of the last `age` cycles."""
        voices = self.voices[self.ages <= age]
        return int(np.count_nonzero(np.diff(voices, prepend=-1))), len(voices)

    def share(self, by_mention: np.ndarray) -> np.ndarray:
        """By phrase, the mean of a value over its mentions."""
        return np.bincount(self.phrase_of, by_mention) / self._mentioned

    def are_concepts(self, phrases: np.ndarray) -> np.ndarray:
        """Which are noun phrases that stand on their own (after Parameswaran et al. 2010)."""
        mentions, examples = self.mentions, self.example[phrases]
        lengths = mentions.lengths[examples]
        heads = np.where(lengths > 1, self.phrase_of[examples - 1], phrases)
        tails = np.where(lengths > 1, self.find(mentions.tails[examples]), phrases)
        is_noun = self.share(mentions.is_noun)[phrases] >= 0.5
        return concepts(phrases, lengths, heads, tails, self.support) & is_noun

    def holding(self, phrases: np.ndarray) -> csc_array:
        """Posts x these phrases: 1 where the post holds the phrase."""
        columns = self._columns(phrases)
        kept = np.flatnonzero(columns >= 0)
        cells = (self.mentions.posts[kept], columns[kept])
        held = csc_array((np.ones(len(kept), np.float32), cells), (len(self.posts), len(phrases)))
        held.data[:] = 1
        return held

    def links(self, candidates: np.ndarray, trusted: np.ndarray, numbers: np.ndarray) -> Links:
        """Tie the newest cycle's candidates to their authors and to the `trusted` phrases beside them."""
        mentions = self.mentions
        is_new = (self.ages <= 1).take(mentions.posts)
        columns, through = self._columns(candidates), self._columns(trusted)
        anchors = np.flatnonzero(is_new & (through >= 0))
        which, authors = self.signers(mentions.posts[anchors])
        pairs = pair(numbers[through[anchors[which]]], authors)
        order = np.argsort(pairs)
        distinct, firsts = np.unique(pairs[order], return_index=True)
        anchors = anchors[which[order]]
        kept = np.flatnonzero(is_new & (columns >= 0))
        bounds = np.searchsorted(mentions.posts[kept], np.arange(len(self.posts) + 1))
        posts = mentions.posts[anchors]
        anchored, spans = (
            np.column_stack([mentions.starts[at], mentions.lengths[at]]) for at in (anchors, kept)
        )
        indices, starts = _beside(
            np.append(firsts, len(anchors)), anchored, bounds[posts], bounds[posts + 1],
            spans, columns[kept], len(candidates),
        )  # fmt: skip
        used = csr_array(
            (np.ones(len(indices), np.float32), indices, starts), (len(distinct), len(candidates))
        )
        return Links(distinct, self.keys[candidates], used)

    def spellings(self, phrases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where in the index each phrase stands in its commonest spelling of this window, and its length."""
        columns = self._columns(phrases)
        kept = np.flatnonzero(columns >= 0)
        starts, lengths = self.mentions.starts[kept], self.mentions.lengths[kept]
        forms = self.text.forms[ranges(starts, starts + lengths)].astype(np.uint64)
        spelt = np.add.reduceat((forms + 1) ** 3 * (forms + 7), np.cumsum(lengths) - lengths) * 4096
        _, which, uses = np.unique(
            spelt + columns[kept].astype(np.uint64), return_inverse=True, return_counts=True
        )
        order = np.lexsort((-uses[which], columns[kept]))
        best = order[np.searchsorted(columns[kept][order], np.arange(len(phrases)))]
        return self.text.positions[starts[best]], lengths[best]

    def _columns(self, phrases: np.ndarray) -> np.ndarray:
        """By mention, the position of its phrase in `phrases`, or -1."""
        columns = np.full(len(self.keys), -1, np.int32)
        columns[phrases] = np.arange(len(phrases))
        return columns.take(self.phrase_of)


def concepts(
    phrases: np.ndarray, lengths: np.ndarray, heads: np.ndarray, tails: np.ndarray, support: np.ndarray
) -> np.ndarray:
    """Keep a longer phrase if its parts lead to it often, and drop a part that seldom stands without it.

    `heads` and `tails` are the phrases less their last and their first word; a single word is its own.
    """
    parts = np.stack([heads, tails])
    confidence = support[phrases] / support[parts]
    accepted = (confidence.min(axis=0) >= 0.05) & (confidence.max(axis=0) >= 0.3)
    # An absorbed phrase still absorbs its own parts, so that only the longest is left.
    absorbed = np.zeros(len(support), bool)
    absorbed[parts[(confidence >= 0.8) & accepted & (lengths > 1)]] = True
    return accepted & ~absorbed[phrases]


def stories(held: csc_array, ranked: np.ndarray, most: int) -> np.ndarray:
    """Group variants of one story: for the ranked columns in turn, the position of the one that heads it.

    Two phrases are variants if the rarer shares half its posts with the other. Stops at `most` heads.
    """
    return _stories(held.indptr, held.indices, held.shape[0], ranked, most)


@njit(cache=True, nogil=True)
def _stories(starts: np.ndarray, posts: np.ndarray, size: int, ranked: np.ndarray, most: int) -> np.ndarray:
    holds = np.zeros((most, size), np.bool_)
    heads, sizes = np.empty(most, np.int64), np.empty(most, np.int64)
    head_of = np.empty(len(ranked), np.int64)
    found = 0
    for at in range(len(ranked)):
        own = posts[starts[ranked[at]] : starts[ranked[at] + 1]]
        head_of[at] = at
        for story in range(found):
            shared = 0
            for post in own:
                shared += holds[story, post]
            if shared >= _SAME_STORY * min(len(own), sizes[story]):
                head_of[at] = heads[story]
                break
        if head_of[at] == at:
            if found == most:
                return head_of[:at]
            for post in own:
                holds[found, post] = True
            heads[found], sizes[found] = at, len(own)
            found += 1
    return head_of


@njit(cache=True, nogil=True)
def _count(
    phrases: np.ndarray, posts: np.ndarray, voices: np.ndarray, wanted: np.ndarray, size: int, repeats: int
) -> tuple[np.ndarray, ...]:
    support, uses, authors, after, in_a_row = np.zeros((5, size), np.int32)
    for at in range(len(phrases)):
        phrase, post = phrases[at], posts[at]
        if wanted[post] and after[phrase] <= post:
            # An author's posts lie together, so the phrase's last post tells whether the author is new to it.
            is_new = after[phrase] == 0 or voices[after[phrase] - 1] != voices[post]
            in_a_row[phrase] = 1 if is_new else in_a_row[phrase] + 1
            support[phrase] += in_a_row[phrase] <= repeats
            authors[phrase] += is_new
            uses[phrase] += 1
            after[phrase] = post + 1
    return support, uses, authors


@njit(cache=True, nogil=True)
def _beside(
    pair_starts: np.ndarray,
    anchors: np.ndarray,
    firsts: np.ndarray,
    ends: np.ndarray,
    spans: np.ndarray,
    columns: np.ndarray,
    size: int,
) -> tuple[np.ndarray, np.ndarray]:
    """For each pair, the distinct columns of the spans that share a post with its anchors, and no word."""
    room = 0
    for anchor in range(len(firsts)):
        room += ends[anchor] - firsts[anchor]
    found, starts = np.empty(room, np.int32), np.zeros(len(pair_starts), np.int32)
    seen = np.zeros(size, np.int32)
    total = 0
    for row in range(1, len(pair_starts)):
        for anchor in range(pair_starts[row - 1], pair_starts[row]):
            for at in range(firsts[anchor], ends[anchor]):
                if seen[columns[at]] != row and apart(
                    anchors[anchor, 0], anchors[anchor, 1], spans[at, 0], spans[at, 1]
                ):
                    seen[columns[at]] = row
                    found[total] = columns[at]
                    total += 1
        starts[row] = total
    return found[:total], starts
