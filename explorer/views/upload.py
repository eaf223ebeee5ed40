"""The "Add yours" sheet: upload, preview, confirm, import, explore. It also lists the user's own corpora."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import ipywidgets as widgets
from markupsafe import Markup

from explorer.corpus.library import Library
from explorer.readers.preview import Preview, preview
from explorer.readers.report import ImportReport
from explorer.text.languages import LANGUAGES, language, likely_language
from explorer.views.dropzone import Dropzone
from explorer.views.job import Job
from explorer.views.page import Status
from explorer.views.part import Html, html_button, options, reveal
from explorer.wording import counted, day_text

FORMATS = (
    "CSV, Excel, JSON or Parquet; text, HTML, PDF or Word files, also in a zip; feeds; "
    "exports from Scopus, Web of Science, OpenAlex and PubMed; RIS and BibTeX."
)
FIELD_LABELS = {
    "text": "Text",
    "title": "Title",
    "date": "Date",
    "source": "Source",
    "authors": "Authors",
    "url": "Web address",
    "links": "References",
    "id": "Id",
}
DAY_ORDERS = {"": "As the dates show", "day": "Day first: 31/12/2024", "month": "Month first: 12/31/2024"}
SHOWN_NAMES = 4
SHOWN_CHARACTERS = 200


class UploadPanel(widgets.Box):
    """`on_change` hears the key of a corpus to explore, or None when only the list of corpora has changed."""

    def __init__(self, library: Library, on_change: Callable[[str | None], object]) -> None:
        self.library, self._on_change = library, on_change
        self.status = Status()
        self._job = Job(on_progress=self._progress, on_error=self._failed, on_end=self.status.done)
        self.dropzone = Dropzone(
            FORMATS, on_progress=self._progress, on_files=self._arrived, on_error=self._failed
        )
        self.form = Html(
            actions={
                "set": self.choose,
                "column": self.choose_column,
                "import": self.run,
                "clear": self.clear,
            },
            classes="ex-form",
        )
        self.report = Html(actions={"explore": self._explore, "stop": self._stop})
        self.own = Html(actions={"explore": self._explore, "ask": self._draw_own, "remove": self._remove})
        title = Html(Markup("<h2>Add your documents</h2>"))
        parts = [title, self.dropzone, self.form, self.status, self.report, self.own]
        super().__init__(parts, _dom_classes=("ex-column", "ex-upload"))
        self.clear()

    def clear(self) -> None:
        """Start again with no files."""
        self._job.cancel()
        self.dropzone.clear()
        self._preview: Preview | None = None
        self._columns: dict[str, list[str]] = {}
        self._choices = {"into": "", "title": "", "language": "", "days": ""}
        for part in self.status, self.report:
            part.write("")
        self._draw()

    def choose(self, name: str, value: str) -> None:
        self._choices[name] = value
        if name == "days":
            self.look()
        elif name != "title":
            self._draw()

    def choose_column(self, field: str, position: str) -> None:
        """Read `field` from the column at this position, or from none."""
        if self._preview:
            self._columns[field] = [self._preview.columns[int(position)]] if position else []
            self.look()

    def look(self) -> None:
        """Show the first documents as they would be imported."""
        files, reading = list(self.dropzone.files), self._reading()

        def work() -> tuple[Preview, str]:
            found = preview(files, **reading)
            return found, "" if found.first_batch is None else likely_language(found.first_batch)

        def show(seen: tuple[Preview, str]) -> None:
            self._preview = seen[0]
            if seen[1] != "en":  # which stands anyway, until other columns say otherwise
                self._choices["language"] = self._choices["language"] or seen[1]
            self._draw()

        self.report.write("")
        self.status.working("Looking at the files")
        self._job.start(work, show)

    def run(self) -> None:
        """Import the files."""
        files, reading, choices = list(self.dropzone.files), self._reading(), dict(self._choices)

        def work() -> tuple[str, ImportReport]:
            if key := choices["into"]:
                return key, self.library.add(key, files, **reading)
            return self.library.create(
                choices["title"], files, language=choices["language"] or "en", **reading
            )

        for part in self.dropzone, self.form, self.own:
            reveal(part, False)
        self.report.write(html_button("Stop", "stop"))
        self.status.working("Reading documents")
        self._job.start(work, lambda done: self._imported(*done))

    def _arrived(self) -> None:
        self._choices["title"] = self._choices["title"] or self.dropzone.files[0].stem
        self._preview = None
        self._draw()
        self.look()

    def _reading(self) -> dict[str, Any]:
        days = self._choices["days"]
        columns = {field: names or "" for field, names in self._columns.items()}
        return {"columns": columns or None, "day_first": days == "day" if days else None}

    def _progress(self, stage: str, done: int, total: int | None) -> None:
        self.status.working(f"{stage}: {done:,}" if done and not total else stage, done, total)

    def _failed(self, message: str) -> None:
        self.status.problem(self._without_folders(message))
        self.report.write("")
        self._draw()

    def _stop(self) -> None:
        self._job.cancel()
        self._failed("The import was stopped. If it was nearly done, it may still have been added.")

    def _imported(self, key: str, report: ImportReport) -> None:
        summary, _, details = self._without_folders(str(report)).partition("\n")
        self.clear()
        explore = html_button("Explore", f"explore:{key}", "ex-button ex-primary")
        card = Markup('<div class="ex-card ex-report"><h3>{}{}</h3><pre>{}</pre></div>')
        self.report.write(card.format(summary, explore, details))
        self._on_change(None)

    def _without_folders(self, text: str) -> str:
        for file in self.dropzone.files:
            text = text.replace(f"{file.parent}{os.sep}", "")
        return text

    def _explore(self, key: str) -> None:
        self._on_change(key)

    def _remove(self, key: str) -> None:
        self.library.remove(key)
        if self._choices["into"] == key:
            self._choices["into"] = ""
        self.report.write("")
        self._draw()
        self._on_change(None)

    def _draw(self) -> None:
        for part in self.dropzone, self.form, self.own:
            reveal(part)
        self._draw_own()
        names = [file.name for file in self.dropzone.files]
        if not names:
            self.form.write("")
            return
        listed = ", ".join(names[:SHOWN_NAMES]) + (
            f" and {len(names) - SHOWN_NAMES:,} more" * (len(names) > SHOWN_NAMES)
        )
        content = Markup("<h3>{} {}</h3>").format(listed, html_button("Start again", "clear", "ex-link"))
        if found := self._preview:
            obstacle = found.problem or found.question
            content += self._column_fields(found)
            if obstacle:
                content += Markup('<p class="ex-problem" role="alert">{}</p>').format(
                    self._without_folders(obstacle)
                )
            content += _table(found) + _hints(map(self._without_folders, found.notes))
            content += self._corpus_fields(ready=not obstacle)
        self.form.write(content)

    def _column_fields(self, found: Preview) -> Markup:
        if found.fixed:
            return Markup()
        columns = {"": "(none)"} | {str(at): name for at, name in enumerate(found.columns)}
        fields = []
        for field, label in FIELD_LABELS.items():
            used = " + ".join(found.mapping.get(field, ()))
            chosen = next((at for at, name in columns.items() if at and name == used), "used" if used else "")
            fields.append(_select(label, f"column:{field}", columns | {chosen: used or "(none)"}, chosen))
        if found.question or self._choices["days"] or found.mapping.get("date"):
            orders = DAY_ORDERS | ({"": "Choose…"} if found.question else {})
            fields.append(_select("Order of day and month", "set:days", orders, self._choices["days"]))
        return _fields(fields)

    def _corpus_fields(self, *, ready: bool) -> Markup:
        choices, fields, lacks = self._choices, [], ""
        if own := self.library.own():
            places = {"": "A new corpus"} | {key: entry.title for key, entry in own.items()}
            fields.append(_select("Add to", "set:into", places, choices["into"]))
        if not choices["into"]:
            code = choices["language"] or "en"
            name = Markup('<label>Name<input aria-label="Name" data-key="set:title" value="{}"></label>')
            fields.append(name.format(choices["title"]))
            fields.append(_select("Language", "set:language", LANGUAGES, code))
            lacks = language(code).lacks
        fields.append(html_button("Import", "import", "ex-button ex-primary", disabled=not ready))
        return _fields(fields) + _hints([lacks])

    def _draw_own(self, doomed: str = "") -> None:
        """List the user's corpora. The `doomed` one is asked about before it is removed."""
        lines = []
        for key, entry in self.library.own().items():
            buttons = html_button("Open", f"explore:{key}") + html_button("Remove", f"ask:{key}")
            if key == doomed:
                buttons = html_button("Keep", "ask:")
                buttons += html_button("Remove for good", f"remove:{key}", "ex-button ex-danger")
            lines.append(Markup("<li><span>{}</span>{}</li>").format(entry.title, buttons))
        kept = (
            "Other visitors cannot open what you upload to this server. It is deleted when the server stops."
            if self.library.shared
            else "What you add stays on the computer that runs Explorer, and is here next time."
        )
        listing = (
            Markup("<h3>Your corpora</h3><ol>{}</ol>").format(Markup().join(lines)) if lines else Markup()
        )
        self.own.write(listing + _hints([kept]))


