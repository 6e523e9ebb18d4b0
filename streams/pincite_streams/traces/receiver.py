"""`POST /v1/traces`: OTLP over HTTP."""

import asyncio
import logging
from typing import Any

import msgspec
from aiohttp import web
from google.protobuf.json_format import MessageToJson
from google.rpc.status_pb2 import Status  # type: ignore[import-untyped]
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTracePartialSuccess,
    ExportTraceServiceResponse,
)

from pincite_schemas import InvalidEventError, Limits
from pincite_streams.errors import BrokerError
from pincite_streams.kafka.sender import Sender
from pincite_streams.kafka.topics import record_limit
from pincite_streams.settings import KafkaSettings
from pincite_streams.traces.metrics import TraceMetrics
from pincite_streams.traces.otlp import spans_of_json, spans_of_protobuf
from pincite_streams.traces.records import Packed, pack, spans_topic
from pincite_streams.web.access import refusal
from pincite_streams.web.bodies import BodyError, read_body
from pincite_streams.web.replies import error_reply, try_again

_JSON, _PROTOBUF = "application/json", "application/x-protobuf"
_READERS = {_JSON: spans_of_json, _PROTOBUF: spans_of_protobuf}
# An exporter gives up after 10 s in all, and should have time to try again.
_CONFIRM_SECONDS = 5.0
# Requests that wait for Kafka may hold this many bodies of the largest size.
_LARGEST_BODIES = 4
_INLINE_BYTES = 4 * 1024 * 1024

log = logging.getLogger(__name__)


class Receiver:
    """Runs on the web thread, and shares nothing with the agent but the spans topic."""

    def __init__(
        self,
        kafka: KafkaSettings,
        limits: Limits,
        token: str | None,
        max_body_bytes: int,
        metrics: TraceMetrics,
    ) -> None:
        self._token, self._max_body_bytes, self._metrics = token, max_body_bytes, metrics
        self._topic, self._record_bytes = spans_topic(kafka), record_limit(kafka, limits)
        self._sender = Sender(kafka, limits, _CONFIRM_SECONDS)
        self._bytes_in_hand = 0

    async def handle(self, request: web.Request) -> web.Response:
        try:
            refused = refusal(request, self._token)
            reply = await self._take(request) if refused is None else refused
        except BodyError as error:
            reply = error.reply()
        except InvalidEventError as error:
            reply = error_reply(400, error.reason, str(error))
        self._metrics.requests.labels(reply.status).inc()
        if reply.status != web.HTTPOk.status_code:
            assert isinstance(reply.body, bytes)
            _write(reply, request, Status(message=msgspec.json.decode(reply.body)["error"]["message"]))
        return reply

    async def _take(self, request: web.Request) -> web.Response:
        if request.content_type not in _READERS:
            return error_reply(415, "unsupported_media_type", f"Content-Type must be {_PROTOBUF} or {_JSON}")
        body = await read_body(request, self._max_body_bytes, "max_body_bytes")
        if self._bytes_in_hand + len(body) > _LARGEST_BODIES * self._max_body_bytes:
            return try_again("overloaded", "too many spans are waiting for Kafka")
        self._bytes_in_hand += len(body)
        try:
            # A large body would keep the probes waiting.
            if len(body) > _INLINE_BYTES:
                return await self._publish(request, await asyncio.to_thread(self._pack, request, body))
            return await self._publish(request, self._pack(request, body))
        finally:
            self._bytes_in_hand -= len(body)

    def _pack(self, request: web.Request, body: bytes) -> Packed:
        return pack(_READERS[request.content_type](body) if body else (), self._topic, self._record_bytes)

    async def _publish(self, request: web.Request, packed: Packed) -> web.Response:
        results = await asyncio.gather(*map(self._sender.send, packed.outputs), return_exceptions=True)
        for result in results:
            if isinstance(result, BrokerError | InvalidEventError):
                log.warning("spans were refused: %s", result)
                # Exporters drop what gets a 500, so every failure of Kafka's is one that may pass.
                return try_again("broker_unavailable", "Kafka did not confirm the spans")
            if isinstance(result, BaseException):
                raise result
        self._metrics.count_spans(packed)
        faults = {
            "have no valid trace id or span id": packed.invalid,
            f"hold more than the {self._record_bytes:,} bytes of a record": packed.too_large,
        }
        message = "; ".join(f"{count} spans {fault}" for fault, count in faults.items() if count)
        partial = ExportTracePartialSuccess(rejected_spans=sum(faults.values()), error_message=message)
        response = ExportTraceServiceResponse(partial_success=partial if message else None)
        return _write(web.Response(), request, response)


def _write(reply: web.Response, request: web.Request, message: Any) -> web.Response:
    """In the encoding of the request."""
    is_binary = request.content_type == _PROTOBUF
    reply.body = message.SerializeToString() if is_binary else MessageToJson(message, indent=None).encode()
    reply.content_type = _PROTOBUF if is_binary else _JSON
    return reply
