"""The trend forecast beside its baselines and ablations, and how long it takes.

The forecast was designed on posts_congress.parquet before 2021-08-31, its first half. See docs/trends.md.
"""

import statistics
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

import explorer
from benchmarks.harness import fresh_corpus, main, print_table, timed
from explorer.methods.trends import Trends

KNOWN_BURSTS = {"afghanistan": "2021-08", "omicron": "2021-11 or 12", "ukraine": "2022-01 or 02"}
APPENDED_DAY = date(2022, 4, 28)  # the last Thursday


def run(data: Path) -> None:
    posts = pl.read_parquet(data / "posts_congress.parquet", columns=["id", "text", "date", "authors"])
    day = pl.col("date").dt.date()
    with fresh_corpus(posts.filter(day < APPENDED_DAY)) as corpus:

        def after_adding(added: pl.DataFrame) -> Any:
            explorer.import_documents([added], into=corpus.index.folder)
            grown = explorer.load(corpus.index.folder)
            return timed(lambda: explorer.trends(grown))

        timings = {
            f"backtest of {len(corpus):,} posts, nothing stored": timed(
                lambda: explorer.trends(corpus).backtest_records()
            ),
            "one more day, after its import": after_adding(posts.filter(day == APPENDED_DAY)),
        }
        result = after_adding(posts.filter(day > APPENDED_DAY)).value
        print_table("Congress posts, second half", [_line(record) for record in result.backtest_records()])
        print(f"\n{result.verdict}")
        print_table("Stated chances", result.calibration_records())
        print_table("Known bursts", [_found(result, word) for word in KNOWN_BURSTS])
        rows = [
            {"work": work, "seconds": t.seconds, "CPU seconds": t.cpu_seconds} for work, t in timings.items()
        ]
        print_table("Speed", [*rows, _slider(result)])
        others = [_summary("Congress posts", result)]
        others.append(
            _summary(
                "the same, hot in a single day", explorer.trends(result.corpus, window=1, min_authors=25)
            )
        )
    for source in "demo:posts", data / "news_allsides.parquet", data / "citations_vispub.parquet":
        others.append(_summary(Path(source).stem, explorer.trends(explorer.load(source))))
    print_table("Precision at 10, second halves", others)


def _line(record: dict[str, Any]) -> dict[str, Any]:
    return {
        "method": record["method"],
        "precision at 10": record["precision_at_10"],
        "95% interval": "{:.3f} to {:.3f}".format(*record["interval"]),
        "behind, paired": "{}: {:.3f} to {:.3f}".format(record["compared_with"], *record["behind_by"]),
        "average precision": record["average_precision"],
        "recall": record["recall"],
        "median lead": f"{record['median_lead'] or 0:g}",
    }


def _summary(name: str, result: Trends) -> dict[str, Any]:
    records = {record["method"]: record for record in result.backtest_records()}
    precision = {method: record["precision_at_10"] for method, record in records.items()}
    baselines = {method: precision[method] for method in records if records[method]["kind"] == "baseline"}
    return {
        "corpus": name,
        "cycle": result.settings.cycle,
        "explorer": precision["explorer"],
        "without trust": precision["explorer without trust"],
        **baselines,
        "times the best": f"{precision['explorer'] / max(baselines.values()):.2f}",
        "ceiling": records["explorer"]["ceiling"],
        "breakouts in the pool before": records["explorer"]["breakouts_in_pool"],
    }


def _found(result: Trends, word: str) -> dict[str, Any]:
    dates = [
        story.broke_out
        for when in result.dates
        for story in result.at(when).hot
        if story.broke_out == when and any(word in text.lower() for text in (story.phrase, *story.variants))
    ]
    return {"word": word, "expected": KNOWN_BURSTS[word], "broke out": ", ".join(dict.fromkeys(dates))}


def _slider(result: Trends) -> dict[str, Any]:
    from explorer.views.session import Session
    from explorer.views.trends import TrendsPage

    page = TrendsPage(Session(result.corpus))
    page.adopt(result)
    moves = [timed(lambda: page.step(-17)) for _ in range(25)]
    return {
        "work": "a slider move, in Python (median)",
        "seconds": statistics.median(move.seconds for move in moves),
        "CPU seconds": statistics.median(move.cpu_seconds for move in moves),
    }


if __name__ == "__main__":
    main(run)
