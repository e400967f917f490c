import json

import pytest
from click.testing import CliRunner

from newsfold.cli.vectors import vectors
from newsfold.stream.errors import NewsfoldError

TEXTBOOK = "7 8\n12 1\n13 6\n13 13\n13 19\n14 5\n17 16\n19 20\n20 7\n"


def clusters(points, *flags):
    result = CliRunner().invoke(vectors, ["-", *flags], points, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    found = map(json.loads, result.stdout.splitlines())
    return [([round(x, 1) for x in cluster["center"]], cluster["members"]) for cluster in found]


def test_the_textbook_example():
    assert clusters(TEXTBOOK, "-k3") == [([11, 13.3], [0, 3, 4]), ([13, 4], [1, 2, 5]), ([18.7, 14.3], [6, 7, 8])]
    after_one = clusters(TEXTBOOK, "-k3", "--max-iterations=1")
    assert [center for center, _ in after_one] == [[10, 13.5], [12, 1], [16, 11.2]]
    assert clusters(TEXTBOOK, "-k3", "--convergence-delta=7") == after_one


def test_canopy_gives_k_from_a_file_saved_on_windows():
    points = "\ufeff1\t1\r\n\r\n9 9\r\n2 1\r\n8 9\r\n"
    assert clusters(points, "--t1=3", "--t2=2") == [([1.5, 1], [0, 2]), ([8.5, 9], [1, 3])]


@pytest.mark.parametrize(("distance", "with_first"), [("euclidean", [0, 3]), ("cosine", [0, 2]), ("pearson", [0, 2])])
def test_the_distance_decides(distance, with_first):
    assert clusters("1 2 3\n30 20 10\n20 40 60\n3 2 1\n", "-k2", "--distance", distance)[0][1] == with_first


def test_without_options_every_point_is_in_one_cluster():
    assert sorted(member for _, members in clusters(TEXTBOOK) for member in members) == list(range(9))


@pytest.mark.parametrize(
    ("points", "flags", "complaint"),
    [
        ("", ["-k1"], "no points"),
        ("1 2\n1,2\n", ["-k1"], "line 2 is not numbers"),
        (b"1 2\n\xff 2\n", ["-k1"], "line 2 is not numbers"),
        ("1 2\n\n1 2 3\n", ["-k1"], "line 3 has 3 numbers"),
        ("1 nan\n", ["-k1"], "line 1 has a number"),
        ("1 1e200\n", ["-k1"], "line 1 has a number"),
        ("1 2\n", ["-k2"], "only 1 point"),
        ("1 2\n", ["--t1=1"], "both"),
        ("1 2\n", ["--t1=1", "--t2=2"], "greater"),
        ("1 2\n", ["--t1=2", "--t2=1", "-k1"], "either"),
    ],
)
def test_bad_input_is_named(points, flags, complaint):
    with pytest.raises(NewsfoldError, match=complaint):
        clusters(points, *flags)
