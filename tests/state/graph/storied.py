"""Points in a plane whose stories the test chooses."""

import re

from newsfold.consumers.pipeline.admit import Admission
from tests.plane import Plane, point


class Storied(Plane):
    """`a1` and `a2` get one story on arrival, and `b1` another. Each namespace has its own story ids."""

    def story(self, letters):
        return f"s{self.namespace.name[:8]}{letters}"

    def apply(self, *arguments, **more):
        change = Admission.change
        Admission.change = lambda admission, prepared, _, links: change(
            admission, prepared, {id: self.story(re.match("[a-z]*", id)[0]) for id in admission.writes}, links
        )
        try:
            return super().apply(*arguments, **more)
        finally:
            Admission.change = change

    def stories(self, ids):
        """As a set of strings such as "a1 a2"."""
        found = {}
        for id, result in self.results(ids.split()).items():
            found.setdefault(result.story_id, []).append(id)
        return {" ".join(sorted(members)) for members in found.values()}


def apart(ids, start=0):
    """Articles that are no copies of each other."""
    return [point(id, start + 5 * place) for place, id in enumerate(ids.split())]
