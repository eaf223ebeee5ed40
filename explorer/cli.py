"""The `explorer` command. Results go to standard output; progress and messages to standard error."""

import functools
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import explorer
from explorer.console import print_records, progress_shown
from explorer.errors import InputError

FIELDS = ("id", "title", "text", "date", "source", "authors", "links", "url")

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class Refusal(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            with progress_shown():
                return super().invoke(context)
        except InputError as error:
            raise Refusal(str(error)) from error


@click.group(cls=Commands, invoke_without_command=True, context_settings={"show_default": True})
@click.version_option(package_name="explorer")
@click.pass_context
def main(context: click.Context) -> None:
    """See what your documents are about. Without a command, open the dashboard.

    CORPUS is a file, a folder of files, a stored corpus, or demo:news, demo:papers or demo:posts.
    """
    # Idle BLAS threads spin, and take the cores from the threads that have work.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    if context.invoked_subcommand is None:
        context.invoke(serve)


def together(*decorators: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda inner, outer: outer(inner), reversed(decorators), command)


def column_option(field: str) -> Decorator:
    name = f"--{field}-column" if field == "source" else f"--{field}"
    about = f"The column that holds the {field}." + (" May be repeated." if field == "text" else "")
    return click.option(name, f"{field}_column", metavar="COLUMN", multiple=field == "text", help=about)


reading_options = together(
    click.option("--language", help="Two-letter code of the documents' language.  [default: en]"),
    *map(column_option, FIELDS),
    click.option("--day-first/--month-first", default=None, help="How to read dates such as 03/04/2021."),
    click.option("--edges", type=click.Path(path_type=Path), help="A file of links between document ids."),
)
selection_options = together(
    click.argument("corpus"),
    click.option("--since", metavar="DATE", help="First day, month or year, as 2017-03-01."),
    click.option("--until", metavar="DATE", help="Last day, month or year."),
    click.option("--source", "sources", multiple=True, help="Only this source. May be repeated."),
    click.option("--query", "search", help='Words, "phrases", AND, OR, NOT and brackets.'),
    click.option("--words", type=click.Path(path_type=Path), help="A word-list file."),
    reading_options,
)
format_option = click.option("--format", "form", type=click.Choice(["table", "csv", "json"]), default="table")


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


def analysis(command: Callable[..., Any]) -> click.Command:
    """A command that takes a selection and prints the records of the result that `command` gives."""

    @functools.wraps(command)
    def run(form: str, **options: Any) -> None:
        corpus = selection(options)
        result, records = command(
            corpus, **{name: value for name, value in options.items() if value is not None}
        )
        print_records(records, form)
        if result is not None and result.note:
            click.echo(result.note, err=True)

    return main.command()(together(selection_options, format_option)(run))


@main.command()
@click.argument("corpora", metavar="[CORPUS]...", nargs=-1)
@click.option("--port", type=click.IntRange(0, 65535), help="By default, a free one.")
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--public-url", help="The address that visitors use, behind a proxy.")
@click.option("--browser/--no-browser", default=True, help="Open the page.")
def serve(corpora: tuple[str, ...], **options: Any) -> None:
    """Run the dashboard and print its address."""
    from explorer import server

    server.serve(corpora, **options)


@main.command("import")
@click.argument("files", nargs=-1, required=True)
@click.option("--into", required=True, type=click.Path(path_type=Path), help="The corpus's folder.")
@reading_options
@click.option("--source", metavar="COLUMN", help="The same as --source-column.")
def import_(files: tuple[str, ...], into: Path, source: str | None, **options: Any) -> None:
    """Store documents as a corpus, or add them to one."""
    options["source_column"] = options["source_column"] or source
    click.echo(explorer.import_documents(files, into=into, **reading(options)))


@analysis
def documents(corpus: Any) -> tuple:
    """List the documents as they were read."""
    return None, corpus.records()


@analysis
@top_option("How many topics.")
@click.option("--terms", type=click.IntRange(0), help="Terms per topic.  [default: 10]")
@click.option("--neighbours", "external", type=click.IntRange(0), help="Outside names to add per seed name.")
@click.option("--nodes", type=click.Choice(["auto", "names", "words"]), help="What topics are built around.")
@click.option(
    "--rules", type=click.Choice(["explorer", "paper", "slides"]), help="`paper` follows the source literally."
)
def topics(corpus: Any, **options: Any) -> tuple:
    """Topics from the network of people, organisations and places."""
    result = explorer.topics(corpus, **options)
    return result, result.records()


@analysis
@click.argument("names", nargs=-1, required=True)
@top_option("How many names, and how many terms.")
def neighbours(corpus: Any, names: tuple[str, ...], top: int) -> tuple:
    """The names and terms nearest to one name, or to a pair."""
    result = explorer.neighbours(corpus, *names, top=top)
    return result, result.records()


@analysis
@top_option("How many topics.")
@click.option("--period", type=click.Choice(["day", "week", "month", "year", "all"]), default="month")
@click.option("--by", type=click.Choice(["source"]), help="Count each source apart.")
def evolution(corpus: Any, **options: Any) -> tuple:
    """Each topic's documents by calendar period."""
    result = explorer.evolution(corpus, **options)
    return result, result.records()


@analysis
@click.argument("query")
@click.option("--gamma", type=int, default=2, help="Most hops between two matching documents.")
@click.option("--ratio", type=float, default=0.25, help="How alike the parts of a community must be.")
@click.option("--linked-by", type=click.Choice(["auto", "stated", "authors", "mentions", "similarity"]))
@click.option("--rules", type=click.Choice(["explorer", "paper"]), help="`paper` follows the source literally.")
@click.option("--measure", type=click.Choice(["jaccard", "equation1"]), help="How likeness is measured.")
def communities(corpus: Any, query: str, linked_by: str = "auto", **options: Any) -> tuple:
    """Communities of linked documents around a query."""
    result = explorer.communities(corpus, query, links=linked_by, **options)
    return result, result.records()


@analysis
@top_option("Phrases per document.")
def keywords(corpus: Any, **options: Any) -> tuple:
    """Each document's key phrases."""
    result = explorer.keywords(corpus, **options)
    return result, result.records()


@analysis
@click.argument("names", nargs=-1, required=True)
@click.option("--assign", is_flag=True, help="List each document's category.")
def categories(corpus: Any, names: tuple[str, ...], assign: bool, **options: Any) -> tuple:
    """Phrases and documents for each category name."""
    result = explorer.categories(corpus, list(names), **options)
    return result, result.assignment_records() if assign else result.records()


@analysis
@top_option("How many predictions.")
@click.option("--backtest", is_flag=True, help="Show the track record beside the baselines.")
@click.option("--at", metavar="DATE", help="Replay the forecast of this date, or of `all` dates.")
@click.option(
    "--cycle", type=click.Choice(["hour", "day", "week", "month", "year"]), help="By default, from the data."
)
@click.option("--forecast", type=click.Choice(["explorer", "trust"]))
@click.option("--by", type=click.Choice(["authors", "source"]), help="Who can be trusted.")
@click.option("--hot", type=click.Choice(["breakout", "frequent"]), help="What counts as a trend.")
@click.option("--domains", type=click.Choice(["kmeans", "hierarchical", "fuzzy"]))
def trends(corpus: Any, backtest: bool, **options: Any) -> tuple:
    """Phrases that are about to take off, and who is early."""
    result = explorer.trends(corpus, **options)
    return result, result.backtest_records() if backtest else result.records()


if __name__ == "__main__":
    sys.exit(main())
