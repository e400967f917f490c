"""Feeds, workbooks, web pages and Parquet."""

import io
import sys
import zipfile
from datetime import date, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from newsfold.stream.articles.article import Article
from newsfold.stream.errors import NewsfoldError
from tests.consumers.feeds.site import rss, serving

URL, AT = "https://wire.example/1", 1773066600000
RAIN = Article(URL, "下雨 & sun", "Wet.\nVery.", AT, None, "wire.example", URL)
RSS = f"""<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><title>Wire</title><item>
<title>下雨 &amp; sun</title><link>{URL}</link><description>Wet.</description>
<content:encoded><![CDATA[<p>Wet.</p><p>Very.</p>]]></content:encoded><pubDate>Mon, 09 Mar 2026 14:30:00 GMT</pubDate>
</item></channel></rss>"""
FEEDS = {
    "a.rss": RSS,
    "no-suffix": "\ufeff\n" + RSS,
    "loose.xml": RSS.replace("&amp;", "&").replace("Wire", "Wire&nbsp;&#55357;"),
    "chinese.xml": RSS.replace("utf-8", "gb2312").encode("gbk"),
    "wide.xml": RSS.replace("utf-8", "utf-16").encode("utf-16"),
    "a.atom": f"""<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>{URL}</id><title>下雨 &amp; sun</title>
        <link rel="alternate" href="{URL}"/><updated>2026-03-09T14:30:00Z</updated><content type="xhtml">
        <div xmlns="http://www.w3.org/1999/xhtml"><p>Wet.</p><p>Very.</p></div></content></entry></feed>""",
    "a.rdf": f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
        xmlns:dc="http://purl.org/dc/elements/1.1/"><channel/><item rdf:about="{URL}"><title>下雨 &amp; sun</title>
        <link>{URL}</link><description>&lt;p>Wet.&lt;p>Very.</description><dc:date>2026-03-09T14:30Z</dc:date>
        </item></rdf:RDF>""",
}


@pytest.mark.parametrize("name", FEEDS)
def test_every_kind_of_feed_gives_the_same_article(read, name):
    articles, reader = read(name, FEEDS[name])
    assert (articles, reader.summary()) == ([RAIN], [])


def test_a_bad_item_or_a_cut_end_costs_only_itself(read, caplog):
    feed = rss({"title": "Rain"}, {"title": "Caf?"}, {"guid": "x"}, {"title": "Sun"}, {"title": "Fog all day"})
    articles, _ = read("a.xml", feed.replace(b"Caf?", b"Caf\xe9").partition(b" all day")[0])
    assert [article.title for article in articles] == ["Rain", "Sun"]
    assert [message.split(":")[1] for message in caplog.messages] == ["2", "3", "5"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("before", ["", "<!-- <item> -->"])
@pytest.mark.parametrize("entity", ['a "' + "a" * 99 + '"', 'a SYSTEM "secret.txt"', '% a SYSTEM "secret.txt"'])
def test_entities_are_refused(read, encoding, before, entity):
    xml = f"{before}<!DOCTYPE rss [<!ENTITY {entity}>]><rss><channel><item><title>&a;</title></item></channel></rss>"
    with pytest.raises(NewsfoldError, match="entities"):
        read("a.xml", xml.encode(encoding))


def test_a_doctype_is_never_fetched_and_an_article_may_quote_an_entity(read):
    with serving() as site:
        xml = f"""<!DOCTYPE rss SYSTEM "{site.url}/rss.dtd"><rss version="0.91"><channel><item><title>XML</title>
            <description><![CDATA[Beware of <!ENTITY a "b">]]></description></item></channel></rss>"""
        assert [article.title for article in read("a.xml", xml)[0]] == ["XML"]
        assert site.requests == []


def test_a_folder_of_feeds_keeps_sites_apart_and_survives_a_bad_file(read):
    files = {f"{site}.xml": rss({"guid": "1", "title": "Rain", "link": f"https://{site}.example/"}) for site in "ab"}
    files |= {"c.json": '{"title": "Feed", "items": [{"id": "2", "title": "Sun"}]}', "map.xml": "<urlset/>"}
    articles, reader = read("feeds", files)
    assert ([article.id for article in articles], reader.tally.rejected) == (["1", "b.example:1", "2"], 1)


def test_data_beside_text_files_is_left_and_told(read):
    articles, reader = read("news", {"a.txt": "Rain", "b.txt": "Sun", "index.csv": "title\nRain\nSun\n"})
    assert len(articles) == 2
    assert "index.csv" in reader.summary()[0]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "Hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_a_workbook(read, caplog):
    header = [None, "ID", "Headline", "Text", "Date"]
    news = [[], ["Weekly export"], header, [None, 7, "Rain", 1984, datetime(2026, 3, 9, 14, 30)], [], [None, 9]]
    more = [header, [None, "007", "Sun", None, date(2026, 3, 9)]]
    content = workbook(Notes=[["Made by", "the desk"]], News=news, More=more, Hidden=more)
    articles, reader = read("a.xlsx", content)
    assert articles == [Article("7", "Rain", "1984", AT), Article("007", "Sun", "", 1773014400000, date_only=True)]
    assert "a.xlsx:News:6:" in caplog.text
    assert "read the sheets 'News', 'More', and not 'Notes'" in "".join(reader.summary())
    assert [article.id for article in read("download", content, sheet="More")[0]] == ["007"]
    assert read("a.xlsx", workbook(News=[[7, "Rain"]]), no_header=True, field=("id=1", "text=2"))[0] == [
        Article("7", text="Rain")
    ]


def test_columns_are_numbered_from_a_even_if_it_is_empty(read):
    content = workbook(News=[[None, "Rain", "Wet.", "Wire"]])
    [article], _ = read("a.xlsx", content, no_header=True, field=("title=2", "text=3"))
    assert (article.title, article.text) == ("Rain", "Wet.")


def test_an_opendocument_workbook(read):
    def row(*cells):
        padding = '<table:table-cell table:number-columns-repeated="16000"/>'
        return f"<table:table-row>{''.join(cells)}{padding}</table:table-row>"

    def text(*lines):
        paragraphs = "".join(f"<text:p>{line}</text:p>" for line in lines)
        return f'<table:table-cell office:value-type="string">{paragraphs}</table:table-cell>'

    seven = '<table:table-cell office:value-type="float" office:value="7"/>'
    when = '<table:table-cell office:value-type="date" office:date-value="2026-03-09T14:30:00"/>'
    rows = row(text("ID"), text("Text"), text("Date")) + row(seven, text("Wet.", "Very."), when)
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="News">{rows}</table:table>')
    assert read("a.ods", content.getvalue())[0] == [Article("7", "", "Wet.\nVery.", AT)]


def test_a_workbook_that_is_damaged_or_would_exhaust_memory_is_refused(read):
    whole = workbook(News=[["text"], ["Rain"]])
    with zipfile.ZipFile(expanding := io.BytesIO(whole), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings2.xml", bytes(40 << 20))
    sparse = workbook(News=[["text"], *[[]] * 20_000, {"XFD": "stray"}])
    for content, cause in ((whole[:-99], "workbook"), (expanding.getvalue(), "times its size"), (sparse, "far cells")):
        with pytest.raises(NewsfoldError, match=cause):
            read("a.xlsx", content)


PARAGRAPHS = [
    f"On day {n} the café's ferry to Tern Island stayed in port, as the landing stage was rebuilt." for n in range(6)
]
PAGE = f"""<!doctype html><html><head><meta charset="windows-1252"><title>Ferry stops | Wire</title>
<link rel="canonical" href="{URL}"><meta property="og:title" content="Ferry stops">
<meta property="article:published_time" content="2026-03-09T15:30:00+01:00"></head>
<body><nav><a href="/">Home</a></nav><article><h1>Ferry stops</h1><p>{"</p><p>".join(PARAGRAPHS)}</p></article>
<aside class="related"><a href="/2">Most read</a></aside><footer>Copyright 1999 Wire</footer></body></html>"""


def test_a_folder_of_saved_pages(read):
    files = {"a.html": PAGE.encode("cp1252"), "b.htm": PAGE, "a_files/ad.html": PAGE, "empty.html": "<html></html>"}
    articles, reader = read("pages", files)
    assert [(a.title, a.text, a.published_at, a.source, a.url) for a in articles] == [
        ("Ferry stops", "\n".join(PARAGRAPHS), AT, "wire.example", URL)
    ] * 2
    assert reader.tally.rejected == 1


@pytest.mark.parametrize(
    ("module", "name", "extra"), [("trafilatura", "a.html", "html"), ("pyarrow", "a.parquet", "parquet")]
)
def test_a_missing_library_names_its_extra(read, monkeypatch, module, name, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(NewsfoldError, match=rf"newsfold\[{extra}\]"):
        read("saved", {name: PAGE})


def parquet(columns, **options):
    pq.write_table(pa.table(columns), content := io.BytesIO(), **options)
    return content.getvalue()


CELLS = ["下雨".encode(), b"caf\xe9", b"Sun"]


@pytest.mark.parametrize(
    "column",
    [
        pa.array(CELLS),
        pa.array(CELLS).dictionary_encode(),
        pa.array([[cell] for cell in CELLS]),
        pa.array(CELLS).view(pa.string()),
        pa.array([{"value": cell} for cell in CELLS]),
    ],
    ids=["binary", "dictionary", "list", "string", "struct"],
)
def test_a_badly_encoded_cell_costs_only_its_row(read, caplog, column):
    articles, _ = read("a.parquet", parquet({"text": column}))
    assert [article.text for article in articles] == ["下雨", "Sun"]
    assert "a.parquet:2: the cell of 'text' is not valid UTF-8" in caplog.text
    assert len(read("a.parquet", parquet({"title": ["a", "b", "c"], "unused": column}))[0]) == 3


@pytest.mark.parametrize("int96", [False, True])
def test_a_date_out_of_range_is_unreadable_and_odd_columns_are_harmless(read, int96):
    columns = {
        "text": ["Rain", "Sun", "Fog"],
        "date": pa.array([AT, 253402214400000, 2 * 253402214400000], pa.timestamp("ms")),
        "took": pa.array([1, 2, 3], pa.duration("ns")),
        "hour": pa.array([1, 2, 3], pa.time64("ns")),
        "ends": pa.array([2**31 - 1] * 3, pa.date32()),
        "scores": pa.array([[(1.5, b"\xff")]] * 3, pa.map_(pa.float64(), pa.binary())),
        "visits": pa.array([[1]] * 3, pa.list_(pa.timestamp("ns"))),
    }
    articles, reader = read("a.parquet", parquet(columns, use_deprecated_int96_timestamps=int96))
    assert [article.published_at for article in articles] == [AT, None, None]
    assert "unreadable dates, taken as absent: 2" in reader.summary()[0]
