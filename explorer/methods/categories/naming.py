"""Category names as users type them: "sport + football - cricket, business"."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from explorer.corpus.query import PLAIN_QUOTES
from explorer.errors import InputError

MOST_CATEGORIES = 50
MOST_WORDS = 500  # names, seeds and rejected phrases together
LONGEST_TEXT = 20_000  # characters

Names = str | Mapping[str, "str | Iterable[str]"] | Iterable["str | Category"]

# A plus joins words, but not in C++. A minus needs a space before it, so that hyphenated names stay whole.
_SIGNS = re.compile(
    r"""((?<!\+)\+(?=\s*["#\w])|(?<=\s)\+|\s[-–—−](?=\s*["#\w]))(?=(?:[^"]*"[^"]*")*[^"]*$)"""
)


@dataclass(frozen=True)
class Category:
    """A name, further seed words or phrases that belong to it, and rejected ones that do not."""

    name: str
    seeds: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()

    def accepting(self, phrase: str) -> "Category":
        rest = self.forgetting(phrase)
        return replace(rest, seeds=(*rest.seeds, phrase))

    def rejecting(self, phrase: str) -> "Category":
        rest = self.forgetting(phrase)
        return replace(rest, rejected=(*rest.rejected, phrase))

    def forgetting(self, phrase: str) -> "Category":
        return Category(self.name, _without(self.seeds, phrase), _without(self.rejected, phrase))

    def __str__(self) -> str:
        """As it would be typed."""
        signed = [*(f"+ {_quoted(s)}" for s in self.seeds), *(f"- {_quoted(r)}" for r in self.rejected)]
        return " ".join([_quoted(self.name), *signed])


def read_names(names: Names) -> list[Category]:
    """Categories from one text, a list of texts or categories, or a mapping from names to seed words."""
    if isinstance(names, Mapping):
        found = [
            Category(
                str(name).strip(),
                tuple(_split(seeds, ",;") if isinstance(seeds, str) else map(str, seeds or ())),
            )
            for name, seeds in names.items()
        ]
    else:
        parts = [names] if isinstance(names, str) else names
        found = [c for part in parts for c in ([part] if isinstance(part, Category) else _parse(str(part)))]
    if not found:
        raise InputError("Name at least one category, such as: politics, sport, business.")
    if len(found) > MOST_CATEGORIES:
        raise InputError(f"That is {len(found)} categories. Name {MOST_CATEGORIES} at most.")
    if sum(1 + len(category.seeds) + len(category.rejected) for category in found) > MOST_WORDS:
        raise InputError(f"The categories may have {MOST_WORDS} names, seeds and rejected phrases in all.")
    folded = [category.name.casefold() for category in found]
    for place, category in enumerate(found):
        if folded[place] in folded[:place]:
            raise InputError(f"The category {category.name!r} is named twice.")
    return found


def _parse(text: str) -> list[Category]:
    if len(text) > LONGEST_TEXT:
        raise InputError(f"The category names have more than {LONGEST_TEXT:,} characters.")
    typed = []
    for line in _split(text.translate(PLAIN_QUOTES), ";\n"):
        # After a colon, commas separate seeds: "sport: football, tennis; business".
        head, *tails = _split(line, ":") or [""]
        if len(tails) > 1:
            raise InputError(
                f"Put a semicolon between the categories in {line!r}: sport: football, golf; health: flu."
            )
        names = _split(head, ",")
        typed += [
            *names[:-1],
            " + ".join([*names[-1:], *(seed for tail in tails for seed in _split(tail, ","))]),
        ]
    return [_category(text) for text in typed if text]


def _category(text: str) -> Category:
    name, *rest = (" ".join(part.replace('"', " ").split()) for part in _SIGNS.split(text))
    if not name:
        raise InputError(f"{text!r} needs a name before its first + or -.")
    category = Category(name)
    for sign, phrase in zip(rest[::2], rest[1::2], strict=True):
        if phrase:
            category = category.accepting(phrase) if sign == "+" else category.rejecting(phrase)
    return category


def _split(text: str, marks: str) -> list[str]:
    """The pieces between these marks, where they stand outside quotation marks."""
    return [piece.strip() for piece in re.findall(rf'(?:"[^"]*"|[^{marks}])+', text) if piece.strip()]


def _quoted(phrase: str) -> str:
    return f'"{phrase}"' if re.search(r"[,;:+]|\s[-–—−]", phrase) else phrase


def _without(phrases: tuple[str, ...], phrase: str) -> tuple[str, ...]:
    return tuple(kept for kept in phrases if kept.casefold() != phrase.casefold())
