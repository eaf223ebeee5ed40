"""What the benchmarks share: timing, whole processes with their peak memory, and tables."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import explorer

COMMAND = (sys.executable, "-m", "explorer.cli")
# A process's peak memory starts at its parent's size, so a small parent launches what is measured.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
try:
    subprocess.run(sys.argv[2:], check=True, timeout=float(sys.argv[1]) or None)
except subprocess.TimeoutExpired:
    pass
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"\\n{time.perf_counter() - start} {used.ru_utime + used.ru_stime} {used.ru_maxrss}")
"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    value: Any = None
    peak_megabytes: float | None = None


def timed(work: Callable[[], Any], *, repeats: int = 1) -> Timing:
    """The quickest of some runs in this process."""
    timings = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        value = work()
        timings.append(Timing(time.perf_counter() - wall, time.process_time() - cpu, value))
    return min(timings, key=lambda timing: timing.seconds)


def timed_process(command: Sequence[str | Path], *, patience: float = 0) -> Timing:
    """One whole process, from start to exit, or until `patience` seconds are over. The value is what it printed."""
    printed = subprocess.run(
        [sys.executable, "-c", _LAUNCHER, str(patience), *command],
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    output, _, figures = printed.stdout.rstrip("\n").rpartition("\n")
    seconds, cpu_seconds, kilobytes = map(float, figures.split())
    return Timing(seconds, cpu_seconds, output.rstrip("\n"), kilobytes / 1024)


@contextmanager
def fresh_corpus(source: Any, **options: Any) -> Iterator[Any]:
    """`source` imported into a scratch folder, so that nothing of it is cached."""
    with tempfile.TemporaryDirectory() as folder:
        explorer.import_documents([source], into=Path(folder), **options)
        yield explorer.load(folder)


def print_table(title: str, rows: Sequence[dict[str, Any]]) -> None:
    """Print rows as a Markdown table."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    cells = [
        [f"{v:.3f}" if isinstance(v := row.get(c, ""), float) else str(v) for c in columns] for row in rows
    ]
    print(f"\n### {title}\n")
    for line in [columns, ["---"] * len(columns), *cells]:
        print("| " + " | ".join(line) + " |", flush=True)


def main(run: Callable[[Path], None]) -> None:
    """Call a benchmark's `run` with the folder of evaluation data from the command line."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--data", type=Path, required=True, help="the folder of evaluation data")
    run(parser.parse_args().data)
