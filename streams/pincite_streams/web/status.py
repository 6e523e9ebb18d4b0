"""/metrics, /healthz and /readyz, served by a thread so that a busy agent cannot hold them up."""

import asyncio
import socket
import threading
from collections.abc import Awaitable, Callable
from typing import Protocol

from aiohttp import web
from prometheus_client import (
    CollectorRegistry,
    Gauge,
    ProcessCollector,
    disable_created_metrics,
    generate_latest,
)

import pincite

# Document ids stand in URLs, and may be long.
_MAX_URL_BYTES = 65_536
METRICS_HEADERS = {"Content-Type": "text/plain; version=0.0.4; charset=utf-8"}


class Probes(Protocol):
    """Each gives the cause of a failure, or None."""

    def alive(self) -> str | None: ...

    def ready(self) -> str | None: ...


def status_app(health: Probes, registry: CollectorRegistry) -> web.Application:
    async def metrics(request: web.Request) -> web.Response:
        return web.Response(body=generate_latest(registry), headers=METRICS_HEADERS)

    app = web.Application()
    app.router.add_get("/metrics", metrics)
    app.router.add_get("/healthz", _probe(health.alive))
    app.router.add_get("/readyz", _probe(health.ready))
    return app


def add_process_metrics(registry: CollectorRegistry, role: str) -> None:
    # They would double the number of series.
    disable_created_metrics()  # type: ignore[no-untyped-call]
    build = Gauge("pincite_build_info", "The running build.", ["version", "core", "role"], registry=registry)
    build.labels(pincite.__version__, "compiled" if pincite.is_compiled() else "interpreted", role).set(1)
    ProcessCollector(registry=registry)


def verdict(problem: str | None) -> web.Response:
    return web.Response(text=f"{problem or 'ok'}\n", status=503 if problem else 200)


def _probe(check: Callable[[], str | None]) -> Callable[[web.Request], Awaitable[web.Response]]:
    async def handle(request: web.Request) -> web.Response:
        return verdict(check())

    return handle


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise OSError(f"cannot listen on {host}:{port}: {error.strerror}") from None


def serve_in_thread(app: web.Application, listener: socket.socket) -> None:
    async def serve() -> None:
        runner = web.AppRunner(app, access_log=None, max_line_size=_MAX_URL_BYTES)
        await runner.setup()
        await web.SockSite(runner, listener).start()
        await asyncio.Event().wait()

    threading.Thread(target=lambda: asyncio.run(serve()), name="web", daemon=True).start()
