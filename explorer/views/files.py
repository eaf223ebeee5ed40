"""Everything that a result can be saved as. The page, the command line and Python all come through here."""

from __future__ import annotations

import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from explorer.corpus.corpus import Corpus
from explorer.errors import InputError
from explorer.export import tables
from explorer.methods.result import Result
from explorer.saving import write_whole

if TYPE_CHECKING:
    import networkx as nx

    from explorer.export.figures import Picture
    from explorer.views.offstage import Unseen

TABLES = {".csv": tables.csv_file, ".xlsx": tables.xlsx_file}
# What a file holds, and the endings that it may have. An ending alone means the first kind that has it.
KINDS = {
    "results": tuple(TABLES),
    "documents": tuple(TABLES),
    "numbers": tuple(TABLES),
    "figure": (".svg", ".png"),
    "settings": (".json",),
    "network": (".gexf", ".graphml", ".zip", ".json"),
    "report": (".html", ".htm"),
}


def save(
    result: Result | Corpus,
    file: str | os.PathLike[str],
    *,
    what: str | None = None,
    figure: int = 1,
    item: int | None = None,
    **controls: Any,
) -> Path:
    """Save a result, or a corpus's documents. A file that is there is replaced whole or not at all.

    The ending decides: .csv or .xlsx for the records, .svg or .png for a figure, .gexf, .graphml or .zip
    (VOSviewer) for the network, .json for the settings, .html for a report. For a table, `what` may be "documents"
    (your own table with result columns), "numbers" (a figure's), or "backtest" for `backtest_records()` and so on.

    Figures are those of the result's tab, counted from 1. `controls` set the tab's controls, and `item` picks an
    entry of its list, counted from 1.

    >>> save(topics(corpus), "second-topic.svg", item=2, view="one")
    """
    path = Path(file)
    if not isinstance(result, Result | Corpus):
        raise InputError(f"Give a result or a corpus to save, not a {type(result).__name__}.")
    return write(result, path, kind_of(path, what), figure=figure, item=item, controls=controls)


def write(
    result: Result | Corpus,
    path: Path,
    kind: str,
    *,
    figure: int,
    item: int | None,
    controls: Mapping[str, Any],
    page: Unseen | None = None,
) -> Path:
    """`page` is the tab that drew the result, if one did."""
    path, suffix = path.expanduser(), path.suffix.lower()
    if isinstance(result, Corpus):
        if kind == "report":
            from explorer.views.report import report

            return report(result, path)
        if kind not in ("results", "documents"):
            raise InputError(f"A corpus has no {kind}. Save the result of an analysis.")
        content = TABLES[suffix](tables.documents_table(result, {}))
    elif kind in ("figure", "numbers", "settings", "report"):
        from explorer.views.offstage import offstage

        with offstage():
            content = _page_file(
                _turned(page or _page_of(result, kind), controls, item), kind, suffix, figure
            )
    else:
        content = result_file(result, kind, suffix)
    write_whole(path, content)
    return path


def kind_of(path: Path, what: str | None) -> str:
    """What a file of this name will hold. A name that cannot is refused."""
    endings = KINDS.get(what, tuple(TABLES)) if what else dict.fromkeys(sum(KINDS.values(), ()))
    if path.suffix.lower() not in endings:
        raise InputError(f"Cannot save {path}: the name must end in one of {', '.join(endings)}.")
    return what or next(kind for kind, known in KINDS.items() if path.suffix.lower() in known)


def further_tables(result: Result | Corpus) -> list[str]:
    """The tables that a result has beside its records, such as "backtest"."""
    return [name.removesuffix("_records") for name in dir(result) if name.endswith("_records")]


def result_file(result: Result, kind: str, suffix: str) -> bytes:
    if kind == "network":
        if not hasattr(type(result), "graph"):
            raise InputError("This result has no network. Save it as .csv or .xlsx.")
        return graph_file(result.graph, suffix)  # type: ignore[attr-defined]
    if kind == "documents":
        return TABLES[suffix](tables.documents_table(result.for_table.corpus, result.for_table.assignments()))
    return TABLES[suffix](tables.table_of(records_of(result, kind)))


def records_of(result: Result | Corpus, kind: str) -> list[dict[str, Any]]:
    if kind not in ("results", *further_tables(result)):
        raise InputError(
            f"Cannot save “{kind}”. Choose one of: {', '.join([*KINDS, *further_tables(result)])}."
        )
    return result.records() if kind == "results" else getattr(result, f"{kind}_records")()


def graph_file(graph: nx.Graph, suffix: str) -> bytes:
    from explorer.export import graphs

    writers = (graphs.gexf_file, graphs.graphml_file, graphs.vosviewer_zip, graphs.vosviewer_json)
    return writers[KINDS["network"].index(suffix)](graph)


def picture_file(picture: Picture, suffix: str) -> bytes:
    if suffix in TABLES:
        return TABLES[suffix](picture.numbers())
    return picture.svg() if suffix == ".svg" else picture.png()


def _page_of(result: Result, kind: str) -> Unseen:
    from explorer.methods.classic import Classic
    from explorer.methods.evolution import Evolution
    from explorer.views.offstage import unseen_page
    from explorer.views.page import tab_of
    from explorer.views.settings import corpus_state

    if isinstance(result, Classic):
        raise InputError("The comparison with classic topics is a table. Save it as .csv or .xlsx.")
    page = unseen_page(Corpus(result.corpus.index), corpus_state(result.corpus), tab_of(result))
    page.adopt(result)
    if kind == "settings" and isinstance(result, Evolution) and result.by and page.result:
        page.set({"topic": 1})  # With the search chosen, a replay would give its records and not the topics'.
    return page


def _turned(page: Unseen, controls: Mapping[str, Any], item: int | None) -> Unseen:
    """The page with these controls set, and that entry of its list chosen."""
    page.set(controls)
    if item is not None:
        ranking = page.main_list
        if not 1 <= item <= len(ranking.items):
            raise InputError(f"There is no item {item}: the list has {len(ranking.items)}.")
        ranking.on_click(ranking.items[item - 1].key)
    return page


def _page_file(page: Unseen, kind: str, suffix: str, figure: int) -> bytes:
    from explorer.views.offstage import drawn_parts, picture_of
    from explorer.views.report import report_file, section_of
    from explorer.views.settings import page_state, replayed_page, settings_file

    state, whole = page_state(page), page.session.whole
    if kind == "report":
        return report_file(page.session.corpus, state, lambda book: [section_of(page, book)])
    if kind == "settings":
        if replayed_page(whole, state).result.records() != page.result.records():
            raise InputError(
                "A settings file holds the dashboard's controls, and they cannot give this result. "
                "Leave out the options that the dashboard lacks, or keep the command or script instead."
            )
        return settings_file(state, whole.index)
    parts = drawn_parts(page)
    if not 1 <= figure <= len(parts):
        titles = "; ".join(f"{number}: {part.title}" for number, part in enumerate(parts, 1))
        raise InputError(f"There is no figure {figure}. This view has {titles or 'none'}.")
    picture = picture_of(parts[figure - 1])
    if suffix == ".png" and picture.lacking:
        logging.getLogger("explorer").warning(picture.lacking)
    return picture_file(picture, suffix)
