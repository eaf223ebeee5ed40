"""Raw text to 30 topics beside the peers as whole processes; a new selection, and quality, beside NMF."""

import json
import re
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import CountVectorizer

import explorer
from benchmarks import peers
from benchmarks.harness import COMMAND, fresh_corpus, main, print_table, timed, timed_process
from explorer.corpus.collocations import npmi
from explorer.readers.demos import demo_documents

PEERS = {
    "nmf": "scikit-learn TF-IDF + NMF",
    "lda": "tomotopy LDA, 500 iterations",
    "implicit_network": "spaCy NER + implicit-word-network",
}
LABELLED = {
    "labelled_bbc": "label",
    "labelled_agnews_test": "label",
    "citations_vispub": "keywords",
    "citations_cacm": "",
    "posts_congress": "",
}


def coherence(topics: list[list[str]], texts: list[str]) -> float:
    """Mean NPMI, by document, of the pairs among each topic's first ten words."""
    topics = [list(dict.fromkeys(re.findall(r"\w\w+", " ".join(topic).lower())))[:10] for topic in topics]
    counter = CountVectorizer(vocabulary=sorted({word for topic in topics for word in topic}), binary=True)
    held = counter.fit_transform(texts)
    together = (held.T @ held).toarray() / len(texts)
    scores = npmi(together, np.outer(together.diagonal(), together.diagonal()))
    places = [[counter.vocabulary_[word] for word in topic] for topic in topics]
    return float(np.mean([scores[np.ix_(own, own)][np.triu_indices(len(own), 1)].mean() for own in places]))


def word_lists(printed: str) -> list[list[str]]:
    """A topic is shown by its names and its terms, so it is judged on both; a person by the surname."""
    return [[name.split()[-1] for name in t["entities"][:4]] + t["terms"] for t in json.loads(printed)]


def from_raw_text(name: str, path: Path, against: list[str]) -> None:
    with fresh_corpus(path) as corpus:
        explorer.topics(corpus)  # so that the kernels are compiled
        texts = (corpus.index.table["title"] + "\n" + corpus.index.table["text"]).to_list()
    with tempfile.TemporaryDirectory() as folder:
        unseen = Path(folder) / path.name  # another path is another corpus to the cache
        unseen.write_bytes(path.read_bytes())
        ours = timed_process([*COMMAND, "topics", unseen, "--top", "30", "--format", "json"])
        shutil.rmtree(explorer.load(unseen).index.folder)
    runs = {"Explorer": (ours, word_lists(ours.value))}
    for peer in against:
        timing = timed_process([sys.executable, "-m", "benchmarks.peers", peer, path])
        runs[PEERS[peer]] = timing, [line.split() for line in timing.value.splitlines()]
    rows = [
        {
            "system": system,
            "seconds": timing.seconds,
            "times ours": timing.seconds / ours.seconds,
            "peak MB": round(timing.peak_megabytes),
            "NPMI": "" if system == PEERS["implicit_network"] else coherence(topics, texts),
        }
        for system, (timing, topics) in runs.items()
    ]
    print_table(f"{name}: raw text to 30 topics", rows)


def new_selections() -> None:
    corpus, rows = explorer.load("demo:news"), []
    explorer.topics(corpus.where(query="warm"))
    sources = corpus.index.sources[:4]
    for options in {}, {"since": "2017-03-01"}, {"sources": sources}, {"query": "russia OR china"}:
        ours = timed(
            lambda options=options: explorer.topics(corpus.where(**options), top=30).records(), repeats=3
        )
        part = corpus.where(**options).documents
        refit = timed(lambda part=part: peers.nmf((part["title"] + "\n" + part["text"]).tolist()))
        label = ", ".join(options) or "all"
        rows.append(
            {
                "selection": label,
                "documents": len(part),
                "seconds": ours.seconds,
                "NMF": refit.seconds,
                "times ours": refit.seconds / ours.seconds,
            }
        )
    print_table("Demo news: 30 topics for a new selection", rows)


def agreement(groups: list[np.ndarray], labels: list[set[str]]) -> dict[str, float]:
    """How well each topic's labelled documents agree with the one label that suits it best."""
    totals = Counter(label for own in labels for label in own)
    labelled = [own for rows in groups if (own := [labels[row] for row in rows if labels[row]])]
    counts = [(Counter(label for one in own for label in one), len(own)) for own in labelled]
    best = [max(2 * n / (size + totals[label]) for label, n in count.items()) for count, size in counts]
    purity = sum(max(count.values()) for count, _ in counts) / sum(size for _, size in counts)
    return {"purity": purity, "F1": float(np.mean(best))}


def quality(data: Path) -> None:
    rows = []
    for name, column in LABELLED.items():
        table = pl.read_parquet(data / f"{name}.parquet")
        with fresh_corpus(table.sample(min(len(table), 40_000), seed=0)) as corpus:
            table, found = corpus.index.table, explorer.topics(corpus, top=30)
            texts = (table["title"] + "\n" + table["text"]).to_list()
            words, strongest = peers.fitted_nmf(texts)
            systems = {
                "Explorer": (word_lists(json.dumps(found.records())), [topic.rows for topic in found.topics]),
                "NMF": (words, [np.flatnonzero(strongest == topic) for topic in range(len(words))]),
            }
            for system, (words, groups) in systems.items():
                row = {"corpus": name, "system": system, "NPMI": coherence(words, texts)}
                row["covered"] = len(np.unique(np.concatenate(groups))) / len(texts)
                rows.append(row | (agreement(groups, label_sets(table[column])) if column else {}))
    print_table("30 topics on other kinds of text", rows)


def label_sets(column: pl.Series) -> list[set[str]]:
    """Labels or authors' keywords, without case or a plural's s."""
    cells = column.list.join(";") if column.dtype == pl.List else column.cast(pl.String)
    parts = (re.split("[;,]", cell.lower()) for cell in cells.fill_null(""))
    return [{part.strip().removesuffix("s") for part in own} - {""} for own in parts]


def run(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        demo_documents("news").write_parquet(demo := Path(folder) / "news.parquet")
        from_raw_text("Demo news", demo, list(PEERS))
    from_raw_text("AllSides", data / "news_allsides.parquet", ["nmf"])
    new_selections()
    quality(data)


if __name__ == "__main__":
    main(run)
