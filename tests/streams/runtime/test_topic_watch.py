"""Topics that are deleted, made again or cut by retention under a running worker."""

import json
import signal
import time

import pytest

from tests.support.processes import wait_until
from tests.support.workers import answer, answers

pytestmark = pytest.mark.kafka


def cited_ids(stream):
    return {json.loads(record.value)["answer_id"] for record in stream.records.read(stream.topics.citations)}


def wait_for_citations(stream, numbers):
    wanted = {f"answer-{number}" for number in numbers}
    wait_until(lambda: wanted <= cited_ids(stream), "every citation", interval=0.5)
    wait_until(lambda: stream.lag() == 0, "no lag", interval=0.25)


@pytest.mark.slow
@pytest.mark.parametrize("partitions", [1, 2, 3])
def test_a_topic_made_again_during_a_pause_is_read_from_its_start(stream, partitions):
    worker = stream.start()
    stream.send(answers(range(40)))
    stream.settle()
    worker.send_signal(signal.SIGSTOP)
    stream.records.remake(stream.topics.answers, partitions)
    stream.send(answers(range(100, 300)))
    worker.send_signal(signal.SIGCONT)

    wait_for_citations(stream, range(100, 300))
    wait_until(lambda: worker.metric("pincite_topics_remade_total", topic=stream.topics.answers), "the count")
    assert "was deleted and made again" in worker.output
    assert worker.metric("pincite_records_skipped_total") == 0
    worker.wait_for("/readyz")


@pytest.mark.slow
def test_offsets_of_the_old_topic_that_were_committed_to_the_new_one_mislead_no_successor(stream):
    worker = stream.start()
    stream.send(answers(range(30)), partition=0)
    stream.settle()
    assert worker.stop() == 0
    old = stream.records.commits(stream.group)
    stream.records.remake(stream.topics.answers, 2)
    stream.send(answers(range(100, 200)), partition=0)
    stream.records.commit(stream.group, old)

    stream.start()
    wait_for_citations(stream, range(100, 200))


@pytest.mark.slow
def test_deleted_topics_come_back_with_our_settings_and_not_the_brokers(stream):
    worker = stream.start()
    stream.send(answers(range(10)))
    stream.settle()
    stream.records.delete(stream.topics.citations)
    stream.records.remake(stream.topics.metrics, 1)
    stream.send(answers(range(10, 30)))
    wait_until(lambda: stream.lag() == 0, "no lag", interval=0.25)

    assert cited_ids(stream) == {f"answer-{number}" for number in range(10, 30)}
    assert stream.records.count(stream.topics.metrics) == 20
    assert len(stream.records.leaders(stream.topics.citations)) == stream.kafka.partitions
    assert worker.poll() is None


def test_records_that_retention_removed_are_logged_and_counted_as_skipped(stream):
    topic = stream.topics.answers
    stream.records.configure(topic, {"retention.ms": 3_600_000})
    stream.send(answers(range(10)), partition=0)
    stream.records.remove_before(topic, {0: 4})
    first = stream.start()
    wait_for_citations(stream, range(4, 10))
    # What went before the group existed was never its to read.
    assert [sample.value for sample in first.samples("pincite_records_skipped_total")] == [0]
    assert first.stop() == 0

    stream.send(answers(range(10, 60)), partition=0)
    stream.send(answers(range(60, 70)), partition=1)
    stream.records.remove_before(topic, {0: 40, 1: 10})
    worker = stream.start()
    wait_for_citations(stream, range(40, 60))

    assert worker.metric("pincite_records_skipped_total", topic=topic) == 40
    wait_until(
        lambda: worker.metric("pincite_retention_headroom_records", partition="0") == 20, "the headroom"
    )
    assert worker.metric("pincite_committed_records_total") == 20
    assert "retention removed 30 records (offsets 10 to 39)" in worker.output
    wait_until(lambda: worker.metric("pincite_retention_seconds", topic=topic) == 3600, "the retention")


def test_the_time_of_the_oldest_unread_record_is_exported_while_there_is_lag(stream, tmp_path):
    name, go = "pincite_oldest_unread_timestamp_seconds", tmp_path / "go"
    before = time.time()
    # So large that it is cited in a thread, and the routes stay current.
    stream.send([answer(0, question=f"wait-for {go}", padding="x" * 100_000)])
    after = time.time()
    worker = stream.start()
    worker.wait_for_output("waiting for")
    assert before - 1 <= worker.metric(name, topic=stream.topics.answers) <= after
    go.touch()
    wait_until(lambda: not worker.samples(name), "the series to end")
