"""The HTTP routes."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import suppress
from typing import Final

from aiohttp import web
from aiohttp.typedefs import Handler

from pincite.rendering import html_fragment
from pincite_schemas import CitationEvent, InvalidEventError, Limits, decode, decode_feedback
from pincite_streams.analytics import flagged
from pincite_streams.analytics.backend import Backend
from pincite_streams.analytics.catalog import LISTS, CursorError
from pincite_streams.analytics.page import build_page
from pincite_streams.errors import BrokerError
from pincite_streams.web import access
from pincite_streams.web.replies import PRIVATE_HEADERS, error_reply, json_reply, no_such_route, try_again

DEFAULT_PAGE_SIZE: Final = 50
MAX_PAGE_SIZE: Final = 1000
MAX_FEEDBACK_BYTES: Final = 256 * 1024

_TIMEOUT_SECONDS: Final = 15.0

log = logging.getLogger(__name__)


class Api:
    """Requests that need Kafka wait for `connect`, and then for the broker, up to a limit."""

    _backend: Backend

    def __init__(self, token: str | None, limits: Limits, timeout: float = _TIMEOUT_SECONDS) -> None:
        self._token = token
        self._limits = limits
        self._timeout = timeout
        self._page = build_page()
        self._connected = asyncio.Event()

    def add_to(self, app: web.Application) -> None:
        app.middlewares.append(self._guard)
        app.router.add_get("/", self._show_page)
        app.router.add_get("/documents", self._show_document)
        app.router.add_get(r"/documents/{id:[\s\S]+}", self._show_document)
        app.router.add_get(f"/lists/{{name:{'|'.join(LISTS)}}}", self._show_list)
        app.router.add_get("/flagged-answers", self._show_flagged_answers)
        app.router.add_post("/feedback", self._take_feedback)

    def connect(self, backend: Backend) -> None:
        self._backend = backend
        self._connected.set()

    async def _kafka(self) -> Backend:
        await self._connected.wait()
        return self._backend

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if (refused := access.refusal(request, self._token)) is not None:
            return await self._ask_for_token(request, refused)
        try:
            async with asyncio.timeout(self._timeout):
                return await handler(request)
        except web.HTTPRequestEntityTooLarge as error:
            return error_reply(
                error.status, "too_large", f"feedback may have at most {MAX_FEEDBACK_BYTES} bytes"
            )
        except web.HTTPClientError as error:
            return no_such_route(error)
        except (TimeoutError, BrokerError) as error:
            log.warning("a request could not be answered: %r", error)
            return try_again("unavailable", "Kafka is out of reach or still being read")

    async def _ask_for_token(self, request: web.Request, refused: web.Response) -> web.Response:
        """A browser shows the body of a 401, so the page can ask its reader."""
        if request.path != "/" or refused.status != 401:
            return refused
        response = await self._show_page(request)
        response.set_status(401)
        response.headers["WWW-Authenticate"] = "Bearer"
        return response

    async def _show_page(self, request: web.Request) -> web.Response:
        headers = {**PRIVATE_HEADERS, "Content-Security-Policy": self._page.content_security_policy}
        return web.Response(text=self._page.html, content_type="text/html", headers=headers)

    async def _show_document(self, request: web.Request) -> web.Response:
        document_id = request.match_info.get("id") or request.query.get("id")
        if not document_id:
            return error_reply(400, "missing_field", "ask for /documents/ID or /documents?id=ID", "id")
        catalog = await (await self._kafka()).catalog()
        stats = catalog.document(document_id)
        return (
            json_reply(stats) if stats else error_reply(404, "not_found", "no event has named this document")
        )

    async def _show_list(self, request: web.Request) -> web.Response:
        limit = _whole_number(request.query.get("limit", str(DEFAULT_PAGE_SIZE)))
        if limit is None or not 1 <= limit <= MAX_PAGE_SIZE:
            return error_reply(400, "invalid_field", f"expected a number from 1 to {MAX_PAGE_SIZE}", "limit")
        catalog = await (await self._kafka()).catalog()
        try:
            page = catalog.page(request.match_info["name"], limit, request.query.get("cursor") or None)
        except CursorError as error:
            return error_reply(400, "invalid_field", str(error), "cursor")
        return json_reply(page._asdict())

    async def _show_flagged_answers(self, request: web.Request) -> web.Response:
        records = await (await self._kafka()).flagged_answers()
        return json_reply({"answers": list(_rendered(records))})

    async def _take_feedback(self, request: web.Request) -> web.Response:
        body = await request.clone(client_max_size=MAX_FEEDBACK_BYTES).read()
        try:
            event = decode_feedback(body or b" ", self._limits)
            await (await self._kafka()).send_feedback(event)
        except InvalidEventError as error:
            return error_reply(400, error.reason, error.message, error.field_path)
        return json_reply({"event_id": event.event_id}, status=202)


def _rendered(records: list[flagged.FlaggedRecord]) -> Iterator[dict[str, object]]:
    for record in records:
        with suppress(InvalidEventError):
            cited = decode(record.value, CitationEvent)
            yield {
                "answer_id": cited.answer_id,
                "summary": cited.summary,
                "issues": cited.verification.issues,
                "html": html_fragment(None, cited, feedback=True),
            }


def _whole_number(text: str) -> int | None:
    try:
        return int(text)
    except ValueError:
        return None
