"""The two topics as the first release wrote them. Never regenerate these files.

They hold the answers a0 (whose fingerprints have expired) and a1, and the feedback f0 to f3.
The counts topic also holds a2, which the changelog does not have yet.
"""

import json
from pathlib import Path

import pytest

from pincite_schemas import Limits
from pincite_streams.analytics.own_topics import own_topics
from pincite_streams.kafka.topics import TopicSpec, ensure_topics, max_record_bytes
from tests.support.analytics import Analytics, feedback_event, metrics_event, published_counters, send
from tests.support.processes import wait_until
from tests.support.records import Records, blocking

LEASE = "matters/lease.pdf"


def load(kafka, name, topic):
    spec = TopicSpec(topic, 2, 1, max_record_bytes(Limits()), compacted=name == "changelog")
    blocking(ensure_topics)(kafka, [spec])
    lines = (Path(__file__).parent / "v1" / f"analytics-{name}.jsonl").read_text("utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    for partition in range(2):
        own = [(row["key"], row["value"]) for row in rows if row["partition"] == partition]
        Records(kafka.broker).send(
            topic, [[text and text.encode() for text in pair] for pair in own], partition
        )


@pytest.mark.kafka
def test_counting_goes_on_from_version_1_topics(kafka, topics, tmp_path):
    for name, topic in own_topics(kafka)._asdict().items():
        load(kafka, name, topic)
    repeats = [
        metrics_event("a1", [LEASE, "契約書", "memo"], [LEASE]),
        metrics_event("a2", ["memo"], ["memo"]),
    ]
    send(kafka, topics.metrics, [*repeats, metrics_event("a3", [LEASE, "契約書", "memo"])], partition=0)
    votes = [feedback_event("f1", "helpful", LEASE), feedback_event("f4", "click", LEASE)]
    send(kafka, topics.feedback, votes, partition=0)
    expected = {LEASE: (4, 1, 2, 1, 2), "契約書": (2, 0, 0, 0, 0), "memo": (3, 1, 0, 0, 0)}

    with Analytics(kafka, tmp_path, "--dedupe-window", 10**10).ready() as analytics:
        wait_until(
            lambda: analytics.metric("pincite_document_counts_total", outcome="repeat") == 7, "the repeats"
        )
        wait_until(lambda: published_counters(kafka, topics.document_stats) == expected, "the figures")
