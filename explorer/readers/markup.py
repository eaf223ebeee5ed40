"""The words of a web page, without its markup."""

import re

import lxml.etree
import lxml.html
from lxml.html import HtmlElement

UNSEEN = ["head", "script", "style", "template", "noscript", "svg", "iframe", "object", "button", "select"]
BLOCKS = frozenset(
    [
        "address",
        "article",
        "aside",
        "blockquote",
        "br",
        "caption",
        "dd",
        "div",
        "dl",
        "dt",
        "figcaption",
        "figure",
        "footer",
        "h1",
        "h2",
        "h3",
        "h4",
        "h5",
        "h6",
        "header",
        "hr",
        "li",
        "main",
        "ol",
        "p",
        "pre",
        "section",
        "table",
        "tr",
        "ul",
    ]
)
BREAK = "\u2029"
PAGE_FRAME = ".//nav | .//aside | .//footer | .//*[@role='navigation' or @hidden] | ./header[not(.//h1)]"


def parse(html: str) -> HtmlElement:
    """Nothing is fetched or run."""
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    return lxml.html.document_fromstring(f"{html}<p></p>".encode(), parser)


def main_part(page: HtmlElement) -> HtmlElement:
    paths = ("//article", "//main", "//body")
    return next((found[0] for path in paths if len(found := page.xpath(path)) == 1), page)


def unframed(body: HtmlElement) -> HtmlElement:
    """Takes the navigation and the footer out of `body`."""
    for frame in body.xpath(PAGE_FRAME):
        frame.drop_tree()
    return body


def cell_text(html: str) -> str:
    """The words of a page or a fragment. Text with a few tags in it keeps its own paragraphs."""
    if not html.lstrip().startswith("<"):
        html = re.sub(r"\n\s*\n", BREAK, html)
    return visible_text(unframed(main_part(parse(html))))


def visible_text(element: HtmlElement) -> str:
    """Paragraphs parted by empty lines. Takes the unseen parts out of `element`."""
    for unseen in list(element.iterdescendants(*UNSEEN)):
        unseen.drop_tree()
    parts = []
    for event, node in lxml.etree.iterwalk(element, events=("start", "end")):
        parts.append(BREAK if node.tag in BLOCKS else " " if node.tag in ("td", "th") else "")
        parts.append((node.text if event == "start" else node is not element and node.tail) or "")
    paragraphs = re.sub(r"[ \t\r\n]+", " ", "".join(parts)).split(BREAK)
    return "\n\n".join(filter(None, map(str.strip, paragraphs)))
