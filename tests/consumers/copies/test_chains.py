"""In the plane, a link is the stronger the nearer two points are, and there is none beyond a distance of 1."""

import pytest

from tests.plane import Plane, point


@pytest.fixture(params=[1, 500], ids=["one by one", "in one batch"])
def groups(request, redis_url):
    def run(**places):
        plane = Plane(redis_url)
        plane.pipeline.similarity.hides = True
        plane.send([point(id, x) for id, x in places.items()], request.param)
        plane.assert_sound()
        return plane.groups(places)

    return run


def test_a_chain_ends_where_the_shown_article_no_longer_fits(groups):
    assert groups(a=0, b=0.3, c=0.6, d=1.2, e=1.7) == {"a b c", "d e"}


def test_an_article_between_two_clusters_joins_only_the_nearer(groups):
    assert groups(a=0, b=1.1, c=0.5) == {"a c", "b"}


def test_all_but_the_same_text_follows_its_twin(groups):
    assert groups(a=0, b=0.98, c=1.02) == {"a b c"}
