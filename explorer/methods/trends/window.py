"""One position of the sliding window: which phrases it holds, who used them, and which are concepts."""

import numpy as np
from numba import njit
from scipy.sparse import csc_array, csr_array

from explorer.arrays import find, ranges
from explorer.methods.trends.phrases import Reader
from explorer.methods.trends.trust import Links, pair
from explorer.text.hashing import number_keys

_SAME_STORY = 0.5
_ABSORBED = 0.8  # the share of its uses from which a phrase is only a part of longer ones


class Window:
    """The posts of the last few cycles. Phrases are positions in the sorted `keys`."""

    def __init__(self, reader: Reader, cycle: int) -> None:
        self.reader, self.stream, self.cycle = reader, (stream := reader.stream), cycle
        # Even a window of one cycle needs the one before, to see who was early.
        posts = stream.places(cycle - max(stream.settings.window, 2) + 1, cycle)
        self.posts = posts = posts[np.argsort(stream.voices[posts], kind="stable")]
        self.ages = stream.ages(posts, cycle)
        self.voices = stream.voices[posts]
        self.text = reader.text(posts)
        self.is_original = reader.is_original(self.text)
        self.mentions = reader.mentions(self.text, cycle)
        numbers, firsts = number_keys(self.mentions.keys)
        order = np.argsort(self.mentions.keys[firsts])
        places = np.empty(len(order), np.int32)
        places[order] = np.arange(len(order))
        self.example, self.phrase_of = firsts[order], places.take(numbers)  # a mention of each, and back
        self.keys = self.mentions.keys[self.example]
        self._mentioned = np.bincount(self.phrase_of)

    def weigh(self, repeats: int) -> None:
        """Count the phrases, an author up to `repeats` times for each."""
        self.repeats = repeats
        self.support, self.uses, self.authors = self.count(self.stream.settings.window)

    def find(self, keys: np.ndarray) -> np.ndarray:
        return find(self.keys, keys)

    def signers(self, posts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every author of these posts: a position in `posts`, and the author."""
        return self.stream.signers(self.posts[posts])

    def count(self, age: float) -> np.ndarray:
        """By phrase, over the last `age` cycles: its support, its posts and its distinct authors."""
        wanted = self.ages <= age
        return count(self.phrase_of, self.mentions.posts, self.voices, wanted, len(self.keys), self.repeats)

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
        is_last = self.share(mentions.is_last)[phrases] >= 1 - _ABSORBED
        stands = concepts(phrases, lengths, heads, tails, self.support) & is_noun & is_last
        return stands & self._are_subjects(phrases)

    def _are_subjects(self, phrases: np.ndarray) -> np.ndarray:
        """Which a third of their posts, and at least three, are about: in the head, said twice, or a name."""
        text, columns = self.text, self._columns(phrases)
        heads = self.reader.heads(text)
        if (heads == text.starts[1:]).all():
            return np.ones(len(phrases), bool)
        kept = np.flatnonzero(columns >= 0)
        posts, starts = self.mentions.posts[kept], self.mentions.starts[kept]
        is_name = self.reader.words.is_capital[text.forms[starts]] & ~text.opens[starts]
        is_featured = (starts < heads[posts]) | (is_name & (not self.reader.words.language.capitalises_nouns))
        said = csc_array((1.0 + is_featured, (posts, columns[kept])), (len(self.posts), len(phrases)))
        featured = (said >= 2).sum(axis=0)
        uses = np.diff(said.indptr)
        return featured >= np.maximum(np.minimum(uses, 3), uses / 3)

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
        firsts, ends, opened = np.append(firsts, len(anchors)), bounds[posts + 1], bounds[posts]
        indices, starts = np.empty((ends - opened).sum(), np.int32), np.zeros(len(firsts), np.int32)
        seen = np.zeros(len(candidates), np.int32)
        _beside(firsts, anchored, opened, ends, spans, columns[kept], seen, indices, starts)
        indices = indices[: starts[-1]]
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
        return self.reader.positions(self.text, starts[best]), lengths[best]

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
    absorbed[parts[(confidence >= _ABSORBED) & accepted & (lengths > 1)]] = True
    return accepted & ~absorbed[phrases]


def stories(held: csc_array, ranked: np.ndarray, most: int) -> np.ndarray:
    """Group variants of one story: for the ranked columns in turn, the position of the one that heads it.

    Two phrases are variants if the rarer shares half its posts with the other. Stops at `most` heads.
    """
    holds, heads = np.zeros((most, held.shape[0]), bool), np.empty((2, most), np.int64)
    head_of = np.empty(len(ranked), np.int64)
    return head_of[: _stories(held.indptr, held.indices, ranked, holds, heads, head_of)]


def count(
    phrases: np.ndarray, posts: np.ndarray, voices: np.ndarray, wanted: np.ndarray, size: int, repeats: int
) -> np.ndarray:
    """Three rows by phrase, from its mentions in the `wanted` posts: support, posts and distinct authors.

    Mentions are in the order of their posts, and an author's posts lie together.
    """
    counts = np.zeros((5, size), np.int32)
    _count(phrases, posts, voices, wanted, repeats, *counts)
    return counts[:3]


@njit(cache=True, nogil=True)
def _stories(
    starts: np.ndarray,
    posts: np.ndarray,
    ranked: np.ndarray,
    holds: np.ndarray,
    heads: np.ndarray,
    head_of: np.ndarray,
) -> int:
    """`heads` is room for each story's position and its number of posts."""
    found = 0
    for at in range(len(ranked)):
        first, end = starts[ranked[at]], starts[ranked[at] + 1]
        head_of[at] = at
        for story in range(found):
            shared = 0
            for cell in range(first, end):
                shared += holds[story, posts[cell]]
            if shared >= _SAME_STORY * (end - first) or shared >= _SAME_STORY * heads[1, story]:
                head_of[at] = heads[0, story]
                break
        if head_of[at] == at:
            if found == len(holds):
                return at
            for cell in range(first, end):
                holds[found, posts[cell]] = True
            heads[0, found], heads[1, found] = at, end - first
            found += 1
    return len(ranked)


@njit(cache=True, nogil=True)
def _count(
    phrases: np.ndarray,
    posts: np.ndarray,
    voices: np.ndarray,
    wanted: np.ndarray,
    repeats: int,
    support: np.ndarray,
    uses: np.ndarray,
    authors: np.ndarray,
    after: np.ndarray,
    in_a_row: np.ndarray,
) -> None:
    for at in range(len(phrases)):
        phrase, post = phrases[at], posts[at]
        if wanted[post] and after[phrase] <= post:
            is_new = after[phrase] == 0 or voices[after[phrase] - 1] != voices[post]
            in_a_row[phrase] = 1 if is_new else in_a_row[phrase] + 1
            support[phrase] += in_a_row[phrase] <= repeats
            authors[phrase] += is_new
            uses[phrase] += 1
            after[phrase] = post + 1


@njit(cache=True, nogil=True)
def _beside(
    pair_starts: np.ndarray,
    anchors: np.ndarray,
    firsts: np.ndarray,
    ends: np.ndarray,
    spans: np.ndarray,
    columns: np.ndarray,
    seen: np.ndarray,
    found: np.ndarray,
    starts: np.ndarray,
) -> None:
    """For each pair, the distinct columns of the spans that share a post with its anchors, and no word."""
    total = 0
    for row in range(1, len(pair_starts)):
        for anchor in range(pair_starts[row - 1], pair_starts[row]):
            start, end = anchors[anchor, 0], anchors[anchor, 0] + anchors[anchor, 1]
            for at in range(firsts[anchor], ends[anchor]):
                if seen[columns[at]] != row and (end <= spans[at, 0] or spans[at, 0] + spans[at, 1] <= start):
                    seen[columns[at]] = row
                    found[total] = columns[at]
                    total += 1
        starts[row] = total
