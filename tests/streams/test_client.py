import asyncio
import base64
import json
import random
from contextlib import aclosing

import pytest
from aiokafka.admin import NewPartitions
from aiokafka.protocol.offset import OffsetRequest

from pincite import cite
from pincite_schemas import AnswerEvent, FeedbackEvent, InvalidEventError, Limits, encode
from pincite_streams import BrokerUnreachableError, Client, KafkaSettings
from pincite_streams.kafka.connection import admin_client
from pincite_streams.kafka.topics import TopicSpec, create_missing_topics
from tests.support.async_records import answer, list_topics, read_records, write_records

pytestmark = pytest.mark.kafka


def noise(length):
    """Text that compression hardly shrinks."""
    return base64.b64encode(random.Random(0).randbytes(length))[:length].decode()


def citation(answer_id):
    return encode(cite(answer(answer_id)))


async def test_events_are_keyed_and_confirmed(kafka):
    async with Client(kafka) as client:
        origin = await client.send_answer(AnswerEvent(answer_id="ä", answer="Yes.", sources=["Yes."]))
        vote = await client.send_feedback(FeedbackEvent(event_id="e", type="click", document_id="a/b"))
        [record] = await read_records(kafka, f"{kafka.topic_prefix}.answers")
    assert (record.partition, record.offset, record.key) == (origin.partition, origin.offset, "ä".encode())
    assert json.loads(record.value)["sources"] == ["Yes."]
    assert [record.key for record in await read_records(kafka, vote.topic)] == [b"a/b"]


async def test_settings_come_from_the_environment(kafka, monkeypatch):
    monkeypatch.setenv("PINCITE_TOPIC_PREFIX", kafka.topic_prefix)
    async with Client(kafka.broker) as client:
        assert (await client.send_answer(answer("a"))).topic == f"{kafka.topic_prefix}.answers"


async def test_overlapping_sends_keep_their_order(kafka):
    texts = [f"{number} {noise(number % 7 * 20_000)}" for number in range(100)]
    async with Client(kafka) as client:
        origins = await asyncio.gather(*(client.send_answer(answer("same", text)) for text in texts))
    assert [origin.offset for origin in origins] == list(range(100))


async def test_an_event_at_the_size_limit_is_carried_and_a_larger_one_refused(kafka):
    limit = Limits().max_event_bytes
    room = limit - len(encode(AnswerEvent(**answer("big", ""))))
    async with Client(kafka) as client:
        origin = await client.send_answer(answer("big", noise(room)))
        with pytest.raises(InvalidEventError, match="max_event_bytes"):
            await client.send_answer(answer("big", noise(room + 1)))
        with pytest.raises(InvalidEventError, match="type"):
            await client.send_feedback({"event_id": "e", "type": "shrug", "document_id": "d"})
    assert [len(record.value) for record in await read_records(kafka, origin.topic)] == [limit]


async def test_a_citation_event_at_the_size_limit_is_read(kafka, topics):
    padded = json.loads(citation("large")) | {"padding": noise(Limits().max_event_bytes)}
    await write_records(kafka, topics.citations, json.dumps(padded).encode())
    async with Client(kafka) as client:
        assert (await anext(client.citations())).answer_id == "large"


async def test_a_record_that_the_topic_refuses_spoils_no_other(kafka):
    topic = f"{kafka.topic_prefix}.answers"
    await create_missing_topics(kafka, [TopicSpec(topic, 1, None, 500_000)])
    answers = [answer(str(number), noise(800_000 if number in (2, 4) else 10)) for number in range(7)]
    async with Client(kafka) as client:
        outcomes = await asyncio.gather(*map(client.send_answer, answers), return_exceptions=True)
    assert [n for n, outcome in enumerate(outcomes) if isinstance(outcome, InvalidEventError)] == [2, 4]
    assert sorted(record.key for record in await read_records(kafka, topic)) == [b"0", b"1", b"3", b"5", b"6"]


async def test_a_group_resumes_at_the_event_that_it_did_not_finish(kafka, topics):
    await write_records(
        kafka, topics.citations, citation("a"), b"junk", citation("b"), citation("c"), partition=0
    )
    group = f"{kafka.topic_prefix}.reader"
    with pytest.raises(LookupError):
        async with Client(kafka) as client:
            async for cited in client.citations(group=group):
                if cited.answer_id == "b":
                    raise LookupError
    async with Client(kafka) as client, aclosing(client.citations(group=group)) as citations:
        assert [(await anext(citations)).answer_id for _ in "bc"] == ["b", "c"]


async def test_a_reader_waits_for_its_topic_and_ends_with_the_client(kafka):
    topic, seen = f"{kafka.topic_prefix}.citations", asyncio.Queue()

    async def read(client):
        async for cited in client.citations():
            seen.put_nowait(cited.answer_id)

    async with Client(kafka) as client:
        reading = asyncio.create_task(read(client))
        assert topic not in await list_topics(kafka)
        await create_missing_topics(kafka, [TopicSpec(topic, 1, None, 10**6)])
        await write_records(kafka, topic, citation("first"))
        assert await seen.get() == "first"
        async with admin_client(kafka) as admin:
            await admin.create_partitions({topic: NewPartitions(2)})
            while len((await admin.describe_topics([topic]))[0]["partitions"]) < 2:
                await asyncio.sleep(0.1)
        await write_records(kafka, topic, citation("in a new partition"), partition=1)
        assert await seen.get() == "in a new partition"
    await reading
    assert seen.empty()


async def test_a_lost_broker_is_reported_and_the_client_recovers(own_broker, caplog):
    kafka = KafkaSettings(broker=own_broker.address, partitions=1, connect_timeout=3)
    async with Client(kafka, timeout=3) as impatient, Client(kafka) as client:
        await client.send_answer(answer("before"))
        await impatient.send_answer(answer("before"))
        await write_records(kafka, "pincite.citations", citation("before"), partition=0)
        citations = client.citations()
        await anext(citations)
        reading = asyncio.ensure_future(anext(citations))
        own_broker.stop()
        with pytest.raises(BrokerUnreachableError, match="did not confirm"):
            await impatient.send_answer(answer("during"))
        await impatient.stop()
        while "still trying, but cannot reach Kafka" not in caplog.text:
            assert not reading.done()
            await asyncio.sleep(0.1)
        own_broker.start()
        await client.send_answer(answer("after"))
        await write_records(kafka, "pincite.citations", citation("after"))
        assert (await reading).answer_id == "after"
    keys = [record.key for record in await read_records(kafka, "pincite.answers")]
    assert keys == [b"before", b"before", b"after"]


async def test_a_new_topic_is_served_as_soon_as_it_is_created(kafka):
    """So many partitions keep the broker opening logs for a while after it lists them."""
    topic, numbers = f"{kafka.topic_prefix}.wide", range(200)
    async with admin_client(kafka) as admin:
        await create_missing_topics(kafka, [TopicSpec(topic, len(numbers), 1, 2**20)])
        request = OffsetRequest(-1, 0, [(topic, [(number, -1) for number in numbers])])
        [(_, partitions)] = (await admin._send_request(request)).topics
        await admin.delete_topics([topic])
    assert [code for _, code, *_ in partitions] == [0] * len(numbers)
