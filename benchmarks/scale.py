"""Every feature through the command line, Python and the browser at growing sizes, with peak memory.

`EXPLORER_ARTICLES` and `EXPLORER_POSTS` give other sizes, separated by commas.
"""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import explorer
from benchmarks.growing import write_grown
from benchmarks.harness import COMMAND, Timing, main, print_table, timed, timed_process
from benchmarks.topics import coherence, word_lists
from benchmarks.visits import many_visitors, tab_times

PAPER_SIZE = 127_500
ARTICLES = os.environ.get("EXPLORER_ARTICLES", f"1275,12750,{PAPER_SIZE}")
POSTS = os.environ.get("EXPLORER_POSTS", "20000,200000,2000000")
PEER_PATIENCE = 3  # times our own run, and at least a minute
JUDGED = 5_000  # documents on which coherence is measured
# Each interface asks something else, so that none finds another's answer in the cache.
COMMANDS = {
    "evolution": [],
    "communities": ["climate change"],
    "keywords": ["--query", "hurricane"],
    "categories": ["immigration", "health", "economy"],
    "trends": [],
}
CALLS: dict[str, Callable[[explorer.Corpus], object]] = {
    "topics of all": lambda corpus: explorer.topics(corpus, top=30),
    "topics of a half": lambda corpus: explorer.topics(corpus.only(corpus.rows[::2], "half"), top=30),
    "topics of a query": lambda corpus: explorer.topics(corpus.where(query="russia"), top=30),
    "communities": lambda corpus: explorer.communities(corpus, "supreme court"),
    "keywords": lambda corpus: explorer.keywords(corpus.where(query="wildfire")).records(),
    "categories": lambda corpus: explorer.categories(corpus, ["education", "military", "religion"]).records(),
}
PAGE = {"communities.query": "gun violence", "categories.names": "elections, taxes, police"}


def shown(timing: Timing) -> str:
    return f"{timing.seconds:.1f} s, {timing.peak_megabytes / 1024:.1f} GB"


def command(*words: str | Path) -> Timing:
    timing = timed_process([*COMMAND, *words])
    print(f"explorer {words[0]}: {shown(timing)}", file=sys.stderr)
    return timing


def beside_nmf(file: Path, folder: Path) -> dict[str, str]:
    """Raw text to 30 topics. The import builds the indexes, so it counts."""
    stored = command("import", file, "--into", folder)
    ours = command("topics", folder, "--top", "30", "--format", "json")
    index = explorer.load(folder).index
    judged = index.table[index.sample(index.is_original.nonzero()[0], documents=JUDGED)]
    texts = (judged["title"] + "\n" + judged["text"]).to_list()
    found = {
        "sentences": f"{len(index.furniture):,}",
        "explorer import": shown(stored),
        "explorer topics --top 30": f"{shown(ours)}, NPMI {coherence(word_lists(ours.value), texts):.2f}",
        "TF-IDF + NMF, for both": "not run",
    }
    if len(index.tokens) < 2**28:  # beyond that, the peer's memory would crowd out everything else
        patience = max(60, PEER_PATIENCE * (stored.seconds + ours.seconds))
        peer = timed_process([sys.executable, "-m", "benchmarks.peers", "nmf", file], patience=patience)
        topics = [line.split() for line in peer.value.splitlines()]
        found["TF-IDF + NMF, for both"] = (
            f"{shown(peer)}, NPMI {coherence(topics, texts):.2f}" if topics else f"stopped at {shown(peer)}"
        )
    return found


def measure(source: Path, size: int, scratch: Path) -> dict[str, str]:
    folder = scratch / "corpus"
    found = beside_nmf(write_grown(source, scratch / "a.parquet", size), folder)
    for name, options in COMMANDS.items():
        first, again = (command(name, folder, *options, "--format", "json") for _ in range(2))
        found[f"explorer {name}"] = f"{shown(first)}; again {again.seconds:.1f} s"
    opened = timed(lambda: explorer.load(folder).where(since="2000"))
    found["Python: open"] = f"{opened.seconds:.2f} s"
    explorer.topics(opened.value.where(query="warm"))
    for label, call in CALLS.items():
        found[f"Python: {label}"] = f"{timed(lambda call=call: call(opened.value)).seconds:.2f} s"
    found |= tab_times(folder, PAGE)
    print(found, file=sys.stderr)
    if size == PAPER_SIZE:
        many_visitors(folder, PAGE)
    more = write_grown(source, scratch / "b.parquet", 1_000, first_round=600)
    found["explorer import, 1,000 more"] = shown(command("import", more, "--into", folder))
    found["explorer topics after that"] = shown(command("topics", folder))
    return found


def run(data: Path) -> None:
    for kind, file, sizes in ("articles", "news_allsides", ARTICLES), ("posts", "posts_congress", POSTS):
        columns = {}
        for size in map(int, filter(None, sizes.split(","))):
            with tempfile.TemporaryDirectory() as scratch:
                columns[f"{size:,} {kind}"] = measure(data / f"{file}.parquet", size, Path(scratch))
        if columns:
            steps = next(iter(columns.values()))
            print_table(kind.title(), [{"": s, **{n: c[s] for n, c in columns.items()}} for s in steps])


if __name__ == "__main__":
    main(run)
