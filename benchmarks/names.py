"""Names against gold spans, beside spaCy's run over the whole text."""

from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import fresh_corpus, main, print_table
from explorer.corpus.index import Index
from explorer.text.model_process import load
from explorer.text.models import model_folder
from explorer.text.tokens import tokenize

GOLD_SETS = ("entities_conll2003_test", "entities_wikigold")
LABELS = {
    "person": "PER",
    "organisation": "ORG",
    "place": "LOC",
    "PERSON": "PER",
    "ORG": "ORG",
    "GPE": "LOC",
    "LOC": "LOC",
}

Spans = set[tuple[int, int, int, str]]  # row, start, end, label


def our_spans(index: Index, texts: list[str]) -> Spans:
    """Demonyms are left out: Explorer links them to their places, while the gold sets call them MISC."""
    names, found = index.names, set()
    for row, text in enumerate(texts):
        cut, data = tokenize(pl.Series([text])), text.encode()
        first = index.sentence_starts[index.document_sentences[row]]
        for mention in np.arange(*names.document_mentions[row : row + 2]):
            label = LABELS.get(names.types[int(names.entities[mention])])
            if label and not names.is_demonym[mention]:
                at = names.starts[mention] - first
                start, end = cut.starts[at], cut.ends[at + names.lengths[mention] - 1]
                found.add((row, len(data[:start].decode()), len(data[:end].decode()), label))
    return found


def spacy_spans(texts: list[str]) -> Spans:
    """A leading "the" and a trailing "'s" are taken off, as the gold sets leave them out."""
    found = set()
    for row, doc in enumerate(load(str(model_folder("en")), "ner").pipe(texts)):
        for entity in doc.ents:
            span = entity[entity[0].lower_ == "the" : len(entity) - (entity[-1].text == "'s")]
            if entity.label_ in LABELS and len(span):
                found.add((row, span.start_char, span.end_char, LABELS[entity.label_]))
    return found


def run(data: Path) -> None:
    rows = []
    for name in GOLD_SETS:
        table = pl.read_parquet(data / f"{name}.parquet")
        texts = table["text"].to_list()
        spans = ((row, span) for row, spans in enumerate(table["spans"].to_list()) for span in spans)
        gold = {(row, s["start"], s["end"], s["label"]) for row, s in spans if s["label"] != "MISC"}
        with fresh_corpus(table["id", "text"]) as corpus:
            systems = {
                "Explorer": our_spans(corpus.index, corpus.index.table["text"].to_list()),
                "spaCy, whole text": spacy_spans(texts),
            }
        for system, found in systems.items():
            hits = len(found & gold)
            scores = {"precision": hits / len(found), "recall": hits / len(gold)}
            rows.append(
                {"gold set": name, "system": system, **scores, "F1": 2 * hits / (len(found) + len(gold))}
            )
    print_table("Names: exact span and type", rows)


if __name__ == "__main__":
    main(run)
