"""A panel of the Topics tab: each topic beside its nearest NMF or LDA topic."""

import ipywidgets as widgets
from markupsafe import Markup

from explorer.methods.classic import MODELS, SHOWN, Classic, classic
from explorer.methods.topics import Topics
from explorer.views import entities
from explorer.views.page import Page
from explorer.views.part import Choice, Html, html_button
from explorer.wording import counted

TABLE = Markup(
    '<p>{note}</p><div class="ex-scroll"><table aria-label="Topics beside classic topics"><thead><tr>'
    '<th>The network’s topic</th><th title="{npmi}">NPMI</th><th>Nearest {model} topic</th>'
    '<th title="{npmi}">NPMI</th><th title="Shared terms, over all terms of the two">Overlap</th>'
    "</tr></thead><tbody>{lines}</tbody></table></div>"
)
CELLS = Markup("<td>{}</td><td>{:.2f}</td>")
NPMI = f"Coherence: how much the first {SHOWN} terms keep to the same documents, from -1 to 1"
BLANK = Markup("<td></td><td></td>")
NO_NEAREST = Markup('<td class="ex-hint">None shares a term</td><td></td>')


class ClassicPanel(widgets.Box):
    """`model` is the control that chooses the classic model. Shared terms are marked."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.model = Choice({label: name for name, label in MODELS.items()}, description="Classic model")
        self.table = Html(actions={"open": self._open}, classes="ex-ranking ex-grow")
        self.result: Classic | None = None
        self._asked: object = None
        super().__init__([self.model, self.table], _dom_classes=("ex-column", "ex-grow", "ex-classic"))

    def show(self, found: Topics) -> None:
        """Fit the model in the background, unless it is the one on view."""
        model = self.model.value
        asked = (found.corpus, found.options, model, [topic.label for topic in found.topics])
        if asked != self._asked or self.result is None:
            self._asked, self.result = asked, None
            self.table.write("")
            self.page.run(lambda: classic(found, model=model), self.draw)

    def draw(self, result: Classic) -> None:
        self.result, records = result, result.records()
        ours, theirs = records[: len(records) // 2], records[len(records) // 2 :]

        def cells(side: int, record: dict, other: dict | None) -> Markup:
            shared = other["terms"] if other else ()
            words = (Markup("<mark>{}</mark>").format(w) if w in shared else w for w in record["terms"])
            colour = entities.topic_colour(record["id"])
            dot = "" if side else Markup('<i class="ex-dot" style="--colour:{}"></i>').format(colour)
            tip = counted(record["documents"])
            terms = html_button(dot + Markup(", ").join(words), f"open:{side}:{record['id']}", "", title=tip)
            return CELLS.format(terms, record["coherence"])

        line, lines = Markup("<tr>{}{}<td>{}</td></tr>"), []
        for one in ours:
            near = theirs[one["nearest"] - 1] if one["nearest"] else None
            right = cells(1, near, one) if near else NO_NEAREST
            lines.append(line.format(cells(0, one, near), right, f"{one['overlap']:.0%}"))
        taken = {one["nearest"] for one in ours}
        lines += [line.format(BLANK, cells(1, one, None), "") for one in theirs if one["id"] not in taken]
        model = MODELS[result.sides[1].name]
        self.table.write(TABLE.format(note=result.note, npmi=NPMI, model=model, lines=Markup().join(lines)))
        self.page.session.changed()

    def _open(self, address: str) -> None:
        if self.result:
            self.page.session.open(self.result.evidence(*map(int, address.split(":"))))
