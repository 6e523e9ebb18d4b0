"""Keeps what the topics held, for the checker, through their deletion and in a fraction of the memory."""

import json
from collections import defaultdict
from hashlib import blake2b
from typing import NamedTuple


class Kept(NamedTuple):
    topic: str
    partition: int
    offset: int
    value: bytes | None


class Archive:
    """Each answers topic of one name gets a number, since their offsets repeat."""

    def __init__(self, records, topics):
        self._records, self._topics = records, topics
        self._positions = defaultdict(dict)
        self._generation = 0
        self.inputs, self.citations, self.metrics, self.audited, self.dead_letters = [], [], [], [], []

    def collect(self):
        """Read what is new. Call it when the workers and the audit have caught up."""
        topics, source = self._topics, f"answers#{self._generation}"
        for topic, kept, shorten in (
            (topics.answers, self.inputs, lambda value: value),
            (topics.citations, self.citations, _id_and_digest),
            (topics.metrics, self.metrics, _id_and_digest),
            (topics.audited, self.audited, _id_and_digest),
            (topics.dead_letter, self.dead_letters, lambda value: _from_source(value, source)),
        ):
            for record in self._records.read(topic, self._positions[topic]):
                kept.append(Kept(source, record.partition, record.offset, shorten(record.value)))
                self._positions[topic][record.partition] = record.offset + 1

    def forget(self, topic):
        """Before the topic is deleted."""
        self.collect()
        del self._positions[topic]
        self._generation += topic == self._topics.answers


def _id_and_digest(value):
    digest = blake2b(value, digest_size=8).hexdigest()
    return json.dumps({"answer_id": json.loads(value)["answer_id"], "digest": digest}).encode()


def _from_source(value, source):
    letter = json.loads(value)
    return json.dumps(letter | {"origin": letter["origin"] | {"topic": source}}).encode()
