import pytest
from redis.exceptions import ResponseError

from newsfold.state.scripts import FOLDER
from tests.plane import Plane, point


def test_an_error_names_its_file_and_line(store_url):
    plane = Plane(store_url)
    plane.namespace.client.set(plane.namespace.key("nodes"), "not a hash")
    lines = (FOLDER / "graph/lua/store.lua").read_text().splitlines()
    [number] = [number for number, line in enumerate(lines, 1) if "redis.call(" in line]
    with pytest.raises(ResponseError, match=rf"graph/lua/store\.lua:{number}\b"):
        plane.send([point("a", 0), point("b", 0)])
