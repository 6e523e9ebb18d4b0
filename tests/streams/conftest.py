import json

import pytest

from pincite_streams.kafka.topics import topic_names
from tests.faults.checker import check_delivery
from tests.support.analytics import Analytics
from tests.support.processes import wait_until
from tests.support.records import Records
from tests.support.workers import Served


class Stream:
    """One topic prefix, and the workers that a test starts on it."""

    def __init__(self, kafka, directory):
        self.kafka = kafka
        self.topics = topic_names(kafka)
        self.records = Records(kafka.broker)
        self.group = f"{kafka.topic_prefix}.worker"
        self.workers = []
        self._directory = directory

    def start(self, *flags):
        log = self._directory / f"worker-{len(self.workers)}.log"
        self.workers.append(Served("worker", self.kafka, log, "--commit-interval", 0.25, *flags))
        return self.workers[-1]

    def send(self, records, **options):
        self.records.send(self.topics.answers, records, **options)

    def lag(self):
        return self.records.lag(self.group, self.topics.answers)

    def cited(self):
        return self.records.count(self.topics.citations)

    def dead_letters(self):
        return [json.loads(record.value) for record in self.records.read(self.topics.dead_letter)]

    def settle(self):
        """Wait until all is committed, have the checker compare the topics, and return its findings."""
        wait_until(lambda: self.lag() == 0, "no lag", interval=0.25)
        names = (self.topics.answers, self.topics.citations, self.topics.metrics, self.topics.dead_letter)
        findings = check_delivery(*map(self.records.read, names))
        assert findings.faults == []
        return findings


@pytest.fixture
def stream_on(tmp_path):
    """Makes a `Stream` for Kafka settings, and ends its workers with the test."""
    made = []

    def make(kafka):
        made.append(Stream(kafka, tmp_path))
        return made[-1]

    yield make
    for worker in (worker for stream in made for worker in stream.workers):
        worker.kill()
        print(f"--- {worker.log.name}\n{worker.output[-4000:]}")


@pytest.fixture
def stream(stream_on, kafka, topics):
    return stream_on(kafka)


@pytest.fixture
def start_analytics(tmp_path):
    """Starts analytics processes, and ends them with the test."""
    started = []

    def start(kafka, *flags, data="data"):
        started.append(Analytics(kafka, tmp_path, *flags, data=data))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        print(f"--- {process.log.name}\n{process.output[-4000:]}")
