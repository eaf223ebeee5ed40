"""Reads posts into noun phrases: up to four adjectives and nouns, inside a sentence, that end in a noun."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from explorer.arrays import offsets, ranges
from explorer.corpus.listed import Listed
from explorer.methods.trends.stream import Stream
from explorer.methods.trends.words import DOUBTFUL, NOUN, OTHER, Words
from explorer.text.hashing import mix

OPENING = 200  # tokens read of each document: further down, an article mentions everything
LONGEST = 4
_SHORT, _SNIPPET = 100, 50  # tokens up to which a post, and a titled one, is about all that it mentions


@dataclass(frozen=True)
class Text:
    """The tokens of some posts, one post after the other."""

    posts: np.ndarray  # places in the stream
    starts: np.ndarray  # where each post starts here, then where the last one ends
    post_of: np.ndarray  # by token, a position in `posts`
    forms: np.ndarray
    opens: np.ndarray  # by token, whether it opens a sentence


@dataclass(frozen=True)
class Mentions:
    """The spans of a `Text`, in its order."""

    posts: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    keys: np.ndarray
    tails: np.ndarray
    is_noun: np.ndarray
    is_last: np.ndarray  # no noun follows, of which it would only be the qualifier


class Reader:
    def __init__(self, stream: Stream) -> None:
        self.stream, self.index, self.words = stream, stream.index, Words(stream.index)
        self._listed = Listed(self.index.words, self.words.language)

    @cached_property
    def is_cut(self) -> bool:
        return bool((np.diff(self.index.document_starts) > OPENING)[self.stream.rows].any())

    def text(self, posts: np.ndarray) -> Text:
        index, (firsts, ends) = self.index, self._extent(posts)
        starts = offsets(ends - firsts)
        forms, post_of = np.empty((2, starts[-1]), np.int32)
        opens = np.zeros(starts[-1], bool)
        sentences = index.document_sentences[self.stream.rows[posts]]
        _copy(index.tokens, index.sentence_starts, sentences, starts, forms, post_of, opens)
        return Text(posts, starts, post_of, forms, opens)

    def positions(self, text: Text, tokens: np.ndarray) -> np.ndarray:
        """Where these tokens of a text stand in the index."""
        posts = text.post_of[tokens]
        return self._extent(text.posts[posts])[0] + tokens - text.starts[posts]

    def mentions(self, text: Text, cycle: int) -> Mentions:
        """The noun phrases as known in a cycle, but for hidden ones and those in greetings and occasions."""
        words, forms = self.words, text.forms
        roles = words.roles(forms, cycle)
        roles[self._names(text, roles)] = NOUN
        follows = ~text.opens[1:]
        greets = np.flatnonzero(words.is_greeting.take(forms[:-1]) & follows)
        greeting = text.post_of[
            greets[words.is_capital[forms[greets + 1]] | words.is_time[forms[greets + 1]]]
        ]
        roles[ranges(text.starts[greeting], text.starts[greeting + 1])] = OTHER
        # "Veterans Day" and "Black History Month" go as a whole.
        named = 1 + np.flatnonzero(words.ends_occasion.take(forms[1:]) & follows)
        for _ in range(3):
            named = named[~text.opens[named]] - 1
            named = named[words.is_capital[forms[named]] & words.is_word[forms[named]]]
            roles[named] = OTHER
        stems = words.keys.take(forms)
        roles[self._listed.hidden(stems, ~text.opens)] = OTHER
        starts, lengths, keys, tails = spans(stems, roles, text.opens)
        lasts = starts + lengths - 1
        is_noun = roles.take(lasts) >= np.where(lengths > 1, DOUBTFUL, NOUN)
        # A month can be a surname, as in "Mrs May".
        goes_on = (roles == NOUN) | (words.is_time.take(forms) & words.is_capital.take(forms))
        is_last = np.append(~(goes_on[1:] & follows), True).take(lasts)
        return Mentions(text.post_of.take(starts), starts, lengths, keys, tails, is_noun, is_last)

    def heads(self, text: Text) -> np.ndarray:
        """Where in the text each post's head ends: its title, all of a short post, or else its first sentence."""
        index, rows, sizes = self.index, self.stream.rows[text.posts], np.diff(text.starts)
        titled, first = index.title_sentences[rows], index.document_sentences[rows]
        ends = index.sentence_starts.take(first + np.maximum(titled, 1), mode="clip")
        is_short = sizes <= np.where(titled, _SNIPPET, _SHORT)
        return text.starts[:-1] + np.where(is_short, sizes, ends - index.sentence_starts[first])

    def holding(self, posts: np.ndarray, key: int, start: int, cycle: int) -> np.ndarray:
        """Those of the posts that hold the phrase `key`, whose first word stands at `start` in the index."""
        keys, tokens = self.words.keys, self.index.tokens
        has_word = np.zeros(len(posts), bool)
        _find(tokens, *self._extent(posts), keys == keys[tokens[start]], has_word)
        mentions = self.mentions(self.text(posts[has_word]), cycle)
        return posts[has_word][np.unique(mentions.posts[mentions.keys == np.uint64(key)])]

    def is_original(self, text: Text) -> np.ndarray:
        """By post: false for a repost, and for a copy of an earlier post of this text, links aside."""
        hashes, original = np.zeros(len(text.posts), np.uint64), np.zeros(len(text.posts), bool)
        _hash_posts(text.post_of, text.forms, self.words.spellings, hashes)
        by_time = np.argsort(text.posts)
        original[by_time[np.unique(hashes[by_time], return_index=True)[1]]] = True
        filled = np.flatnonzero(np.diff(text.starts))
        original[filled] &= ~self.words.marks_repost[text.forms[text.starts[filled]]]
        return original

    def _names(self, text: Text, roles: np.ndarray) -> np.ndarray:
        """The tokens that are no nouns as words, but are capitalised where others are not: Chuck Berry."""
        words, sentences = self.words, np.flatnonzero(text.opens)
        is_word, is_capital = words.is_word.take(text.forms), words.is_capital.take(text.forms)
        found = np.flatnonzero(is_word & is_capital & ~text.opens & (roles != NOUN))
        is_prose = np.logical_or.reduceat(is_word & ~is_capital, sentences)
        return found[is_prose[np.searchsorted(sentences, found) - 1] & ~words.is_time[text.forms[found]]]

    def _extent(self, posts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where the part of each post that is read starts and ends in the index."""
        rows = self.stream.rows[posts]
        starts, ends = self.index.document_starts[rows], self.index.document_starts[rows + 1]
        return starts, np.minimum(ends, starts + OPENING)


def spans(words: np.ndarray, roles: np.ndarray, opens: np.ndarray) -> tuple[np.ndarray, ...]:
    """Every span of a chunk, by start and then length: start, length, key, and key less the first word.

    `words` are the tokens' keys and `opens` marks the first token of each sentence. Spans that end in an
    adjective are no candidates, but are needed as the first part of longer ones.
    """
    room = LONGEST * np.count_nonzero(roles)
    places, hashes = np.empty((2, room), np.int32), np.empty((2, room), np.uint64)
    size = _spans(words, roles, opens, places, hashes)
    return *places[:, :size], *hashes[:, :size]


@njit(cache=True, nogil=True)
def _spans(
    words: np.ndarray, roles: np.ndarray, opens: np.ndarray, places: np.ndarray, hashes: np.ndarray
) -> int:
    size = 0
    for start in range(len(words)):
        key = tail = np.uint64(0)
        for last in range(start, start + LONGEST):
            if last == len(words) or roles[last] == OTHER or (last > start and opens[last]):
                break
            key = mix(key, words[last])
            if last > start:
                tail = mix(tail, words[last])
            places[0, size], places[1, size] = start, last - start + 1
            hashes[0, size], hashes[1, size] = key, tail
            size += 1
    return size


@njit(cache=True, nogil=True)
def _copy(
    tokens: np.ndarray,
    sentence_starts: np.ndarray,
    sentences: np.ndarray,
    starts: np.ndarray,
    forms: np.ndarray,
    post_of: np.ndarray,
    opens: np.ndarray,
) -> None:
    for post in range(len(sentences)):
        sentence = sentences[post]
        shift = sentence_starts[sentence] - starts[post]
        for at in range(starts[post], starts[post + 1]):
            forms[at], post_of[at] = tokens[at + shift], post
            while sentence_starts[sentence] == at + shift:
                opens[at] = True
                sentence += 1


@njit(cache=True, nogil=True)
def _find(
    tokens: np.ndarray, starts: np.ndarray, ends: np.ndarray, is_wanted: np.ndarray, found: np.ndarray
) -> None:
    for post in range(len(starts)):
        for at in range(starts[post], ends[post]):
            if is_wanted[tokens[at]]:
                found[post] = True


@njit(cache=True, nogil=True)
def _hash_posts(post_of: np.ndarray, forms: np.ndarray, spellings: np.ndarray, hashes: np.ndarray) -> None:
    for at in range(len(forms)):
        if spellings[forms[at]]:
            hashes[post_of[at]] = mix(hashes[post_of[at]], spellings[forms[at]])
