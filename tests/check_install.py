"""Install Explorer as its users do, outside the checkout, and see the dashboard paint the demo's topics.

    python -m tests.check_install [wheel] [git] [binder]

It tests the last commit, and needs Chromium, uv, and Python 3.11, 3.12 and 3.13 on PATH.
"""

import argparse
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from uv import find_uv_bin

from tests.browser.screen import Screen, chromium

ROOT = Path(__file__).parents[1]
PYTHONS = ("3.11", "3.13")
BINDER_PATH = "voila/render/dashboards/explorer.ipynb"
BINDER_MEMORY = 2 * 2**30
TOKEN = os.urandom(16).hex()


def uv(*arguments, **options):
    subprocess.run([find_uv_bin(), "--quiet", *map(str, arguments)], check=True, **options)


def install(folder, python, *requirements, cwd=None):
    """A fresh environment, from wheels alone. Gives the variables with which to run in it."""
    uv("venv", "--no-python-downloads", "--python", python, folder)
    options = ["--python", folder, "--compile-bytecode", "--only-binary=:all:"]
    options += [] if str(requirements[0]).endswith(".whl") else ["--no-binary=explorer"]
    uv("pip", "install", *options, *requirements, cwd=cwd or folder)
    path = f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
    return os.environ | {"PATH": path, "EXPLORER_LIBRARY": str(folder / "library"), "EXPLORER_TOKEN": TOKEN}


@contextmanager
def serving(command, **options):
    """Run a server on a free port until the block ends."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with psutil.Popen(
        [*command, "--no-browser", f"--port={port}"], stdout=subprocess.DEVNULL, **options
    ) as server:
        try:
            while server.poll() is None:
                with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.2)
            yield server, f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()


def see_topics(browser, url):
    screen = Screen(browser)
    screen.page.set_default_timeout(600_000)
    screen.visit(f"{url}?token={TOKEN}")
    assert not screen.find(".ex-problem").all_inner_texts()
    assert "Trump" in screen.find(".ex-side .ex-ranking").inner_text()
    return screen


def check_package(browser, scratch, kind, requirement):
    for python in PYTHONS:
        folder = scratch / f"{kind}-{python}"
        with serving(["explorer", "serve"], env=install(folder, python, requirement), cwd=folder) as (_, url):
            see_topics(browser, url).close()
        print(f"{kind}, Python {python}: the topics are painted")


def check_binder(browser, scratch, clone):
    uv(
        "tool",
        "run",
        "--from=jupyter-repo2docker",
        "jupyter-repo2docker",
        "--no-build",
        clone,
        stdout=subprocess.DEVNULL,
    )
    python = (clone / "binder/runtime.txt").read_text().strip().removeprefix("python-")
    env = install(scratch / "binder", python, "-r", "binder/requirements.txt", cwd=clone)
    env |= {"EXPLORER_CACHE": str(scratch / "cache"), "JUPYTER_TOKEN": TOKEN}
    subprocess.run(["binder/postBuild"], check=True, env=env, cwd=clone)
    lab = ["jupyter-lab", "--ip=127.0.0.1", "--allow-root", "--log-level=ERROR"]
    with serving(lab, env=env, cwd=clone) as (server, url):
        screen = see_topics(browser, url + BINDER_PATH)
        for tab in "evolution", "communities", "categories", "trends", "keywords":
            screen.tab(tab)
        memory = sum(process.memory_info().rss for process in [server, *server.children(recursive=True)])
        screen.close()
    assert memory < BINDER_MEMORY, f"{memory:,} bytes"
    print(f"binder, Python {python}: every tab opens, in {memory / 2**20:,.0f} MiB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", default=["wheel", "git", "binder"])
    checks = parser.parse_args().checks
    with tempfile.TemporaryDirectory() as temporary, chromium() as browser:
        scratch, clone = Path(temporary), Path(temporary, "explorer")
        subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
        if "wheel" in checks:
            uv("build", "--python", sys.executable, "--out-dir", scratch, clone)
            check_package(browser, scratch, "wheel", next(scratch.glob("*.whl")))
        if "git" in checks:
            check_package(browser, scratch, "git", f"explorer @ git+{clone.as_uri()}")
        if "binder" in checks:
            check_binder(browser, scratch, clone)


if __name__ == "__main__":
    main()
