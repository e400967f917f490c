import pytest

import newsfold as package
from tests.deployment import newsfold
from tests.news import report


@pytest.fixture
def command(redis_url, namespace):
    with package.open(redis=redis_url, namespace=namespace.name) as index:
        index.add([report(id) for id in "abcd"])
    return lambda *arguments, **more: newsfold(*arguments, "--redis", redis_url, "--namespace", namespace.name, **more)


def test_corrections_are_made_listed_and_undone(command):
    a, b = command("join", "a", "b").lines
    assert (b["shown_id"], b["story_id"]) == ("a", a["story_id"])
    [c] = command("move", "c", a["story_id"]).lines
    [d] = command("label", "d", "sport").lines
    assert (c["story_id"], d["label"]) == (a["story_id"], "sport")
    assert command("merge-stories", d["story_id"], a["story_id"]).lines == [{"story_id": a["story_id"]}]
    assert [made["action"] for made in command("corrections").lines] == ["merge-stories", "label", "move", "join"]
    assert command("merge-stories", d["story_id"], a["story_id"], "--undo").lines == [{"story_id": d["story_id"]}]
    assert command("move", "c", "--undo").lines[0]["story_id"] != a["story_id"]
    assert "no story has the id 'nothing'" in command("move", "c", "nothing", status=1).stderr
    assert "either a story's id or --alone" in command("move", "c", status=2).stderr
