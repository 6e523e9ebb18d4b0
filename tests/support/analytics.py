"""Runs `pincite analytics`, sends it events, and counts them without any of its code."""

import asyncio
import json
import urllib.error
import urllib.request
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple
from urllib.parse import quote

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition

from tests.support.processes import free_port, kafka_flags, wait_until

COUNTERS = ("retrieved_count", "cited_count", "clicked_count", "feedback_positive", "feedback_negative")
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Reply(NamedTuple):
    status: int
    headers: dict
    text: str

    @property
    def json(self):
        return json.loads(self.text)


def http(url, body=None, headers=None):
    """GET, or POST a body of bytes or JSON."""
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    try:
        response = _DIRECT.open(urllib.request.Request(url, data, headers or {}), timeout=60)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return Reply(response.status, dict(response.headers), response.read().decode())


def metric(url, series):
    """The sum of the samples whose line starts like this."""
    lines = http(f"{url}/metrics").text.splitlines()
    return sum(float(line.rpartition(" ")[2]) for line in lines if line.startswith(series))


def wait_until_ready(process, url, interval=0.1):
    def ready():
        assert process.poll() is None, process.output
        try:
            return http(f"{url}/readyz").status == 200
        except OSError:
            return False

    wait_until(ready, f"{url}/readyz", interval=interval)


class Analytics:
    """One process. The broker's least session timeout lets the others soon notice its death."""

    def __init__(self, spawn, kafka, data_dir, *flags, env=None):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        options = ["--port", self.port, "--data-dir", data_dir, "--session-timeout", 6, *flags]
        self.process = spawn("analytics", *kafka_flags(kafka), *options, env=env)

    def ready(self):
        wait_until_ready(self.process, self.url)
        return self

    def get(self, path, headers=None):
        return http(self.url + path, headers=headers)

    def post(self, path, body, headers=None):
        return http(self.url + path, body, headers)

    def counters(self, document_id, headers=None):
        reply = self.get(f"/documents/{quote(document_id)}", headers)
        return counters(reply.json) if reply.status == 200 else None

    def metric(self, series):
        return metric(self.url, series)


def counters(stats):
    return tuple(stats[name] for name in COUNTERS)


def metrics_event(answer_id, retrieved, cited=()):
    return {
        "answer_id": answer_id,
        "timings": {"align_seconds": 0.001},
        "status_counts": {},
        "verdict_counts": {},
        "documents_retrieved": list(retrieved),
        "documents_cited": list(cited),
    }


def feedback_event(event_id, kind, document_id):
    return {"event_id": event_id, "type": kind, "document_id": document_id}


def expected_counters(metrics, feedback=()):
    ids = defaultdict(lambda: [set() for _ in COUNTERS])
    for event in metrics:
        for column, field in enumerate(("documents_retrieved", "documents_cited")):
            for document in event[field]:
                ids[document][column].add(event["answer_id"])
    for event in feedback:
        ids[event["document_id"]][{"click": 2, "helpful": 3}.get(event["type"], 4)].add(event["event_id"])
    return {document: tuple(map(len, columns)) for document, columns in ids.items()}


def run(coroutine):
    """In a thread, because Playwright keeps an event loop running in this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()


def send(kafka, topic, values, key=None, partition=None):
    """Values are JSON, bytes or None. Without a key or partition they land anywhere."""
    encoded = [json.dumps(value).encode() if isinstance(value, dict) else value for value in values]
    send_records(kafka, topic, [(partition, key, value) for value in encoded])


def send_records(kafka, topic, records):
    async def produce():
        async with AIOKafkaProducer(bootstrap_servers=kafka.broker) as producer:
            sends = [await producer.send(topic, value, key, partition) for partition, key, value in records]
            await asyncio.gather(*sends)

    run(produce())


def read(kafka, topic):
    """All that the topic holds now, in order within each partition."""

    async def consume():
        async with AIOKafkaConsumer(
            topic, bootstrap_servers=kafka.broker, auto_offset_reset="earliest", fetch_max_wait_ms=10
        ) as consumer:
            partitions = [TopicPartition(topic, number) for number in consumer.partitions_for_topic(topic)]
            records = []
            for partition, end in (await consumer.end_offsets(partitions)).items():
                while await consumer.position(partition) < end:
                    records += (await consumer.getmany(partition, timeout_ms=100)).get(partition, [])
            return records

    return run(consume())


def compacted(kafka, topic):
    """Each key's last value, as compaction leaves it."""
    last = {record.key: record.value for record in read(kafka, topic)}
    return {key: value for key, value in last.items() if value is not None}


def published_counters(kafka, topic):
    return {key.decode(): counters(json.loads(value)) for key, value in compacted(kafka, topic).items()}
