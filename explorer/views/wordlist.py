"""Edit the word list from the page: hide, merge, set a type, split, undo."""

from collections.abc import Callable
from itertools import count
from typing import TYPE_CHECKING
from urllib.parse import quote

import ipywidgets as widgets
from markupsafe import Markup

from explorer.corpus.library import Library
from explorer.corpus.query import holding
from explorer.corpus.unmatched import unmatched_note
from explorer.corpus.wordlist import TYPES, WordList, listed
from explorer.errors import InputError
from explorer.views.part import Html, explain, html_button, options

if TYPE_CHECKING:
    import numpy as np

    from explorer.corpus.corpus import Corpus

EDITS = Markup("""
<label data-draw="{draw}">Word or name<input aria-label="Word or name" data-key="set:word" value="{word}"
    placeholder="Click one in a picture, or type it"></label>
{hide}{split}
<label>Same as<input aria-label="Same as" data-key="set:into" value="{into}"></label>
{merge}
<label>Type<select aria-label="Type" data-key="set:type">{types}</select></label>
{set_type}""")
EDIT_BUTTONS = {
    "hide": html_button("Hide", "hide", title="Leave it out of every view"),
    "split": html_button("Split off", "split", title="Stop counting it as a longer name"),
    "merge": html_button("Merge", "merge", title="Count it under the other word or name"),
    "set_type": html_button("Set type", "type"),
}
RULES = Markup("""
<label>Word list<textarea aria-label="Rules" data-key="set:text" rows="4" spellcheck="false"
    placeholder="hide: said&#10;same: Daesh = ISIS&#10;type: Amazon = organisation&#10;split: Clinton"
>\n{text}</textarea></label>
<nav>{buttons}<a download="words.txt" href="data:text/plain;charset=utf-8,{file}">Download</a></nav>
<p class="ex-hint">{kept}</p>""")


class WordListPanel(widgets.Box):
    """`on_change` gets the whole corpus under the new word list, which is saved by then."""

    def __init__(self, library: Library, on_change: Callable[["Corpus"], object]) -> None:
        self.library, self._on_change = library, on_change
        self._key, self._draws = "", count()
        self._earlier: list[WordList] = []
        self._typed = {"word": "", "into": "", "type": TYPES[0], "text": ""}
        actions: dict[str, Callable[..., object]] = {
            "set": self._typed.__setitem__,
            "hide": lambda: self._edit(lambda words: words.hiding(self._word())),
            "split": lambda: self._edit(lambda words: words.splitting(self._word())),
            "merge": lambda: self._edit(lambda words: words.merging(self._word(), self._into())),
            "type": lambda: self._edit(lambda words: words.typing(self._word(), self._typed["type"])),
            "apply": self._apply,
            "undo": self.undo,
        }
        self.edits = Html(actions=actions, classes="ex-word-edits")
        self.message, self.rules = Html(), Html(actions=actions)
        super().__init__([self.edits, self.message, self.rules], _dom_classes=("ex-column", "ex-wordlist"))

    def show(self, key: str, corpus: "Corpus") -> None:
        """Turn to the word list of this corpus, which has `key` in the library."""
        if key != self._key:
            self._earlier = []
            self._typed.update(word="", into="")
        self._key, self._corpus = key, corpus
        self._draw()

    def pick(self, label: str, rows: "np.ndarray | None" = None) -> None:
        """Offer what was last clicked as the word to edit, unless it is something else, such as a topic.

        `rows` are the documents that it opened, and spare a search of all.
        """
        if self._is_known(label, rows):
            self._typed["word"] = label
            self._draw_edits()

    def undo(self) -> None:
        if self._earlier and not self._changed_elsewhere():
            self._use(self._earlier[-1])
            self._earlier.pop()
            self._draw()

    def _apply(self) -> None:
        if not self._changed_elsewhere():
            self._edit(lambda _: WordList.parse(self._typed["text"]))

    def _changed_elsewhere(self) -> bool:
        """Take up a list that another page or an editor has saved, before a whole list would replace it."""
        if (saved := self._saved()) == self._corpus.index.words:
            return False
        typed, known = self._typed["text"].splitlines(), self._corpus.index.words.text.splitlines()
        self._earlier = []
        self._use(saved)
        self._draw("\n".join([*saved.text.splitlines(), *(line for line in typed if line not in known)]))
        self._complain("The word list was changed elsewhere. Here it is, with any lines that you added.")
        return True

    def _saved(self) -> WordList:
        return self.library.saved_words(self._key) or self._corpus.index.words

    def _complain(self, message: str) -> None:
        self.message.write(Markup('<p class="ex-problem" role="alert">{}</p>').format(message))

    def _is_known(self, word: str, rows: "np.ndarray | None" = None) -> bool:
        index = self._corpus.index
        return (
            any(word == rule.target for rule in index.words.of("same"))
            or len(holding(index, word, among=rows)) > 0
        )

    def _word(self) -> str:
        """What was typed, as a rule must write it."""
        if not (typed := self._typed["word"].strip()):
            raise InputError("Click a word or name in a picture first, or type one.")
        if len(listed(typed)) > 1 and self._is_name(typed):
            return f'"{typed}"'
        if "*" in typed:
            raise InputError("A rule takes no *: a word stands for all its forms.")
        if not any(map(self._is_known, listed(typed))):
            raise InputError(f'No document has "{typed}". Give a word or name as a picture shows it.')
        return typed

    def _is_name(self, text: str) -> bool:
        from explorer.corpus.names.linking import fold

        return fold(text) in map(fold, self._corpus.index.names.labels)

    def _into(self) -> str:
        if into := self._typed["into"].strip():
            return into
        raise InputError('Type the word or name to keep under "Same as".')

    def _edit(self, change: Callable[[WordList], WordList]) -> None:
        try:
            before, shown = self._saved(), self._corpus.index.words
            if (words := change(before)) != before:
                self._use(words)
                # Undo stops at an edit made elsewhere.
                self._earlier = [*self._earlier, before] if before == shown else [before]
        except InputError as error:
            self._complain(explain(error))
            return
        self._draw()
        earlier = set(before.rules)
        if note := unmatched_note(self._corpus.index, [rule for rule in words.rules if rule not in earlier]):
            self.message.write(Markup('<p class="ex-hint" role="status">{}</p>').format(note))

    def _use(self, words: WordList) -> None:
        corpus = self._corpus.with_words(words)
        self.library.save_words(self._key, words)
        self._corpus = corpus
        self._on_change(corpus)

    def _draw(self, text: str = "") -> None:
        text = self._typed["text"] = text or self._corpus.index.words.text
        kept = (
            "Only you see these edits, until the server stops."
            if self.library.shared
            else "Saved for next time."
        )
        buttons = html_button("Apply", "apply") + html_button("Undo", "undo", disabled=not self._earlier)
        self.rules.write(
            RULES.format(text=text, file=quote(text), buttons=buttons, kept=f"Applies to every view. {kept}")
        )
        self.message.write("")
        self._draw_edits()

    def _draw_edits(self) -> None:
        types = options({name: name for name in TYPES}, self._typed["type"])
        # A new number each time, or text typed since would outlast a drawing that equals the last one.
        self.edits.write(
            EDITS.format(
                draw=next(self._draws),
                word=self._typed["word"],
                into=self._typed["into"],
                types=types,
                **EDIT_BUTTONS,
            )
        )