def _select(label: str, key: str, labels: Mapping[str, str], chosen: str) -> Markup:
    menu = Markup('<label>{0}<select aria-label="{0}" data-key="{1}">{2}</select></label>')
    return menu.format(label, key, options(labels, chosen))


def _fields(fields: list[Markup]) -> Markup:
    return Markup('<div class="ex-fields">{}</div>').format(Markup().join(fields))


def _hints(hints: Iterable[str]) -> Markup:
    return Markup().join(Markup('<p class="ex-hint">{}</p>').format(hint) for hint in hints if hint)


def _table(found: Preview) -> Markup:
    """The first documents. Months are spelt out, so that a wrong order of day and month shows."""
    rows = [
        {
            "Date": day_text(one["date"]) if one["date"] else "",
            "Source": one["source"] or "",
            "Title": one["title"],
            "Text": one["text"],
            "Authors": "; ".join(one["authors"]),
            "References": counted(len(one["links"]), "reference") if one["links"] else "",
        }
        for one in found.documents.iter_rows(named=True)
    ]
    if not rows:
        return Markup()
    names = [name for name in rows[0] if any(row[name] for row in rows)]
    cell = Markup('<td class="ex-cell-{}">{}</td>')
    head = Markup().join(
        Markup('<th class="ex-cell-{}">{}</th>').format(name.lower(), name) for name in names
    )
    body = Markup().join(
        Markup("<tr>{}</tr>").format(
            Markup().join(cell.format(name.lower(), row[name][:SHOWN_CHARACTERS]) for name in names)
        )
        for row in rows
    )
    return Markup('<table aria-label="The first documents"><tr>{}</tr>{}</table>').format(head, body)
