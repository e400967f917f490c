"""JSON and tables in the shapes that news services and scripts give them."""

import gzip
import json
import time

import pytest

from newsfold.consumers.files.read import read_content
from newsfold.stream.articles.article import Article, Deletion
from newsfold.stream.articles.rejected import Rejected
from newsfold.stream.articles.settings import InputSettings
from newsfold.stream.errors import NewsfoldError

URL, WHEN, AT = "https://www.wire.example/1", "2026-03-09T14:30:00Z", 1773066600000
TITLE, TEXT = "Rain all week", "It will rain all week."
BASE = {"title": TITLE, "url": URL}
# Each response, and the text and source that its article has.
RESPONSES = {
    "newsapi": (
        lambda items: {"status": "ok", "totalResults": 2, "articles": items},
        BASE | {"source": {"id": None, "name": "Wire"}, "publishedAt": WHEN, "description": "Wet."}
        | {"content": f"{TEXT} [+3418 chars]", "urlToImage": "https://images.example/1"},
        (TEXT, "Wire"),
    ),
    "newsapi-without-content": (
        lambda items: {"articles": items},
        BASE | {"publishedAt": WHEN, "description": TEXT, "content": None},
        (TEXT, "wire.example"),
    ),
    "gdelt": (
        lambda items: {"articles": items},
        BASE | {"url_mobile": "", "seendate": "20260309T143000Z", "domain": "wire.example", "sourcecountry": "Kenya"},
        ("", "wire.example"),
    ),
    "newscatcher": (
        lambda items: {"total_hits": 2, "articles": items, "user_input": {"q": "rain", "lang": ["en"]}},
        {"title": TITLE, "link": URL, "excerpt": "Wet.", "summary": TEXT, "media": "https://images.example/1"}
        | {"published_date": "2026-03-09 14:30:00", "published_date_precision": "full", "clean_url": "wire.example"},
        (TEXT, "wire.example"),
    ),
    "newscatcher-clusters": (
        lambda items: {"clusters": [{"cluster_id": "1", "articles": [item]} for item in items]},
        BASE | {"content": TEXT, "published_date": WHEN, "parse_date": "2026-03-10 01:00:00", "name_source": "Wire"},
        (TEXT, "Wire"),
    ),
    "event-registry": (
        lambda items: {"articles": {"results": items, "page": 1}},
        BASE | {"uri": "81", "date": "2026-03-09", "time": "14:35:00", "dateTime": "2026-03-09T14:35:00Z"}
        | {"dateTimePub": WHEN, "body": TEXT, "source": {"uri": "wire.example", "dataType": "news", "title": "Wire"}},
        (TEXT, "Wire"),
    ),
    "newsdata": (
        lambda items: {"results": items, "nextPage": "2"},
        BASE | {"pubDate": WHEN, "description": TEXT, "content": "ONLY AVAILABLE IN PAID PLANS", "source_name": "Wire"},
        (TEXT, "Wire"),
    ),
    "guardian": (
        lambda items: {"response": {"results": items}},
        {"webTitle": TITLE, "webUrl": URL, "webPublicationDate": WHEN, "fields": {"bodyText": TEXT}},
        (TEXT, "wire.example"),
    ),
    "new-york-times": (
        lambda items: {"response": {"docs": items}},
        {"headline": {"main": TITLE, "kicker": None}, "web_url": URL, "pub_date": WHEN, "abstract": TEXT},
        (TEXT, "wire.example"),
    ),
    "elasticsearch": (
        lambda items: {"hits": {"hits": items}},
        {"_index": "news", "_source": BASE | {"body": TEXT, "@timestamp": WHEN}},
        (TEXT, "wire.example"),
    ),
    "json-feed": (
        lambda items: {"version": "https://jsonfeed.org/version/1.1", "title": "Wire", "items": items},
        BASE | {"content_html": f"<p>{TEXT}</p>", "summary": "Wet.", "date_published": WHEN},
        (TEXT, "wire.example"),
    ),
    "feedparser": (
        lambda items: {"bozo": False, "feed": {"title": "Wire", "links": [{"title": "Self"}]}, "entries": items},
        {"title": TITLE, "title_detail": {"value": TITLE}, "link": URL, "links": [{"href": URL}], "summary": "Wet."}
        | {"content": [{"type": "text/html", "value": f"<p>{TEXT}</p>"}], "source": {"href": URL, "title": "Wire"}}
        | {"published_parsed": [2026, 3, 9, 14, 30, 0, 0, 68, 0]},
        (TEXT, "Wire"),
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", RESPONSES)
@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("limit", [600, 4_000_000], ids=["past-the-limit", "small"])
def test_a_saved_response_gives_its_articles(read, name, indent, limit):
    wrap, item, (text, source) = RESPONSES[name]
    articles, reader = read("a.json", json.dumps(wrap([item] * 9), indent=indent), max_article_bytes=limit)
    assert (articles, reader.tally.rejected) == ([Article(URL, TITLE, text, AT, None, source, URL)] * 9, 0)


def test_pages_of_responses_and_an_empty_one(read):
    pages = [{"articles": [{"id": 1, "text": TEXT}]}, {"articles": []}, {"articles": [{"id": 2, "text": TEXT}]}]
    for content in (json.dumps(pages), "\n".join(map(json.dumps, pages))):
        articles, reader = read("a.json", content)
        assert ([article.id for article in articles], reader.tally.rejected) == (["1", "2"], 0)


def test_a_bad_article_in_a_response_costs_only_itself(read, caplog):
    content = b'{"articles": [{"text": "Rain", "n": NaN}, {"text": "caf\xe9"}, null, {"text": "cut \\ud83d"}]}'
    assert [article.text for article in read("a.json", content)[0]] == ["Rain", "cut \ufffd"]
    assert [message.split(":")[1] for message in caplog.messages] == ["1[2]", "1[3]"]


def test_two_arrays_are_both_named_and_one_can_be_chosen(read, caplog):
    content = json.dumps({"top": [{"title": "Rain"}], "more": {"latest": [{"title": "Sun"}]}, "tags": [{"title": "a"}]})
    assert read("a.json", content)[0] == []
    assert "any of 'top', 'more.latest'; choose with --array" in caplog.text
    assert [article.title for article in read("a.json", content, array="more.latest")[0]] == ["Sun"]


def test_an_article_with_a_list_of_related_ones_is_one_article(read):
    records = [{"title": "Rain", "related": [{"title": "Sun"}]}, {"text": "Wet.", "items": [{"title": "Sun"}]}]
    assert [a.title + a.text for a in read("a.jsonl", "\n".join(map(json.dumps, records)))[0]] == ["Rain", "Wet."]
    assert read("a.jsonl", json.dumps(records[1] | {"text": "a" * 999}), max_article_bytes=200)[1].tally.rejected == 1


def test_deletions(read):
    articles, reader = read("a.csv", "id,title,__deleted\n1,Rain,false\n2,Sun,false\n1,,true\n")
    assert (articles, reader.tally.repeated) == ([Article("1", "Rain"), Article("2", "Sun"), Deletion("1")], 0)


def test_objects_that_pandas_saved_in_cells(read):
    content = """title,source,content\nRain,"{'id': None, 'name': 'Wire'}","[{'value': '<p>Wet.</p>'}]"\n"""
    [article], _ = read("a.csv", content)
    assert (article.source, article.text) == ("Wire", "Wet.")


@pytest.mark.parametrize(
    "header",
    [
        "新闻标题,新闻内容,时间",
        "기사 제목,기사 본문,작성일",
        "記事タイトル,記事本文,公開日時",
        "微博标题,微博正文,微博发布时间",
        "Заголовок новости,Текст,Дата",
        "Titre de l'article,Contenu,Date de publication",
        "Artikeltitel,Volltext,Wann",
        "Título,Texto de la noticia,Fecha",
        "العنوان,نص الخبر,تاريخ النشر",
        "शीर्षक,सामग्री,दिनांक",
        "Title (EN),story_body,createdAt",
        "clip_title,clip_text,timestamp",
    ],
)
def test_headers_in_other_words(read, header):
    extras = "title_length,副标题,image_text,crawled_at"
    [article], _ = read("a.csv", f"{extras},{header}\n13,No,No,2026-04-01,{TITLE},{TEXT},{WHEN}\n")
    assert (article.title, article.text, article.published_at) == (TITLE, TEXT, AT)


@pytest.mark.parametrize(
    ("columns", "values", "date", "note"),
    [
        ("date,dateTime", f"2026-03-09,{WHEN}", AT, ""),
        ("day,first_pub", f"2026-01-01,{WHEN}", AT, "took 'first_pub' as the publication date"),
        ("ts,views", "1773066600,1773066601", AT, "took 'ts'"),
        ("first,second", f"{WHEN},{WHEN}", None, "no publication date was found"),
        ("scraped", WHEN, None, "There are dates in 'scraped'"),
        ("when", "05/01/2026", None, "unreadable dates"),
        ("published", "11252025", None, "unreadable dates"),
    ],
)
def test_the_date_is_found_or_its_lack_is_told(read, columns, values, date, note):
    articles, reader = read("a.csv", f"text,{columns}\n" + f"{TEXT},{values}\n" * 3)
    assert [article.published_at for article in articles] == [date] * 3
    assert note in "".join(reader.summary())
    assert bool(note) == bool(reader.summary())


@pytest.mark.parametrize("separator", ",;\t")
def test_a_table_without_a_header(read, separator):
    rows = [["1", "United win title", '"Wet, cold, and long; they said"'], ["2", "Sun", '"Dry, hot, and short; alas"']]
    content = "".join(separator.join(row) + "\n" for row in rows)
    articles, _ = read("a.csv", content, no_header=True, field=("id=1", "title=2", "text=3"))
    assert articles == [Article(id, title, text.strip('"')) for id, title, text in rows]
    with pytest.raises(NewsfoldError, match="--field title=1"):
        read("a.csv", content, no_header=True)
    with pytest.raises(NewsfoldError, match="--no-header"):
        read("a.csv", content)


def test_a_lone_text_file_is_said_to_be_one_article(read):
    assert "as one article" in read("a.txt", TEXT)[1].summary()[0]
    export = "".join(f"   {number} of 3 DOCUMENTS\r\n\r\n{TEXT}\r\n" for number in (1, 2, 3))
    assert "an export of 3" in read("news", {"a.txt": export, "b.txt": TEXT})[1].summary()[0]


def test_an_archive_that_expands_without_end_is_refused(read):
    with pytest.raises(NewsfoldError, match="times its size"):
        read("a.jsonl.gz", gzip.compress(b" " * 2**20) * 5000)


def test_content_in_memory():
    first, second = read_content(b"id,text\n1,Rain\n2,\n", "../upload.csv", InputSettings())
    assert (first, type(second)) == (Article("1", text="Rain"), Rejected)


@pytest.mark.parametrize("indent", [None, 1])
def test_a_broken_response_keeps_its_sound_articles(read, indent):
    items = [{"text": text} for text in ("Rain", "Sun", "Fog")]
    whole = json.dumps({"status": "ok", "response": {"docs": items}, "more": {"text": "No"}}, indent=indent)
    for content, texts in (
        (whole.partition("og")[0], ["Rain", "Sun"]),
        (whole.replace('"Sun"', "Sun"), ["Rain", "Fog"]),
    ):
        articles, reader = read("a.json", content)
        assert ([article.text for article in articles], reader.tally.rejected > 0) == (texts, True)


def test_a_titled_response_is_not_one_article_however_many_come(read):
    page = json.dumps({"title": "Search", "description": "Results for rain", "results": [{"id": 1, "title": "Rain"}]})
    assert read("a.jsonl", f"{page}\n" * 3)[0] == [Article("1", "Rain")] * 3


def test_lesser_texts_do_not_compete_and_a_gap_hides_no_dates(read):
    articles, _ = read("a.csv", f"title,snippet,lead_paragraph,when\nRain,Wet,Very wet,N/A\nSun,Dry,,{WHEN}\n")
    assert [(article.text, article.published_at) for article in articles] == [("Very wet", None), ("Dry", AT)]


def test_feeds_within_feeds_end_in_a_rejection(read):
    articles, reader = read("a.json", '{"title": "a", "items": [' * 400 + "]}" * 400)
    assert (articles, reader.tally.rejected) == ([], 1)


def test_fields_that_only_look_like_an_envelopes_are_left_alone(read):
    record = {"id": 1, "text": "Rain", "op": "ed", "after": "lunch", "_source": {"name": "Wire"}}
    assert read("a.json", json.dumps(record))[0] == [Article("1", text="Rain", source="Wire")]


@pytest.mark.parametrize("separator", ";|")
def test_commas_that_happen_to_split_every_row_alike_are_still_prose(read, separator):
    rows = [["Rain", "Wet, cold, and long"], ["Sun", "Dry for 4,000 hours, they said"]]
    content = "".join(separator.join(row) + "\n" for row in rows)
    articles, _ = read("a.csv", content, no_header=True, field=("title=1", "text=2"))
    assert [[article.title, article.text] for article in articles] == rows


def test_a_responses_own_fields_are_not_taken_for_its_articles(read):
    response = {"description": "Results for rain", "generated": WHEN, "results": [{"title": "Rain"}]}
    no_text, no_date = read("a.json", json.dumps(response))[1].summary()
    assert "only headlines were read. The fields are 'title';" in no_text
    assert "no publication date" in no_date
    assert "generated" not in no_date


def test_a_response_of_change_events(read):
    events = [{"op": "t", "after": None}, {"op": "c", "after": {"id": 1, "title": "Rain"}}]
    articles, reader = read("a.json", json.dumps({"records": [*events, {"op": "d", "before": {"id": 1}}]}))
    assert (articles, reader.tally.rejected) == ([Article("1", "Rain"), Deletion("1")], 1)


def test_a_time_of_feedparser_that_pandas_saved_in_a_cell(read):
    [article], _ = read("a.csv", f'title,updated_parsed\nRain,"{time.gmtime(AT // 1000)}"\n')
    assert article.published_at == AT
