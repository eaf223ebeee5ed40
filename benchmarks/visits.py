"""The dashboard on a large stored corpus: how long each tab takes, and what ten visitors cost."""

import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import explorer
from benchmarks.browser import DOCUMENTS, kernels, wait_for
from benchmarks.harness import print_table
from explorer.views.page import TABS
from explorer.views.state import to_address
from tests.browser.screen import Screen, chromium
from tests.serving import running

PATIENCE = 240_000  # milliseconds
VISITORS = 10


@contextmanager
def visitors(folder: Path, count: int) -> Iterator[tuple[str, list[Screen]]]:
    with tempfile.TemporaryDirectory() as library, chromium() as browser:
        screens = [Screen(browser) for _ in range(count)]
        for screen in screens:
            screen.page.set_default_timeout(PATIENCE)
        with running([folder], env={"EXPLORER_LIBRARY": library}) as url:
            yield url, screens


def drawn(screen: Screen) -> Screen:
    """A refusal is quick, and is no result."""
    if problems := screen.settle().find(".ex-problem").all_inner_texts():
        raise RuntimeError(f"The page says: {problems[0]}")
    return screen


def tab_times(folder: Path, state: Mapping[str, Any]) -> dict[str, str]:
    """One visitor opens each tab in turn, and on each the documents of a line that is not yet chosen."""
    found, clicks = {}, []
    start = time.perf_counter()
    with visitors(folder, 1) as (url, [screen]):
        for name in TABS:
            drawn(screen.visit(url, state) if name == TABS[0] else screen.tab(name))
            found[f"browser: {name}"] = f"{time.perf_counter() - start:.1f} s"
            if (lines := screen.find(".ex-ranking :is(li button, tbody tr)")).count() > 2:
                clicks.append(wait_for(screen, lines.nth(1 if clicks else 2).click, DOCUMENTS))
            start = time.perf_counter()
    return found | {"browser: slowest click": f"{max(clicks):.1f} s"}


def many_visitors(folder: Path, state: Mapping[str, Any]) -> None:
    """They go through the tabs together, one with all documents and the others with three outlets each."""
    corpus, rows = explorer.load(folder), []
    sources = corpus.index.sources
    by_size = sorted(sources, key=lambda name: -corpus.source_sizes[sources.index(name)])
    selections = [[], *(by_size[first : first + 3] for first in range(VISITORS - 1))]
    with visitors(folder, VISITORS) as (url, screens):
        for name in TABS:
            start = time.perf_counter()
            for screen, chosen in zip(screens, selections, strict=True):
                if name == TABS[0]:
                    screen.page.goto(f"{url}&{to_address({**state, 'sources': chosen})}", wait_until="commit")
                else:
                    screen.page.get_by_role("tab", name=name.capitalize()).click()
            for screen in screens:
                screen.find(f".ex-page.ex-{name}").wait_for()
                drawn(screen)
            row: dict[str, Any] = {"tab": name, "until all ten see it, s": round(time.perf_counter() - start)}
            memories = [kernel.memory_full_info() for kernel in kernels()[:VISITORS]]
            row["largest private MB"] = round(max(memory.uss for memory in memories) / 1e6)
            row["all together MB"] = round(sum(memory.pss for memory in memories) / 1e6)
            if name == TABS[0]:
                row["same as Python"] = sum(map(shows_topics, screens, [corpus] * VISITORS, selections))
            rows.append(row)
            print(row, file=sys.stderr)
    print_table(f"{VISITORS} visitors at once on {len(corpus):,} documents", rows)


def shows_topics(screen: Screen, corpus: explorer.Corpus, sources: list[str]) -> bool:
    topics = explorer.topics(corpus.where(sources=sources)).topics
    names, counts = (screen.find(f".ex-side .ex-{part}").all_inner_texts() for part in ("name", "value"))
    expected = [(topic.label, f"{len(topic.rows):,}") for topic in topics]
    return list(zip(names, counts, strict=True))[: len(topics)] == expected
