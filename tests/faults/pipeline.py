"""A three-node cluster, its workers and analytics, and the faults that can be done to them."""

import asyncio
import shutil
import signal
import time
from contextlib import suppress

from aiokafka.errors import KafkaError

from pincite_schemas import Limits
from pincite_streams.kafka.topics import ensure_topics, topic_names, topic_specs
from pincite_streams.settings import KafkaSettings
from tests.support.processes import wait_until
from tests.support.records import Records
from tests.support.workers import ACCEPT_SENDS, REFUSE_SENDS, SESSION_SECONDS, Served

# Smaller than pincite's default, so that an output can be too large for it.
CITATION_BYTES = 8_000
PATIENCE_SECONDS = 400


class Pipeline:
    """Like an orchestrator, it restarts any process that has ended, whenever it waits."""

    def __init__(self, nodes, directory, random):
        self.nodes = nodes
        self.random = random
        self.restarts = 0
        broker = ",".join(node.address for node in nodes)
        self.kafka = KafkaSettings(broker=broker, topic_prefix="faults", partitions=4, replication_factor=3)
        self.topics = topic_names(self.kafka)
        self.records = Records(broker)
        self._directory = directory
        self._started = 0
        self._partitions = self.kafka.partitions
        self.workers, self.analytics = [], []

    def __enter__(self):
        asyncio.run(ensure_topics(self.kafka, topic_specs(self.kafka, Limits())))
        self.records.configure(self.topics.citations, {"max.message.bytes": CITATION_BYTES})
        self.workers = [self._start("worker"), self._start("worker")]
        self.analytics = [self._start("analytics")]
        return self

    def __exit__(self, *_):
        for process in self.workers + self.analytics:
            process.kill()

    def _start(self, command):
        self._started += 1
        data = ["--data-dir", self._directory / "analytics"] if command == "analytics" else []
        log = self._directory / f"{command}-{self._started}.log"
        return Served(command, self.kafka, log, "--replication-factor", 3, *data)

    def wait(self, condition, what, interval=0.25):
        def supervised():
            for command, processes in (("worker", self.workers), ("analytics", self.analytics)):
                for at, process in enumerate(processes):
                    if process.poll() is not None:
                        processes[at] = self._start(command)
                        self.restarts += 1
            with suppress(KafkaError):
                return condition()

        return wait_until(supervised, what, PATIENCE_SECONDS, interval)

    def wait_until_caught_up(self):
        self.wait(lambda: self.records.lag("faults.worker", self.topics.answers) == 0, "no lag")
        self.wait(lambda: all(worker.get("/readyz")[0] == 200 for worker in self.workers), "ready workers")

    def _any_worker(self):
        return self.random.choice(self.workers)

    def kill_a_worker(self):
        self._any_worker().kill()

    def terminate_a_worker(self):
        assert self._any_worker().stop() == 0

    def pause_a_worker_past_its_session(self):
        worker = self._any_worker()
        worker.send_signal(signal.SIGSTOP)
        time.sleep(SESSION_SECONDS + 2)
        worker.send_signal(signal.SIGCONT)

    def add_a_worker_then_remove_one(self):
        self.workers.append(self._start("worker"))
        self.wait(lambda: self.workers[-1].get("/readyz")[0] == 200, "the new worker")
        assert self.workers.pop(0).stop() == 0

    def kill_a_worker_in_a_rebalance(self):
        leaving, staying = self.workers
        assert leaving.stop() == 0
        time.sleep(self.random.uniform(0, 1.2))
        staying.kill()

    def add_partitions(self):
        self._partitions += 1
        self.records.add_partitions(self.topics.answers, self._partitions)

    def kill_a_leader(self):
        """The workers must catch up on the two nodes that are left."""
        node = self.nodes[self.random.choice(self.records.leaders(self.topics.citations)) - 1]
        node.kill()
        self.wait_until_caught_up()
        node.start()

    def restart_every_broker(self):
        for node in self.nodes:
            node.kill()
        for node in self.nodes:
            node.launch()
        for node in self.nodes:
            node.wait_until_ready()

    def refuse_sends(self):
        topic, before = self.random.choice([self.topics.citations, self.topics.metrics]), self.restarts
        self.records.configure(topic, REFUSE_SENDS)
        self.wait(
            lambda: self.restarts > before or self.records.lag("faults.worker", self.topics.answers) == 0,
            "a refusal",
        )
        self.records.configure(topic, ACCEPT_SENDS)

    def kill_analytics(self):
        self.analytics[0].kill()

    def kill_analytics_and_lose_its_disk(self):
        self.kill_analytics()
        shutil.rmtree(self._directory / "analytics", ignore_errors=True)


FAULTS = (
    Pipeline.kill_a_worker,
    Pipeline.terminate_a_worker,
    Pipeline.pause_a_worker_past_its_session,
    Pipeline.add_a_worker_then_remove_one,
    Pipeline.kill_a_worker_in_a_rebalance,
    Pipeline.add_partitions,
    Pipeline.kill_a_leader,
    Pipeline.restart_every_broker,
    Pipeline.refuse_sends,
    Pipeline.kill_analytics,
    Pipeline.kill_analytics_and_lose_its_disk,
)
