"""What single failures do to the worker on real Kafka. tests/faults mixes them."""

import socket

import pytest

from pincite_streams.settings import KafkaSettings
from tests.support.processes import reserve_port, run_pincite, wait_until
from tests.support.workers import ACCEPT_SENDS, REFUSE_SENDS, answer, answers, long_answer


@pytest.mark.kafka
@pytest.mark.slow
def test_joining_leaving_and_sigterm_under_load_leave_no_repeats(stream):
    backlog = 12_000  # four minutes of work, so that it outlasts the test on a busy host too
    stream.send(answers(range(backlog), question="sleep 0.02"))
    first = stream.start()
    wait_until(lambda: first.metric("pincite_answers_total"), "work in the first worker")
    second = stream.start()
    wait_until(lambda: second.metric("pincite_answers_total"), "work in the second worker")
    assert first.stop() == 0
    wait_until(lambda: len(second.samples("pincite_consumer_lag")) == 2, "the second worker to take over")
    assert second.stop() == 0

    cited = [record.key for record in stream.records.read(stream.topics.citations)]
    assert len(cited) == len(set(cited)) == stream.records.count(stream.topics.metrics) < backlog
    assert stream.records.committed(stream.group, stream.topics.answers) == len(cited)


@pytest.mark.kafka
def test_a_refused_send_ends_the_worker_commits_nothing_and_blames_no_record(stream):
    stream.records.configure(stream.topics.citations, REFUSE_SENDS)
    stream.send(answers(range(500)), partition=0)
    for _ in range(4):
        worker = stream.start()
        assert worker.wait() == 1
        assert f"the broker refused a send to {stream.topics.citations}" in worker.output
        assert stream.records.committed(stream.group, stream.topics.answers) <= stream.cited()
    stream.records.configure(stream.topics.citations, ACCEPT_SENDS)
    stream.start()
    assert stream.settle().cited == 500


@pytest.mark.kafka
def test_an_output_too_large_for_its_topic_is_one_dead_letter_and_spares_its_batch(stream):
    stream.records.configure(stream.topics.citations, {"max.message.bytes": 5000})
    stream.records.configure(stream.topics.dead_letter, {"max.message.bytes": 1000})
    stream.send([*answers(range(20)), long_answer(20, 200), *answers(range(21, 40))], partition=0)
    worker = stream.start()
    assert stream.settle().cited == stream.cited() == worker.metric("pincite_answers_total") == 39
    [letter] = stream.dead_letters()
    assert (letter["reason"], letter["origin"]["offset"], letter["payload"]) == ("output_too_large", 20, None)


@pytest.mark.kafka
@pytest.mark.slow
def test_a_record_that_kills_the_process_is_dead_lettered_on_the_fourth_start(stream):
    stream.send([*answers(range(330)), answer(330, question="die"), *answers(range(331, 360))], partition=0)
    for _ in range(3):
        assert stream.start().wait() == -9
    stream.start()
    assert stream.settle().cited == 359
    [letter] = stream.dead_letters()
    assert (letter["reason"], letter["origin"]["offset"]) == ("crash_loop", 330)


@pytest.mark.kafka
@pytest.mark.slow
def test_an_operator_who_kills_again_and_again_convicts_no_record(stream):
    for first in range(0, 160, 40):
        # Each worker gets answers of its own, since on a busy host the last may have finished before it was killed.
        stream.send(answers(range(first, first + 40), question="sleep 0.03"), partition=0)
        before, worker = stream.cited(), stream.start()
        wait_until(lambda before=before: stream.cited() > before, "work")
        worker.kill()
    stream.start()
    assert stream.settle().cited == 160


@pytest.mark.kafka
@pytest.mark.slow
def test_a_long_record_holds_up_neither_commits_nor_routes_and_a_stall_fails_healthz(stream, tmp_path):
    gate = tmp_path / "gate"
    stuck = answer(5, question=f"wait-for {gate}", padding="x" * 100_000)
    stream.send([*answers(range(5)), stuck], partition=0)
    worker = stream.start("--stall-timeout", 3)
    wait_until(lambda: stream.lag() == 1, "the commit of the records before it")
    stream.send(answers(range(6, 10)), partition=0)
    wait_until(lambda: worker.metric("pincite_consumer_lag") == 5, "the lag to grow")
    assert "a lag of 5, and no progress" in worker.wait_for("/healthz", 503)
    gate.touch()
    worker.wait_for("/healthz")
    assert stream.settle().cited == 10


@pytest.mark.kafka
@pytest.mark.slow
def test_healthz_answers_and_fails_while_the_event_loop_is_blocked(stream, tmp_path):
    stream.send([answer(1, question=f"wait-for {tmp_path / 'never'}")])
    worker = stream.start("--stall-timeout", 2)
    wait_until(lambda: "the event loop has been blocked" in worker.get("/healthz")[1], "a blocked loop")
    assert worker.get("/healthz")[0] == worker.get("/readyz")[0] == 503


@pytest.mark.kafka
def test_a_fatal_group_error_ends_the_worker_with_its_cause(stream):
    worker = stream.start("--session-timeout", 1)
    assert worker.wait() == 1
    assert "InvalidSessionTimeout" in worker.output.splitlines()[-1]


@pytest.mark.kafka
def test_the_worker_outlives_a_broker_that_is_down_at_start_up_and_later_crashes(own_broker, stream_on):
    stream = stream_on(KafkaSettings(broker=own_broker.address, partitions=2))
    own_broker.stop()
    worker = stream.start()
    worker.wait_for_output("trying again")
    assert worker.get("/readyz") == (503, "waiting for the broker\n")
    assert worker.get("/healthz")[0] == 200
    own_broker.start()
    worker.wait_for("/readyz")

    stream.send(answers(range(300), question="sleep 0.01"))
    wait_until(stream.cited, "work")
    own_broker.kill()
    worker.wait_for("/readyz", 503)
    own_broker.start()
    worker.wait_for("/readyz")
    assert stream.settle().cited == 300


@pytest.mark.kafka
def test_a_slow_stop_is_still_a_clean_one(stream):
    """The tasks that watch the topics outlive the clients that they use."""
    stream.send(answers(range(1), question="linger 2"))
    worker = stream.start()
    assert stream.settle().cited == 1
    assert worker.stop() == 0


def test_sigterm_ends_a_worker_that_is_waiting_for_its_broker(stream_on):
    worker = stream_on(KafkaSettings(broker=f"127.0.0.1:{reserve_port()}")).start()
    worker.wait_for_output("trying again")
    assert worker.stop() == 0


def test_a_port_in_use_is_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = run_pincite(
            "worker", "--metrics-port", port, "--broker", f"127.0.0.1:{port}", "--log-level", "error"
        )
    assert done.returncode == 1
    assert done.stderr.startswith(f"pincite: cannot listen on 127.0.0.1:{port}")
    assert len(done.stderr.splitlines()) == 1
