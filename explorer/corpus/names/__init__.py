"""People, organisations and places: found once for the whole corpus, and linked across their spellings."""

import difflib
from functools import cached_property

import numpy as np
import polars as pl

from explorer.arrays import tally
from explorer.corpus.derived import Values
from explorer.errors import InputError


class Names:
    """The entities, in order of their labels, and their mentions, in order of the text."""

    def __init__(self, values: Values) -> None:
        self.labels: pl.Series = values["entities"]["label"]
        self.types: pl.Series = values["entities"]["type"]
        self.spellings: pl.DataFrame = values["spellings"]  # spelling, key, entity; commonest first
        self.leftovers: pl.Series = values["leftovers"]["word"]  # of hidden names, dates and titles
        self.groups: pl.Series = values["groups"]["key"]  # parties and creeds, which are no entities
        self._titles: pl.Series = values["titles"]["word"]
        self.starts: np.ndarray = values["starts"]
        self.lengths: np.ndarray = values["lengths"]
        self.sentences: np.ndarray = values["sentences"]
        self.entities: np.ndarray = values["entities_meant"]
        self.is_demonym: np.ndarray = values["is_demonym"]
        self.document_mentions: np.ndarray = values["document_mentions"]

    @cached_property
    def _by_key(self) -> dict[str, int]:
        return dict(self.spellings["key", "entity"].reverse().iter_rows())

    def find(self, name: str) -> int:
        """The entity that goes by this name, in any of its spellings."""
        from explorer.corpus.names.linking import fold

        if fold(name) in self._by_key:
            return self._by_key[fold(name)]
        if fold(name) in self.groups:
            rule = f"type: {name.strip()} = organisation"
            raise InputError(
                f"{name!r} is read as a group of people, not as a name. The word-list rule “{rule}” makes it one."
            )
        title, _, rest = name.strip().partition(" ")
        if title.capitalize() in self._titles and rest:
            return self.find(rest)
        if len(bearers := self.bearers(name)) == 1:
            return bearers[0]
        near = difflib.get_close_matches(fold(name), list(self._by_key)[-20_000:], n=4)
        hint = ", ".join(dict.fromkeys(self.labels[self._by_key[key]] for key in near))
        raise InputError(
            f"No name {name!r} was found in the documents." + (f" The nearest: {hint}." if hint else "")
        )

    def bearers(self, surname: str) -> list[int]:
        """The entities whose label ends so, the most mentioned first."""
        found = (
            self.labels.str.to_lowercase().str.ends_with(" " + surname.strip().lower()).arg_true().to_numpy()
        )
        return found[np.argsort(-self.uses[found], kind="stable")].tolist()

    @cached_property
    def uses(self) -> np.ndarray:
        """Each entity's number of mentions."""
        return tally(self.entities, len(self.labels))
