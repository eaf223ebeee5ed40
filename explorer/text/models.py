"""spaCy's small models, fetched from conda-forge on first use."""

import os
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from explorer.cache import check_hash, fetched, manifest
from explorer.errors import InputError
from explorer.progress import report


def model_setting(language: str) -> str:
    """The environment variable in which a user may name a model of their own."""
    return f"EXPLORER_MODEL_{language.upper()}"


def model_folder(language: str) -> Path | None:
    """The folder that `spacy.load` takes for this language, or None if it has no model."""
    setting = model_setting(language)
    if local := os.environ.get(setting):
        folder = Path(local).expanduser().absolute()
        if not (folder / "config.cfg").is_file():
            raise InputError(f"{setting} is {local}, which is no spaCy model: it has no config.cfg.")
        return folder
    for name, model in manifest()["models"].items():
        if language in model["languages"]:
            return _fetch(name, model, setting)
    return None


def _fetch(name: str, model: dict[str, Any], setting: str) -> Path:
    release = f"{name}-{model['version']}"

    def fill(folder: Path) -> None:
        from rattler.package_streaming import extract

        archive = folder / f"spacy-model-{release}-{model['build']}.conda"
        if failure := _download(archive, model["bytes"]):
            raise InputError(
                f"The language model {name} could not be downloaded from conda-forge. Are you offline? "
                f"It is needed only once; or set {setting} to the folder of a spaCy model."
            ) from failure
        check_hash(archive, model["sha256"])
        extract(archive, folder)
        archive.unlink()

    return fetched(f"models/{release}", fill) / "site-packages" / name / release


def _download(archive: Path, size: int) -> BaseException | None:
    """Fetch the package that `archive` is named after, and return the failure if there is one."""
    import asyncio

    from rattler import Channel, Client
    from rattler.package_streaming import download_to_path

    url = f"{Channel('conda-forge').base_url}noarch/{archive.name}"
    archive.touch()
    # In a thread, because a notebook's own thread already runs an event loop.
    with ThreadPoolExecutor(1) as pool:
        download = pool.submit(asyncio.run, download_to_path(Client(timeout=600), url, archive))
        while wait([download], timeout=0.2).not_done:
            report("Downloading the language model (kB)", archive.stat().st_size // 1000, size // 1000)
    return download.exception()
