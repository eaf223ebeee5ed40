"""From text to entities: spot the names, resolve short forms, link spellings, and apply the user's word list."""

from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl

from explorer.arrays import offsets, owners, tally, tally_pairs
from explorer.corpus.derived import Values
from explorer.corpus.index import Index
from explorer.corpus.names.asking import GROUP, NO_NAME, ORGANISATION, OTHER, PERSON, PLACE
from explorer.corpus.names.compounds import compounds, numbered
from explorer.corpus.names.dictionary import Dictionary
from explorer.corpus.names.linking import LEGAL_FORM, Links, fold, outlet_keys
from explorer.corpus.names.spotting import WORDLIKE, Name, find_mentions, name_words
from explorer.corpus.names.stands import Stands
from explorer.corpus.names.surnames import resolve, short_forms
from explorer.progress import report
from explorer.text.languages import language
from explorer.text.reader import expect_reading

NAMED_IN_FULL = 20  # documents, within which a real person would be
CREDIT_MENTIONS = 10  # before a name can be told to be a credit
SIDE_BY_SIDE = 2**28  # tokens, beyond which two passes at once would cost more memory than they save time


def find_names(index: Index) -> Values:
    """The values of a `Names`."""
    report("Finding names")
    spotted = index.cached("spotted names", lambda: _spot(index), by_words=False)
    names = [tuple(text.split(" ")) for text in spotted["names"]["name"]]
    types = spotted["names"]["type"].to_list()
    apart = {fold(rule.word) for rule in index.words.of("split")}
    found, document_mentions = spotted["found"], spotted["document_mentions"]
    documents = owners(document_mentions)
    meant = resolve(found, document_mentions, spotted["in_title"], short_forms(names, types, apart), types)
    counts = tally(meant, len(names))
    is_surname = 2 * counts < tally(found, len(names))
    report("Linking names")
    links = Links(names, types, Stands(documents, meant, len(names), index.draws), is_surname, apart)
    links.link_all()
    wholes = compounds(index, spotted, meant, links) + numbered(index, spotted, meant, links)
    links.by_key |= {fold(label): name for name, label in wholes}
    things = _things(index, links, counts, wholes)
    entity_of = np.full(len(names), -1, np.int32)
    for entity, (_, _, members) in enumerate(things):
        entity_of[members] = entity
    entities = entity_of[meant]
    del meant
    kept = (entities >= 0) & ~_is_credit(index, things, spotted, entities, documents)
    found, entities = found[kept], entities[kept]
    # A short form leads to whom it means most often.
    written, meanings, uses = tally_pairs(found, entities)
    order = np.argsort(-uses, kind="stable")
    labels = [label for label, _, _ in things]
    spellings = {
        "spelling": spotted["names"]["name"].gather(written[order]).to_list() + labels,
        "key": [links.keys[name] for name in written[order].tolist()] + list(map(fold, labels)),
        "entity": np.concatenate([meanings[order], np.arange(len(labels))]),
    }
    unused = np.flatnonzero((entity_of < 0) & (counts > 0)).tolist()
    leftovers = sorted({word for name in unused if types[name] != GROUP for word in names[name]})
    schema = {"spelling": pl.String, "key": pl.String, "entity": pl.Int64}
    return {
        "entities": pl.DataFrame([thing[:2] for thing in things], {"label": str, "type": str}, orient="row"),
        "spellings": pl.DataFrame(spellings, schema),
        "leftovers": pl.DataFrame({"word": leftovers}, {"word": str}),
        "groups": pl.DataFrame({"key": [links.keys[n] for n in unused if types[n] == GROUP]}, {"key": str}),
        "titles": spotted["titles"],
        "entities_meant": entities,
        "is_demonym": np.array([type == GROUP for type in types], bool)[found],
        "document_mentions": offsets(tally(documents[kept], index.size)),
        **{part: spotted[part][kept] for part in ("starts", "lengths", "sentences")},
    }


def _spot(index: Index) -> Values:
    """The names, commonest first, and their mentions."""
    expect_reading(index.language)
    words = name_words(index)
    with ThreadPoolExecutor(1) as beside:  # while this process waits for the model
        if len(index.tokens) < SIDE_BY_SIDE:
            beside.submit(lambda: index.term_parts)
        known = Dictionary(index, words)
    names = sorted(known.types)
    is_person = np.array([known.types[name] == PERSON for name in names], bool)
    mentions = find_mentions(index, words, names, is_person, known.titles)
    counts = tally(mentions["found"], len(names))
    order = np.argsort(-counts, kind="stable")
    listed = [
        (" ".join(names[name]), known.types[names[name]])
        for name in order[: np.count_nonzero(counts)].tolist()
    ]
    return mentions | {
        "names": pl.DataFrame(listed, {"name": str, "type": str}, orient="row"),
        "titles": pl.DataFrame({"word": sorted(known.titles)}),
        "found": np.argsort(order).astype(np.int32)[mentions["found"]],
    }


