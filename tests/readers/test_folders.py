# ruff: noqa: E501 (sample files keep their lines)
import io
import json
import zipfile
from datetime import datetime

import docx
import pytest

from explorer.errors import InputError
from explorer.readers import limits

PAGE = """<!doctype html><html><head><title>Fares rise | Post</title><style>p {color: red}</style>
<meta property="article:published_time" content="2021-04-03T10:00:00+02:00"><meta name="author" content="Ann Lee">
<link rel="canonical" href="https://www.post.example/fares"></head><body><nav>Home</nav>
<article><h1>Fares rise</h1><p>Bus <b>fares</b> &amp; caf&eacute;s<script>alert(1)</script>.</p><p>Use
&lt;b&gt;.</p></article><footer>Imprint</footer></body></html>"""
NOTE = "---\ndate: 2020-01-05\nauthor: Bo Ek\n---\n# Flood\n\nThe **river** [rose](https://a.example).\n\n- farms\n"
FEED = """<?xml version="1.0"?><!DOCTYPE rss [<!ENTITY secret SYSTEM "file://{secret}">]>
<rss version="2.0" xmlns:c="http://purl.org/rss/1.0/modules/content/"><channel><title>Post</title>
<item><title>Fares &amp; fines</title><guid>f1</guid><link>https://post.example/1</link>
<pubDate>Sat, 03 Apr 2021 10:00:00 +0200</pubDate><description>Short &secret;</description>
<c:encoded><![CDATA[<p>The whole story of the fares.</p><p>Its end.</p>]]></c:encoded></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Star</title><entry><id>a1</id><title>1 &lt; 2</title>
<updated>2020-01-05T00:00:00Z</updated><author><name>Bo Ek</name></author><summary>Text</summary></entry></feed>"""


def pdf(*lines):
    content = "BT /F 12 Tf 14 TL 50 700 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
    return f"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length {len(content)}>> stream
{content}
endstream endobj
trailer <</Root 1 0 R>>"""


def word():
    document = docx.Document()
    document.core_properties.author = "Cy Om"
    document.add_heading("Minutes", 0)
    document.add_paragraph("We met.")
    document.add_table(1, 1).cell(0, 0).text = "In a table."
    document.add_paragraph("We left.")
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def zipped(members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


@pytest.mark.parametrize("packed", [False, True])
def test_a_folder_or_zip_of_documents(read, write, tmp_path, packed):
    members = {
        "10.md": NOTE,
        "2.html": PAGE,
        "letters/2019-03-02_to_Bo.txt": "Liebe Grüße, aus Köln,\nund so weiter.".encode("cp1252"),
        "minutes.docx": word(),
        "report.pdf": pdf(
            "The harbour was closed for the whole of the week by the", "Dockers and their sup-", "porters."
        ),
        "scan.pdf": pdf(),
        "torn.pdf": "%PDF-1.4 and no more",
        "photo.jpg": b"\xff\xd8",
        ".DS_Store": "x",
        "__MACOSX/._2.html": "x",
    }
    for name, content in members.items():
        write(f"folder/{name}", content)
    documents = read(write("folder.zip", zipped(members)) if packed else tmp_path / "folder")
    assert documents["id", "title", "text", "date", "authors"].rows() == [
        ("2.html", "Fares rise", "Bus fares & cafés.\n\nUse <b>.", datetime(2021, 4, 3, 8), ["Ann Lee"]),
        ("10.md", "Flood", "The river rose.\n\nfarms", datetime(2020, 1, 5), ["Bo Ek"]),
        (
            "letters/2019-03-02_to_Bo.txt",
            "2019-03-02 to Bo",
            "Liebe Grüße, aus Köln,\nund so weiter.",
            datetime(2019, 3, 2),
            [],
        ),
        ("minutes.docx", "Minutes", "We met.\n\nIn a table.\n\nWe left.", None, ["Cy Om"]),
        (
            "report.pdf",
            "report",
            "The harbour was closed for the whole of the week by the Dockers and their supporters.",
            None,
            [],
        ),
    ]
    assert documents["source", "folder"].rows()[:3] == [
        ("post.example", None),
        (None, None),
        (None, "letters"),
    ]
    assert (read.report.read, read.report.dropped, len(read.report.skipped)) == (7, 2, 1)
    for remark in ("scan.pdf holds no text", "torn.pdf cannot be read", "photo.jpg is not in a format"):
        assert remark in str(read.report)


def test_a_folder_of_json_records_is_one_table(read, write, tmp_path):
    for number in range(3):
        write(f"f/{number}.json", json.dumps({"ID": number, "content": "Some words", "tags": [{"a": 1}]}))
    assert read(tmp_path / "f")["id"].to_list() == ["0", "1", "2"]
    assert len(read.report.files) == 1
    write("g/a.txt", "\n" * 60 + "A note.")
    write("g/about.json", '{"date": "2020"}')
    assert read(tmp_path / "g")["text"].to_list() == ["A note."]


def test_feeds(read, write):
    secret = write("secret", "a private text that is longer than the story of the fares")
    documents = read(write("a.xml", FEED.format(secret=secret)), write("b.atom", ATOM))
    assert documents["id", "title", "text", "date", "source", "authors"].rows() == [
        (
            "f1",
            "Fares & fines",
            "The whole story of the fares.\n\nIts end.",
            datetime(2021, 4, 3, 8),
            "Post",
            [],
        ),
        ("a1", "1 < 2", "Text", datetime(2020, 1, 5), "Star", ["Bo Ek"]),
    ]


def test_a_zip_writes_nothing_outside_and_leaves_nothing_behind(read, write, tmp_path, monkeypatch):
    scratch = tmp_path / "deep" / "scratch"
    scratch.mkdir(parents=True)
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    link = zipfile.ZipInfo("link.txt")
    link.external_attr = 0o120777 << 16
    names = ["../../up.txt", f"{tmp_path}/absolute.txt", "..\\..\\back.txt", link]
    archive = write("a.zip", zipped(dict.fromkeys(names, str(tmp_path))))
    assert read(archive)["text"].to_list() == [str(tmp_path)] * 4
    assert set(tmp_path.rglob("*")) == {archive, scratch, scratch.parent}


def test_archive_limits(read, write, monkeypatch):
    content = zipped({"a.txt": "word " * 1_000})
    for _ in range(limits.ARCHIVE_DEPTH - 1):
        content = zipped({"inner.zip": content})
    assert read(write("deep.zip", content)).height == 1
    with pytest.raises(InputError, match="nested deeper"):
        read(write("deeper.zip", zipped({"inner.zip": content})))
    with pytest.raises(InputError, match="cut.zip cannot be unpacked"):
        read(write("cut.zip", content[:50]))
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 4_000)
    with pytest.raises(InputError, match="unpacked, is larger than the limit"):
        read(write("large.zip", content))
    monkeypatch.setattr(limits, "WHOLE_FILE_BYTES", len(word()) + 100)
    with pytest.raises(InputError, match="a.docx, unpacked, is larger than the limit"):
        read(write("a.docx", word()))


def test_a_broken_zip_in_a_folder_is_skipped(read, write, tmp_path):
    write("f/a.txt", "Some words")
    write("f/b.zip", "not a zip")
    assert read(tmp_path / "f").height == 1
    assert "f/b.zip cannot be unpacked" in read.report.skipped[0]
