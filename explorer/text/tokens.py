"""Texts to tokens and sentences.

A token is a word (with its inner hyphens and apostrophes), a number, a link, an @handle, a #hashtag, a possessive 's,
or one punctuation mark. The kernels read UTF-8 bytes, so offsets count bytes.
"""

import unicodedata
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl
from numba import njit

from explorer.arrays import ranges
from explorer.text.hashing import hash_spans, number_keys, utf8

LONGEST_SENTENCE = 200  # tokens; bounds the pairs that a list or a text without full stops can make

# Classes of characters. Those up to DIGIT make words.
LOWER, UPPER, DIGIT, SPACE, NEWLINE, HYPHEN, APOSTROPHE, STOP, TERMINAL, CLOSER, OTHER = range(11)
_MARKS = {
    NEWLINE: "\n\r\x0b\x0c\x85\u2028\u2029",
    SPACE: "\t\u200b\ufeff\ufe0f\u200e\u200f",
    LOWER: "\xad\u200c",
    HYPHEN: "-\u2010\u2011",
    APOSTROPHE: "'’ʼ´",
    STOP: ".",
    TERMINAL: "!?…。！？؟।",
    CLOSER: '")]”»',
}
_TABLE_SIZE = 0x20000
_LOST = 0xFFFD  # what an earlier program wrote for each byte that it could not decode
_ABBREVIATIONS = np.array(
    sorted(
        int.from_bytes(word.encode())
        for word in """Mr Mrs Ms Dr Prof St Mt Ft Jr Sr Sen Sens Rep Reps Gov Gen Lt Col Sgt Capt Adm Maj Rev Hon
        Inc Corp Ltd Co Bros Jan Feb Aug Sept Oct Nov Dec Fig Nr Mme Sra vs v etc bzw ca vgl""".split()  # noqa: SIM905
    )
)


@dataclass(frozen=True)
class Tokens:
    """The tokens of several texts, one text after the other."""

    forms: pl.Series  # the spellings that `ids` point to; one may stand twice
    ids: np.ndarray
    starts: np.ndarray  # byte offsets into the texts laid end to end
    ends: np.ndarray
    sentence_starts: np.ndarray  # first token of each sentence, then the number of tokens
    text_sentences: np.ndarray  # first sentence of each text, then the number of sentences


def tokenize(texts: pl.Series) -> Tokens:
    """Cut texts into tokens and sentences."""
    data, bounds = utf8(texts)
    starts, ends, sentence_starts, text_sentences = _scan(data, bounds, _classes(), _ABBREVIATIONS)
    ids, spellings = _intern(data, starts, ends)
    forms = pl.Series("form", [spellings.tobytes().decode()]).str.split("\n").explode()[:-1]
    return Tokens(tidy(forms), ids, starts, ends, sentence_starts, text_sentences)


def tidy(forms: pl.Series) -> pl.Series:
    """One spelling for what reads the same: ligatures, accents, apostrophes and invisible characters."""
    odd = (forms.str.len_bytes() > forms.str.len_chars()).arg_true()
    tidied = (
        forms.gather(odd).str.replace_many(list("’ʼ´\u2010\u2011\xad"), [*"'''--", ""]).str.normalize("NFKC")
    )
    return forms.clone().scatter(odd, tidied)


@cache
def _classes() -> np.ndarray:
    known = {"Lu": UPPER, "Lt": UPPER, "Nd": DIGIT, "Zs": SPACE, "Cc": SPACE}
    known |= dict.fromkeys(["Ll", "Lm", "Lo", "Mn", "Mc"], LOWER)
    table = np.array([known.get(unicodedata.category(chr(c)), OTHER) for c in range(_TABLE_SIZE)], np.uint8)
    for kind, marks in _MARKS.items():
        table[[ord(mark) for mark in marks]] = kind
    return table


@njit(cache=True, nogil=True)
def _classify(data: np.ndarray, classes: np.ndarray, kinds: np.ndarray) -> None:
    """Give every byte the class of its character, and pad with spaces so that looking ahead is safe."""
    at = 0
    while at < len(data):
        code = np.int64(data[at])
        if code < 128:
            kinds[at] = classes[code]
            at += 1
            continue
        width = 2 if code < 224 else 3 if code < 240 else 4
        code &= 255 >> (width + 1)
        for follower in range(1, width):
            code = code << 6 | data[at + follower] & 63
        kind = classes[code] if code < _TABLE_SIZE else OTHER
        if code == _LOST:
            while at + width < len(data) and data[at + width] == 239:
                if data[at + width + 1] != 191 or data[at + width + 2] != 189:
                    break
                width += 3
            # Two of them in a word were one accented letter. One or three may have been a mark.
            if width == 6 and at and kinds[at - 1] <= UPPER:
                kind = LOWER
        for follower in range(width):
            kinds[at + follower] = kind
        at += width
    for padding in range(12):
        kinds[at + padding] = SPACE


@njit(cache=True, nogil=True)
def _after(data: np.ndarray, at: int) -> int:
    return at + (1 if data[at] < 128 else 2 if data[at] < 224 else 3 if data[at] < 240 else 4)


