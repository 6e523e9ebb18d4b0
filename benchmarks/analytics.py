"""One analytics process against one worker: each in turn works off a backlog of the same answers.

Every answer has 10 documents, drawn evenly from many, so that few updates of a row can share a write.
"""

import argparse
import json
import random
import tempfile
import time
import uuid
from contextlib import ExitStack
from pathlib import Path

import psutil

from benchmarks.kafka_bench import print_table
from benchmarks.workloads import Writer
from pincite_streams.broker import LocalBroker
from pincite_streams.kafka.topics import topic_names
from pincite_streams.settings import KafkaSettings
from tests.support.analytics import Analytics, expected_counters, published_counters, read, send
from tests.support.processes import kafka_flags, run_pincite, wait_until
from tests.support.workers import Served

DOCUMENTS_PER_ANSWER = 10


def answers(count: int, documents: int) -> list[dict]:
    writer, draw = Writer(seed=3), random.Random(3)
    texts = [writer.event("", claims=6, sources=DOCUMENTS_PER_ANSWER, sentences=3) for _ in range(2000)]
    events = []
    for number in range(count):
        text = texts[number % len(texts)]
        ids = draw.sample(range(documents), DOCUMENTS_PER_ANSWER)
        sources = [
            {**source, "id": f"library/{n}.pdf"} for source, n in zip(text["sources"], ids, strict=True)
        ]
        events.append({**text, "answer_id": f"answer-{number}", "sources": sources})
    return events


def work_off(process: Served, finished) -> tuple[float, float, int]:
    """Seconds and CPU seconds from being ready to having committed everything, and the memory then."""
    wait_until(lambda: process.get("/readyz")[0] == 200, "/readyz", interval=0.01)
    usage = psutil.Process(process.pid)
    started, cpu = time.perf_counter(), sum(usage.cpu_times()[:2])
    wait_until(lambda: finished() and not process.metric("pincite_consumer_lag"), "the backlog", timeout=900)
    return time.perf_counter() - started, sum(usage.cpu_times()[:2]) - cpu, usage.memory_info().rss


def measure(kafka: KafkaSettings, events: list[dict], directory: Path) -> dict[str, tuple[float, float, int]]:
    topics = topic_names(kafka)
    run_pincite("topics", *kafka_flags(kafka)).check_returncode()
    send(kafka, topics.answers, events)
    with Served("worker", kafka, directory / "worker.log") as process:
        worker = work_off(process, lambda: process.metric("pincite_answers_total") >= len(events))

    expected = expected_counters(json.loads(record.value) for record in read(kafka, topics.metrics))
    additions = sum(map(sum, expected.values()))

    def counted_and_served():
        new = process.metric("pincite_document_counts_total", outcome="new")
        return new >= additions and process.get("/lists/never-cited")[0] == 200

    with Analytics(kafka, directory) as process:
        analytics = work_off(process, counted_and_served)
    if published_counters(kafka, topics.document_stats) != expected:
        raise SystemExit("the published figures are wrong")
    return {"worker": worker, "analytics": analytics}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=30_000)
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--broker", help="HOST:PORT of a running broker; by default a local one is started")
    options = parser.parse_args()
    with ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        broker = options.broker or stack.enter_context(LocalBroker(directory / "kafka")).address
        kafka = KafkaSettings(broker=broker, topic_prefix=f"bench-{uuid.uuid4().hex[:8]}")
        results = measure(kafka, answers(options.answers, options.documents), directory)

    print(f"{options.answers:,} answers over {options.documents:,} documents, {kafka.partitions} partitions")
    rows = [
        [name, f"{options.answers / seconds:,.0f}", f"{1000 * cpu / options.answers:.2f}", f"{memory >> 20}"]
        for name, (seconds, cpu, memory) in results.items()
    ]
    print_table(["Process", "Answers a second", "CPU ms an answer", "Memory, MiB"], rows)
    print(f"Analytics runs at {results['worker'][0] / results['analytics'][0]:.2f} times the worker's rate.")


if __name__ == "__main__":
    main()
