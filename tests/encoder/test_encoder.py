"""With a real sentence encoder, which is downloaded once. `make test-encoder` runs these."""

import json
import subprocess
import sys

import pytest

import newsfold
from newsfold.stream.articles.article import Article
from newsfold.stream.errors import UsageError
from newsfold.stream.stories.encoder import encode, load_encoder
from tests.events import partition

pytestmark = pytest.mark.timeout(900)  # The first test downloads the model, and compiles PyTorch and the kernels.

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
EVENTS = [
    [
        "A strong earthquake destroyed dozens of houses in a mountain village, and rescuers are looking for survivors",
        "Ein starkes Erdbeben hat Dutzende Häuser in einem Bergdorf zerstört, Retter suchen nach Überlebenden",
        "强烈地震摧毁山村数十间房屋，救援人员正在搜寻幸存者",
    ],
    [
        "The central bank raised interest rates again to fight rising prices",
        "Центральный банк снова повысил процентные ставки, чтобы сдержать рост цен",
        "La banque centrale relève de nouveau ses taux d'intérêt pour freiner la hausse des prix",
    ],
    ["El portero paró dos penaltis y su equipo ganó la final de la copa"],
]
RECORDS = [{"id": text, "title": text} for reports in EVENTS for text in reports]
TRUTH = [0, 0, 0, 3, 3, 3, 6]


def test_stories_cross_languages_only_with_the_encoder():
    assert len({result.story_id for result in newsfold.cluster(RECORDS)}) == len(RECORDS)
    results = newsfold.cluster(RECORDS, encoder=MODEL)
    assert partition([result.story_id for result in results]) == TRUTH
    assert [result.language for result in results] == ["en", "de", "zh", "en", "ru", "fr", "es"]


def test_the_command_takes_a_folder(tmp_path):
    load_encoder(MODEL).save(str(tmp_path / "model"))
    command = [sys.executable, "-m", "newsfold", "cluster", "-", "--encoder", tmp_path / "model"]
    done = subprocess.run(command, input="\n".join(map(json.dumps, RECORDS)), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert partition([json.loads(line)["story_id"] for line in done.stdout.splitlines()]) == TRUTH


def test_the_namespace_records_the_model_and_its_stories_cross_between_runs(tmp_path):
    with newsfold.open(state=tmp_path, encoder=MODEL) as index:
        index.add(RECORDS[::2])
    with newsfold.open(state=tmp_path, encoder=MODEL) as index:
        index.add(RECORDS[1::2])
    with newsfold.open(state=tmp_path) as index:
        assert partition([result.story_id for result in index.lookup(record["id"] for record in RECORDS)]) == TRUTH
    with pytest.raises(UsageError, match="--encoder"), newsfold.open(state=tmp_path, encoder="another") as index:
        index.add(RECORDS)


def test_a_model_that_cannot_be_loaded_is_named_and_not_recorded(tmp_path):
    missing = str(tmp_path / "no" / "such" / "model")
    with pytest.raises(UsageError, match="cannot load"), newsfold.open(state=tmp_path, encoder=missing) as index:
        index.add(RECORDS)
    with newsfold.open(state=tmp_path, encoder=MODEL) as index:
        assert index.add(RECORDS)[0].status == "new"


def test_only_the_headline_and_lead_are_read():
    lead = "The harbour closed. " * 40
    one, other = encode(MODEL, [Article("a", "Storm", lead + ending) for ending in ("Ships wait.", "Cats dance.")])
    assert one == pytest.approx(other, abs=1e-5)
