"""The overrides whose effect shows without a broker, or only in a race that a broker rarely gives."""

import asyncio
import threading

import pytest
from faust.types import TP

from pincite_streams.kafka.aiokafka_overrides import WatchfulConsumer
from pincite_streams.runtime import clients, faust_overrides
from pincite_streams.runtime.ledger import Commit, Cursor, Ledger, Partition
from pincite_streams.settings import KafkaSettings
from pincite_streams.settings.stream import StreamSettings
from tests.faults.overrides import GUARDS, overridden_methods

ANSWERS = TP("answers", 0)


async def nothing(*_):
    pass


@pytest.fixture
async def app():
    """An app that is never started, and whose rebalances go no further than its consumer."""
    app = faust_overrides.App("test", **clients.app_options(KafkaSettings(), StreamSettings()))
    app.ledger, app.drain = Ledger(2**20), nothing
    app.on_assigned = app.on_committed = lambda _: None
    app.reader._on_partitions_assigned = app.reader._on_partitions_revoked = nothing
    yield app
    app.reader._thread.thread_loop.close()


def test_every_override_names_the_test_that_fails_without_it():
    assert sorted(GUARDS) == sorted(overridden_methods())


async def test_nothing_is_fetched_until_faust_has_emptied_its_queues(app):
    await app.reader.on_partitions_assigned({ANSWERS})
    app.reader.resume_flow()
    assert app.reader.flow_active
    await app.reader.perform_seek()
    assert not app.reader.flow_active


async def test_a_late_recovery_cannot_restart_the_flow_of_revoked_partitions(app):
    await app.reader.on_partitions_assigned({ANSWERS})
    await app.reader.on_partitions_revoked({ANSWERS})
    app.reader.resume_flow()
    assert not app.reader.flow_active


async def test_a_fetch_that_a_rebalance_overtakes_is_dropped(app):
    cursor = app.ledger.cursors[ANSWERS] = Cursor(Partition(*ANSWERS), Commit(5))

    async def overtaken(*_):
        await app.reader.on_partitions_revoked({ANSWERS})
        return faust_overrides.Fetched({ANSWERS: []}, {ANSWERS: (9, 9)})

    app.reader._thread.call_thread = overtaken
    await app.reader._fetch(room=1000)
    assert (cursor.open, cursor.safe_commit, app.ledger.cursors) == (False, Commit(5), {})


async def test_waiting_calls_do_not_block_the_consumer_thread(app):
    thread = app.reader._thread
    running = threading.Thread(target=thread.thread_loop.run_forever, daemon=True)
    running.start()
    asyncio.run_coroutine_threadsafe(thread.on_thread_started(), thread.thread_loop)
    answered = asyncio.Event()
    waiting = [asyncio.create_task(thread.call_thread(answered.wait)) for _ in range(2)]
    await asyncio.sleep(0)
    try:
        await asyncio.wait_for(thread.call_thread(answered.set), 20)
        assert await asyncio.gather(*waiting) == [True, True]
    finally:
        await asyncio.wrap_future(
            asyncio.run_coroutine_threadsafe(thread.on_thread_stop(), thread.thread_loop)
        )
        thread.thread_loop.call_soon_threadsafe(thread.thread_loop.stop)
        running.join()


async def test_a_broker_is_asked_once_in_an_interval_and_holds_up_no_other():
    consumer, asked = WatchfulConsumer(KafkaSettings(), fetch_interval=3600), []

    async def fetch(assignment, node, request):
        asked.append(node)

    await consumer._in_its_time(fetch, None, 1, None)
    again = asyncio.create_task(consumer._in_its_time(fetch, None, 1, None))
    await consumer._in_its_time(fetch, None, 2, None)
    await asyncio.sleep(0.05)
    again.cancel()
    assert (await again, asked) == (False, [1, 2])
    await consumer.stop()


async def test_no_broker_is_asked_until_records_are_wanted():
    consumer, asked = WatchfulConsumer(KafkaSettings()), []

    async def fetch(assignment, node, request):
        asked.append(node)

    consumer.may_fetch.clear()
    waiting = asyncio.create_task(consumer._in_its_time(fetch, None, 1, None))
    await asyncio.sleep(0.05)
    assert asked == []
    consumer.may_fetch.set()
    await waiting
    assert asked == [1]
    await consumer.stop()


async def test_faust_s_stall_warnings_are_off(app):
    app.reader.assignment = lambda: {ANSWERS}
    app.reader.verify_event_path = lambda *_: pytest.fail("Faust looked for its own acknowledgements")
    await app.reader.verify_all_partitions_active()


async def test_faust_s_monitor_sees_no_record(app):
    app.on_init_dependencies()
    assert app.monitor not in list(app.sensors)


async def test_a_row_that_cannot_be_restored_ends_the_service(app):
    failures = []
    table = faust_overrides.Table(app, "ours", lambda _: 1 / 0, failures.append, name="table")
    assert table.changelog_topic_name == "ours"
    with pytest.raises(ZeroDivisionError) as raised:
        table.apply_changelog_batch([])
    assert failures == [raised.value]
