"""Writing a file so that it appears whole or not at all."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from explorer.errors import InputError


def write_whole(file: Path, content: bytes) -> None:
    """Put `content` in place of whatever `file` holds. If that fails, the file is as it was."""
    target = Path(os.path.realpath(file))  # so that a link stays a link
    draft = target.with_name(f".explorer-{secrets.token_hex(8)}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as stream:
            if target.is_file():
                shutil.copymode(target, draft)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Could not save {file}: {error.strerror}. Nothing was changed.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
