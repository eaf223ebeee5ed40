"""The user's word list: stop words, synonyms and aliases, types of names, and splits of wrong merges.

One rule to a line:

    hide: we'll, said
    same: Daesh = Islamic State
    type: Amazon = organisation
    split: Clinton
"""

import re
from dataclasses import dataclass
from pathlib import Path

from explorer.errors import InputError

TYPES = ("person", "organisation", "place", "other")
LONGEST_LIST = 5_000_000  # characters

_FORMS = {
    "hide": "hide: WORD",
    "same": "same: WORD = OTHER",
    "type": "type: NAME = TYPE",
    "split": "split: NAME",
}


@dataclass(frozen=True)
class Rule:
    action: str
    word: str
    target: str = ""


@dataclass(frozen=True)
class WordList:
    """A word list. An edit gives a new list, so the old one is its undo."""

    text: str = ""
    rules: tuple[Rule, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "WordList":
        if len(text) > LONGEST_LIST:
            raise InputError(f"The word list has more than {LONGEST_LIST:,} characters.")
        lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1)]
        rules = (_rule(*line) for line in lines if line[1][:2] not in ("", "#", "# "))
        return cls(text, tuple(Rule(r.action, word, r.target) for r in rules for word in listed(r.word)))

    @classmethod
    def read(cls, path: str | Path) -> "WordList":
        from explorer.readers.decoding import read_text

        try:
            return cls.parse(read_text(Path(path), LONGEST_LIST + 1))
        except UnicodeDecodeError as error:
            raise InputError(f"The word list {path} is not readable text. Save it again as UTF-8.") from error
        except OSError as error:
            raise InputError(f"Could not read the word list {path}: {error.strerror}.") from error

    def of(self, action: str) -> list[Rule]:
        return [rule for rule in self.rules if rule.action == action]

    def hiding(self, word: str) -> "WordList":
        return self._with(f"hide: {word}")

    def merging(self, name: str, into: str) -> "WordList":
        return self._with(f"same: {name} = {into}")

    def typing(self, name: str, type: str) -> "WordList":
        return self._with(f"type: {name} = {type}")

    def splitting(self, name: str) -> "WordList":
        return self._with(f"split: {name}")

    def _with(self, line: str) -> "WordList":
        return self.parse("".join(f"{kept}\n" for kept in [*self.text.splitlines(), " ".join(line.split())]))


def listed(text: str) -> list[str]:
    """The words or names between commas. One in double quotes may hold commas, and so may a number."""
    found = re.findall(r'\s*(?:["“]([^"“”]+)["”]\s*(?:,|$)|((?:[^,]|(?<=\d),(?=\d))+))', text)
    return [word for pair in found if (word := "".join(pair).strip())] or [text]


def _rule(number: int, line: str) -> Rule:
    action, colon, rest = (part.strip() for part in line.partition(":"))
    if not colon and "=" not in line:  # so that a plain list of stop words is a word list
        return Rule("hide", line)
    action = action.lower()
    if action not in _FORMS:
        raise InputError(
            f"Line {number} of the word list, {line!r}, should be one of: {'; '.join(_FORMS.values())}."
        )
    word, target = rest, ""
    if "=" in _FORMS[action]:
        word, _, target = (part.strip() for part in rest.rpartition("="))
    if not word or ("=" in _FORMS[action] and (not target or "=" in word)):
        raise InputError(f"Line {number} of the word list, {line!r}, should read {_FORMS[action]}.")
    if action == "type":
        target = target.lower().replace("organization", "organisation").replace("location", "place")
        if target not in TYPES:
            raise InputError(f"Line {number} of the word list: the type must be one of {', '.join(TYPES)}.")
    return Rule(action, word, target)
