"""How much input is accepted. Each limit lies well above real use."""

from explorer.errors import InputError

FILE_BYTES = 100 * 10**9  # CSV, JSON Lines and Parquet, which are read a part at a time
WHOLE_FILE_BYTES = 2 * 10**9  # every other format; Excel and Word files count unpacked
UNPACKED_BYTES = 20 * 10**9
UNPACKED_FILES = 1_000_000
ARCHIVE_DEPTH = 3
JSON_DEPTH = 50
COLUMNS = 5_000
DOCUMENT_CHARACTERS = 10_000_000


class LimitError(InputError):
    """Input beyond a stated limit."""


def check_size(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise LimitError(
            f"{what} is larger than the limit of {limit / 1e9:g} GB. Split it into smaller files."
        )
