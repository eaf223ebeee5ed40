"""The options that several commands share, and what is done with them."""

import functools
import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

import explorer
from explorer.console import print_records
from explorer.errors import InputError

FIELDS = ("id", "title", "text", "date", "source", "authors", "links", "url")
FILE = click.Path(path_type=Path)

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*decorators: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda inner, outer: outer(inner), reversed(decorators), command)


def column_option(field: str) -> Decorator:
    name = f"--{field}-column" if field == "source" else f"--{field}"
    about = f"The column that holds the {field}." + (" May be repeated." if field == "text" else "")
    return click.option(name, f"{field}_column", metavar="COLUMN", multiple=field == "text", help=about)


reading_options = together(
    click.option("--language", help="Two-letter code of the documents' language.  [default: recognised]"),
    *map(column_option, FIELDS),
    click.option("--day-first/--month-first", default=None, help="How to read dates such as 03/04/2021."),
    click.option("--edges", type=FILE, help="A file of links between document ids."),
)
selection_options = together(
    click.argument("corpus"),
    click.option("--since", metavar="DATE", help="First day, month or year, as 2017-03-01."),
    click.option("--until", metavar="DATE", help="Last day, month or year."),
    click.option("--source", "sources", multiple=True, help="Only this source. May be repeated."),
    click.option("--query", "search", help='Words, "phrases", AND, OR, NOT and brackets.'),
    click.option("--words", type=FILE, help="A word-list file."),
    reading_options,
)
output_options = together(
    click.option("--format", "form", type=click.Choice(["table", "csv", "json"]), default="table"),
    *(
        click.option(name, type=FILE, metavar="FILE", multiple=True, help=about)
        for name, about in {
            "--save": "Also save the records (.csv .xlsx), a figure (.svg .png), the network (.gexf .graphml, "
            ".zip for VOSviewer), the settings (.json) or a report (.html). May be repeated.",
            "--save-documents": "Save your own table with result columns (.csv .xlsx).",
            "--save-numbers": "Save the figure's numbers (.csv .xlsx).",
        }.items()
    ),
    click.option("--figure", type=click.IntRange(1), default=1, help="Which of the tab's figures to save."),
    click.option("--item", type=click.IntRange(1), help="Draw this entry of the tab's list."),
    click.option(
        "--set", "controls", metavar="NAME=VALUE", multiple=True, help="Draw with a control so: view=map."
    ),
)


def top_option(about: str) -> Decorator:
    return click.option("--top", type=click.IntRange(1), default=10, help=about)


def reading(options: dict[str, Any]) -> dict[str, Any]:
    """Take the options on how to read files out of `options`."""
    columns = {field: options.pop(f"{field}_column") for field in FIELDS}
    columns = {field: list(name) if field == "text" else name for field, name in columns.items() if name}
    taken = {name: options.pop(name) for name in ("language", "day_first")}
    return taken | {"columns": columns or None, "links": options.pop("edges")}


def selection(options: dict[str, Any]) -> Any:
    """Take the corpus and its selection out of `options`."""
    corpus = explorer.load(options.pop("corpus"), words=options.pop("words"), **reading(options))
    chosen = {name: options.pop(name) for name in ("since", "until", "sources")}
    return corpus.where(query=options.pop("search"), **chosen)


def check_target(path: Path, what: str | None, inputs: Iterable[Any]) -> str:
    """The kind of file to write. A wrong name is refused before any work is done."""
    from explorer.views.files import kind_of

    for source in filter(None, inputs):
        with suppress(OSError):
            if path.expanduser().samefile(Path(source).expanduser()):
                raise InputError(f"{path} is what this command reads. Save under another name.")
    return kind_of(path, what)


class Output:
    """Takes the options on what to print and save out of `options`."""

    def __init__(self, options: dict[str, Any]) -> None:
        inputs = [options.get(name) for name in ("corpus", "words", "edges", "settings")]
        inputs += options.get("files", ())
        self._form = options.pop("form")
        self._files = [
            (path, check_target(path, what, inputs))
            for name, what in (("save", None), ("save_documents", "documents"), ("save_numbers", "numbers"))
            for path in options.pop(name)
        ]
        self._drawing = {name: options.pop(name) for name in ("figure", "item")}
        self._drawing["controls"] = dict(map(_control, options.pop("controls")))

    def give(self, result: Any, table: str = "results", page: Any = None) -> None:
        """Files come first, so that a reader who closes the pipe does not stop them."""
        from explorer.views.files import records_of, write

        for path, kind in self._files:
            write(result, path, table if kind == "results" else kind, page=page, **self._drawing)
            click.echo(f"Saved {path}", err=True)
        print_records(records_of(result, table), self._form)
        if note := getattr(result, "note", ""):
            click.echo(note, err=True)


def _control(given: str) -> tuple[str, Any]:
    name, equals, text = given.partition("=")
    if not equals:
        raise InputError(f"--set takes NAME=VALUE, such as view=map, not {given!r}.")
    try:
        return name, json.loads(text)
    except ValueError:
        return name, text
