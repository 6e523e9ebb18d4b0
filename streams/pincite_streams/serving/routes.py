"""`POST /cite`, `/annotate` and `/repair`, and `GET /openapi.json`."""

import asyncio
import logging
import time
from functools import partial
from typing import Final, get_args

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

from pincite import JudgeUnavailableError
from pincite_schemas import InvalidEventError, Limits
from pincite_streams.citing.jobs import Operation, Order
from pincite_streams.citing.metrics import WorkerMetrics
from pincite_streams.errors import BrokerError
from pincite_streams.kafka.dead_letters import INTERNAL_ERROR
from pincite_streams.serving.checking import AnswerChecker
from pincite_streams.serving.lanes import OverloadedError
from pincite_streams.serving.openapi import OPINION_HEADER, PUBLISHED_HEADER, STATUSES, openapi_document
from pincite_streams.serving.publishing import Publisher
from pincite_streams.settings.serve import ServeSettings
from pincite_streams.web.access import refusal
from pincite_streams.web.bodies import BodyError, read_body
from pincite_streams.web.replies import error_reply, json_reply, try_again

_BUCKETS: Final = (0.001, 0.0025, 0.005, 0.01, 0.015, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0, 30.0)

log = logging.getLogger(__name__)


class Routes:
    def __init__(
        self,
        settings: ServeSettings,
        limits: Limits,
        token: str | None,
        checker: AnswerChecker,
        publisher: Publisher | None,
        metrics: WorkerMetrics,
        registry: CollectorRegistry,
    ) -> None:
        self._timeout = settings.request_timeout
        self._max_bytes = limits.max_event_bytes
        self._token = token
        self._checker = checker
        self._publisher = publisher
        self._metrics = metrics
        self._openapi = openapi_document(needs_token=token is not None)
        self._requests = Counter(
            "pincite_http_requests", "Requests to check an answer.", ["route", "code"], registry=registry
        )
        self._seconds = Histogram(
            "pincite_http_request_seconds", "Time to reply.", ["route"], buckets=_BUCKETS, registry=registry
        )
        waiting = Gauge("pincite_http_waiting", "Requests that wait for a process.", registry=registry)
        waiting.set_function(lambda: checker.waiting)

    def add_to(self, app: web.Application) -> None:
        app.middlewares.append(self._guard)
        app.router.add_get("/openapi.json", self._show_openapi)
        for operation in get_args(Operation):
            route = f"/{operation}"
            app.router.add_post(route, partial(self._handle, operation))
            self._seconds.labels(route)
            for status in STATUSES:
                self._requests.labels(route, status)

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        refused = refusal(request, self._token)
        return await handler(request) if refused is None else refused

    async def _show_openapi(self, request: web.Request) -> web.Response:
        return json_reply(self._openapi)

    async def _handle(self, operation: Operation, request: web.Request) -> web.Response:
        route, started = request.path, time.perf_counter()
        response = await self._reply(operation, request)
        self._requests.labels(route, response.status).inc()
        self._seconds.labels(route).observe(time.perf_counter() - started)
        return response

    async def _reply(self, operation: Operation, request: web.Request) -> web.Response:
        try:
            async with asyncio.timeout(self._timeout):
                return await self._check(operation, request)
        except InvalidEventError as error:
            status = 500 if error.reason == INTERNAL_ERROR else 400
            return error_reply(status, error.reason, error.message, error.field_path)
        except BodyError as error:
            return error.reply()
        except OverloadedError:
            return try_again("overloaded", "too many answers of this size are waiting")
        except TimeoutError:
            return try_again("unavailable", f"the request took over {self._timeout:g} s (request_timeout)")
        except JudgeUnavailableError as error:
            log.warning("an answer was not checked: %s", error)
            return try_again("unavailable", str(error), error.retry_after)
        except BrokerError as error:
            log.warning("an answer was not published: %s", error)
            return try_again("unavailable", "Kafka has not confirmed the answer")

    async def _check(self, operation: Operation, request: web.Request) -> web.Response:
        body = await read_body(request, self._max_bytes, "max_event_bytes")
        lane = self._checker.lane_for(len(body))
        with lane.admit():
            checked = await self._checker.check(Order(operation, body or b" "), lane)
            if isinstance(checked, Exception):
                raise checked
            response = json_reply(msgspec.Raw(checked.body))
            if checked.counts.opinion_failed:
                response.headers[OPINION_HEADER] = "failed"
            if self._publisher is not None:
                answer, verdict = checked.mended or (body, checked.body if operation == "cite" else None)
                at = await self._publisher.publish(
                    checked.counts.metrics.answer_id, answer, verdict, request.headers
                )
                response.headers[PUBLISHED_HEADER] = f"{at.topic}/{at.partition}/{at.offset}"
        self._metrics.count(checked.counts)
        return response
