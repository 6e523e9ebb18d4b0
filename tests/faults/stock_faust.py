"""Faust with no override, in the shapes that traps.py puts to the test. The argument names the shape."""

import asyncio
import ctypes
import os
import sys
import time
from pathlib import Path

import faust
from mode import CrashingSupervisor

OPTIONS = {
    "crashing_supervisor": {"agent_supervisor": CrashingSupervisor},
    "exactly_once": {"processing_guarantee": "exactly_once"},
    "short_session": {"broker_session_timeout": 1, "broker_heartbeat_interval": 0.3},
}
BAD = b"5"


def build(shape, broker, prefix, directory):
    options = {"broker_session_timeout": 6, "broker_heartbeat_interval": 1, **OPTIONS.get(shape, {})}
    app = faust.App(
        prefix,
        broker=f"kafka://{broker}",
        key_serializer="raw",
        value_serializer="json" if shape == "undecodable" else "raw",
        broker_commit_interval=0.5,
        topic_partitions=2,
        table_standby_replicas=0,
        topic_disable_leader=True,
        web_enabled=False,
        datadir=directory / f"{prefix}-{os.getpid()}",
        **options,
    )
    app.in_worker = True
    out = app.topic(f"{prefix}.citations", value_serializer="raw")
    table = app.Table("counts", default=int, value_type=int) if shape in TABLE_SHAPES else None
    agent = AGENTS.get(shape, relay)

    @app.agent(app.topic(f"{prefix}.answers"), concurrency=4 if shape == "concurrent" else 1)
    async def run(stream):
        await agent(stream, out, table)

    return app


async def relay(stream, out, table):
    async for key, _ in stream.items():
        await out.send(key=key, value=key)


async def awaited(stream, out, table):
    async for key, _ in stream.items():
        await (await out.send(key=key, value=key * 2_000_000 if key == BAD else key))


async def raising(stream, out, table):
    async for key, _ in stream.items():
        assert key != BAD
        await out.send(key=key, value=key)


async def raising_in_take(stream, out, table):
    async for values in stream.take(10, within=1):
        for value in values:
            assert value != BAD
            await out.send(key=value, value=value)


async def raising_without_acks(stream, out, table):
    async for events in stream.noack_take(5, within=1):
        for event in events:
            assert event.key != BAD
            await out.send(key=event.key, value=event.key)
            await stream.ack(event)


async def first_is_slow(stream, out, table):
    async for key, _ in stream.items():
        await asyncio.sleep(3600 if key == b"0" else 0)
        await out.send(key=key, value=key)


async def counting(stream, out, table):
    async for event in stream.events():
        time.sleep(0.005)
        name = str(event.message.partition)
        table[name] += 1
        await out.send(key=event.key, value=f"{name} {table[name]}".encode())


async def counting_in_take(stream, out, table):
    async for _ in stream.take(10, within=1):
        table["all"] += 1


async def slow(stream, out, table):
    async for key, _ in stream.items():
        time.sleep(0.005)
        await out.send(key=key, value=key)


async def blocking(stream, out, table):
    """Sleeps in C for longer than the session, with or without the GIL as the record says."""
    async for key, value in stream.items():
        (ctypes.PyDLL if value == b"hold" else ctypes.CDLL)(None).sleep(10)
        await out.send(key=key, value=key)


async def stuck(stream, out, table):
    async for _ in stream:
        await asyncio.sleep(3600)


AGENTS = {
    **{agent.__name__: agent for agent in (awaited, raising, raising_in_take, raising_without_acks, slow)},
    **{agent.__name__: agent for agent in (counting, counting_in_take, blocking, stuck)},
    "crashing_supervisor": raising,
    "concurrent": first_is_slow,
    "exactly_once": counting,
}
TABLE_SHAPES = ("counting", "counting_in_take", "exactly_once")

if __name__ == "__main__":
    asyncio.set_event_loop(loop := asyncio.new_event_loop())
    app = build(*sys.argv[1:4], Path(sys.argv[4]))
    faust.Worker(
        app, loop=loop, loglevel="info", quiet=True, redirect_stdouts=False
    ).execute_from_commandline()
