"""Files that are one document each: text, Markdown, HTML, PDF and Word."""

import re
import threading
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from explorer.errors import InputError
from explorer.readers.decoding import read_text
from explorer.readers.files import check_office_size
from explorer.readers.table import InputFile

Fields = dict[str, Any]
WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_PDFIUM = threading.Lock()  # PDFium is not thread-safe
META_NAMES = {
    "title": "og:title citation_title",
    "date": "article:published_time citation_publication_date citation_date datepublished date dc.date",
    "source": "og:site_name citation_journal_title",
    "url": "og:url",
    "authors": "citation_author author dc.creator",
}


def read_document(file: InputFile, format: str) -> Fields:
    """A file's place is its id. Its name gives the title, and perhaps the date, if its content does not."""
    found = {field: value for field, value in READERS[format](file).items() if value}
    if not found.get("text", "").strip() and "title" not in found:
        scanned = " It may be a scan: run text recognition (OCR) on it first." * (format == "PDF")
        raise InputError(f"{file.name} holds no text.{scanned}")
    place = PurePosixPath(file.inner or file.name)
    dated = re.search(r"(?<!\d)((?:19|20)\d\d)([-_.]?)(0\d|1[0-2])\2([0-2]\d|3[01])(?!\d)", place.name)
    defaults = {"id": str(place), "title": place.stem.replace("_", " "), "text": ""}
    defaults |= {"date": f"{dated[1]}-{dated[3]}-{dated[4]}"} if dated else {}
    return defaults | found | ({"folder": str(place.parent)} if place.parent.name else {})


def _text(file: InputFile) -> Fields:
    return {"text": read_text(file.path)}


def _markdown(file: InputFile) -> Fields:
    from markdown_it import MarkdownIt

    from explorer.readers.markup import parse, visible_text

    text, fields = read_text(file.path), {}
    if front := re.match(r"---\n((?:[\w-]+:.*\n)(?:.*\n)*?)---\n", text):
        pairs = re.findall(r"(?mi)^(title|date|source|url|author)s?: *(.+)", front[1])
        fields = {key.lower().replace("author", "authors"): value.strip(" '\"[]") for key, value in pairs}
        text = text[front.end() :]
    page = parse(MarkdownIt().enable(["table", "strikethrough"]).render(text)).body
    if "title" not in fields and page[0].tag in ("h1", "h2"):
        fields["title"] = visible_text(page[0])
        page[0].drop_tree()
    return fields | {"text": visible_text(page)}


def _html(file: InputFile) -> Fields:
    from explorer.readers.markup import main_part, parse, unframed, visible_text

    page = parse(read_text(file.path))
    meta: dict[str, list[str]] = {}
    for tag in page.iter("meta"):
        name = tag.get("property") or tag.get("name") or tag.get("itemprop") or ""
        meta.setdefault(name.lower(), []).append(tag.get("content", ""))
    fields = {
        field: next(("; ".join(dict.fromkeys(meta[name])) for name in names.split() if name in meta), "")
        for field, names in META_NAMES.items()
    }
    fields["url"] = fields["url"] or page.xpath("string(//link[@rel='canonical']/@href)")
    body = main_part(page)
    fields["date"] = fields["date"] or body.xpath("string(.//time/@datetime)")
    heading = unframed(body).xpath("normalize-space(.//h1)")
    named = page.xpath("normalize-space(//head/title)")
    fields["title"] = fields["title"] or (heading if heading and (heading in named or not named) else named)
    if heading and heading == fields["title"]:
        body.find(".//h1").drop_tree()
    return {field: str(value) for field, value in fields.items()} | {"text": visible_text(body)}


def _pdf(file: InputFile) -> Fields:
    import pypdfium2

    with _PDFIUM, pypdfium2.PdfDocument(file.path) as pdf:
        pages = [page.get_textpage().get_text_range() for page in pdf]
        title, author = pdf.get_metadata_value("Title"), pdf.get_metadata_value("Author")
    # PDFium marks a hyphen at a line end. Lines end where the page does, not where a sentence does.
    text = re.sub(r"[\x02\ufffe]\s*", "", "\n\n".join(pages)).replace("\r\n", "\n")
    text = re.sub(r"(?m)^(.{40,}[^.!?:\n])\n(?!\n)|\n(?=[a-zß-ÿ])", lambda end: f"{end[1] or ''} ", text)
    made_up = not text.strip() or re.search(r"(?i)^(microsoft \w+ - |untitled)|\.\w{3,4}$", title)
    return {"text": text, "title": "" if made_up else title, "authors": author}


def _word(file: InputFile) -> Fields:
    import docx

    check_office_size(file)
    with file.path.open("rb") as stream:
        document = docx.Document(stream)

    def words(paragraph: Any) -> str:
        """With tracked insertions and links, which python-docx's own `text` partly leaves out."""
        runs = (run for run in paragraph.iter(f"{WORD}r") if next(run.iterancestors(f"{WORD}p")) is paragraph)
        return "".join(run.text for run in runs).strip()

    # A text box is stored twice, the second time for old programs.
    paragraphs = document.element.body.xpath(".//w:p[not(ancestor::*[local-name()='Fallback'])]")
    texts = [text for text in map(words, paragraphs) if text]
    first = next((paragraph for paragraph in document.paragraphs if paragraph.text.strip()), None)
    headed = first is not None and first.style is not None and first.style.name in ("Title", "Heading 1")
    title = (
        texts.pop(0)
        if first and headed and first.text.strip() == texts[0]
        else document.core_properties.title
    )
    return {"text": "\n\n".join(texts), "title": title, "authors": document.core_properties.author}


READERS: dict[str, Callable[[InputFile], Fields]] = {
    "text": _text,
    "Markdown": _markdown,
    "HTML": _html,
    "PDF": _pdf,
    "Word": _word,
}
