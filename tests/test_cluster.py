"""A real scheduler and real workers, each a process of its own on loopback."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import distributed
import polars as pl
import pytest
from click.testing import CliRunner

import explorer
from explorer import cluster
from explorer.cli import main
from explorer.corpus import store
from tests.news import news

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:

        def started(role, *arguments):
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *arguments]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        yield started


@pytest.fixture
def documents(tmp_path):
    pl.DataFrame(news()).write_csv(tmp_path / "news.csv")
    return tmp_path / "news.csv"


def import_on(address, documents, into):
    arguments = ["import", str(documents), "--into", str(into), "--cluster", address]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_a_worker_killed_midway_changes_nothing(start, documents, tmp_path, monkeypatch):
    scheduler, note = start("scheduler", "--port", "0", "--scheduler-file", "at.json"), tmp_path / "at.json"
    while not (note.exists() and note.read_text().endswith("}")):
        assert scheduler.poll() is None
        time.sleep(0.05)
    address = json.loads(note.read_text())["address"]
    with monkeypatch.context() as patch:
        patch.setattr(distributed.Client, "wait_for_workers", _briefly(distributed.Client.wait_for_workers))
        assert "has no worker" in import_on(address, documents, tmp_path / "shared").stderr

    options = ["--no-nanny", "--nthreads", "1", "--local-directory", "."]
    workers = {name: start("worker", address, *options, "--name", name) for name in ("first", "second")}
    monkeypatch.setattr(store, "SHARD_BYTES", 400)
    write_next, written, doomed = store.Writer._write_next, [], []

    with distributed.Client(address, set_as_default=False) as watcher:
        watcher.wait_for_workers(2, timeout=120)

        def write_and_kill(writer):
            written.append(1)
            if len(written) == 5:
                busiest = max((at_work := watcher.processing()), key=lambda at: len(at_work[at]))
                doomed.append(workers[watcher.scheduler_info()["workers"][busiest]["name"]])
                doomed[0].kill()
            write_next(writer)

        with monkeypatch.context() as patch:
            patch.setattr(store.Writer, "_write_next", write_and_kill)
            done = import_on(address, documents, tmp_path / "shared")
        assert done.exit_code == 0 and len(written) > 20
        assert doomed[0].wait() != 0 and len(watcher.nthreads()) == 1

    explorer.import_documents([documents], into=tmp_path / "local")
    shared, local = (store.Stored(tmp_path / name) for name in ("shared", "local"))
    assert shared.documents.equals(local.documents) and shared.forms.equals(local.forms)
    assert {name: values.tobytes() for name, values in shared.arrays.items()} == {
        name: values.tobytes() for name, values in local.arrays.items()
    }


def _briefly(wait):
    return lambda client, count, timeout: wait(client, count, timeout=0.1)


def test_a_scheduler_that_does_not_answer_is_one_message(documents, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 0.5)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        done = import_on(f"127.0.0.1:{silent.getsockname()[1]}", documents, tmp_path / "new")
    assert done.exit_code == 2 and "Error: No Dask scheduler answers" in done.stderr
    assert not (tmp_path / "new").exists()


def test_without_dask_the_extra_is_named(documents, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    done = import_on("unused", documents, tmp_path / "new")
    assert done.exit_code == 2 and "`cluster` extra" in done.stderr
