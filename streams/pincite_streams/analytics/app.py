"""Puts analytics together: the counters on Faust's loop, and the API and the archive on the web thread's."""

import asyncio
import gc
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import NoReturn

from aiohttp import web
from msgspec.structs import replace

from pincite_schemas import InvalidEventError, Limits
from pincite_streams.analytics.api import Api
from pincite_streams.analytics.backend import Backend
from pincite_streams.analytics.counting import Counting
from pincite_streams.analytics.data_dir import DataDir
from pincite_streams.analytics.formats import Layout, StateError
from pincite_streams.analytics.keeper import Keeper
from pincite_streams.analytics.own_topics import (
    check_stats_topic,
    ensure_own_topics,
    own_specs,
    own_topics,
    republish_all,
)
from pincite_streams.analytics.routing import Router
from pincite_streams.analytics.table import DocumentTable
from pincite_streams.analytics.users import Users
from pincite_streams.archive.database import Database, file_url, parse_url
from pincite_streams.kafka.connection import wait_for_broker
from pincite_streams.kafka.topics import topic_names, topic_specs
from pincite_streams.runtime.record import Record
from pincite_streams.runtime.service import Service
from pincite_streams.settings import KafkaSettings, log_settings
from pincite_streams.settings.analytics import AnalyticsSettings
from pincite_streams.settings.stream import StreamSettings
from pincite_streams.web.access import read_token


class Analytics:
    def __init__(
        self, settings: AnalyticsSettings, kafka: KafkaSettings, stream: StreamSettings, limits: Limits
    ) -> None:
        self._settings, self._kafka, self._limits = settings, kafka, limits
        users = Users(settings.users, read_token(settings))
        self._data_dir = DataDir(Path(settings.data_dir) / kafka.topic_prefix)
        self._web_loop: Future[asyncio.AbstractEventLoop] = Future()
        self._service = Service(
            "analytics",
            kafka,
            stream,
            limits,
            topics=[spec for spec in topic_specs(kafka, limits) if spec.name != topic_names(kafka).answers],
            host=settings.host,
            port=settings.port,
            faust_options={"store": "rocksdb://", "datadir": self._data_dir.table, "tabledir": "."},
            explain=self._data_dir.explain,
        )
        url = parse_url(settings.database) if settings.database else file_url(self._data_dir.archive)
        self._keeper = Keeper(Database(url), settings, kafka, limits, self._service.registry)
        self._api = Api(self._keeper, users, kafka, limits)

    def run(self) -> NoReturn:
        # A URL may hold a password.
        log_settings(replace(self._settings, database=self._keeper.database.place))
        # A batch for the archive is tens of thousands of objects, which the default would search many times over.
        gc.set_threshold(50_000)
        self._api.add_to(self._service.web)
        self._service.web.on_startup.append(self._note_web_loop)
        self._service.run(self._build)

    async def _note_web_loop(self, _: web.Application) -> None:
        self._web_loop.set_result(asyncio.get_running_loop())

    async def _build(self, service: Service) -> None:
        kafka, limits = self._kafka, self._limits
        layout = await wait_for_broker(kafka, lambda: ensure_own_topics(kafka, limits))
        await service.watch.add(own_specs(kafka, limits))
        await wait_for_broker(kafka, lambda: check_stats_topic(kafka, limits, layout))
        service.watch.on_remade = partial(self._on_remade, layout)
        self._data_dir.adopt(layout.table_id)
        client_id = await self._keeper.open()
        service.app.consumer_options = {**service.app.consumer_options, "client_id": client_id}
        self._add_stages(layout)
        web_loop = await asyncio.wrap_future(self._web_loop)
        service.spawn(asyncio.wrap_future(asyncio.run_coroutine_threadsafe(self._serve(layout), web_loop)))

    def _on_remade(self, layout: Layout, topic: str) -> None:
        kafka = self._kafka
        if topic in own_topics(kafka):
            raise StateError(f"{topic} was recreated, so counting cannot go on; start analytics again")
        if topic == topic_names(kafka).document_stats:
            # If the process dies before the request is written, its next start makes the same one.
            self._service.spawn(wait_for_broker(kafka, partial(republish_all, kafka, self._limits, layout)))

    def _add_stages(self, layout: Layout) -> None:
        service, topics, own = self._service, topic_names(self._kafka), own_topics(self._kafka)
        table = DocumentTable(service.app, own.changelog, lambda error: service.spawn(_raise(error)))
        router = Router(service.delivery, own.counts, layout.partitions, self._limits, service.registry)
        counting = Counting(service.delivery, table, topics.document_stats, service.registry)
        handlers = {
            topics.metrics: router.route_metrics,
            topics.feedback: router.route_feedback,
            own.counts: counting.count,
        }

        async def handle(records: list[Record]) -> None:
            for record in records:
                try:
                    handlers[record.topic](record)
                except InvalidEventError as error:
                    service.delivery.reject(record, error)

        service.consume(handle, *handlers)
        service.spawn(counting.keep_expiring(self._settings.dedupe_window, service.health.ready))

    async def _serve(self, layout: Layout) -> None:
        await asyncio.gather(
            wait_for_broker(self._kafka, lambda: self._follow(layout)),
            self._keeper.keep_taking_in(),
            self._keeper.keep_comparing(self._service.group),
        )

    async def _follow(self, layout: Layout) -> None:
        async with Backend.open(self._kafka, self._limits, self._data_dir.catalog) as backend:
            self._api.connect(backend)
            await backend.keep_following(layout.partitions)


async def _raise(error: Exception) -> None:
    raise error
