"""The Grafana dashboard. `make dashboard` writes it to newsfold.json."""

from itertools import count
from pathlib import Path

from grafana_foundation_sdk.builders import dashboard, prometheus, stat, timeseries
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models.common import DataSourceRef
from grafana_foundation_sdk.models.dashboard import DashboardCursorSync, Threshold, ThresholdsMode, VariableRefresh

FILE = Path(__file__).with_name("newsfold.json")
SOURCE = DataSourceRef(type_val="prometheus", uid="${source}")
JOB = 'job="$job"'


def series(metric, where=None):
    return f"newsfold_{metric}{{{JOB}, {where}}}" if where else f"newsfold_{metric}{{{JOB}}}"


def rate(metric, where=None, by=None):
    grouping = f" by ({by}) " if by else ""
    return f"sum{grouping}(rate({series(metric, where)}[$__rate_interval]))"


def quantile(share, histogram, by="le"):
    return f"histogram_quantile({share}, {rate(f'{histogram}_bucket', by=by)})"


def latest(metric):
    """Every replica reports a fact about the namespace, so these are not summed."""
    return f"max({series(metric)})"


def panel(kind, title, unit, description, queries):
    built = kind.Panel().title(title).unit(unit).description(description).datasource(SOURCE).min(0)
    for letter, (legend, expression) in zip("ABCDEF", queries.items(), strict=False):
        built.with_target(prometheus.Dataquery().ref_id(letter).expr(expression).legend_format(legend))
    return built


def figure(title, unit, description, expression, red_from=None):
    steps = [Threshold(color="green"), *([Threshold(value=red_from, color="red")] if red_from else [])]
    colors = dashboard.ThresholdsConfig().mode(ThresholdsMode.ABSOLUTE).steps(steps)
    return panel(stat, title, unit, description, {title: expression}).thresholds(colors).span(4).height(4)


def graph(title, unit, description, queries):
    return panel(timeseries, title, unit, description, queries).fill_opacity(10).span(8).height(8)


HANDLED = rate("articles_total", 'status!="moved"')
NEW = rate("articles_total", 'status="new"')
DUPLICATE_RATIO = f"{rate('duplicates_total')} / {NEW}"
LAG = f"sum({series('consumer_lag')})"

ROWS = {
    "At a glance": [
        figure("Articles a second", "short", "Messages that got a result.", HANDLED),
        figure("Lag", "short", "Messages waiting in Kafka.", LAG, red_from=10_000),
        figure("Latency, p99", "s", "From Kafka to the result.", quantile(0.99, "latency_seconds"), red_from=60),
        figure("Duplicates", "percentunit", "Share of new articles that are hidden.", DUPLICATE_RATIO, red_from=0.9),
        figure("Stored articles", "short", "Articles within their retention.", latest("stored_articles")),
        figure("Paused", "bool_yes_no", "Whether any worker has stopped consuming.", latest("paused"), red_from=1),
    ],
    "Is it keeping up?": [
        graph(
            "Articles by status",
            "cps",
            "A moved article is an earlier one whose answer changed.",
            {
                "{{status}}": rate("articles_total", by="status"),
                "results published": rate("results_published_total"),
                "stories published": rate("stories_published_total"),
            },
        ),
        graph("Consumer lag", "short", "Lag that keeps growing calls for more workers.", {"messages": LAG}),
        graph(
            "End-to-end latency",
            "s",
            "From a message's Kafka timestamp to its published result, so a backlog counts.",
            {f"p{share * 100:.0f}": quantile(share, "latency_seconds") for share in (0.5, 0.95, 0.99)},
        ),
        graph(
            "Time in each stage",
            "short",
            "Seconds spent a second, over all workers. The highest line is the bottleneck.",
            {"{{stage}}": rate("stage_seconds_sum", by="stage")},
        ),
        graph(
            "Stage latency, p95",
            "s",
            "For one batch.",
            {"{{stage}}": quantile(0.95, "stage_seconds", by="stage, le")},
        ),
        graph(
            "Bad input",
            "cps",
            "Rejects go to the dead-letter topic. An article with an unreadable date is kept.",
            {"{{reason}}": rate("rejects_total", by="reason"), "unreadable date": rate("unreadable_dates_total")},
        ),
    ],
    "Are the answers sane?": [
        graph(
            "Duplicate ratio",
            "percentunit",
            "A jump often means that a crawler is sending an error page in place of the text.",
            {"duplicates": DUPLICATE_RATIO},
        ),
        graph(
            "Candidates and links",
            "cps",
            "Pairs that shared a bucket, and those that proved to be copies.",
            {"candidates": rate("candidates_total"), "links": rate("links_total")},
        ),
        graph(
            "Merges and splits",
            "cps",
            "Changes to whole clusters, and stories that were found to be one.",
            {
                "clusters {{event}}": rate("cluster_events_total", by="event"),
                "stories merged": rate("stories_merged_total"),
            },
        ),
    ],
    "Models": [
        graph(
            "Model age and re-centering time",
            "s",
            "A model ages while nothing new arrives for it to learn.",
            {
                "age of {{model}}": f"time() - max by (model) ({series('model_timestamp_seconds')})",
                "re-centering": latest("recenter_seconds"),
            },
        ),
        graph("Topic drift", "percentunit", "Share of articles whose topic changed.", {"drift": latest("topic_drift")}),
        graph(
            "Label accuracy",
            "percentunit",
            "Of recent labelled articles, the share predicted right before they were learned.",
            {"accuracy": latest("label_accuracy")},
        ),
        graph(
            "Labelled articles",
            "cps",
            "One whose label is past the classifier's limit keeps that label, and is not learned from.",
            {"learned": rate("labels_learned_total"), "not learned": rate("labels_not_learned_total")},
        ),
    ],
    "State and faults": [
        graph(
            "Redis memory",
            "bytes",
            "It should level off after one retention period. A limit of 0 is none.",
            {"used": latest("redis_memory_bytes"), "limit": latest("redis_memory_limit_bytes")},
        ),
        graph(
            "Articles in and out",
            "cps",
            "In a steady state as many expire as arrive.",
            {"new": NEW, "expired": rate("expired_articles_total")},
        ),
        graph(
            "Missing after a rebuild",
            "short",
            "Messages that Kafka no longer held, or that --start skipped.",
            {"messages": latest("missing_messages")},
        ),
        graph(
            "Recoveries and pauses",
            "short",
            "Work resumes by itself. Faults that repeat point at Kafka or Redis.",
            {
                "recovered: {{cause}}": f"sum by (cause) (increase({series('recoveries_total')}[$__rate_interval]))",
                "paused: {{cause}}": f"max by (cause) ({series('paused')})",
            },
        ),
    ],
}


def render():
    job = dashboard.QueryVariable("job").datasource(SOURCE).query("label_values(newsfold_articles_total, job)")
    board = (
        dashboard.Dashboard("newsfold")
        .uid("newsfold")
        .refresh("30s")
        .time("now-3h", "now")
        .tooltip(DashboardCursorSync.CROSSHAIR)
        .with_variable(dashboard.DatasourceVariable("source").type("prometheus"))
        .with_variable(job.refresh(VariableRefresh.ON_DASHBOARD_LOAD))
    )
    ids = count(1)
    for title, panels in ROWS.items():
        board.with_row(dashboard.Row(title).id(next(ids)))
        for built in panels:
            board.with_panel(built.id(next(ids)))
    return JSONEncoder(sort_keys=True, indent=2).encode(board.build()) + "\n"


if __name__ == "__main__":
    FILE.write_text(render())
