"""A surname or first name alone means the person whom its document names in full."""

import numpy as np
from numba import njit

from explorer.arrays import tally, tally_pairs
from explorer.corpus.names.asking import GROUP, NO_NAME, PERSON, PLACE
from explorer.corpus.names.linking import fold
from explorer.corpus.names.spotting import Name

USUAL = 0.5  # share of a bare name's mentions that one person needs to be meant where no one is named in full


def short_forms(names: list[Name], types: list[str], apart: set[str]) -> np.ndarray:
    """For each person's full name, the one-word names that may stand for it: last word, bare last word, first word."""
    singles = {name[0]: number for number, name in enumerate(names) if len(name) == 1}
    for word in [word for word in singles if fold(word) in apart] if apart else ():
        del singles[word]
    forms = np.full((len(names), 3), -1, np.int32)
    for number, name in enumerate(names):
        if types[number] == PERSON and len(name) > 1:
            first = singles.get(name[0], -1)
            bare = name[-1][3:] if name[-1][:3].lower() in ("al-", "el-") else ""
            is_free = first >= 0 and types[first] not in (PLACE, GROUP, NO_NAME)
            forms[number] = singles.get(name[-1], -1), singles.get(bare, -1), first if is_free else -1
    forms[np.isin(forms, [number for number in singles.values() if types[number] == GROUP])] = -1
    return forms


def resolve(
    found: np.ndarray, starts: np.ndarray, in_title: np.ndarray, forms: np.ndarray, types: list[str]
) -> np.ndarray:
    """The name that each mention means. Names are numbered commonest first."""
    usual = np.arange(len(forms), dtype=np.int32)
    meant = _within_documents(found, starts, in_title, forms, usual)
    changed = meant != found
    shorts, fulls, counts = tally_pairs(found[changed], meant[changed])
    totals = tally(found, len(forms))[shorts]
    settled = np.bincount(shorts, counts, len(forms))[shorts]
    # "President Obama" may seldom be named in full, but when an Obama is, it is nearly always he.
    is_only_name = ~np.isin(types, [PLACE, NO_NAME])[shorts]
    is_usual = is_only_name & (
        (counts > USUAL * totals) | ((counts > 0.7 * settled) & (counts > 0.2 * totals))
    )
    usual[shorts[is_usual]] = fulls[is_usual]
    return _within_documents(found, starts, in_title, forms, usual)


@njit(cache=True, nogil=True)
def _within_documents(
    found: np.ndarray, starts: np.ndarray, in_title: np.ndarray, forms: np.ndarray, usual: np.ndarray
) -> np.ndarray:
    meant, used_in = found.copy(), np.full(len(forms), -1, np.int64)
    claimant, claimed_in = np.zeros(len(forms), np.int64), np.full(len(forms), -1, np.int64)
    for document in range(len(starts) - 1):
        for mention in range(starts[document], starts[document + 1]):
            for part in range(3):
                short = forms[found[mention], part]
                claim = found[mention] + (part == 2) * len(forms)  # a surname comes before a first name
                # "Trump" used before "Ivanka Trump" is named is the usual Trump, not she.
                if (
                    short >= 0
                    and usual[short] != short
                    and usual[short] != found[mention]
                    and (part == 2 or used_in[short] == document)
                ):
                    continue
                if short >= 0 and (claimed_in[short] != document or claim < claimant[short]):
                    claimant[short], claimed_in[short] = claim, document
            if not in_title[mention]:
                used_in[found[mention]] = document
        for mention in range(starts[document], starts[document + 1]):
            if claimed_in[found[mention]] == document:
                meant[mention] = claimant[found[mention]] % len(forms)
            else:
                meant[mention] = usual[found[mention]]
    return meant
