"""`Client.citations` under a slow caller, retention, and a topic that is made again."""

import asyncio
import time
from contextlib import aclosing

import pytest

from pincite import cite
from pincite_schemas import encode
from pincite_streams import Client
from tests.support.async_records import answer
from tests.support.records import Records

pytestmark = pytest.mark.kafka


class Citations:
    """The topic, as its operator and its writer see it."""

    def __init__(self, kafka, topic):
        self.topic, self.group, self.records = topic, f"{kafka.topic_prefix}.reader", Records(kafka.broker)

    async def write(self, numbers, partition=0):
        events = [(None, encode(cite(answer(str(number))))) for number in numbers]
        await asyncio.to_thread(self.records.send, self.topic, events, partition)

    async def committed(self):
        return await asyncio.to_thread(self.records.committed, self.group, self.topic)

    async def wait_for_commit(self, offset):
        async with asyncio.timeout(60):
            while await self.committed() < offset:
                await asyncio.sleep(0.1)


@pytest.fixture
def citations(kafka, topics):
    return Citations(kafka, topics.citations)


async def take(events, count):
    async with asyncio.timeout(60):
        return [int((await anext(events)).answer_id) for _ in range(count)]


async def test_handled_events_are_committed_while_the_caller_holds_the_next(kafka, citations):
    await citations.write(range(10))
    async with Client(kafka) as client, aclosing(client.citations(group=citations.group)) as events:
        await take(events, 4)
        await citations.wait_for_commit(3)
        await asyncio.sleep(1.5)
        assert await citations.committed() == 3
    assert await citations.committed() == 3


async def test_a_slow_caller_that_never_awaits_commits_too(kafka, citations):
    await citations.write(range(10))
    async with Client(kafka) as client, aclosing(client.citations(group=citations.group)) as events:
        for _ in range(2):
            await take(events, 1)
            time.sleep(1.1)
        await take(events, 1)
        assert await citations.committed() == 2


@pytest.mark.parametrize(("in_group", "partitions"), [(True, 1), (True, 2), (False, 1), (False, 2)])
async def test_a_topic_made_again_is_read_from_its_start(kafka, citations, in_group, partitions):
    await citations.write(range(5))
    await citations.write(range(5, 10), partition=1)
    group = citations.group if in_group else None
    async with Client(kafka) as client, aclosing(client.citations(group=group)) as events:
        await take(events, 10)
        await asyncio.to_thread(citations.records.remake, citations.topic, partitions)
        await citations.write(range(100, 120))
        seen = set()
        while seen != set(range(100, 120)):
            seen.update(await take(events, 1))


async def test_a_reader_from_now_on_goes_on_at_the_oldest_record_that_retention_left(
    kafka, citations, caplog
):
    await citations.write(range(5))
    async with Client(kafka) as client:
        async with aclosing(client.citations(group=citations.group, from_beginning=False)) as events:
            first = asyncio.create_task(take(events, 1))
            await citations.wait_for_commit(5)
            await citations.write([5])
            assert await first == [5]
        await citations.write(range(6, 20))
        await asyncio.to_thread(citations.records.remove_before, citations.topic, {0: 17})
        async with aclosing(client.citations(group=citations.group, from_beginning=False)) as events:
            assert await take(events, 3) == [17, 18, 19]
    assert "retention removed 12 records" in caplog.text


@pytest.mark.parametrize("partitions", [0, 1])
async def test_a_sender_goes_on_after_its_topic_was_deleted_or_made_smaller(kafka, topics, partitions):
    records = Records(kafka.broker)
    async with Client(kafka) as client:
        for number in range(6):
            await client.send_answer(answer(str(number)))
        await asyncio.to_thread(records.delete, topics.answers)
        if partitions:
            await asyncio.to_thread(records.create, topics.answers, partitions)
        for number in range(6):
            await client.send_answer(answer(str(number)))
    assert await asyncio.to_thread(records.count, topics.answers) == 6
    assert len(await asyncio.to_thread(records.leaders, topics.answers)) == (partitions or kafka.partitions)
