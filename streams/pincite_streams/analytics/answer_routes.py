"""The routes of the archive."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Final

from aiohttp import web
from msgspec.structs import replace
from sqlalchemy import Connection

from pincite_schemas import InvalidEventError, Limits, ReviewEvent, decode_review, encode
from pincite_streams.analytics import views
from pincite_streams.analytics.keeper import Keeper
from pincite_streams.analytics.requests import (
    FILTERS,
    RouteError,
    choice,
    event_body,
    page_size,
    parameters,
    query_of,
)
from pincite_streams.analytics.users import User, Users
from pincite_streams.archive import reading, writing
from pincite_streams.archive.database import ArchiveUnavailableError
from pincite_streams.archive.erasures import erasure
from pincite_streams.archive.facts import Key, digest, review_fact
from pincite_streams.archive.reading import AnswerQuery
from pincite_streams.archive.rows import find
from pincite_streams.archive.summaries import AnswerLine, Trait
from pincite_streams.archive.versions import Version, current
from pincite_streams.errors import BrokerError, BrokerRefusedError, BrokerUnreachableError
from pincite_streams.kafka.sender import Output
from pincite_streams.kafka.topics import topic_names
from pincite_streams.settings import KafkaSettings
from pincite_streams.web.replies import PRIVATE_HEADERS, json_reply

_QUEUES: Final = {
    "left": AnswerQuery(having=Trait.DOUBTED, lacking=Trait.REVIEWED),
    "flagged": AnswerQuery(having=Trait.DOUBTED),
    "undecided": AnswerQuery(having=Trait.UNDECIDED, lacking=Trait.DOUBTED),
    "all": AnswerQuery(),
    "random": AnswerQuery(shuffled=True),
}
_MOST_COUNTED: Final = 100_000
_MOST_APPS: Final = 500
_FLAGGED_WAIT_SECONDS: Final = 5.0
_NO_ANSWER: Final = (404, "not_found", "the archive has no such answer")

log = logging.getLogger(__name__)


class AnswerRoutes:
    def __init__(
        self,
        keeper: Keeper,
        users: Users,
        kafka: KafkaSettings,
        limits: Limits,
        send: Callable[[Output], Awaitable[None]],
    ) -> None:
        self._keeper, self._users, self._kafka, self._limits, self._send = keeper, users, kafka, limits, send
        self._reviews_topic = topic_names(kafka).reviews

    def add_to(self, router: web.UrlDispatcher) -> None:
        router.add_get("/answers", self._list)
        router.add_get(r"/answers/{id:[\s\S]+}", self._show)
        router.add_delete(r"/answers/{id:[\s\S]+}", self._erase)
        router.add_get("/flagged-answers", self._list_flagged)
        router.add_post("/reviews", self._take_review)
        # The page's own, which may change with it.
        router.add_get("/page/user", self._show_user)
        router.add_get("/page/answers", self._show_queue)
        router.add_get("/page/{part:answer|marks|saved}", self._show_to_page)
        router.add_get("/page/left", self._count_left)
        router.add_get("/page/gaps", self._show_gaps)

    async def _list(self, request: web.Request) -> web.Response:
        given = parameters(request, (*FILTERS, "limit", "cursor"))
        query, limit = query_of(given, self._users.of(request)), page_size(given)
        page = await self._keeper.read(lambda db: reading.page_of(db, query, limit, given.get("cursor")))
        return json_reply({"answers": list(map(self._spelt, page.answers)), "next_cursor": page.next_cursor})

    async def _show(self, request: web.Request) -> web.Response:
        given, user = parameters(request, ("app", "version", "format")), self._users.of(request)
        is_page = choice(given, "format", ("json", "html")) == "html"

        def show(db: Connection) -> web.Response:
            version, versions = _version(db, user, request.match_info["id"], given.get("app"), given)
            return _saved(db, version) if is_page else json_reply(views.as_record(db, version, versions))

        return await self._keeper.read(show)

    async def _erase(self, request: web.Request) -> web.Response:
        user = self._users.of(request)
        if user.apps is not None:
            raise RouteError(403, "forbidden", "only an admin may erase an answer")
        key = Key.of(request.match_info["id"], parameters(request, ("app",)).get("app"))
        await self._keeper.catch_up()
        found = await self._keeper.read(lambda db: find(db, [key.name]))
        if not any(each.key == key and not each.is_erased for each in found):
            raise RouteError(*_NO_ANSWER)
        try:
            await self._send(erasure(self._kafka, key))
        except BrokerUnreachableError:
            raise
        except BrokerError as error:
            log.warning("only this database will know of an erasure: %s", error)
        await self._keeper.write(lambda db: writing.erase(db, [key]))
        await asyncio.to_thread(self._keeper.database.drop_deleted_pages)
        log.info("%s erased the answer whose key is %s", user.name or "an admin", key.name.hex())
        return web.Response(status=204)

    async def _list_flagged(self, request: web.Request) -> web.Response:
        """Every archive has the latest answers, so any process may be asked."""
        apps = self._users.of(request).scope(request.query.get("app"))
        await self._keeper.catch_up(_FLAGGED_WAIT_SECONDS)
        answers = await self._keeper.read(lambda db: views.flagged_answers(db, apps), any_archive=True)
        return json_reply({"answers": answers})

    async def _take_review(self, request: web.Request) -> web.Response:
        event, user = decode_review(await event_body(request), self._limits), self._users.of(request)
        event.user_id = user.name or event.user_id
        if user.apps is not None:
            await self._place(event, user)
        elif not event.app:
            # Without the archive, the review is given to its answer when it is taken in.
            with suppress(ArchiveUnavailableError):
                await self._place(event, user)
        try:
            await self._send(Output(self._reviews_topic, event.answer_id.encode(), encode(event)))
        except BrokerRefusedError as error:
            # Not 503, which asks for a retry: a deployment may do without the topic.
            raise RouteError(403, "not_authorized", f"reviews cannot be written: {error}") from None
        # At once, so that it shows on the next request however far behind the intake is.
        with suppress(ArchiveUnavailableError):
            fact = review_fact(event, time.time_ns() // 1_000_000)
            await self._keeper.write(lambda db: writing.add(db, [fact]))
        return json_reply({"event_id": event.event_id}, status=202)

    async def _place(self, event: ReviewEvent, user: User) -> None:
        """Give a review the app of its answer. Only an admin may review what the archive does not have."""
        named = partial(reading.lines_named, answer_id=event.answer_id, apps=user.scope(event.app))
        if lines := await self._keeper.find(named):
            event.app = self._users.spelling(_only(lines).app)
        elif user.apps is not None:
            raise RouteError(403, "forbidden", "none of your apps has this answer", "answer_id")

    async def _show_user(self, request: web.Request) -> web.Response:
        user = self._users.of(request)
        known = await self._keeper.read(lambda db: reading.app_names(db, _MOST_APPS))
        apps = map(self._users.spelling, known) if user.apps is None else user.apps.values()
        return json_reply({"name": user.name, "apps": list(apps), "now": time.time() * 1000})

    async def _show_queue(self, request: web.Request) -> web.Response:
        given = parameters(request, (*FILTERS, "queue", "cursor"))
        asked, cursor = query_of(given, self._users.of(request)), given.get("cursor")
        queue = _QUEUES[choice(given, "queue", _QUEUES) or "all"]
        having, lacking = asked.having | queue.having, asked.lacking | queue.lacking
        query = asked._replace(having=having, lacking=lacking, shuffled=queue.shuffled)

        def show(db: Connection) -> views.JsonObject:
            page = reading.page_of(db, query, page_size({}), cursor)
            # That very id comes first, however many later answers have it among their words.
            exact = reading.lines_named(db, query.search, query.apps) if query.search else []
            exact = [line for line in exact if line.traits() & (having | lacking) == having]
            lines = [*([] if cursor else exact), *(line for line in page.answers if line not in exact)]
            return {
                "answers": [views.as_row(self._spelt(line)) for line in lines],
                "next_cursor": page.next_cursor,
            }

        if not cursor and not query.search:
            await self._keeper.catch_up()
        return json_reply(await self._keeper.read(show))

    async def _count_left(self, request: web.Request) -> web.Response:
        query = _QUEUES["left"]._replace(apps=self._users.of(request).scope(request.query.get("app")))
        left = await self._keeper.read(lambda db: reading.count_of(db, query, _MOST_COUNTED))
        return json_reply({"left": f"{left:,}{'+' * (left == _MOST_COUNTED)}"})

    async def _show_to_page(self, request: web.Request) -> web.Response:
        given, user = parameters(request, ("id", "app", "version")), self._users.of(request)
        answer_id, part = given.get("id", ""), request.match_info["part"]

        def show(db: Connection) -> web.Response:
            if not (lines := reading.lines_named(db, answer_id, user.scope(given.get("app")))):
                raise RouteError(*_NO_ANSWER)
            app = _only(lines).app
            version, versions = _version(db, user, answer_id, app, given)
            if part == "saved":
                return _saved(db, version)
            html = views.as_article(db, version) if part == "answer" else None
            about = {"answer_id": answer_id, "app": app, "marks": version.marks, "html": html}
            return json_reply(about | views.history(version, versions))

        if part == "answer" and not await self._keeper.read(lambda db: find(db, [digest(answer_id)])):
            await self._keeper.catch_up()
        return await self._keeper.read(show)

    async def _show_gaps(self, request: web.Request) -> web.Response:
        apps = self._users.of(request).scope(parameters(request, ("app",)).get("app"))
        return json_reply(await self._keeper.read(lambda db: views.gaps(db, apps)))

    def _spelt(self, line: AnswerLine) -> AnswerLine:
        return replace(line, app=self._users.spelling(line.app))


def _version(
    db: Connection, user: User, answer_id: str, app: str | None, given: Mapping[str, str]
) -> tuple[Version, list[Version]]:
    """An answer of another's app is as good as none. A user with one app need not name it."""
    if not app and user.apps and len(user.apps) == 1:
        [app] = user.apps.values()
    wanted = given.get("version")
    versions = reading.versions_at(db, Key.of(answer_id, app), whole=bool(wanted)) if user.sees(app) else []
    if version := current([each for each in versions if wanted in (None, each.name)]):
        return version, versions
    raise RouteError(*_NO_ANSWER)


def _only(lines: list[AnswerLine]) -> AnswerLine:
    """Of the answers with one id, the one that is meant when no app is named."""
    meant = [line for line in lines if not line.app] or lines
    if len(meant) > 1:
        raise InvalidEventError("missing_field", "several apps have an answer with this id; name one", "app")
    return meant[0]


def _saved(db: Connection, version: Version) -> web.Response:
    headers = {**PRIVATE_HEADERS, "Content-Disposition": 'attachment; filename="answer.html"'}
    return web.Response(text=views.as_saved_page(db, version), content_type="text/html", headers=headers)
