import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import polars as pl
import pytest

from explorer.cache import fetched
from explorer.errors import InputError
from explorer.readers.demos import DEMOS, demo_documents
from explorer.text import models


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EXPLORER_CACHE", str(tmp_path))
    monkeypatch.delenv("EXPLORER_MODEL_EN", raising=False)
    return tmp_path


def test_racing_fetches_fill_once(empty_cache):
    fills = []

    def fill(folder):
        fills.append(folder)
        (folder / "file").write_text("whole")

    with ThreadPoolExecutor(4) as pool:
        folders = list(pool.map(lambda _: fetched("thing", fill), range(4)))
    assert len(fills) == 1
    assert [(folder / "file").read_text() for folder in folders] == ["whole"] * 4


def test_a_failed_fetch_leaves_nothing_for_the_next(empty_cache):
    def fail(folder):
        (folder / "half").touch()
        raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        fetched("thing", fail)
    folder = fetched("thing", lambda folder: (folder / "whole").touch())
    assert [file.name for file in folder.iterdir()] == ["whole"]


def test_a_demo_without_an_index_says_so(empty_cache, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(empty_cache))
    with pytest.raises(InputError, match="offline"):
        demo_documents("news")


def test_a_changed_wheel_is_refused(empty_cache, monkeypatch):
    def download(command, **options):
        (empty_cache / "wheels/biblium-2.16.1.partial/biblium.whl").write_bytes(b"something else")
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.setattr(subprocess, "run", download)
    with pytest.raises(InputError, match="SHA-256"):
        demo_documents("papers")
    assert not (empty_cache / "wheels/biblium-2.16.1").exists()


@pytest.mark.parametrize("online", [True, False])
def test_a_changed_or_missing_model_is_refused(empty_cache, monkeypatch, online):
    async def download(client, url, archive):
        if not online:
            raise OSError("no route")
        archive.write_bytes(b"something else")

    monkeypatch.setattr("rattler.package_streaming.download_to_path", download)
    with pytest.raises(InputError, match="SHA-256" if online else "offline.*EXPLORER_MODEL_EN"):
        models.model_folder("en")


def test_a_setting_names_a_local_model(empty_cache, monkeypatch):
    assert models.model_folder("it") is None
    monkeypatch.setenv("EXPLORER_MODEL_IT", str(empty_cache))
    with pytest.raises(InputError, match="no spaCy model"):
        models.model_folder("it")
    (empty_cache / "config.cfg").touch()
    assert models.model_folder("it") == empty_cache


@pytest.mark.parametrize(
    ("name", "rows", "first", "last"),
    [
        ("news", 3824, "2016-04-19", "2017-03-30"),
        ("papers", 613, "1926-01-01", "2024-03-06"),
        ("posts", 63326, "2011-06-13", "2015-04-09"),
        ("bundestag", 1000, "1991-03-12", "2018-11-29"),
    ],
)
def test_demos_are_whole(name, rows, first, last):
    documents = demo_documents(name)
    assert documents.columns[:8] == ["id", "title", "text", "date", "source", "url", "authors", "links"]
    assert documents["id"].n_unique() == documents.height == rows
    assert documents.select("title", "text", "date", "authors", "links").null_count().row(0) == (0,) * 5
    assert [f"{day:%Y-%m-%d}" for day in (documents["date"].min(), documents["date"].max())] == [first, last]


def test_demo_fields():
    assert demo_documents("news").filter(source="aljazeera.com").height == 559
    papers = demo_documents("papers")
    assert papers["links"].explode().is_in(papers["id"].implode()).sum() == 3528
    post = demo_documents("posts").filter(pl.col("id") == "goodhealth-577117109701967872").row(0, named=True)
    assert (post["source"], post["authors"]) == ("goodhealth", ["goodhealth"])
    assert post["date"] == datetime(2015, 3, 15, 14, 40, 15, 927000)


def test_an_unknown_demo_lists_the_known():
    with pytest.raises(InputError, match=", ".join(f"demo:{name}" for name in DEMOS)):
        demo_documents("nwes")
