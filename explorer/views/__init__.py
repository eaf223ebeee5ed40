"""The page: shared parts (network, cloud, chart, ranking, documents) and one tab per method."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ipywidgets import Widget

    from explorer.methods.result import Result


def show(result: Result) -> Widget:
    """The live view of a result for a notebook: its tab, with the documents panel beside it."""
    from explorer.views.notebook import ResultView

    return ResultView(result).widget
