"""`pincite serve` on one core beside a plain `cite` loop on that core, and its latency at half load. Linux only.

python -m benchmarks.serve [--data DIR] [--rounds N] [--answers N]
"""

import argparse
import asyncio
import gc
import json
import os
import random
import re
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import psutil

from benchmarks.workloads import Writer, chat_events
from pincite import cite, is_compiled
from pincite_streams.system.processes import LOOPBACK, reserve_port, start_child, stop_child

CALLERS = 8
_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


class Caller:
    """Keeps its connections open. A client library would spend more CPU than the server's front does."""

    def __init__(self, port: int) -> None:
        self._port = port
        self._idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    async def post(self, body: bytes) -> None:
        reader, writer = (
            self._idle.pop() if self._idle else await asyncio.open_connection(LOOPBACK, self._port)
        )
        writer.write(
            b"POST /cite HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
        )
        head = await reader.readuntil(b"\r\n\r\n")
        reply = await reader.readexactly(int(_LENGTH.search(head)[1]))
        if not head.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(f"the server refused an answer: {reply.decode()}")
        self._idle.append((reader, writer))

    def close(self) -> None:
        for _, writer in self._idle:
            writer.close()


@contextmanager
def pinned_to(core: int) -> Iterator[None]:
    """Processes that start meanwhile stay on that core."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {core})
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


@contextmanager
def running_server(port: int, core: int) -> Iterator[psutil.Process]:
    """Without a cache, as the loop has none."""
    command = [
        sys.executable,
        "-m",
        "pincite_streams",
        "serve",
        "--port",
        str(port),
        "--set",
        "cache_bytes=0",
    ]
    with TemporaryDirectory() as scratch:
        log = Path(scratch, "log")
        with pinned_to(core):
            server = start_child(command, log)
        try:
            while "listening" not in log.read_text():
                if server.poll() is not None:
                    sys.exit(log.read_text())
                time.sleep(0.1)
            yield psutil.Process(server.pid)
        finally:
            stop_child(server, 30)


def cpu_seconds(server: psutil.Process) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in (server, *server.children()))


def plain_loop(events: list[dict], core: int) -> tuple[float, float]:
    """Answers a second, and answers a CPU-second."""
    with pinned_to(core):
        started, cpu = time.perf_counter(), time.process_time()
        for event in events:
            cite(event)
        return len(events) / (time.perf_counter() - started), len(events) / (time.process_time() - cpu)


async def full_load(caller: Caller, bodies: list[bytes], server: psutil.Process) -> tuple[float, float]:
    waiting = iter(bodies)

    async def call() -> None:
        for body in waiting:
            await caller.post(body)

    cpu, started = cpu_seconds(server), time.perf_counter()
    await asyncio.gather(*(call() for _ in range(CALLERS)))
    return len(bodies) / (time.perf_counter() - started), len(bodies) / (cpu_seconds(server) - cpu)


async def latencies(caller: Caller, bodies: list[bytes], rate: float) -> list[float]:
    """Milliseconds from each request's due time, in random arrivals, so that a stall hides no waiting."""

    async def timed(body: bytes, due: float) -> float:
        await caller.post(body)
        return 1000 * (time.perf_counter() - due)

    gaps, due, calls = random.Random(1), time.perf_counter(), []
    for body in bodies:
        due += gaps.expovariate(rate)
        await asyncio.sleep(due - time.perf_counter())
        calls.append(asyncio.create_task(timed(body, due)))
    return await asyncio.gather(*calls)


async def beside_large(caller: Caller, bodies: list[bytes], rate: float) -> list[float]:
    large = json.dumps(Writer(seed=3).event("large", claims=100, sources=100, sentences=220)).encode()
    small = asyncio.create_task(latencies(caller, bodies, rate))
    for sent in count():
        if small.done():
            print(f"{sent} answers of {len(large) / 1e6:.1f} MB passed, one after another.\n")
            break
        await caller.post(large)
    return small.result()


def spread(values: list[float], form: str) -> str:
    return f"{median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


async def measure(events: list[dict], rounds: int) -> None:
    cores, port = sorted(os.sched_getaffinity(0)), reserve_port()
    bodies = [json.dumps(event).encode() for event in events]
    gc.freeze()
    with running_server(port, cores[0]) as server, pinned_to(cores[-1]), closing(Caller(port)) as caller:
        plain_loop(events[:100], cores[0])
        await full_load(caller, bodies[:100], server)
        pairs = [
            (plain_loop(events, cores[0]), await full_load(caller, bodies, server)) for _ in range(rounds)
        ]
        rate = median(served[0] for _, served in pairs)
        loads = {
            "half load": (rate / 2, await latencies(caller, bodies * 2, rate / 2)),
            "quarter load, beside large answers": (rate / 4, await beside_large(caller, bodies, rate / 4)),
        }
    print("| | `cite` loop | `serve` | Share |\n|---|--:|--:|--:|")
    for column, name in enumerate(("Answers a second", "Answers a CPU-second")):
        plain, served = ([pair[side][column] for pair in pairs] for side in (0, 1))
        shares = [ours / theirs for ours, theirs in zip(served, plain, strict=True)]
        print(f"| {name} | {spread(plain, ',.0f')} | {spread(served, ',.0f')} | {spread(shares, '.2f')} |")
    print("\n| Latency | Answers a second | p50 ms | p99 ms | Worst ms |\n|---|--:|--:|--:|--:|")
    for name, (offered, times) in loads.items():
        p99 = quantiles(times, n=100)[98]
        print(f"| {name} | {offered:,.0f} | {median(times):.1f} | {p99:.1f} | {max(times):.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with ragtruth.jsonl.gz; else generated answers")
    parser.add_argument("--answers", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print(f"The core is {'compiled' if is_compiled() else 'interpreted'}.")
    asyncio.run(measure(list(islice(cycle(chat_events(options.data)), options.answers)), options.rounds))


if __name__ == "__main__":
    main()
