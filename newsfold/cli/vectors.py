"""The `vectors` command: Canopy and K-Means on the user's own numbers."""

from typing import BinaryIO, get_args

import click
import msgspec

from newsfold.stream.errors import UsageError
from newsfold.stream.models.settings import MAX_TOPICS, Distance, check_thresholds


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--t1", type=float, help="A point within this distance of a canopy joins it.")
@click.option("--t2", type=float, help="A point within this distance of a canopy starts none. Less than --t1.")
@click.option("-k", type=click.IntRange(1, MAX_TOPICS), help="Skip Canopy, and seed K-Means with the first K points.")
@click.option("--distance", type=click.Choice(get_args(Distance)), default="euclidean", show_default=True)
@click.option("--max-iterations", type=click.IntRange(1), default=100, show_default=True)
@click.option(
    "--convergence-delta",
    type=click.FloatRange(0),
    default=0.0,
    show_default=True,
    help="Stop once no center moves farther than this.",
)
def vectors(
    file: BinaryIO,
    t1: float | None,
    t2: float | None,
    k: int | None,
    distance: Distance,
    max_iterations: int,
    convergence_delta: float,
) -> None:
    """Cluster points by Canopy, then K-Means.

    FILE (- is standard input) has one point a line, as numbers between spaces. Prints a JSON line for each
    cluster, with its center and the numbers of its members, from 0. With neither -k nor --t1 and --t2,
    Canopy takes its thresholds from the data.
    """
    check_thresholds(t1, t2)
    if k is not None and t1 is not None:
        raise UsageError("give either -k, or --t1 and --t2")
    from newsfold.stream.models.kmeans import groups, kmeans
    from newsfold.stream.models.points import read_points, seeds_of

    points = read_points(file)
    found = kmeans(points, seeds_of(points, k, t1, t2, distance), distance, max_iterations, convergence_delta)
    for center, members in zip(found.centers, groups(found.members, len(found.centers)), strict=True):
        click.echo(msgspec.json.encode({"center": center.tolist(), "members": members.tolist()}))
