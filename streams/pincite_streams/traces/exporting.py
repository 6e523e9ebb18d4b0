"""The Faust app that sends verdicts to a tracing tool."""

import asyncio
import logging
import time
from functools import partial
from typing import NoReturn

import aiohttp
from prometheus_client import Counter

from pincite_schemas import CitationEvent, InvalidEventError, Limits, decode
from pincite_streams.errors import StreamsError
from pincite_streams.kafka.topics import topic_names, topic_spec
from pincite_streams.runtime.metrics import RoleRegistry
from pincite_streams.runtime.record import Record
from pincite_streams.runtime.service import Service
from pincite_streams.settings import KafkaSettings, log_settings
from pincite_streams.settings.stream import StreamSettings
from pincite_streams.settings.traces import ScoreSettings
from pincite_streams.traces.tools import Score, chosen_tool, score_of

_REQUEST_SECONDS = 10.0
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS, _LONGEST_RETRY_AFTER = 0.5, 15.0, 600
_TICK_SECONDS = 0.1
_MAY_PASS = (408, 425, 429)
_ABOUT_THE_SCORE = (400, 409, 413, 422)

log = logging.getLogger(__name__)

# What became of each record. One that is left out was not finished before its partition was taken away.
_Fates = dict[Record, InvalidEventError | None]


class ScoreExporter:
    """An offset is committed once the tool has taken the verdict, or has refused it for good."""

    _session: aiohttp.ClientSession

    def __init__(
        self, settings: ScoreSettings, kafka: KafkaSettings, stream: StreamSettings, limits: Limits
    ) -> None:
        self._settings, self._tool = settings, chosen_tool(settings)
        topics = topic_names(kafka)
        self._citations = topics.citations
        service = self._service = Service(
            f"scores-{self._tool.name}",
            kafka,
            stream,
            limits,
            topics=[topic_spec(name, kafka, limits) for name in (topics.citations, topics.dead_letter)],
            host=settings.metrics_host,
            port=settings.metrics_port,
            registry=RoleRegistry("scores"),
        )
        counter = partial(Counter, registry=service.registry)
        self._sent = counter("pincite_scores_sent", "Verdicts that the tool has taken.", ["decision"])
        self._untraced = counter("pincite_scores_untraced", "Citation events that name no span.")
        self._retries = counter("pincite_scores_retries", "Requests to the tool that will be tried again.")
        for decision in ("pass", "review", "fail"):
            self._sent.labels(decision)
        self._proxy, self._failed_at = self._tool.proxy, 0.0

    def run(self) -> NoReturn:
        log_settings(self._settings)
        self._service.run(self._build)

    def _build(self, service: Service) -> None:
        timeout = aiohttp.ClientTimeout(total=_REQUEST_SECONDS)
        self._session = aiohttp.ClientSession(headers=self._tool.headers, timeout=timeout)
        service.consume(self._handle, self._citations)

    async def _handle(self, records: list[Record]) -> None:
        fates: _Fates = {}
        scores: dict[Record, Score] = {}
        for record in records:
            try:
                cited = decode(record.value, CitationEvent)
            except InvalidEventError as error:
                fates[record] = error
                continue
            if score := score_of(cited, record.headers, record.timestamp, self._settings.with_text):
                scores[record] = score
            else:
                fates[record] = None
                self._untraced.inc()
        if scores:
            fates |= await (self._send(scores) if self._tool.takes_lists else self._send_each(scores))
        for record in records:
            if record not in fates:
                return
            if error_of_record := fates[record]:
                self._service.delivery.reject(record, error_of_record)
            else:
                self._service.delivery.submit(record)

    async def _send_each(self, scores: dict[Record, Score]) -> _Fates:
        each = await asyncio.gather(*(self._send({record: score}) for record, score in scores.items()))
        return {record: fate for fates in each for record, fate in fates.items()}

    async def _send(self, scores: dict[Record, Score]) -> _Fates:
        first, name, pause = next(iter(scores)), self._tool.name, _FIRST_PAUSE_SECONDS
        while first.cursor.open:
            status, reply, retry_after = await self._post(list(scores.values()))
            lacks_span = status == 404 and b"do not exist" in reply
            if 200 <= status < 300:
                for score in scores.values():
                    self._sent.labels(score.decision).inc()
                return dict.fromkeys(scores)
            if len(scores) > 1 and (lacks_span or status in _ABOUT_THE_SCORE):
                return await self._send_each(scores)
            if status in _ABOUT_THE_SCORE:
                message = f"{name} refused the score with status {status}"
                return {first: InvalidEventError("score_refused", message)}
            if lacks_span:
                # After an outage, spans may be as late as their verdicts.
                if time.time() - max(first.timestamp, self._failed_at) > self._settings.span_patience:
                    message = f"{name} has no span {scores[first].span_id}"
                    return {first: InvalidEventError("span_not_found", message)}
            elif status == 0 or status >= 500 or status in _MAY_PASS:
                self._failed_at = time.time()
                cause = f"gave status {status}" if status else "cannot be reached"
                log.warning("%s %s; trying again", name, cause)
            else:
                raise StreamsError(
                    f"{self._tool.url} gave status {status}; check the address and the credentials"
                )
            self._retries.inc()
            await self._pause(first, max(pause, retry_after))
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
        return {}

    async def _post(self, scores: list[Score]) -> tuple[int, bytes, int]:
        """The status, which is 0 without a reply; the start of the body; and the seconds to wait."""
        try:
            async with self._session.post(
                self._tool.url, data=self._tool.encode(scores), allow_redirects=False, proxy=self._proxy
            ) as reply:
                asked = reply.headers.get("Retry-After", "")[:9]
                seconds = min(int(asked), _LONGEST_RETRY_AFTER) if asked.isdecimal() else 0
                return reply.status, await reply.content.read(65_536), seconds
        except aiohttp.ClientConnectorCertificateError as error:
            raise StreamsError(f"{self._tool.url}: {error.certificate_error}; see SSL_CERT_FILE") from None
        except (aiohttp.ClientError, TimeoutError):
            return 0, b"", 0

    async def _pause(self, record: Record, seconds: float) -> None:
        """A restart would not bring the tool back, so waiting counts as progress."""
        end = time.monotonic() + seconds
        while record.cursor.open and time.monotonic() < end:
            self._service.health.progressed()
            await asyncio.sleep(_TICK_SECONDS)
