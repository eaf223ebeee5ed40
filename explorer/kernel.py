"""A kernel that is started before its visitor comes, and imports what the first picture needs meanwhile."""

import importlib
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

# Optional imports of Jupyter's that take over a second together and serve nothing in a dashboard.
NEEDLESS = ("rfc3987_syntax", "debugpy", "jedi")
# No widgets: they look for their kernel when they are imported.
SOON_NEEDED = (
    "ipykernel.kernelapp",
    "polars",
    "explorer.corpus.loading",
    "explorer.text.hashing",
    "networkx",
    "pandas",
    "wordcloud",
)
OPTIONS = ("--HistoryManager.enabled=False", "--InteractiveShellApp.ignore_cwd=True", "--log-level=ERROR")


def skip_needless_imports() -> None:
    for name in NEEDLESS:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]


def start() -> subprocess.Popen[bytes]:
    """A process that waits for `assign`, and ends by itself if this one does."""
    from jupyter_client.launcher import launch_kernel

    # Otherwise glibc keeps a heap for every thread that has done work, and memory creeps up with each click.
    env = {"MALLOC_ARENA_MAX": "2", "ARROW_DEFAULT_MEMORY_POOL": "system", **os.environ}
    return launch_kernel([sys.executable, "-P", "-m", __name__], stdin=subprocess.PIPE, env=env)


def assign(process: subprocess.Popen[bytes], connection_file: str, env: dict[str, str]) -> None:
    assert process.stdin
    with process.stdin as pipe:
        pipe.write(json.dumps([connection_file, env]).encode())


def _wait_and_run() -> None:
    skip_needless_imports()
    with ThreadPoolExecutor(1) as pool:
        assignment = pool.submit(sys.stdin.buffer.read)
        for module in SOON_NEEDED:
            if not assignment.done():
                importlib.import_module(module)
    if assignment.result():
        from ipykernel.kernelapp import launch_new_instance

        connection_file, env = json.loads(assignment.result())
        os.environ.update(env)
        tempfile.tempdir = None  # so that the new TMPDIR counts
        launch_new_instance(["-f", connection_file, *OPTIONS])


if __name__ == "__main__":
    _wait_and_run()
