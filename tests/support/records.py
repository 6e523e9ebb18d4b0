"""Plain Kafka operations for tests that are not async. Nothing here knows pincite's events."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import wraps

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewPartitions, NewTopic, RecordsToDelete
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import (
    GroupCoordinatorNotAvailableError,
    GroupLoadInProgressError,
    NotCoordinatorForGroupError,
)

MAX_RECORD_BYTES = 16 * 1024 * 1024


def blocking(function):
    @wraps(function)
    def run(*arguments, **options):
        # A browser test's own thread has a loop running already.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, asyncio.wait_for(function(*arguments, **options), 300)).result()

    return run


class Records:
    """One cluster's records, offsets and topic settings."""

    def __init__(self, broker):
        self.servers = broker.split(",")

    def producer(self, **options):
        options = {
            "acks": "all",
            "max_request_size": MAX_RECORD_BYTES,
            "max_batch_size": 256 * 1024,
        } | options
        return AIOKafkaProducer(bootstrap_servers=self.servers, **options)

    def consumer(self, **options):
        return AIOKafkaConsumer(bootstrap_servers=self.servers, fetch_max_wait_ms=50, **options)

    @asynccontextmanager
    async def admin(self):
        admin = AIOKafkaAdminClient(bootstrap_servers=self.servers, request_timeout_ms=10_000)
        try:
            await admin.start()
            yield admin
        finally:
            await admin.close()

    @blocking
    async def send(self, topic, records, partition=None, headers=None, **options):
        """Send (key, value) pairs."""
        async with self.producer(**options) as producer:
            await asyncio.gather(
                *[await producer.send(topic, value, key, partition, None, headers) for key, value in records]
            )

    @blocking
    async def send_in_transactions(self, topic, transactions):
        """Send each (records, commit) pair as one transaction, which is aborted unless `commit`."""
        async with self.producer(transactional_id=topic) as producer:
            for records, commit in transactions:
                await producer.begin_transaction()
                await asyncio.gather(*[await producer.send(topic, value, key) for key, value in records])
                await (producer.commit_transaction() if commit else producer.abort_transaction())

    @blocking
    async def read(self, topic, starts=None):
        """Every committed record that the topic holds now, or from the offsets in `starts` on."""
        async with self.consumer(isolation_level="read_committed", auto_offset_reset="earliest") as consumer:
            ends = await self.assign(consumer, topic)
            for partition, offset in (starts or {}).items():
                consumer.seek(TopicPartition(topic, partition), offset)
            records = []
            while [tp for tp, end in ends.items() if await consumer.position(tp) < end]:
                for batch in (await consumer.getmany(timeout_ms=100)).values():
                    records += batch
            return records

    async def assign(self, consumer, topic):
        """Give the consumer every partition of the topic, and return their end offsets."""
        async with self.admin() as admin:
            [layout] = await admin.describe_topics([topic])
        partitions = [TopicPartition(topic, partition["partition"]) for partition in layout["partitions"]]
        consumer.assign(partitions)
        return await consumer.end_offsets(partitions)

    def count(self, topic):
        """The sum of the topic's end offsets."""
        return sum(self.ends(topic).values())

    @blocking
    async def commits(self, group):
        async with self.admin() as admin:
            while True:
                try:
                    return await admin.list_consumer_group_offsets(group)
                except (
                    GroupCoordinatorNotAvailableError,
                    GroupLoadInProgressError,
                    NotCoordinatorForGroupError,
                ):
                    # A new broker makes its topic of offsets when it is first asked.
                    await asyncio.sleep(0.1)

    @blocking
    async def commit(self, group, offsets):
        async with self.consumer(group_id=group, enable_auto_commit=False) as consumer:
            consumer.assign(list(offsets))
            await consumer.commit(offsets)

    def committed(self, group, topic):
        """The sum of the group's committed offsets."""
        return sum(max(0, at.offset) for tp, at in self.commits(group).items() if tp.topic == topic)

    def lag(self, group, topic):
        return self.count(topic) - self.committed(group, topic)

    @blocking
    async def leaders(self, topic):
        async with self.admin() as admin:
            [layout] = await admin.describe_topics([topic])
        return [partition["leader"] for partition in layout["partitions"]]

    @blocking
    async def add_partitions(self, topic, total):
        async with self.admin() as admin:
            await admin.create_partitions({topic: NewPartitions(total)})

    @blocking
    async def exists(self, topic):
        async with self.admin() as admin:
            return topic in await admin.list_topics()

    @blocking
    async def ends(self, topic):
        async with self.consumer() as consumer:
            return {at.partition: end for at, end in (await self.assign(consumer, topic)).items()}

    @blocking
    async def delete(self, topic):
        async with self.admin() as admin:
            await admin.delete_topics([topic])
            while topic in await admin.list_topics():
                await asyncio.sleep(0.05)

    @blocking
    async def create(self, topic, partitions, replicas=1, configs=None):
        """Return once every partition is served."""
        async with self.admin() as admin, self.consumer() as consumer:
            reply = await admin.create_topics([NewTopic(topic, partitions, replicas, topic_configs=configs)])
            assert reply.topic_errors[0][1] == 0, reply.topic_errors
            while topic not in await admin.list_topics():
                await asyncio.sleep(0.05)
            await consumer.end_offsets([TopicPartition(topic, number) for number in range(partitions)])

    def remake(self, topic, partitions, replicas=1, configs=None):
        self.delete(topic)
        self.create(topic, partitions, replicas, configs)

    @blocking
    async def remove_before(self, topic, offsets):
        """What retention does, at once. `offsets` has the new start of some partitions."""
        async with self.admin() as admin:
            await admin.delete_records(
                {TopicPartition(topic, at): RecordsToDelete(offsets[at]) for at in offsets}
            )

    @blocking
    async def configure(self, topic, changes):
        """Change some of a topic's settings, and return once the broker shows them."""
        changes = {name: str(value) for name, value in changes.items()}
        async with self.admin() as admin:
            kept = await _own_settings(admin, topic)
            await admin.alter_configs([ConfigResource(ConfigResourceType.TOPIC, topic, kept | changes)])
            while not changes.items() <= (await _own_settings(admin, topic)).items():
                await asyncio.sleep(0.05)


async def _own_settings(admin, topic):
    set_on_topic = 1
    [response] = await admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, topic)])
    entries = response.to_object()["resources"][0]["config_entries"]
    return {e["config_names"]: e["config_value"] for e in entries if e["config_source"] == set_on_topic}
