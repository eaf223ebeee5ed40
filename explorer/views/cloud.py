"""A word cloud: the wordcloud package lays it out, and the browser draws it as live SVG."""

import math
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from markupsafe import Markup

from explorer.views import palette
from explorer.views.part import Html, html_button
from explorer.wording import shortened

MOST_WORDS, LONGEST_WORD = 60, 40
SMALLEST, LARGEST = 11, 34
FILL = 0.58  # The share of the picture that the words' boxes should cover.
FONT = "'DejaVu Sans', Verdana, sans-serif"  # The layout's font, and one of the same widths.
WORD = Markup(
    '<text x="{0.x}" y="{0.y}" font-size="{0.size}" fill="{0.colour}" textLength="{0.width}" '
    'lengthAdjust="spacingAndGlyphs" data-key="word:{0.word}" role="button" tabindex="{1}">'
    "<title>{0.tip}</title>{0.text}</text>"
)


@dataclass(frozen=True)
class PlacedWord:
    """A word as drawn: `x` is its left end and `y` its baseline, in pixels from the top left."""

    word: str
    text: str
    weight: float
    x: int
    y: int
    size: int
    width: int
    colour: str
    tip: str


class _Central(Random):
    """wordcloud draws one of the free places by lot, counted from the top. This favours the middle."""

    def randint(self, a: int, b: int) -> int:
        return min(b, max(a + 1, round(self.gauss((a + b) / 2, (b - a) / 14))))


@cache
def font(size: int) -> Any:
    import matplotlib
    from PIL import ImageFont

    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"), size)


def stand_in(text: str) -> str:
    """Text that takes as much room, for scripts that only the browser can draw."""
    if all(ord(letter) < 0x530 or 0x1E00 <= ord(letter) < 0x2070 for letter in text):
        return text
    widths = (
        1 if unicodedata.east_asian_width(c) in "WF" else 0.55 for c in text if not unicodedata.combining(c)
    )
    return "█" * math.ceil(sum(widths) * 100 / font(100).getlength("█"))


def _sizes(texts: list[str], weights: list[float], width: int, height: int) -> list[int]:
    """Font sizes that grow with the weight, as large as the room allows."""
    spread = math.sqrt(weights[0]) - math.sqrt(weights[-1])
    levels = [(math.sqrt(weight) - math.sqrt(weights[-1])) / spread if spread else 0.5 for weight in weights]
    lengths = [font(100).getlength(text) / 100 for text in texts]
    for largest in range(min(LARGEST, height // 4), SMALLEST, -1):
        smallest = max(SMALLEST, largest * 0.38)
        sizes = [round(smallest + (largest - smallest) * level) for level in levels]
        boxes = [(size * length, size + 4) for size, length in zip(sizes, lengths, strict=True)]
        fits = sum(across * down for across, down in boxes) <= FILL * width * height or largest <= height / 7
        if fits and max(across for across, _ in boxes) <= 0.9 * width:
            return sizes
    return [SMALLEST] * len(texts)


def lay_out(
    weights: Mapping[str, float],
    *,
    width: int = 420,
    height: int = 220,
    colour: str | Mapping[str, str] = palette.BLUE,
    tips: Mapping[str, str] | None = None,
) -> list[PlacedWord]:
    """Place the heaviest words that fit. The same words always give the same picture."""
    from wordcloud import WordCloud

    usable = (word for word, weight in weights.items() if word.strip() and 0 < weight < math.inf)
    words = sorted(usable, key=lambda word: -weights[word])[:MOST_WORDS]
    if not words:
        return []
    longest = min(LONGEST_WORD, width // SMALLEST - 2)
    texts = [shortened(" ".join(word.split()), longest) for word in words]
    shapes: list[str] = []
    for text in texts:
        shape = f" {stand_in(text)} "  # The spaces keep neighbours on one line apart.
        while shape in shapes:
            shape += "\N{ZERO WIDTH SPACE}"
        shapes.append(shape)
    sizes = _sizes(shapes, [weights[word] for word in words], width, height)
    cloud = WordCloud(
        font_path=str(font(100).path),
        width=width,
        height=height,
        margin=6,
        prefer_horizontal=1,
        relative_scaling=1,
        min_font_size=SMALLEST - 1,
        max_font_size=sizes[0],
        random_state=_Central(0),
        color_func=lambda *_, **__: palette.INK,
    ).generate_from_frequencies(dict(zip(shapes, sizes, strict=True)))
    placed = []
    for word, text, ((shape, _), size, (top, left), _, _) in zip(words, texts, cloud.layout_, strict=False):
        ink = (
            palette.blend(colour, palette.INK, 0.15)
            if isinstance(colour, str)
            else colour.get(word, palette.INK)
        )
        if isinstance(colour, str):
            ink = palette.blend(palette.MUTED, ink, min(1, (size / sizes[0]) ** 2 * 2))
        baseline = int(top) - font(size).getbbox(shape, anchor="ls")[1]
        space = font(size).getlength(" ")
        x, length = round(left + space), round(font(size).getlength(shape) - 2 * space)
        tip = (tips or {}).get(word, word)
        placed.append(PlacedWord(word, text, float(weights[word]), x, baseline, size, length, ink, tip))
    return placed


class Cloud(Html):
    """`on_word` gets the word clicked; `on_cloud` is called for a click on the title or between the words.

    `words` and `size` are what was last shown. The picture scales to the room it is given.
    """

    def __init__(
        self,
        on_word: Callable[[str], object],
        on_cloud: Callable[[], object] | None = None,
        *,
        size: tuple[int, int] = (420, 220),
    ) -> None:
        actions = {"word": self._pick} | ({"cloud": on_cloud} if on_cloud else {})
        super().__init__(actions=actions, classes="ex-cloud ex-grow")
        self.size, self.title, self.on_word = size, "", on_word
        self.words: list[PlacedWord] = []

    def show(
        self,
        weights: Mapping[str, float],
        *,
        title: str = "",
        caption: str = "",
        tip: str = "",
        colour: str | Mapping[str, str] = palette.BLUE,
        tips: Mapping[str, str] | None = None,
    ) -> None:
        """Draw words by weight. `tip` is the hover text of the whole cloud, and `tips` that of each word."""
        width, height = self.size
        self.title = title
        self.words = lay_out(weights, width=width, height=height, colour=colour, tips=tips)
        key = Markup(' data-key="cloud"') if "cloud" in self.actions else ""
        name = html_button(title, "cloud", "") if key else title
        head = (
            Markup('<h3 class="ex-heading">{}<small>{}</small></h3>').format(name, caption) if title else ""
        )
        texts = Markup().join(WORD.format(word, -1 if at else 0) for at, word in enumerate(self.words))
        picture = Markup(
            '<svg viewBox="0 0 {} {}" font-family="{}" role="group" aria-label="Word cloud">{}</svg>'
        )
        figure = Markup('<figure title="{}"{}>{}<div>{}</div></figure>')
        self.write(figure.format(tip, key, head, picture.format(width, height, FONT, texts)))

    def _pick(self, word: str) -> None:
        if any(placed.word == word for placed in self.words):
            self.on_word(word)
