"""Start the dashboard. Voilà is imported last, so that the browser and a kernel start while it loads."""

import errno
import ipaddress
import json
import os
import secrets
import socket
import threading
import webbrowser
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from urllib.parse import urlencode, urlsplit

from explorer import kernel
from explorer.corpus.library import prepare
from explorer.errors import InputError

USUAL_PORT = 8866


@dataclass
class Access:
    """Where the dashboard is reached, and by whom."""

    host: str
    port: int
    public_url: str | None = None
    token: str = field(default_factory=lambda: os.environ.get("EXPLORER_TOKEN") or secrets.token_hex(24))
    # Other users of a machine can read a browser's command line, so the token put there works only once.
    launch_token: str | None = field(default_factory=lambda: secrets.token_hex(24))

    @property
    def loopback(self) -> bool:
        return ipaddress.ip_address(self.host).is_loopback

    @property
    def shared(self) -> bool:
        """Whether visitors may be other people than the one who started the server."""
        return bool(self.public_url) or not self.loopback

    @property
    def url(self) -> str:
        if self.public_url:
            return self.public_url.rstrip("/") + "/"
        host = socket.gethostname() if ipaddress.ip_address(self.host).is_unspecified else self.host
        return f"http://[{host}]:{self.port}/" if ":" in host else f"http://{host}:{self.port}/"

    def link(self, token: str | None) -> str:
        return f"{self.url}?{urlencode({'token': token})}"


def serve(
    corpora: Sequence[str] = (),
    *,
    port: int | None = None,
    host: str = "127.0.0.1",
    browser: bool = True,
    public_url: str | None = None,
) -> None:
    """Serve the dashboard on `corpora` (by default the demo news) until interrupted.

    `port` 0 takes any free port. `public_url` is the address that visitors use when a proxy stands in front.
    """
    if public_url and not (
        urlsplit(public_url).scheme in ("http", "https") and urlsplit(public_url).hostname
    ):
        raise InputError(f"The public address {public_url} should look like https://example.org/explorer/.")
    with _listen(host, port) as listener:
        address = listener.getsockname()
        access = Access(address[0], address[1], public_url)
        entries = [prepare(source) for source in corpora or ["demo:news"]]
        os.environ["EXPLORER_CORPORA"] = json.dumps([asdict(entry) for entry in entries])
        print(f"Explorer is running (Ctrl+C stops it) at {access.link(access.token)}", flush=True)
        if browser:
            threading.Thread(
                target=webbrowser.open, args=[access.link(access.launch_token)], daemon=True
            ).start()
        spare = kernel.start()
        kernel.skip_needless_imports()
        from explorer.voila_app import run

        run(listener, access, spare)


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except OverflowError:
        raise InputError(f"The port must be between 0 and 65535, not {port}.") from None
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise InputError(f"Explorer cannot listen on {host}: {error.strerror}.") from None
        if port is None:
            return _listen(host, 0)
        raise InputError(f"Port {port} is in use. Choose another, or leave out --port.") from None
