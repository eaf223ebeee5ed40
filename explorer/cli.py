"""The `explorer` command. Results go to standard output; progress and messages to standard error."""

import functools
import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import click

import explorer
from explorer.console import progress_shown
from explorer.errors import InputError
from explorer.options import (
    FILE,
    Output,
    check_target,
    output_options,
    reading,
    reading_options,
    selection,
    selection_options,
    together,
    top_option,
)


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


@contextmanager
def uncollected() -> Iterator[None]:
    """A short run leaves little garbage, and looking for it among the libraries' objects takes half a second."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def analysis(command: Callable[..., Any]) -> click.Command:
    """A command that takes a selection. `command` gives a result, and which of its tables to print."""

    @functools.wraps(command)
    @uncollected()
    def run(**options: Any) -> None:
        output, corpus = Output(options), selection(options)
        output.give(*command(corpus, **{name: value for name, value in options.items() if value is not None}))

    return main.command()(together(selection_options, output_options)(run))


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
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option("--into", required=True, type=FILE, metavar="FOLDER", help="The corpus's folder.")
@reading_options
@click.option("--source", metavar="COLUMN", help="The same as --source-column.")
@click.option("--cluster", metavar="ADDRESS", help="Share the work among this Dask scheduler's workers.")
def import_(
    files: tuple[str, ...], into: Path, source: str | None, cluster: str | None, **options: Any
) -> None:
    """Store documents as a corpus, or add documents or links to one."""
    from explorer.cluster import cluster_executor
    from explorer.corpus.store import is_corpus

    if not files and not options["edges"]:
        raise InputError("Give a FILE to import, or --edges with links to add to the corpus.")
    options["source_column"] = options["source_column"] or source
    is_new = not is_corpus(into.expanduser())
    with nullcontext() if cluster is None else cluster_executor(cluster) as executor:
        click.echo(explorer.import_documents(files, into=into, executor=executor, **reading(options)))
    if is_new:
        build_indexes(explorer.load(into))


def build_indexes(corpus: Any) -> None:
    """So that the first visitor need not wait. The import stands whether or not this works."""
    try:
        explorer.topics(corpus)
        if corpus.index.table["links"].list.len().sum():
            from explorer.methods.communities import prepare

            prepare(corpus)
    except InputError as error:
        click.echo(f"The documents are stored, but their indexes are left for later. {error}", err=True)


@analysis
def documents(corpus: Any) -> tuple:
    """List the documents as they were read."""
    return corpus, "results"


@analysis
@top_option("How many topics.")
@click.option("--terms", type=click.IntRange(0), help="Terms per topic.  [default: 10]")
@click.option("--neighbours", "external", type=click.IntRange(0), help="Outside names to add per seed name.")
@click.option("--nodes", type=click.Choice(["auto", "names", "words"]), help="What topics are built around.")
@click.option(
    "--rules",
    type=click.Choice(["explorer", "paper", "slides"]),
    help="`paper` follows the source literally.",
)
@click.option("--merge/--no-merge", default=True, help="Whether seeds fuse into stories.")
def topics(corpus: Any, **options: Any) -> tuple:
    """Topics from the network of people, organisations and places."""
    return explorer.topics(corpus, **options), "results"


@analysis
@top_option("How many topics on each side.")
@click.option("--model", type=click.Choice(["nmf", "lda"]), default="nmf")
@click.option("--seed", type=int, default=0, help="Where the classic model starts from.")
@click.option("--summary", is_flag=True, help="Show mean overlap, coherence and time, with a yardstick.")
def classic(corpus: Any, summary: bool, **options: Any) -> tuple:
    """NMF or LDA topics beside the network's."""
    return explorer.classic(corpus, **options), "summary" if summary else "results"


@analysis
@click.argument("names", nargs=-1, required=True)
@top_option("How many names, and how many terms.")
def neighbours(corpus: Any, names: tuple[str, ...], top: int) -> tuple:
    """The names and terms nearest to one name, or to a pair."""
    return explorer.neighbours(corpus, *names, top=top), "results"


@analysis
@top_option("How many topics.")
@click.option(
    "--period",
    type=click.Choice(["day", "week", "month", "year", "all"]),
    help="By default month, or year if most dates give no more.",
)
@click.option("--by", type=click.Choice(["source"]), help="Count each source apart.")
def evolution(corpus: Any, **options: Any) -> tuple:
    """Each topic's documents by calendar period."""
    return explorer.evolution(corpus, **options), "results"


