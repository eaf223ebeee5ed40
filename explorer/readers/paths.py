"""The files in a folder. Opening a cached corpus needs this much, and none of the readers."""

import os
import re
from pathlib import Path

from explorer.errors import InputError

LOCK = "import.lock"  # marks the folder of a stored corpus


def existing(source: str | os.PathLike[str]) -> Path:
    path = Path(source).expanduser()
    try:
        if os.fspath(source) and (path.is_file() or path.is_dir()):
            return path
    except (OSError, ValueError):  # not even a possible name
        pass
    raise InputError(f"There is no file or folder '{printable(os.fspath(source))[:200]}'.")


def files_in(folder: Path) -> list[Path]:
    """Every file below `folder`, with "2" before "10", but no hidden ones and no stored corpus."""

    def refuse(error: OSError) -> None:
        raise InputError(f"The folder {error.filename} cannot be read: {error.strerror}.")

    found: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not (is_litter(name) or Path(parent, name, LOCK).exists())]
        found += [path for name in names if not is_litter(name) and (path := Path(parent, name)).is_file()]
    return sorted(found, key=lambda path: natural_order(path.as_posix()))


def is_litter(name: str) -> bool:
    """What operating systems and editors leave beside a user's files."""
    hidden = name.startswith((".", "~$")) and name not in (".", "..")
    return hidden or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def natural_order(name: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name


def printable(name: str) -> str:
    """A file name as text, even if the locale could not decode it."""
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
