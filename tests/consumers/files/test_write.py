import csv
import json

import msgspec
import pytest

from newsfold.consumers.files.lines import harmless, print_lines
from newsfold.consumers.files.read import Reader
from newsfold.consumers.files.settings import FileSettings, OutputSettings
from newsfold.consumers.files.write import RESULT_COLUMNS, Writer
from newsfold.stream.articles.settings import InputSettings
from newsfold.stream.errors import UsageError
from newsfold.stream.results import Result


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def prepare(tmp_path):
    def prepare(content, name="in.jsonl", **options):
        (tmp_path / name).write_text(content)
        settings = msgspec.convert(options, OutputSettings, dec_hook=lambda kind, value: kind(value))
        reader = Reader([name], InputSettings(), FileSettings(), keep_rows=settings.needs_rows)
        writer = Writer(settings, reader)
        return writer, [Result(article.id, "new") for batch in reader.batches(9) for article in batch]

    return prepare


@pytest.fixture
def table(tmp_path):
    def table(name="out.csv", separator=","):
        with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file, delimiter=separator))

    return table


def printed(capsys):
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_results_are_json_lines_by_default(prepare, capsys):
    writer, results = prepare('{"id": "007", "text": "Rain"}\n{"id": 8, "text": "Sun"}')
    writer.write([results[:1], [], results[1:]])
    rows = printed(capsys)
    assert [row["id"] for row in rows] == ["007", "8"]
    assert list(rows[0]) == RESULT_COLUMNS


@pytest.mark.parametrize(("name", "separator"), [("out.csv", ","), ("out.TSV", "\t")])
def test_results_as_a_table(prepare, table, name, separator):
    writer, results = prepare('{"id": "新闻, 1", "text": "Rain"}', output=name)
    writer.write([results])
    [row] = table(name, separator)
    assert (row["id"], row["is_duplicate"], row["story_id"]) == ("新闻, 1", "false", "")


def test_annotate_keeps_every_row_and_column(prepare, table):
    content = "ID,text,status,newsfold_status\n1,Rain,draft,x\n2,,spiked,y\n3,a,b,c,d\n4,Sun,live,z\n"
    writer, results = prepare(content, "in.csv", annotate=True, output="out.csv")
    writer.write([results])
    rows = table()
    assert list(rows[0])[:6] == ["ID", "text", "status", "newsfold_status", "newsfold_id", "newsfold_newsfold_status"]
    assert [(row["ID"], row["status"], row["newsfold_id"], row["newsfold_newsfold_status"]) for row in rows] == [
        ("1", "draft", "1", "new"),
        ("2", "spiked", "", "rejected"),
        ("", "", "", "rejected"),
        ("4", "live", "4", "new"),
    ]
    assert [row["rejection"][:9] for row in rows] == ["", "in.csv:3:", "in.csv:4:", ""]


def test_annotate_keeps_json_values_as_they_were_spelled(prepare, capsys):
    content = '[{"id": 12345678901234567890,\n"text": "<p>Rain</p>", "price": 1.10, "tags": [\n"a"]},\n'
    writer, results = prepare(content + '{"text": "cut \\ud83d", "score": NaN}]', annotate=True)
    writer.write([results])
    first, second = capsys.readouterr().out.splitlines()
    assert first.startswith('{"id":12345678901234567890,"text":"<p>Rain</p>","price":1.10,"tags":["a"],"newsfold_id"')
    assert second.startswith('{"text":"cut \ufffd","score":null,')


def test_a_table_has_the_columns_of_all_rows(prepare, table):
    writer, results = prepare('{"text": "Rain"}\n{"text": "Sun", "tags": ["a", 1]}', annotate=True, output="out.csv")
    writer.write([results])
    assert [row["tags"] for row in table()] == ["", '["a",1]']


def test_unique_keeps_the_current_row_of_each_shown_article(prepare, capsys):
    rows = [("a", "first"), ("b", "copy"), ("x", ""), ("a", "corrected"), ("c", "other"), ("a", "outdated")]
    writer, results = prepare("\n".join(json.dumps({"id": name, "text": text}) for name, text in rows), unique=True)
    results[1].is_duplicate, results[2].status, results[4].status = True, "updated", "stale"
    writer.write([results])
    assert [row["text"] for row in printed(capsys)] == ["corrected", "other"]


def test_text_stays_text_in_a_spreadsheet(prepare, table):
    texts = ["=1+1", " @SUM(A1)", "+cmd", "-2+3", "\tx", "-2.5", "a\x1b[2J\x9b\nb"]
    content = "\n".join(json.dumps({"text": text, "=key": 1}) for text in texts)
    writer, results = prepare(content, annotate=True, output="out.csv")
    writer.write([results])
    rows = table()
    assert [row["text"] for row in rows] == [*("'" + text for text in texts[:5]), "-2.5", "a\\x1b[2J\\x9b\nb"]
    assert "'=key" in rows[0]


class Story(msgspec.Struct):
    story_id: str
    headline: str


def test_stories(prepare, table, tmp_path):
    writer, _ = prepare("", stories="out.csv")
    writer.write_stories([Story("s1", "=Rain")])
    assert table() == [{"story_id": "s1", "headline": "'=Rain"}]
    writer.write_stories([], Story)
    assert (tmp_path / "out.csv").read_text("utf-8-sig") == "story_id,headline\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"output": "in.jsonl"}, "overwrite an input"),
        ({"stories": "link.jsonl"}, "overwrite an input"),
        ({"output": "gone/out.csv"}, "folder does not exist"),
        ({"output": "."}, "is a folder"),
        ({"output": "out.xlsx"}, "not written"),
        ({"output": "out.csv", "stories": "./out.csv"}, "same place"),
    ],
)
def test_a_bad_output_is_refused_before_the_work(prepare, tmp_path, options, message):
    (tmp_path / "link.jsonl").symlink_to("in.jsonl")
    with pytest.raises(UsageError, match=message):
        prepare("kept", **options)
    assert (tmp_path / "in.jsonl").read_text() == "kept"


def test_no_text_can_steer_a_terminal(capsys):
    controls = "".join(map(chr, [*range(0x20), *range(0x80, 0xA0)]))
    print_lines([{"title": controls + "£ 新闻"}])
    line = capsys.readouterr().out.removesuffix("\n")
    assert line.isprintable()
    assert json.loads(line) == {"title": controls + "£ 新闻"}
    assert harmless(controls + "\x7f\u202e\ud800").isprintable()
    assert harmless("新闻\n\x1b[0m") == "新闻 \\x1b[0m"
