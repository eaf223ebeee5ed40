"""What a page needs once: the style sheet, the address bar, and word that the browser is listening."""

import threading
from typing import Any

import traitlets

from explorer.views.part import STATIC, Part, script


class Frame(Part):
    """`address` is written to the browser's address bar, on a Voilà page."""

    _esm = script("frame.js")
    _css = (STATIC / "style.css").read_text(encoding="utf-8")
    address = traitlets.Unicode().tag(sync=True)

    def __init__(self) -> None:
        super().__init__("ex-hidden")
        self.connected = threading.Event()

    def receive(self, message: dict[str, Any]) -> None:
        self.connected.set()
