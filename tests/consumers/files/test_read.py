import bz2
import csv
import gzip
import io
import json
import lzma
import os
import tracemalloc
from datetime import UTC, datetime
from importlib import import_module

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsfold.consumers.files import input_file
from newsfold.consumers.files import read as reading
from newsfold.consumers.files.formats import json as json_format
from newsfold.consumers.files.read import Reader
from newsfold.consumers.files.settings import FileSettings
from newsfold.stream.articles.article import Article
from newsfold.stream.articles.settings import InputSettings
from newsfold.stream.errors import NewsfoldError, UsageError

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)

ROWS = [
    {"id": "007", "title": "Rain, then sun", "text": '"Wet," they said;\n\t{dry} [later] \\', "date": "1994-08-23"},
    {"id": "新闻 1", "title": "下雨", "text": "今天下雨。", "date": ""},
]
ARTICLES = [
    Article("007", ROWS[0]["title"], ROWS[0]["text"], 86_400_000 * 9000, date_only=True),
    Article("新闻 1", "下雨", "今天下雨。"),
]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
INDENTED = json.dumps(ROWS, ensure_ascii=False, indent=2)


def table(separator=",", header=None, **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows([header or ROWS[0], *(row.values() for row in ROWS)])
    return text.getvalue()


def read_all(reader):
    return [article for batch in reader.batches(100) for article in batch]


SAVED = {
    "plain.jsonl": LINES,
    "windows.JSONL": "\ufeff" + LINES.replace("\n", "\r\n \r\n").rstrip(),
    "mac.jsonl": LINES.replace("\n", "\r"),
    "powershell.jsonl": LINES.encode("utf-16"),
    "lines.json": LINES,
    "array.jsonl": json.dumps(ROWS),
    "indented.json": "\ufeff" + INDENTED,
    "trailing-comma.json": INDENTED[:-2] + ",\n]",
    "objects.json": "".join(json.dumps(row, indent=1) for row in ROWS),
    "powershell.json": INDENTED.encode("utf-16"),
    "no-suffix": LINES,
    "plain.csv": table(),
    "excel.CSV": "\ufeffsep=;\r\n" + table(";", quoting=csv.QUOTE_ALL) + ";;;\r\n\r\n",
    "titled.csv": "Title,Weekly export\nBy the news desk\n\n" + table(),
    "headers.csv": table(header=[" ID", "Headline ", "Full Text", "Published_At"]),
    "padded.csv": table(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "joined.csv": table() + "id,title,text,date\r\n",
    "unnamed.csv": table(lineterminator=",\n"),
    "mac.csv": table(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "plain.tsv": table("\t"),
    "unicode.tsv": table("\t").encode("utf-16"),
    "a.jsonl.gz": gzip.compress(LINES.encode()),
    "a.csv.xz": lzma.compress(table().encode()),
    "a.tsv.bz2": bz2.compress(table("\t").encode()),
    "a.json.zst": import_module(input_file._ZSTD).compress(INDENTED.encode()),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_articles(read, name):
    articles, reader = read(name, SAVED[name])
    assert articles == ARTICLES
    assert reader.summary() == []
    assert reader.tally.bytes_read == reader.size > 0


@pytest.mark.parametrize("name", [name for name in SAVED if name.startswith("a.")])
def test_a_damaged_archive_is_an_error(read, name):
    whole = SAVED[name]
    for damaged in (whole[:-9], whole[:12] + bytes(30) + whole[42:], LINES):
        with pytest.raises(NewsfoldError, match="cannot be read"):
            read(name, damaged)


@pytest.mark.parametrize("name", ["plain.jsonl", "array.json", "plain.csv"])
def test_another_encoding_needs_its_flag(read, caplog, name):
    content = SAVED.get(name, INDENTED).encode("gb18030")
    assert read(name, content, encoding="gb18030")[0] == ARTICLES
    articles, reader = read(name, content)
    assert (articles, reader.tally.rejected) == (ARTICLES[:1], 1)
    assert "--encoding" in caplog.text


def test_a_header_in_another_encoding_names_the_flag(read):
    with pytest.raises(NewsfoldError, match="--encoding"):
        read("a.csv", "标题,正文\n下雨,今天下雨。\n".encode("gb18030"))


def test_bad_lines_are_reported_and_cost_nothing_else(read, caplog):
    content = '[1]\n{"text": "cut\n\n{"\\u001b[2J": 1}\n{"text": "' + "a" * 999 + '"}\n' + LINES
    articles, reader = read("a\x1b.jsonl", content, max_article_bytes=200)
    assert articles == ARTICLES
    assert [message.split(":")[1] for message in caplog.messages] == ["1", "2", "4", "5"]
    assert all(message.isprintable() for message in caplog.messages)
    assert reader.summary() == ["Rejected 4 of 6 records."]


def test_bad_items_of_an_array_are_reported_by_line(read, caplog):
    content = (
        '[\nnull,\n{"text": "' + "a" * 999 + '"},\n{"text": oops},\n' + LINES.replace("\n", ",\n") + '{"text": "cu'
    )
    assert read("a.json", content, max_article_bytes=200)[0] == ARTICLES
    assert [message.split(":")[1] for message in caplog.messages] == ["2", "3", "4", "7"]


def test_an_array_cut_between_items_is_reported(read):
    articles, reader = read("a.json", INDENTED[:-1])
    assert (articles, reader.tally.rejected) == (ARTICLES, 1)


@seeded
@given(st.lists(st.dictionaries(st.text('"\\{}[], \na'), st.lists(st.text('"\\{}[]é')))), st.integers(1, 9))
def test_an_array_is_cut_into_its_items_wherever_the_chunks_end(items, size):
    data = json.dumps(items, indent=1).encode()
    chunks = (data[start : start + size] for start in range(0, len(data), size))
    assert [json.loads(raw) for _, raw in json_format.split_objects(chunks, len(data))] == items


def test_a_bad_row_costs_only_itself(read, caplog):
    content = 'id,text\n1,"never closed\n2,Rain\n3,one,too many\n4\n5,"Sun,\nthen hail"\n6,' + "a" * 300 + "\n7,Fog"
    articles, _ = read("a.csv", content, max_article_bytes=200)
    assert [(a.id, a.text) for a in articles] == [("2", "Rain"), ("5", "Sun,\nthen hail"), ("7", "Fog")]
    assert [message.split(":")[1] for message in caplog.messages] == ["2", "4", "5", "8"]


def test_quotes_are_characters_in_unquoted_tsv(read):
    texts = ['"Wet," they said.', '"Never closed', "Fog", 'Ends in one"']
    articles, _ = read("a.tsv", "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts)))
    assert [article.text for article in articles] == texts


@pytest.mark.parametrize(
    ("header", "field", "message"),
    [
        ("ref;prose", (), "columns 'ref', 'prose'; name one with --field text="),
        ("content,body", (), "any of 'body', 'content'"),
        ("ref,text", ("id=key",), "--field id=key is not among the columns 'ref', 'text'"),
    ],
)
def test_a_header_without_the_needed_column_stops_the_file(read, header, field, message):
    with pytest.raises(NewsfoldError, match=message):
        read("a.csv", f"{header}\n1,Rain\n", field=field)


def test_the_summary_tells_what_was_left_unread(read):
    line = '{"id": 1, "title": "Rain", "prose": "Wet.", "date": "05/01/2024"}\n'
    repeats, dates, mapping, text = read("a.jsonl", line * 3, field=("label=desk",))[1].summary()
    assert "repeat an earlier id: 2, such as '1'" in repeats
    assert "3, such as '05/01/2024'" in dates
    assert "--field label=desk matched no record" in mapping
    assert "only headlines" in text
    assert "'prose'" in text
    assert "no records" in read("b.csv", "id,text\n")[1].summary()[0]


def test_parquet(read):
    moment = round(datetime(1994, 8, 23, tzinfo=UTC).timestamp() * 1e9) + 1
    columns = {
        "id": pa.array([2**63 - 1]),
        "text": pa.array(["下雨".encode()]),
        "published_at": pa.array([moment], pa.timestamp("ns", "Asia/Shanghai")),
        "image": pa.array([b"\xff"]),
    }
    content = io.BytesIO()
    pq.write_table(pa.table(columns), content)
    assert read("a.parquet", content.getvalue())[0] == [Article(str(2**63 - 1), "", "下雨", 86_400_000 * 9000)]
    with pytest.raises(NewsfoldError, match="Parquet"):
        read("b.parquet", LINES)


def test_a_folder_of_text_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "news/more").mkdir(parents=True)
    for name in ("more/b.TXT", "a.txt", "._a.txt", "c.png"):
        (tmp_path / "news" / name).write_text(f"\ufeffText of {name}")
    articles = read_all(Reader(["news/"], InputSettings(), FileSettings()))
    assert [(a.id, a.text) for a in articles] == [
        ("news/a.txt", "Text of a.txt"),
        ("news/more/b.TXT", "Text of more/b.TXT"),
    ]


@pytest.mark.parametrize(("content", "format"), [(table("\t"), "tsv"), (LINES, "jsonl")])
def test_records_in_a_txt_file_are_not_taken_for_one_article(read, content, format):
    with pytest.raises(NewsfoldError, match="--format"):
        read("a.txt", content)
    assert read("a.txt", content, format=format)[0] == ARTICLES


def test_standard_input(tmp_path):
    (path := tmp_path / "piped").write_bytes(table().encode())
    with path.open("rb") as piped, os.fdopen(os.dup(0)) as usual:
        os.dup2(piped.fileno(), 0)
        try:
            assert read_all(Reader(["-"], InputSettings(), FileSettings(format="csv"))) == ARTICLES
        finally:
            os.dup2(usual.fileno(), 0)


@pytest.mark.parametrize(("name", "message"), [("gone.csv", "No such file"), ("a.pdf", "as CSV"), ("", "no files")])
def test_paths_are_checked_before_any_work(tmp_path, name, message):
    (tmp_path / "a.pdf").touch()
    with pytest.raises(NewsfoldError, match=message):
        Reader([str(tmp_path / name)], InputSettings(), FileSettings())


@pytest.mark.parametrize("options", [{"encoding": "klingon"}, {"encoding": "base64"}, {"field": ("id=@key",)}])
def test_wrong_settings_are_usage_errors(read, options):
    with pytest.raises(UsageError):
        read("a.jsonl", LINES, **options)


def test_batches_run_across_files_and_are_capped_in_bytes(tmp_path, monkeypatch):
    path = tmp_path / "a.jsonl"
    path.write_text('{"text": "Rain"}\n' * 5)

    def sizes():
        return [len(batch) for batch in Reader([str(path)] * 2, InputSettings(), FileSettings()).batches(4)]

    assert sizes() == [4, 4, 2]
    monkeypatch.setattr(reading, "BATCH_BYTES", 50)
    assert sizes() == [3, 3, 3, 1]


@pytest.mark.parametrize(
    ("name", "start", "row", "end"),
    [("a.jsonl", "", '{"text": "%s"}\n', ""), ("a.json", "[", '{"text": "%s"},', "]"), ("a.csv", "text\n", "%s\n", "")],
)
def test_memory_does_not_grow_with_the_text(tmp_path, name, start, row, end):
    def peak(count):
        (tmp_path / name).write_text(start + row % ("rain " * 4000) * count + end)
        tracemalloc.start()
        reader = Reader([str(tmp_path / name)], InputSettings(), FileSettings(), keep_rows=True)
        assert sum(map(len, reader.batches(10))) == count
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(1200) < 1.5 * peak(120)


scraps = st.sampled_from(
    [b"id,text\n", b"id\ttext\n", b'{"text":"a"}', b"\xff\xfe", *(bytes([c]) for c in b'[]{}",\t\r\n\\\0')]
)


@seeded
@given(
    st.lists(scraps | st.binary(max_size=4), max_size=20).map(b"".join),
    st.sampled_from(["a.json", "a.csv", "a.tsv", "a.txt", "a.json.gz", "a.parquet"]),
)
def test_any_bytes_give_articles_or_a_clear_error(tmp_path_factory, content, name):
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(content)
    reader = Reader([str(path)], InputSettings(), FileSettings())
    try:
        articles = read_all(reader)
    except NewsfoldError as error:
        assert str(error).startswith(str(path))
    else:
        assert all((article.title + article.text).encode() for article in articles)
        assert articles or reader.summary()
