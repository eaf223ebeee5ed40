"""Queries: words and "quoted phrases", joined by AND (or nothing), OR and NOT (or -), with brackets and word*.

AND binds more tightly than OR. What a word matches is told in `patterns`.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_, or_

import numpy as np

from explorer.corpus.index import Index
from explorer.corpus.patterns import Matcher
from explorer.corpus.run_ons import run_on_holders
from explorer.errors import InputError

LONGEST_QUERY = 5_000  # characters
DEEPEST_QUERY = 50  # brackets within brackets

_PARTS = re.compile(r'"[^"]*"|[()"]|-(?=["(\w])|[^\s()"]+')
_DASH = re.compile(r'-(?![\w"(])')  # as in a pasted headline; it excludes nothing
PLAIN_QUOTES = str.maketrans("“”„«»", '"""""')


@dataclass(frozen=True)
class Query:
    """A word or phrase (`text`), or an `operator` over `parts`."""

    operator: str = ""
    parts: tuple["Query", ...] = ()
    text: str = ""

    @property
    def reading(self) -> str:
        """How the query was understood."""
        if not self.operator:
            return f'"{self.text}"' if " " in self.text else self.text
        parts = [f"({part.reading})" if len(part.parts) > 1 else part.reading for part in self.parts]
        return f"NOT {parts[0]}" if self.operator == "NOT" else f" {self.operator} ".join(parts)

    @property
    def words(self) -> tuple[str, ...]:
        """The words and phrases that are asked for, and so worth marking."""
        if self.operator == "NOT":
            return ()
        return tuple(word for part in self.parts for word in part.words) if self.operator else (self.text,)

    def mask(self, index: Index) -> np.ndarray:
        """For each row of the corpus, whether it matches. The text is read once for all words."""
        return masks(index, [self])[0]

    def _texts(self) -> list[str]:
        return [text for part in self.parts for text in part._texts()] if self.operator else [self.text]

    def _combined(self, size: int, holders: dict[str, np.ndarray]) -> np.ndarray:
        if not self.operator:
            found = np.zeros(size, bool)
            found[holders[self.text]] = True
            return found
        parts = (part._combined(size, holders) for part in self.parts)
        return (
            ~next(parts) if self.operator == "NOT" else reduce(and_ if self.operator == "AND" else or_, parts)
        )


def masks(index: Index, queries: Sequence[Query]) -> list[np.ndarray]:
    texts = list(dict.fromkeys(text for query in queries for text in query._texts()))
    matcher = Matcher(index, texts)
    holders = dict(zip(texts, matcher.holders(np.arange(index.size)), strict=True))
    for number, rows in run_on_holders(index, matcher).items():
        holders[texts[number]] = np.concatenate([holders[texts[number]], rows])
    return [query._combined(index.size, holders) for query in queries]


def parse(text: str) -> Query:
    """Read a query. Operators count in any letter case; quote one to search for it."""
    if len(text) > LONGEST_QUERY:
        raise InputError(f"The query has more than {LONGEST_QUERY:,} characters.")
    parts = [
        part
        for part in _PARTS.findall(_DASH.sub(" ", text.translate(PLAIN_QUOTES)))
        if re.search(r'[\w()"]|^-$', part)
    ][::-1]

    def next_is(*wanted: str) -> bool:
        return bool(parts) and parts[-1].upper() in wanted

    def fail(problem: str) -> InputError:
        return InputError(f"The query {text!r} {problem}.")

    def either(depth: int) -> Query:
        options = [both(depth)]
        while next_is("OR"):
            parts.pop()
            options.append(both(depth))
        return Query("OR", tuple(options)) if len(options) > 1 else options[0]

    def both(depth: int) -> Query:
        needed = [single(depth)]
        while parts and not next_is("OR", ")"):
            if next_is("AND"):
                parts.pop()
            needed.append(single(depth))
        return Query("AND", tuple(needed)) if len(needed) > 1 else needed[0]

    def single(depth: int) -> Query:
        if depth > DEEPEST_QUERY:
            raise fail(f"is nested more than {DEEPEST_QUERY} deep")
        if not parts or next_is("AND", "OR", ")"):
            raise fail("lacks a word " + (f"before {parts[-1]}" if parts else "at its end"))
        part = parts.pop()
        if part.upper() in ("NOT", "-"):
            return Query("NOT", (single(depth + 1),))
        if part == "(":
            inner = either(depth + 1)
            if not parts:
                raise fail("opens a bracket that it does not close")
            parts.pop()
            return inner
        if not re.search(r"\w", part):
            raise fail("has a quotation mark without a phrase or a partner")
        return Query(text=" ".join(part.strip('"').split()))

    query = either(0)
    if parts:
        raise fail("closes a bracket that it did not open")
    return query


def holding(index: Index, *texts: str, among: np.ndarray | None = None) -> np.ndarray:
    """The rows that hold all these words and phrases: of the whole corpus, or of `among` in its order."""
    rows = np.arange(index.size) if among is None else among
    for text in texts:
        [rows] = Matcher(index, [text]).holders(rows)
    return rows