Thing = tuple[str, str, list[int]]  # label, type, names


def _things(index: Index, links: Links, counts: np.ndarray, wholes: list[tuple[int, str]]) -> list[Thing]:
    """The linked names under the user's rules, in order of their labels."""

    def named(text: str) -> int | None:
        """The name that the user means. "Merkel" is Angela Merkel, if all its mentions went to her."""
        number = links.by_key.get(fold(text))
        if number is None or counts[number]:
            return number
        word = links.names[number][0]
        return next(
            (n for n, name in enumerate(links.names) if counts[n] and word in (name[0], name[-1])), number
        )

    wishes = list(wholes)
    for rule in index.words.of("same"):
        if (source := named(rule.word)) is not None:
            target = named(rule.target)
            links.join(source, source if target is None else target)
            wishes.append((source, rule.target if target is None else " ".join(links.names[target])))
    wished_labels = {links.root(source): label for source, label in wishes}
    rules = [(rule, name) for rule in index.words.rules if (name := named(rule.word)) is not None]
    ordinary = _ordinary(index, [rule.word for rule in index.words.of("hide")])
    hidden = {links.root(name) for rule, name in rules if rule.action == "hide" and rule.word not in ordinary}
    wished_types = {links.root(name): rule.target for rule, name in rules if rule.action == "type"}
    groups = defaultdict(list)
    for name in np.flatnonzero(counts).tolist():
        groups[links.root(name)].append(name)
    things = []
    for root, members in groups.items():
        proper = [name for name in members if links.types[name] not in (GROUP, NO_NAME)]
        if root in hidden or not (proper or root in wished_types):
            continue
        label, type = _best(proper, links, counts) if proper else (links.names[root], OTHER)
        if type == PERSON and len(label) == 1 and links.stands.counts[root] >= NAMED_IN_FULL:
            type = OTHER
        things.append(
            (
                wished_labels.get(root, " ".join(label).replace("&amp;", "&")),
                wished_types.get(root, type),
                members,
            )
        )
    return sorted(things)


def _ordinary(index: Index, words: list[str]) -> set[str]:
    """Those that are everyday words as written. A pasted stop list's "us" and "bill" do not mean the US and Bill."""
    forms = index.counted_spellings.filter(pl.col("key").is_in(words))
    in_use = forms.filter(
        pl.col("form") == pl.col("key"), pl.col("total") >= WORDLIKE * pl.col("total").sum().over("key")
    )
    return {*in_use["key"], *language(index.language).stop_words}


def _best(members: list[int], links: Links, counts: np.ndarray) -> tuple[Name, str]:
    """The name to show, which is the commonest unless that is a short form of one in fair use, and the type."""
    if len(members) == 1:
        return links.names[members[0]], links.types[members[0]]
    uses = links.stands.counts
    plain = [name for name in members if not LEGAL_FORM.fullmatch(links.names[name][-1])] or members
    if all(links.types[name] == PERSON for name in plain):
        plain = [name for name in plain if len(links.names[name]) > 1] or plain
    shown = max(plain, key=lambda name: uses[name] * (4 if len(links.names[name]) > 1 else 1))
    votes: Counter[str] = Counter()
    for name in members:
        votes[links.types[name]] += 0 if links.types[name] == OTHER else counts[name]
    return links.names[shown], votes.most_common(1)[0][0]


def _is_credit(
    index: Index,
    things: list[Thing],
    spotted: Values,
    entities: np.ndarray,
    documents: np.ndarray,
) -> np.ndarray:
    """Mentions that are furniture inside a sentence: an outlet naming itself, and names that live in brackets."""
    totals = tally(entities[entities >= 0], len(things))
    bracketed = tally(entities[(entities >= 0) & spotted["in_brackets"]], len(things))
    is_body = np.array([type != PLACE for _, type, _ in things], bool)
    is_credit = np.append(is_body & (totals >= CREDIT_MENTIONS) & (bracketed > 0.6 * totals), False)
    keys = [fold(name) for name in spotted["names"]["name"].head(20_000)]
    bodies = {
        keys[n]: e
        for e, (_, type, members) in enumerate(things)
        if type == ORGANISATION
        for n in members
        if n < len(keys)
    }
    own = np.full(len(index.sources) + 1, -1, np.int32)
    for number, source in enumerate(index.sources):
        own[number] = next((bodies[guess] for guess in outlet_keys(source) if guess in bodies), -1)
    return is_credit[entities] | (own[index.source_ids][documents] == entities)
