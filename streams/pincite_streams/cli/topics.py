"""`pincite topics`."""

import asyncio

import typer

from pincite_schemas import Limits
from pincite_streams.analytics.own_topics import own_specs
from pincite_streams.cli.output import warn
from pincite_streams.kafka.replay import ledger_topic
from pincite_streams.kafka.topics import TopicReport, ensure_topics, topic_spec, topic_specs
from pincite_streams.settings import KafkaSettings
from pincite_streams.traces.records import spans_topic


def command(kafka: KafkaSettings, limits: Limits) -> None:
    """Create the missing topics. One that differs from the settings is reported, never changed."""
    public = topic_specs(kafka, limits)
    # Made now, because a broker that creates topics by itself would give them its own settings.
    own = [
        *own_specs(kafka, limits),
        *(topic_spec(name(kafka), kafka, limits) for name in (ledger_topic, spans_topic)),
    ]
    specs = public + [spec._replace(optional=True) for spec in own]
    reports = asyncio.run(ensure_topics(kafka, specs))
    width = max(len(report.name) for report in reports)
    for report in reports:
        layout = f"partitions={report.partitions} replication={report.replication_factor}"
        line = f"{report.name:{width}}  {_state(report):8}  {layout if report.partitions else ''}"
        print(line.rstrip(), flush=True)
    for report in reports:
        for mismatch in report.mismatches:
            warn(f"{report.name}: {mismatch}")
    if any(report.mismatches and not spec.optional for spec, report in zip(specs, reports, strict=True)):
        raise typer.Exit(1)


def _state(report: TopicReport) -> str:
    if not report.partitions:
        return "missing"
    return "mismatch" if report.mismatches else "created" if report.created else "ok"
