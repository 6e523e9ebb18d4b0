"""The routes of the documents' figures."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Final

from aiohttp import web
from sqlalchemy import Connection

from pincite.sources.forms import looks_made_up
from pincite_schemas import FeedbackEvent, InvalidEventError, Limits, Source, decode_feedback
from pincite_streams.analytics import app_figures
from pincite_streams.analytics.backend import Backend
from pincite_streams.analytics.catalog import LISTS, Catalog
from pincite_streams.analytics.keeper import Keeper
from pincite_streams.analytics.requests import RouteError, event_body, page_size
from pincite_streams.analytics.users import User, Users
from pincite_streams.archive.facts import Key, digest
from pincite_streams.archive.reading import versions_at
from pincite_streams.web.replies import json_reply

_FOUND_DOCUMENTS: Final = 20
_UPDATED_AT_ONCE: Final = 1000


@dataclass
class _ScopedCatalog:
    catalog: Catalog = field(default_factory=lambda: Catalog(None))
    turn: int = 0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class DocumentRoutes:
    def __init__(
        self, keeper: Keeper, users: Users, limits: Limits, backend: Callable[[], Awaitable[Backend]]
    ) -> None:
        self._keeper, self._users, self._limits, self._backend = keeper, users, limits, backend
        self._scoped = defaultdict[frozenset[int], _ScopedCatalog](_ScopedCatalog)

    def add_to(self, router: web.UrlDispatcher) -> None:
        router.add_get("/documents", self._show_document)
        router.add_get(r"/documents/{id:[\s\S]+}", self._show_document)
        router.add_get(f"/lists/{{name:{'|'.join(LISTS)}}}", self._show_list)
        router.add_post("/feedback", self._take_feedback)

    async def _catalog(self, user: User) -> Catalog:
        """The totals for an admin, and the sums over their own apps for anyone else."""
        if user.apps is None:
            return await (await self._backend()).catalog()
        scoped = self._scoped[frozenset(user.apps)]
        async with scoped.lock:
            read = partial(app_figures.changed_figures, apps=user.apps, after=scoped.turn)
            changed, turn = await self._keeper.read(read)
            for at in range(0, len(changed), _UPDATED_AT_ONCE):
                scoped.catalog.update(changed[at : at + _UPDATED_AT_ONCE])
                await asyncio.sleep(0)
            scoped.turn = turn
        return scoped.catalog

    async def _show_document(self, request: web.Request) -> web.Response:
        query, user = request.query, self._users.of(request)
        document_id = request.match_info.get("id") or query.get("id")
        if not document_id and "search" in query:
            limit, cursor = page_size(query, _FOUND_DOCUMENTS), query.get("cursor") or None
            return json_reply((await self._catalog(user)).search(query["search"], limit, cursor)._asdict())
        if not document_id:
            raise InvalidEventError("missing_field", "ask for /documents/ID or /documents?id=ID", "id")
        if stats := (await self._catalog(user)).document(document_id):
            return json_reply(stats)
        raise RouteError(404, "not_found", "no event has named this document")

    async def _show_list(self, request: web.Request) -> web.Response:
        limit, cursor = page_size(request.query), request.query.get("cursor") or None
        catalog = await self._catalog(self._users.of(request))
        return json_reply(catalog.page(request.match_info["name"], limit, cursor)._asdict())

    async def _take_feedback(self, request: web.Request) -> web.Response:
        event, user = decode_feedback(await event_body(request), self._limits), self._users.of(request)
        event.user_id = user.name or event.user_id
        if user.apps is not None:
            event.app = user.apps[await self._app_of(event, user.scope(event.app) or [])]
        elif looks_made_up(event.document_id):
            stats = (await self._catalog(user)).document(event.document_id)
            if not (stats and stats.retrieved_count):
                message = "names no document: a source that is sent as a bare string has no id of its own"
                raise InvalidEventError("invalid_field", message, "document_id")
        await (await self._backend()).send_feedback(event)
        return json_reply({"event_id": event.event_id}, status=202)

    async def _app_of(self, event: FeedbackEvent, allowed: list[int]) -> int:
        def having_the_document(db: Connection) -> set[int]:
            keys = [Key(digest(event.answer_id), app) for app in allowed] if event.answer_id else []
            answers = ((key.app, each.answer) for key in keys for each in versions_at(db, key, whole=False))
            return {
                app
                for app, answer in answers
                if answer and any(isinstance(s, Source) and s.id == event.document_id for s in answer.sources)
            } or app_figures.apps_that_retrieved(db, allowed, event.document_id)

        if not (apps := await self._keeper.find(having_the_document)):
            raise RouteError(403, "forbidden", "none of your apps has retrieved this document", "document_id")
        if len(apps) > 1:
            raise InvalidEventError(
                "missing_field", "several of your apps have this document; name one", "app"
            )
        return apps.pop()