@analysis
@click.argument("query")
@click.option("--gamma", type=int, default=2, help="Most hops between two matching documents.")
@click.option("--ratio", type=float, default=0.25, help="How alike the parts of a community must be.")
@click.option("--linked-by", type=click.Choice(["auto", "stated", "authors", "mentions", "similarity"]))
@click.option(
    "--rules", type=click.Choice(["explorer", "paper"]), help="`paper` follows the source literally."
)
@click.option("--measure", type=click.Choice(["jaccard", "equation1"]), help="How likeness is measured.")
def communities(corpus: Any, query: str, linked_by: str = "auto", **options: Any) -> tuple:
    """Communities of linked documents around a query."""
    return explorer.communities(corpus, query, links=linked_by, **options), "results"


@analysis
@top_option("Phrases per document.")
@click.option("--window", type=int, default=8, help="Words are linked when fewer than so many apart.")
@click.option("--decomposition", type=click.Choice(["weighted", "core", "truss"]))
@click.option("--rule", type=click.Choice(["dens", "inf", "main", "crp", "cre", "trp", "tre"]))
@click.option("--phrases/--single-words", default=True)
@click.option("--group", is_flag=True, help="List the phrases of the selection as a whole.")
def keywords(corpus: Any, group: bool, **options: Any) -> tuple:
    """Each document's key phrases."""
    return explorer.keywords(corpus, **options), "phrases" if group else "results"


@analysis
@click.argument("names", nargs=-1, required=True)
@top_option("Phrases per category.")
@click.option("--kappa", type=(float, float), metavar="LOW HIGH", help="Only phrases so general or specific.")
@click.option("--reading", type=click.Choice(["auto", "sections", "subjects"]), help="What the names are.")
@click.option("--seed", type=int, default=0)
@click.option("--assign", is_flag=True, help="List each document's category.")
def categories(corpus: Any, names: tuple[str, ...], assign: bool, **options: Any) -> tuple:
    """Phrases and documents for each category name."""
    return explorer.categories(corpus, list(names), **options), "assignment" if assign else "results"


@analysis
@top_option("How many predictions.")
@click.option("--backtest", is_flag=True, help="Show the track record beside the baselines.")
@click.option("--breakouts", is_flag=True, help="Show what did break out, and when.")
@click.option("--at", metavar="DATE", help="Replay the forecast of this date, or of `all` dates.")
@click.option(
    "--cycle", type=click.Choice(["hour", "day", "week", "month", "year"]), help="By default, from the data."
)
@click.option("--forecast", type=click.Choice(["explorer", "trust"]))
@click.option("--by", type=click.Choice(["authors", "source"]), help="Who can be trusted.")
@click.option("--hot", type=click.Choice(["breakout", "frequent"]), help="What counts as a trend.")
@click.option("--domains", type=click.Choice(["kmeans", "hierarchical", "fuzzy"]))
@click.option("--window", type=int, help="Cycles over which support is counted.")
@click.option("--horizon", type=int, help="Cycles that the forecast looks ahead.")
@click.option("--rise", type=float, help="How many times its usual support makes a phrase hot.")
@click.option("--min-authors", type=int, help="The least support that is hot.")
def trends(corpus: Any, backtest: bool, breakouts: bool, **options: Any) -> tuple:
    """Phrases that are about to take off, and who is early."""
    if backtest and breakouts:
        raise click.UsageError("Choose --backtest or --breakouts, not both.")
    table = "backtest" if backtest else "breakout" if breakouts else "results"
    return explorer.trends(corpus, **options), table


@main.command()
@selection_options
@click.option("--output", required=True, type=FILE, metavar="FILE.html", help="Where to write the page.")
@click.option("--tab", "tabs", multiple=True, help="Only this tab, such as topics. May be repeated.")
@click.option("--heading", "title", default="", help="The heading of the page.")
@click.option("--around", metavar="QUERY", help="The query for communities.  [default: an example]")
@click.option("--categories", metavar="NAMES", help="Names with commas between.  [default: an example]")
@click.option("--settings", type=FILE, help="Take the selection, word list and controls from this file.")
def report(output: Path, **options: Any) -> None:
    """Write one page that works offline, with the sentences behind its items."""
    check_target(output, "report", [options["corpus"], options["settings"]])
    where = {name: options.pop(name) for name in ("since", "until", "sources")}
    where["query"], files = options.pop("search"), reading(options)
    explorer.report(options.pop("corpus"), output, where=where, **files, **options)
    click.echo(f"Saved {output}", err=True)


@main.command()
@click.argument("settings", type=FILE)
@click.argument("files", metavar="[CORPUS]...", nargs=-1)
@reading_options
@output_options
def replay(**options: Any) -> None:
    """Run a settings file again. CORPUS may be several files, in any order.

    It may be left out if it is in the dashboard's list.
    """
    from explorer.views.offstage import offstage
    from explorer.views.settings import opened, replayed_page

    output, files = Output(options), options["files"]
    source = list(files) if len(files) > 1 else next(iter(files), None)
    with offstage():
        page = replayed_page(*opened(options["settings"], source, **reading(options)))
        output.give(page.result, page=page)


if __name__ == "__main__":
    sys.exit(main())
