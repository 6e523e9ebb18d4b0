"""`pincite topics`."""

import asyncio

import typer

from pincite_schemas import Limits
from pincite_streams.cli.output import warn
from pincite_streams.kafka.topics import ensure_topics, topic_specs
from pincite_streams.settings import KafkaSettings


def command(kafka: KafkaSettings, limits: Limits) -> None:
    """Create the missing topics. One that differs from the settings is reported, never changed."""
    reports = asyncio.run(ensure_topics(kafka, topic_specs(kafka, limits)))
    width = max(len(report.name) for report in reports)
    for report in reports:
        state = "mismatch" if report.mismatches else "created" if report.created else "ok"
        layout = f"partitions={report.partitions} replication={report.replication_factor}"
        print(f"{report.name:{width}}  {state:8}  {layout}", flush=True)
    mismatches = [f"{report.name}: {mismatch}" for report in reports for mismatch in report.mismatches]
    for mismatch in mismatches:
        warn(mismatch)
    if mismatches:
        raise typer.Exit(1)
