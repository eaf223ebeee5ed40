"""Where Explorer keeps what it ships and what it fetches."""

import hashlib
import os
import shutil
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import platformdirs

from explorer.errors import InputError


def cache_folder() -> Path:
    """The folder for everything that can be fetched or computed again."""
    return (
        Path(os.environ.get("EXPLORER_CACHE") or platformdirs.user_cache_dir("explorer"))
        .expanduser()
        .absolute()
    )


def shipped(folder: str) -> Path:
    """`data` or `dashboards`, which lie inside the package in a wheel and beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def manifest() -> dict[str, Any]:
    """The source, hash and credit of every download."""
    return tomllib.loads((shipped("data") / "manifest.toml").read_text(encoding="utf-8"))


def fetched(name: str, fill: Callable[[Path], None]) -> Path:
    """The cache's folder `name`, which `fill` makes on first use. It appears whole or not at all."""
    folder = cache_folder() / name
    if folder.is_dir():
        return folder
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            partial = Path(f"{folder}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            fill(partial)
            partial.rename(folder)
    return folder


def check_hash(file: Path, sha256: str) -> None:
    with file.open("rb") as stream:
        if hashlib.file_digest(stream, "sha256").hexdigest() != sha256:
            raise InputError(
                f"The download {file.name} has the wrong SHA-256, so it was not used. "
                "Try again, and check any proxy or mirror in between."
            )
