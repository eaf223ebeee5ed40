"""Every feature through the command line and Python at growing sizes, with peak memory.

`EXPLORER_ARTICLES` and `EXPLORER_POSTS` give other sizes, separated by commas.
"""

import os
import sys
import tempfile
from pathlib import Path

import explorer
from benchmarks.growing import write_grown
from benchmarks.harness import COMMAND, main, print_table, timed, timed_process

ARTICLES = os.environ.get("EXPLORER_ARTICLES", "1275,12750,127500")
POSTS = os.environ.get("EXPLORER_POSTS", "200000,2000000")
WEEK = ["--since", "2019-03-01", "--until", "2019-03-07"]
ANALYSES = {
    "topics": ["--top", "30"],
    "evolution": ["--by", "source", "--period", "year"],
    "communities": ["climate change"],
    "keywords": WEEK,
    "categories": ["immigration", "health", "economy"],
    "trends": [],
}


def command(*words: str | Path) -> str:
    timing = timed_process([*COMMAND, *words])
    figures = f"{timing.seconds:.1f} s, {timing.peak_megabytes / 1024:.1f} GB"
    print(f"explorer {words[0]}: {figures}", file=sys.stderr)
    return figures


def articles(data: Path, size: int, scratch: Path) -> dict[str, str]:
    source, folder = data / "news_allsides.parquet", scratch / "corpus"
    found = {
        "explorer import": command(
            "import", write_grown(source, scratch / "a.parquet", size), "--into", folder
        )
    }
    for name, options in ANALYSES.items():
        found[f"explorer {name}, first time"] = command(name, folder, *options, "--format", "json")
        found[f"explorer {name}, again"] = command(name, folder, *options, "--format", "json")
    opened = timed(lambda: explorer.load(folder).where(since="2015"))
    corpus = opened.value
    found["Python: open"] = f"{opened.seconds:.2f} s"
    found["sentences"] = f"{len(corpus.index.furniture):,}"
    explorer.topics(corpus.where(query="warm"))
    for label, options in {
        "all": {},
        "a year": {"since": 2018, "until": 2018},
        "a query": {"query": "russia"},
    }.items():
        timing = timed(lambda options=options: explorer.topics(corpus.where(**options), top=30))
        found[f"Python: 30 topics of {label}"] = f"{timing.seconds:.2f} s"
    more = write_grown(source, scratch / "b.parquet", 1_000, first_round=600)
    found["explorer import, 1,000 more"] = command("import", more, "--into", folder)
    found["explorer topics after that"] = command("topics", folder)
    return found


def posts(data: Path, size: int, scratch: Path) -> dict[str, str]:
    file, folder = (
        write_grown(data / "posts_congress.parquet", scratch / "a.parquet", size),
        scratch / "corpus",
    )
    return {
        "explorer import": command("import", file, "--into", folder),
        "explorer trends --backtest": command("trends", folder, "--backtest"),
        "explorer trends, again": command("trends", folder),
        "explorer topics": command("topics", folder),
    }


def run(data: Path) -> None:
    for measure, sizes in (articles, ARTICLES), (posts, POSTS):
        if not sizes:
            continue
        columns = {}
        for size in map(int, sizes.split(",")):
            with tempfile.TemporaryDirectory() as scratch:
                columns[f"{size:,} {measure.__name__}"] = measure(data, size, Path(scratch))
        steps = next(iter(columns.values()))
        print_table(
            measure.__name__.title(), [{"step": s, **{n: c[s] for n, c in columns.items()}} for s in steps]
        )


if __name__ == "__main__":
    main(run)
