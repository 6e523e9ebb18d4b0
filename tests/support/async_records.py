"""Writes and reads topics from async tests, through any listener, as another program would."""

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition

from pincite_streams.kafka.connection import admin_client, connection_options


def answer(answer_id, text="The notice period is 90 days."):
    return {"answer_id": answer_id, "answer": "The notice period is 90 days [1].", "sources": [text]}


async def write_records(kafka, topic, *values, **options):
    """Each record's metadata."""
    async with AIOKafkaProducer(**connection_options(kafka), max_request_size=2**25) as producer:
        return [await producer.send_and_wait(topic, value, **options) for value in values]


async def read_records(kafka, topic):
    """All that the topic holds now."""
    async with admin_client(kafka) as admin:
        [layout] = [found for found in await admin.describe_topics() if found["topic"] == topic]
    partitions = [TopicPartition(topic, found["partition"]) for found in layout["partitions"]]
    records = []
    options = connection_options(kafka) | {"auto_offset_reset": "earliest", "fetch_max_wait_ms": 10}
    async with AIOKafkaConsumer(**options) as consumer:
        consumer.assign(partitions)
        for partition, end in (await consumer.end_offsets(partitions)).items():
            while await consumer.position(partition) < end:
                records.append(await consumer.getone(partition))
    return records


async def list_topics(kafka):
    async with admin_client(kafka) as admin:
        return set(await admin.list_topics())
