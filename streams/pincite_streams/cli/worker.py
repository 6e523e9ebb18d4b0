"""`pincite worker`."""

import asyncio
from contextlib import suppress

import typer

from pincite_schemas import Limits
from pincite_streams.citing.apps import AppCiter
from pincite_streams.errors import BrokerUnreachableError
from pincite_streams.kafka.connection import check_connection
from pincite_streams.settings import KafkaSettings
from pincite_streams.settings.apps import AppConfigs
from pincite_streams.settings.stream import StreamSettings
from pincite_streams.settings.worker import WorkerSettings
from pincite_streams.worker.app import Setup, run_worker
from pincite_streams.worker.supervisor import supervise


def command(
    worker: WorkerSettings,
    kafka: KafkaSettings,
    stream: StreamSettings,
    configs: AppConfigs,
    limits: Limits,
) -> None:
    """Cite every answer that arrives on Kafka. Missing topics are created; SIGTERM drains and stops."""
    setup = Setup(kafka, stream, worker, configs, limits)
    if worker.processes == 1:
        run_worker(setup)
    # What no restart can mend is reported once, here, and not by every process for ever.
    AppCiter(configs)
    with suppress(BrokerUnreachableError):
        asyncio.run(check_connection(kafka))
    raise typer.Exit(asyncio.run(supervise(setup)))
