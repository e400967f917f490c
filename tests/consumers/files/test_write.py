import csv
import json
import os
import threading
from pathlib import Path

import msgspec
import pyarrow.parquet as pq
import pytest

from newsfold.consumers.files.lines import harmless, print_lines
from newsfold.consumers.files.output import Output
from newsfold.consumers.files.read import Reader
from newsfold.consumers.files.settings import FileSettings, OutputSettings
from newsfold.consumers.files.write import RESULT_COLUMNS, Writer
from newsfold.stream.articles.settings import InputSettings
from newsfold.stream.errors import NewsfoldError, UsageError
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
    writer.write([], [Story("s1", "=Rain")], Story)
    assert table() == [{"story_id": "s1", "headline": "'=Rain"}]
    writer.write([], [], Story)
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


def failing(rows):
    yield from rows
    raise NewsfoldError("Redis went away")


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.parquet"])
def test_old_files_stay_until_both_new_ones_are_whole(prepare, tmp_path, name):
    old = {tmp_path / name: b"results", tmp_path / "stories.csv": b"stories"}
    for path, content in old.items():
        path.write_bytes(content)
        path.chmod(0o600)
    writer, results = prepare('{"text": "Rain"}', output=name, stories="stories.csv")
    for arguments in ((failing([results]), []), ([results], failing([Story("s1", "Rain")]))):
        with pytest.raises(NewsfoldError, match="went away"):
            writer.write(*arguments, Story)
        assert {path: path.read_bytes() for path in old} == old
    writer.write([results], [], Story)
    assert all(path.read_bytes() != content and path.stat().st_mode & 0o777 == 0o600 for path, content in old.items())
    assert {path.name for path in tmp_path.iterdir()} == {"in.jsonl", name, "stories.csv"}


def test_a_run_that_accepts_nothing_keeps_the_old_output(prepare, tmp_path):
    (tmp_path / "out.csv").write_text("kept")
    prepare("not JSON", output="out.csv")[0].write([])
    assert (tmp_path / "out.csv").read_text() == "kept"


def test_a_link_and_a_pipe_are_written_through(tmp_path):
    (tmp_path / "latest.jsonl").symlink_to("today.jsonl")
    os.mkfifo("pipe")
    piped = []
    (listener := threading.Thread(target=lambda: piped.append(Path("pipe").read_text()))).start()
    for name in ("latest.jsonl", "pipe"):
        Output("--output", Path(name)).write([], [[{"a": 1}]])
    listener.join()
    assert [(tmp_path / "today.jsonl").read_text(), *piped] == ['{"a":1}\n'] * 2


def test_parquet_keeps_each_columns_type(prepare):
    rows = [
        {"id": "007", "text": "=Rain", "views": 1, "score": 1, "odd": 1, "tags": ["a"], "big": 2**70},
        {"id": "8", "text": "Sun", "views": None, "score": 0.5, "odd": "x", "live": True},
    ]
    writer, results = prepare("\n".join(map(json.dumps, rows)), annotate=True, output="out.parquet")
    writer.write([results])
    first, second = pq.read_table("out.parquet").to_pylist()
    assert first.items() >= (rows[0] | {"odd": "1", "tags": '["a"]', "big": str(2**70), "is_duplicate": False}).items()
    assert second.items() >= rows[1].items()

    writer, results = prepare('{"text": "Rain"}', output="out.parquet")
    writer.write([results])
    schema = pq.read_schema("out.parquet")
    assert (schema.names, str(schema.field("label_confidence").type)) == (RESULT_COLUMNS, "double")


class Checked(msgspec.Struct):
    id: str
    stories: list[Story]


def test_a_table_has_a_row_for_each_nested_item(table):
    rows = [Checked("a", [Story("s1", "Rain"), Story("s2", "Sun")]), Checked("b", [])]
    Output("--output", Path("out.csv")).write_nested(Checked, [rows])
    assert [(row["id"], row["story_headline"]) for row in table()] == [("a", "Rain"), ("a", "Sun"), ("b", "")]
