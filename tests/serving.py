"""A real server, for tests and benchmarks."""

import os
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def running(arguments, *, env=None):
    """Run `explorer serve` with these corpora and options for the length of the block; give its address."""
    start = [sys.executable, "-P", "-c", "from explorer.cli import main; main()"]
    command = [*start, "serve", "--no-browser", "--port=0", *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env={**os.environ, **(env or {})}
    ) as server:
        try:
            if not (line := server.stdout.readline()):
                raise RuntimeError("The server stopped before it had an address.")
            yield line.split()[-1]
        finally:
            server.terminate()
