"""Voilà, set up to serve the one dashboard safely: a token, known hosts, no files, no kernel left behind."""

import asyncio
import logging
import os
import secrets
import signal
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import tornado.httpserver
import tornado.template
import tornado.web
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.provisioning import LocalProvisioner
from jupyter_server.auth.decorator import allow_unauthenticated
from jupyter_server.auth.identity import IdentityProvider
from jupyter_server.services.kernels.kernelmanager import ServerKernelManager
from traitlets.config import Config
from voila.app import Voila
from voila.configuration import VoilaConfiguration
from voila.static_file_handler import AllowListFileHandler
from voila.tornado.handler import TornadoVoilaHandler

from explorer import kernel
from explorer.cache import shipped
from explorer.server import Access

# Room for the longest word list: a larger message is dropped without a word to either side.
MESSAGE_BYTES = 64 * 2**20
ABANDONED_SECONDS = 120
RESTOCK_SECONDS = 10  # the next spare kernel waits until a page has had the processor
VISITOR_HEADER = "X-Explorer-Visitor"
CONTENT_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; frame-ancestors 'self'"

TOKEN_FORM = tornado.template.Template("""<!doctype html><html lang="en"><title>Explorer</title>
<form style="font: 16px system-ui, sans-serif; max-width: 30em; margin: 20vh auto">
<h1>Explorer</h1>
<p>Open the address that Explorer printed when it started, or paste the token from its end.</p>
{% for name, value in state %}<input type="hidden" name="{{ name }}" value="{{ value }}">{% end %}
<label>Token <input name="token" type="password" autofocus></label> <button>Open</button></form>""")


_spares: list[subprocess.Popen[bytes]] = []


class OwnKernel(KernelSpecManager):
    """Our own kernel, whatever kernels the user has installed."""

    def find_kernel_specs(self) -> dict[str, str]:
        return {"python3": ""}

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        return KernelSpec(argv=["{connection_file}"], display_name="Explorer", language="python")


class SpareProvisioner(LocalProvisioner):
    """Gives a visitor the process that is already waiting. Voilà's own pool starts too late for the first."""

    async def launch_kernel(self, cmd: list[str], **options: Any) -> Any:
        process: Any = _spares.pop() if _spares and _spares[-1].poll() is None else kernel.start()
        kernel.assign(process, cmd[0], options["env"])
        self.process, self.pid = process, process.pid
        asyncio.get_running_loop().call_later(RESTOCK_SECONDS, _restock)
        return self.connection_info


class SpareKernelManager(ServerKernelManager):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.provisioner = SpareProvisioner(parent=self, kernel_spec=self.kernel_spec)


def _restock() -> None:
    _spares[:] = [spare for spare in _spares if spare.poll() is None] or [kernel.start()]


class TokenOnly(IdentityProvider):
    """Admits whoever brings the token, and the browser that the server itself opened."""

    def get_token(self, handler: tornado.web.RequestHandler) -> str | None:
        token, access = super().get_token(handler), handler.settings["access"]
        if token and token == access.launch_token:
            access.launch_token = None
            return self.token
        return token

    def get_handlers(self) -> list[tuple[str, object]]:
        return []


class DashboardHandler(TornadoVoilaHandler):
    @allow_unauthenticated
    async def get(self) -> None:
        state = [(name, value) for name, value in parse_qsl(self.request.query) if name != "token"]
        if not self.current_user:
            self.set_status(403)
            self.write(TOKEN_FORM.generate(state=state))
            return
        self.request.query = urlencode(state)
        self.request.headers[VISITOR_HEADER] = self.current_user.username
        # Without this cookie, the request that stops a closed tab's kernel is refused.
        if not self.get_cookie("_xsrf"):
            self.set_cookie("_xsrf", secrets.token_hex(16), samesite="Strict")
        await super().get()


def run(listener: socket.socket, access: Access, spare: subprocess.Popen[bytes]) -> None:
    """Answer on `listener` until the process is interrupted or terminated."""
    _spares.append(spare)
    logging.getLogger("tornado.general").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory(prefix="explorer-") as scratch:
        # Kernels read no profile of the user's, and what a killed one leaves behind goes with the server.
        os.environ.update(IPYTHONDIR=scratch, TMPDIR=scratch)
        if access.shared:
            os.environ["EXPLORER_VISITORS"] = str(Path(scratch, "visitors"))
        asyncio.run(_answer(listener, access, scratch))


async def _answer(listener: socket.socket, access: Access, scratch: str) -> None:
    voila = _voila(access, scratch)
    settings = voila.init_settings() | _guards(access)
    server = tornado.httpserver.HTTPServer(tornado.web.Application(_routes(voila), **settings))
    listener.setblocking(False)
    server.add_socket(listener)
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    await stop.wait()
    server.stop()
    await voila.kernel_manager.shutdown_all(now=True)
    for spare in _spares:
        spare.kill()


def _voila(access: Access, scratch: str) -> Voila:
    """Configured here alone: Voilà's own start-up would run any `voila.py` in the current folder."""
    config = Config()
    config.VoilaConfiguration.update(
        kernel_spec_manager_class=OwnKernel,
        extension_denylist=["jupyterlab-plotly", "jupyterlab_pygments"],
        allow_template_override="NO",
        allow_theme_override="NO",
        http_header_envs=[VISITOR_HEADER],
    )
    config.MappingKernelManager.update(cull_idle_timeout=ABANDONED_SECONDS, cull_interval=30, cull_busy=True)
    config.MappingKernelManager.kernel_manager_class = f"{__name__}.{SpareKernelManager.__name__}"
    config.IdentityProvider.update(
        cookie_options={"samesite": "Lax"}, secure_cookie=access.url.startswith("https:")
    )
    voila = Voila(
        config=config,
        notebook_path=str(shipped("dashboards") / "explorer.ipynb"),
        base_url=urlsplit(access.url).path,
        token=access.token,
        identity_provider_class=TokenOnly,
        connection_dir=scratch,
        log_level=logging.ERROR,
    )
    voila.voila_configuration = VoilaConfiguration(parent=voila)
    voila.setup_template_dirs()
    voila.template_paths.insert(0, str(shipped("dashboards") / "template"))
    return voila


def _guards(access: Access) -> dict[str, Any]:
    return {
        "access": access,
        # Off loopback the server's names are unknown, and the token alone keeps strangers out.
        "allow_remote_access": not access.loopback,
        "local_hostnames": ["localhost", urlsplit(access.url).hostname],
        "login_url": urlsplit(access.url).path,
        "headers": {"Content-Security-Policy": CONTENT_POLICY, "Referrer-Policy": "same-origin"},
        "websocket_max_message_size": MESSAGE_BYTES,
        # Tornado's log would print addresses with their tokens.
        "log_function": lambda handler: None,
    }


def _routes(voila: Voila) -> list[Any]:
    routes = []
    for route in voila.init_handlers():
        if route[1] is TornadoVoilaHandler:
            routes.append((voila.base_url, DashboardHandler, route[2]))
        elif route[1] is not AllowListFileHandler:
            routes.append(route)
    return routes
