"""`pincite serve`."""

import asyncio

from pincite_schemas import Limits
from pincite_streams.serving.app import ServerSetup, run_server
from pincite_streams.settings import KafkaSettings, Settings
from pincite_streams.settings.apps import AppConfigs
from pincite_streams.settings.serve import ServeSettings
from pincite_streams.settings.stream import StreamSettings
from pincite_streams.settings.worker import WorkerSettings
from pincite_streams.web.access import read_token


def command(
    serve: ServeSettings, configs: AppConfigs, limits: Limits, kafka: KafkaSettings, settings: Settings
) -> None:
    """Check answers over HTTP: POST /cite, /annotate and /repair. It needs no broker without --publish."""
    token = read_token(serve, settings)
    stream, worker = settings.section(StreamSettings), settings.section(WorkerSettings)
    asyncio.run(run_server(ServerSetup(serve, token, kafka, stream, worker, configs, limits)))
