"""Writes dashboards/pincite.json. Run `python deploy/grafana/generate.py` after a change here."""

from itertools import count
from pathlib import Path
from typing import NamedTuple

from grafana_foundation_sdk.builders import common, dashboard, prometheus, timeseries
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models.common import DataSourceRef, LegendDisplayMode, TooltipDisplayMode
from grafana_foundation_sdk.models.dashboard import DashboardCursorSync, VariableOption, VariableRefresh

OUTPUT = Path(__file__).parent / "dashboards" / "pincite.json"
DATA_SOURCE = DataSourceRef(type_val="prometheus", uid="prometheus")
SELECTED = 'app=~"$app", model=~"$model"'
APP_AND_MODEL = "{{app}} / {{model}}"
GRID_COLUMNS = 24


class Panel(NamedTuple):
    title: str
    description: str
    unit: str
    # From a legend to its query.
    queries: dict[str, str]


def rate(metric: str, *matchers: str, by: str = "") -> str:
    selector = f"{metric}{{{', '.join(matchers)}}}" if matchers else metric
    grouping = f" by ({by}) " if by else ""
    return f"sum{grouping}(rate({selector}[$__rate_interval]))"


def share(metric: str, part: str, *whole: str) -> dict[str, str]:
    """The part over the whole for each app and model, with a gap while there is no traffic."""
    numerator = rate(metric, SELECTED, part, by="app, model")
    denominator = rate(metric, SELECTED, *whole, by="app, model")
    return {APP_AND_MODEL: f"{numerator} / ({denominator} > 0)"}


def quantiles(histogram: str) -> dict[str, str]:
    buckets = rate(f"{histogram}_bucket", SELECTED, by="le")
    return {f"p{percent}": f"histogram_quantile({percent / 100}, {buckets})" for percent in (50, 95, 99)}


CACHE_HITS = rate("pincite_source_cache_hits_total")
CACHE_MISSES = rate("pincite_source_cache_misses_total")

ROWS = {
    "Citation quality": [
        Panel(
            "Weak-support rate",
            "Markers whose source does not support the claim, over all markers.",
            "percentunit",
            share("pincite_markers_total", 'verdict="weak_support"'),
        ),
        Panel(
            "Unsupported rate",
            "Claims that no source supports, over all claims.",
            "percentunit",
            share("pincite_claims_total", 'status="unsupported"', 'status!="not_a_claim"'),
        ),
        Panel(
            "Missing-source rate",
            "Markers that name no source, over all markers.",
            "percentunit",
            share("pincite_markers_total", 'verdict="missing_source"'),
        ),
    ],
    "Reasons and references": [
        Panel(
            "Reasons",
            "Why claims are not supported.",
            "cps",
            {"{{code}}": rate("pincite_reasons_total", SELECTED, by="code") + " > 0"},
        ),
        Panel(
            "Links",
            "References with a link to the place, a link to the document, or none.",
            "cps",
            {"{{kind}}": rate("pincite_links_total", SELECTED, by="kind")},
        ),
        Panel(
            "Label fallback rate",
            "References whose label names no place in the document, over all references.",
            "percentunit",
            share("pincite_labels_total", 'kind="fallback"'),
        ),
    ],
    "Throughput and latency": [
        Panel(
            "Answers",
            "Answers checked each second.",
            "cps",
            {APP_AND_MODEL: rate("pincite_answers_total", SELECTED, by="app, model")},
        ),
        Panel(
            "Alignment time",
            "The time that the worker spends citing one answer.",
            "s",
            quantiles("pincite_align_seconds"),
        ),
        Panel(
            "End-to-end latency",
            "From an answer to its citation event, with the wait in Kafka.",
            "s",
            quantiles("pincite_end_to_end_seconds"),
        ),
    ],
    "Delivery (all apps and models)": [
        Panel(
            "Consumer lag",
            "Records that are not yet committed.",
            "short",
            {"{{topic}}": "sum by (topic) (max by (topic, partition) (pincite_consumer_lag))"},
        ),
        Panel(
            "Commit progress",
            "Records committed each second. Zero while there is lag means a stall.",
            "cps",
            {"{{job}}": rate("pincite_committed_records_total", by="job")},
        ),
        Panel(
            "Dead letters",
            "Records refused each second.",
            "cps",
            {
                "total": rate("pincite_dead_letters_total"),
                "{{reason}}": rate("pincite_dead_letters_total", by="reason") + " > 0",
            },
        ),
    ],
    "Readers and cache (all apps and models)": [
        Panel(
            "Feedback",
            "Clicks and votes each second.",
            "cps",
            {"{{type}}": rate("pincite_feedback_total", by="type")},
        ),
        Panel(
            "Source cache hit rate",
            "Sources that the worker had prepared already, over all sources.",
            "percentunit",
            {"hits": f"{CACHE_HITS} / ({CACHE_HITS} + {CACHE_MISSES} > 0)"},
        ),
    ],
}


def variable(label: str, selector: str) -> dashboard.QueryVariable:
    return (
        dashboard.QueryVariable(label)
        .label(label.capitalize())
        .datasource(DATA_SOURCE)
        .query(f"label_values({selector}, {label})")
        .refresh(VariableRefresh.ON_TIME_RANGE_CHANGED)
        .multi(True)
        .include_all(True)
        .all_value(".*")
        .current(VariableOption(selected=True, text="All", value="$__all"))
    )


def time_series(panel: Panel, panel_id: int, columns: int) -> timeseries.Panel:
    targets = [
        prometheus.Dataquery().ref_id(chr(ord("A") + position)).expr(query).legend_format(legend).range()
        for position, (legend, query) in enumerate(panel.queries.items())
    ]
    return (
        timeseries.Panel()
        .id(panel_id)
        .title(panel.title)
        .description(panel.description)
        .datasource(DATA_SOURCE)
        .unit(panel.unit)
        .min(0)
        .span(columns)
        .height(8)
        .legend(common.VizLegendOptions().show_legend(True).display_mode(LegendDisplayMode.LIST))
        .tooltip(common.VizTooltipOptions().mode(TooltipDisplayMode.MULTI))
        .targets(targets)
    )


def render() -> str:
    board = (
        dashboard.Dashboard("pincite")
        .uid("pincite")
        .tags(["pincite"])
        .refresh("30s")
        .time("now-1h", "now")
        .tooltip(DashboardCursorSync.CROSSHAIR)
        .with_variable(variable("app", "pincite_answers_total"))
        .with_variable(variable("model", 'pincite_answers_total{app=~"$app"}'))
    )
    ids = count(1)
    for title, panels in ROWS.items():
        board.with_row(dashboard.Row(title).id(next(ids)))
        for panel in panels:
            board.with_panel(time_series(panel, next(ids), GRID_COLUMNS // len(panels)))
    return JSONEncoder(sort_keys=True, indent=2).encode(board.build()) + "\n"


if __name__ == "__main__":
    OUTPUT.write_text(render())