@njit(cache=True, nogil=True)
def _word_end(data: np.ndarray, kinds: np.ndarray, start: int, at: int, abbreviations: np.ndarray) -> int:
    """Where the word from `start` ends, given that its first run of letters ends at the mark `at`."""
    part = start
    while at < len(data) and kinds[at] > NEWLINE:
        kind, mark, after = kinds[at], data[at], _after(data, at)
        end = after
        while kinds[end] <= DIGIT:
            end += 1
        if (mark == 58 and after + 1 < len(data) and data[after] == data[after + 1] == 47) or (
            mark == 47 and part > start and data[part - 1] == 46 and kinds[part] == LOWER
        ):  # "https://" or "example.org/"
            while kinds[at] != SPACE and kinds[at] != NEWLINE:
                at += 1
            return at
        is_initial = at - part == 1 and kinds[part] != DIGIT
        if end == after:
            joins = False
        elif kind == APOSTROPHE:
            elided = at - start <= 2 and end - after > 2 and (kinds[start] == LOWER or data[start] == 76)
            joins = not elided and not (end - after == 1 and data[after] | 32 == 115)
        elif kind == STOP:
            joins = kinds[after] == LOWER or (is_initial and end - after == 1)
            joins |= kinds[at - 1] == kinds[after] == DIGIT
        elif mark == 44 or mark == 58:  # 1,000 and 12:30
            joins = kinds[at - 1] == kinds[after] == DIGIT
        else:  # AT&T, name@host, snake_case
            joins = kind == HYPHEN or mark == 95 or mark == 64
            joins |= mark == 38 and kinds[at - 1] == kinds[after] == UPPER
        if joins:
            part, at = after, end
            continue
        if kind == STOP and is_initial and (kinds[part] == UPPER or part > start):
            return after if part == start or data[part - 1] == 46 else at
        if kind == STOP and at - start <= 4:
            packed = 0
            for letter in range(start, at):
                packed = packed << 8 | data[letter]
            for abbreviation in abbreviations:
                if abbreviation == packed:
                    return after
        break
    return at


@njit(cache=True, nogil=True)
def _mark_end(data: np.ndarray, kinds: np.ndarray, start: int) -> int:
    """Where the token ends that opens with a punctuation mark."""
    after = end = _after(data, start)
    mark = data[start]
    if mark == 38 and after < len(data) and data[after] == 35:
        end += 1
    while kinds[end] <= DIGIT or (end < len(data) and data[end] == 95):
        end += 1
    if mark == 35 or mark == 64:  # #hashtag and @handle
        return end
    if mark == 38 and end < len(data) and data[end] == 59 and end - start < 9:  # &amp;
        return end + 1
    if kinds[start] == APOSTROPHE and end - after == 1 and data[after] | 32 == 115:
        return end
    return after


@njit(cache=True, nogil=True)
def _scan(
    all_data: np.ndarray, bounds: np.ndarray, classes: np.ndarray, abbreviations: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    # Sized for the worst case; pages that are never written cost no memory.
    starts, ends = np.empty(len(all_data), np.int32), np.empty(len(all_data), np.int32)
    sentence_starts = np.empty(len(all_data) + 1, np.int64)
    text_sentences = np.empty(len(bounds), np.int64)
    kinds = np.empty(len(all_data) + 12, np.uint8)
    count = sentences = 0
    for text in range(len(bounds) - 1):
        text_sentences[text] = sentences
        data = all_data[bounds[text] : bounds[text + 1]]
        _classify(data, classes, kinds)
        at, lines = int(np.int64(0)), 2  # a literal 0 would compile each helper twice
        ended = quoted = comma = spaced = False
        heading = True  # nothing but capitals, numbers and marks so far, as in a dateline
        while at < len(data):
            kind = kinds[at]
            if kind in (SPACE, NEWLINE):
                lines += kind == NEWLINE and not (data[at] == 10 and at > 0 and data[at - 1] == 13)
                spaced = True
                at += 1
                continue
            end = at
            while kinds[end] <= DIGIT:
                end += 1
            if kind > DIGIT:
                end = _mark_end(data, kinds, at)
            elif kinds[end] > NEWLINE:
                end = _word_end(data, kinds, at, end, abbreviations)
            # A line that goes on in lower case or after a comma was only wrapped.
            opens = lines > 1 or (lines == 1 and (ended or not (comma or kind == LOWER)))
            if ended and (spaced or kind == UPPER) and not (kind == LOWER and quoted):
                opens |= kind != STOP and kind != TERMINAL
            if opens or count - sentence_starts[sentences - 1] >= LONGEST_SENTENCE:
                sentence_starts[sentences] = count
                sentences += 1
                ended, heading = False, True
            quoted = ended and kind in (CLOSER, APOSTROPHE)
            ended = quoted or kind in (STOP, TERMINAL)
            heading &= kind != LOWER
            if heading and kind > DIGIT and count > sentence_starts[sentences - 1]:
                dash = kind == HYPHEN or (
                    data[at] == 226 and data[at + 1] == 128 and 146 < data[at + 2] < 150
                )
                ended |= (dash and (spaced or kind != HYPHEN)) or (data[at] == 41 and kinds[end] == UPPER)
                quoted |= ended
            starts[count], ends[count] = bounds[text] + at, bounds[text] + end
            count += 1
            comma, spaced, lines, at = data[at] == 44, False, 0, end
    text_sentences[-1], sentence_starts[sentences] = sentences, count
    return starts[:count], ends[:count], sentence_starts[: sentences + 1], text_sentences


def _intern(data: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each token's number among the distinct spellings, and those spellings, each followed by a line break."""
    ids, firsts = number_keys(hash_spans(data, starts, ends))
    spellings = np.take(data, ranges(starts[firsts], ends[firsts] + 1), mode="clip")
    spellings[np.cumsum(ends[firsts] - starts[firsts] + 1) - 1] = 10
    return ids, spellings
