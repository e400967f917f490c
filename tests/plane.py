"""Articles as points in a plane, so that a test can lay out exactly the graph that it wants."""

import math

import numpy as np

from newsfold.consumers.pipeline.pipeline import Pipeline
from newsfold.state.graph.read import read_nodes
from newsfold.state.verify.verify import findings
from newsfold.stream.copies.relations import Relation
from newsfold.stream.copies.similarity import Sketches, Verdicts
from tests.harness import Feed


def point(id, x, y=0, flash=False, **fields):
    return {"id": id, "text": f"{x} {y} {int(flash)}"} | fields


def relation(a, b):
    """Points within 1 of each other are copies, unless just one is a flash."""
    (*here, flash), (*there, other_flash) = (map(float, text.split()) for text in (a, b))
    distance = math.dist(here, there)
    kind = Relation.COPY if flash == other_flash else Relation.ABRIDGES if flash else Relation.ABRIDGED_BY
    return (kind, round(255 * (1 - distance))) if distance <= 1 else (Relation.APART, 0)


class PlaneSimilarity:
    """Buckets are overlapping stretches of x, so any two points within 1 share one."""

    repeatable = True
    hides = False

    def __init__(self, depth):
        self.depth = depth

    def sketch(self, articles, received, learn=True):
        cells = [math.floor(float(article.text.split()[0])) if article.text else 0 for article in articles]
        bands = np.array([[cell + 10**6, cell + 10**6 + 1] for cell in cells], np.uint64)
        return Sketches(bands, [article.text.encode() for article in articles])

    def judge(self, bodies, pairs, *, explaining=True):
        found = np.array([relation(bodies[a], bodies[b]) for a, b in pairs.tolist()], np.uint8)
        return Verdicts(found[:, 0], np.stack([found[:, 1], found[:, 0] != Relation.APART], axis=1).astype(np.uint8))


class Plane(Feed):
    def __init__(self, url, name=None, depth=1000, **settings):
        super().__init__(url, name, **settings)
        made = self.pipeline
        self.pipeline = Pipeline(self.namespace, made.shards, PlaneSimilarity(depth), made.density)

    def groups(self, ids):
        """The clusters, as a set of strings such as "a b c"."""
        found = {}
        for id, result in self.results(ids).items():
            if result.cluster_id:
                found.setdefault(result.cluster_id, []).append(id)
        return {" ".join(sorted(members)) for members in found.values()}

    def copy_edges(self, ids):
        nodes = read_nodes(self.namespace, list(ids))
        return {(id, other) for id, node in nodes.items() for other, edge in node.edges().items() if edge.kind == "c"}

    def assert_sound(self):
        found = findings(self.namespace)
        assert not found, found
