"""A Dask cluster as the executor of an import. Workers get text and give back arrays: they share no disk."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from importlib import metadata

from explorer.errors import InputError
from explorer.progress import report

PATIENCE = 10  # seconds, for the scheduler to answer and again for a first worker


@contextmanager
def cluster_executor(address: str) -> Iterator[Executor]:
    """Work goes to the workers of the scheduler at `address`, and to another one if its worker dies."""
    try:
        import distributed
    except ImportError as error:
        raise InputError(
            "--cluster needs Dask. Install Explorer with its `cluster` extra, or: pip install distributed"
        ) from error

    if not address.strip():  # Dask would start a cluster of its own
        raise InputError("--cluster needs the scheduler's address, such as tcp://HOST:8786.")
    report("Connecting to the cluster")
    try:
        client = distributed.Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}). Nothing was changed.") from error
    # Dask would log tracebacks of its own beside our one message.
    with distributed.utils.silence_logging_cmgr(logging.CRITICAL), client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError as error:
            raise InputError(
                f"The scheduler at {address} has no worker. Start one: dask worker {address}"
            ) from error
        ours = metadata.version("explorer")
        for worker, version in client.run(metadata.version, "explorer", on_error="return").items():
            if version != ours:
                has = f"version {version}" if isinstance(version, str) else "none"
                raise InputError(f"Every worker needs Explorer {ours}, and the one at {worker} has {has}.")
        try:
            yield client.get_executor(pure=False)
        except (CancelledError, distributed.KilledWorker, distributed.client.ClosedClientError) as error:
            raise InputError(
                f"The cluster at {address} gave up the work ({type(error).__name__}). Nothing was changed."
            ) from error
