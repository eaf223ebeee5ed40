"""All benchmarks in one run: `python -m benchmarks --data FOLDER`."""

import subprocess
import sys

BENCHMARKS = (
    "names",
    "topics",
    "communities",
    "keywords",
    "categories",
    "trends",
    "reading",
    "browser",
    "scale",
)

for name in BENCHMARKS:
    print(f"\n## {name.title()}", flush=True)
    # Each in its own process, so that none is warmed or crowded by another.
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *sys.argv[1:]], check=True)
