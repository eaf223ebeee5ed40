"""Raw text to 30 topics beside the peers, all as whole processes, and a new selection beside an NMF refit."""

import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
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


def run(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        demo_documents("news").write_parquet(demo := Path(folder) / "news.parquet")
        from_raw_text("Demo news", demo, list(PEERS))
    from_raw_text("AllSides", data / "news_allsides.parquet", ["nmf"])
    new_selections()


if __name__ == "__main__":
    main(run)
