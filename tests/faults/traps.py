"""Tries each known trap of stock Faust on Apache Kafka, and prints what happened.

It tests Faust and not pincite, so it is no part of the test run: `python -m tests.faults.traps [NAME...]`.
"""

import asyncio
import logging
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from pincite_schemas import Limits
from pincite_streams.broker import LocalBroker
from pincite_streams.kafka.topics import ensure_topics, topic_names, topic_specs
from pincite_streams.settings import KafkaSettings
from pincite_streams.system.processes import start_child, stop_child
from tests.support.processes import wait_until
from tests.support.records import Records
from tests.support.workers import REFUSE_SENDS

# Ten commit intervals. A trap shows as something that does not happen, so there is nothing to wait on.
QUIET_SECONDS = 5


class Trial:
    """Stock Faust processes on topics of their own."""

    def __init__(self, broker, directory):
        self.prefix = f"trap-{uuid.uuid4().hex[:8]}"
        kafka = KafkaSettings(broker=broker, topic_prefix=self.prefix, partitions=2)
        asyncio.run(ensure_topics(kafka, topic_specs(kafka, Limits())))
        self.input, self.output = topic_names(kafka).answers, topic_names(kafka).citations
        self.records = Records(broker)
        self.children, self._arguments = [], [broker, self.prefix, directory]
        self._directory = directory

    def start(self, shape, awaited="Worker ready"):
        self.log = self._directory / f"{self.prefix}-{len(self.children)}.log"
        command = [sys.executable, "-m", "tests.faults.stock_faust", shape, *self._arguments]
        self.children.append(start_child(command, self.log))
        wait_until(lambda: awaited in self.log.read_text(), f"{awaited} in {self.log}")
        return self.children[-1]

    def send(self, count, partition=0, first=0):
        self.records.send(
            self.input, [(b"%d" % n, b"%d" % n) for n in range(first, first + count)], partition
        )

    def outcome(self):
        """Once nothing moves any more."""
        before = None
        while before != (before := (self.committed(), self.records.count(self.output))):
            time.sleep(QUIET_SECONDS)
        keys = [record.key for record in self.records.read(self.output)]
        sent = self.records.count(self.input)
        out = len(set(keys))
        return f"{sent} offsets in, {before[0]} committed, {out} out, {len(keys) - out} repeats"

    def committed(self):
        return self.records.committed(self.prefix, self.input)


def twenty_records(shape):
    def trap(trial):
        trial.send(20)
        trial.start(shape)
        return trial.outcome()

    return trap


def refused_batch(trial):
    trial.records.configure(trial.output, REFUSE_SENDS)
    trial.send(500)
    trial.start("relay")
    return trial.outcome()


def undecodable(trial):
    trial.records.send(trial.input, [(b"1", b"1"), (b"2", b"{"), (b"3", b"3")], 0)
    trial.start("undecodable")
    return trial.outcome()


def transactions(trial):
    trial.records.send_in_transactions(trial.input, [([(b"%d" % n, b"x")], n % 2) for n in range(200)])
    trial.start("relay")
    time.sleep(QUIET_SECONDS)
    out = trial.records.count(trial.output)
    return f"400 offsets, 100 not aborted; after {QUIET_SECONDS} s {trial.committed()} committed, {out} out"


def rebalances(shape):
    def trap(trial):
        trial.send(3000, partition=None)
        first = trial.start(shape)
        trial.start(shape)
        stop_child(first, 60)
        trial.start(shape)
        return trial.outcome()

    return trap


def rebalance_before_any_commit(trial):
    trial.send(3000, partition=None)
    trial.start("counting", awaited="Executing _on_partitions_assigned")
    trial.start("counting", awaited="Starting")
    trial.start("counting")
    return trial.outcome()


def counts_after_kills(trial):
    trial.send(3000)
    for _ in range(2):
        child, before = trial.start("counting"), trial.records.count(trial.output)
        wait_until(lambda before=before: trial.records.count(trial.output) > before + 300, "work")
        child.kill()
    trial.start("counting")
    outcome = trial.outcome()
    counted = max(int(record.value.split()[1]) for record in trial.records.read(trial.output))
    return f"{outcome}; the table counts {counted}"


def exactly_once(trial):
    trial.send(20)
    trial.start("exactly_once")
    outcome = trial.outcome()
    # Each transaction leaves a marker, which takes an offset.
    return f"{outcome}; {trial.records.count(trial.output) - 20} transaction markers among the outputs"


def fatal_group_error(trial):
    child = trial.start("short_session", awaited="InvalidSessionTimeout")
    time.sleep(2 * QUIET_SECONDS)
    return "alive and idle" if child.poll() is None else f"ended with {child.poll()}"


def blocked(value):
    def trap(trial):
        trial.start("blocking")
        trial.records.send(trial.input, [(b"1", value)], 0)
        wait_until(lambda: trial.records.count(trial.output), "the output")
        time.sleep(QUIET_SECONDS)
        return f"{trial.log.read_text().count('Worker ready') - 1} rebalances after 10 s in a session of 6 s"

    return trap


def backlog_memory(trial):
    process = psutil.Process(trial.start("stuck").pid)
    before = process.memory_info().rss
    trial.records.send(
        trial.input, ((b"%d" % n, b"x" * 900_000) for n in range(400)), compression_type="zstd"
    )
    time.sleep(2 * QUIET_SECONDS)
    return f"a backlog of 360 MB added {(process.memory_info().rss - before) / 1e6:.0f} MB"


def sigterm(trial):
    trial.send(3000)
    child = trial.start("slow")
    wait_until(lambda: trial.records.count(trial.output) > 100, "work")
    started = time.monotonic()
    return f"exit {stop_child(child, 60)} after {time.monotonic() - started:.1f} s; {trial.outcome()}"


TRAPS = {
    "refused-batch": refused_batch,
    "agent-raises": twenty_records("raising"),
    "output-too-large": twenty_records("awaited"),
    "crashing-supervisor": twenty_records("crashing_supervisor"),
    "raise-in-take": twenty_records("raising_in_take"),
    "concurrency": twenty_records("concurrent"),
    "raise-in-noack-take": twenty_records("raising_without_acks"),
    "undecodable": undecodable,
    "transactions": transactions,
    "rebalances": rebalances("slow"),
    "rebalances-with-table": rebalances("counting"),
    "rebalance-before-commit": rebalance_before_any_commit,
    "fatal-group-error": fatal_group_error,
    "exactly-once": exactly_once,
    "counts-after-kills": counts_after_kills,
    "table-in-take": twenty_records("counting_in_take"),
    "blocked-loop": blocked(b"release"),
    "held-gil": blocked(b"hold"),
    "backlog-memory": backlog_memory,
    "sigterm": sigterm,
}


def main():
    logging.disable(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch, LocalBroker(Path(scratch)) as broker:

        def attempt(name):
            trial = Trial(broker.address, Path(scratch))
            try:
                return f"{name:26}{TRAPS[name](trial)}"
            except AssertionError as error:
                return f"{name:26}{error}"
            finally:
                for child in trial.children:
                    child.kill()

        with ThreadPoolExecutor(3) as threads:
            for line in threads.map(attempt, sys.argv[1:] or TRAPS):
                print(line, flush=True)


if __name__ == "__main__":
    main()
