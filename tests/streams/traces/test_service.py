"""`pincite traces` on real Kafka."""

import gzip
import json

import pytest
from google.rpc.status_pb2 import Status

from pincite_streams.traces.records import spans_topic
from tests.streams.traces.services import JSON, PROTOBUF, events_on
from tests.streams.traces.spans import as_protobuf, model, request, retriever, root, shipment, span
from tests.support.processes import kafka_flags, run_pincite, wait_until

pytestmark = pytest.mark.kafka
TOKEN = {"Authorization": "Bearer sesame"}


@pytest.fixture
def settled(kafka, records, topics):
    def settled():
        wait_until(
            lambda: not records.lag(f"{kafka.topic_prefix}.traces", spans_topic(kafka)), "no lag", 200, 0.25
        )
        return events_on(records, topics.answers)

    return settled


def test_the_receiver_speaks_otlp(start, kafka, records, topics, settled):
    limits = ["--max-body-bytes", 3_000_000, "--max-event-bytes", 100_000]
    service = start("traces", "--span-wait", 0.5, *limits, env={"PINCITE_ANALYTICS_TOKEN": "sesame"})
    binary, text = as_protobuf(request(shipment(1))), json.dumps(request(shipment(2))).encode()

    def post(body, *headers):
        status, received, reply = service.post(
            body, TOKEN | {k: v for each in headers for k, v in each.items()}
        )
        is_json = received["Content-Type"] == JSON["Content-Type"]
        assert is_json == (PROTOBUF not in headers)
        return status, json.loads(reply) if is_json else Status.FromString(reply).message

    packed = {"Content-Encoding": "gzip"}
    assert post(gzip.compress(binary), PROTOBUF, packed) == (200, "")
    assert records.count(spans_topic(kafka)) == 1
    assert post(text, JSON) == post(b"{}", JSON) == post(b"", JSON) == (200, {})
    assert post(binary, PROTOBUF, {"Authorization": "Bearer other"})[0] == 401
    assert post(binary, {"Content-Type": "text/plain"})[0] == 415
    assert post(binary[:-9], PROTOBUF) == (400, "not an ExportTraceServiceRequest in protobuf")
    assert "$.resourceSpans" in post(b'{"resourceSpans": 3}', JSON)[1]["message"]
    assert "50,000 spans" in post(json.dumps(request([{}] * 50_001)), JSON)[1]["message"]
    assert post(gzip.compress(b" " * 3_000_001), JSON, packed)[0] == 413

    huge = retriever(2, {"a": "word " * 300_000}, trace=9)
    mixed = request([huge, model(3, "Volcanic soil suits vineyards.", trace=9), root(trace=9), root(trace=0)])
    assert post(json.dumps(mixed), JSON)[1]["partialSuccess"]["rejectedSpans"] == "2"

    events = {event["passthrough"]["trace_id"][-1]: event for event in settled()}
    assert {name: len(event["sources"]) for name, event in events.items()} == {"2": 2, "3": 2, "9": 1}
    assert events["9"]["sources"][0]["metadata"]["excerpt"]
    for record in records.read(topics.answers):
        assert dict(record.headers) == {"traceparent": b"00-" + record.key + b"-01"}

    # Nothing is acknowledged that Kafka has not taken.
    records.configure(spans_topic(kafka), {"max.message.bytes": 100})
    status, headers, _ = service.post(as_protobuf(request(shipment(4))), PROTOBUF | TOKEN)
    assert (status, headers["Retry-After"]) == (503, "1")
    records.configure(spans_topic(kafka), {"max.message.bytes": 2**20})

    for trace in (20, 21):
        assert service.export(
            [root(trace=trace), span(2, {"gen_ai.operation.name": "chat"}, trace=trace)], TOKEN
        )
    assert service.export(shipment(1), TOKEN) and service.export(shipment(2)[2:], TOKEN)
    assert len(settled()) == service.metric("pincite_traces_answers_total") == 3
    assert service.metric("pincite_traces_unanswered_total", cause="no_content") == 2
    assert service.output.count("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT") == 1
    assert "copper" not in service.output and "sesame" not in service.output
    assert service.stop() == 0


def test_a_collectors_topic_is_read_with_its_spans_scattered(start, kafka, records, topics, settled):
    topic = f"{kafka.topic_prefix}.otlp_spans"
    # Before the topic is there.
    start("traces", "--span-wait", 8, "--collector-topic", topic)
    records.create(topic, 3)
    for partition, part in enumerate((slice(3, 4), slice(1, 3), slice(0, 1))):
        requests = [request(shipment(number)[part]) for number in range(20)]
        values = [json.dumps(each).encode() if partition else as_protobuf(each) for each in requests]
        records.send(topic, [(None, value) for value in [*values, b"\xffnonsense"]], partition)
    wait_until(lambda: not records.lag(f"{kafka.topic_prefix}.traces", topic), "the Collector's topic")
    assert [len(event["sources"]) for event in settled()] == [2] * 20
    assert [letter["origin"]["topic"] for letter in events_on(records, topics.dead_letter)] == [topic] * 3


@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_the_next_process_finishes_open_traces_and_passes_over_finished_ones(
    ending, start, kafka, records, topics, settled
):
    first = start("traces", "--span-wait", 2)
    # The traces that stay open begin among the records of those that finish.
    assert first.export([shipment(number)[0] for number in range(20)])
    assert first.export([shipment(number)[1] for number in range(20)][::-1])
    assert first.export([each for number in range(0, 20, 2) for each in shipment(number)[2:]])
    wait_until(lambda: records.count(topics.answers) == 10, "the whole traces")
    wait_until(
        lambda: all(
            "memo=" in at.metadata for at in records.commits(f"{kafka.topic_prefix}.traces").values()
        ),
        "memos",
    )
    assert getattr(first, ending)() == (0 if ending == "stop" else -9)
    second = start("traces", "--span-wait", 2)
    assert second.export([each for number in range(1, 20, 2) for each in shipment(number)[2:]])
    events = settled()
    assert {len(event["sources"]) for event in events} == {2}
    assert len(set(map(json.dumps, events))) == len({event["answer_id"] for event in events}) == 20
    assert ending == "kill" or len(events) == 20


def test_past_its_memory_it_closes_the_oldest_traces_and_loses_none(start, records, topics):
    service = start("traces", "--span-wait", 600, "--join-bytes", 65_536)
    assert service.export([each for number in range(200) for each in shipment(number)])
    wait_until(
        lambda: service.metric("pincite_traces_answers_total") + service.metric("pincite_traces_open") == 200,
        "all",
    )
    assert 0 < service.metric("pincite_traces_open_bytes") <= 65_536
    assert service.metric("pincite_traces_closed_early_total") == records.count(topics.answers) > 150


def test_an_answer_that_is_too_large_for_its_topic_is_a_dead_letter(start, records, topics, settled):
    records.configure(topics.answers, {"max.message.bytes": 2000})
    service = start("traces", "--span-wait", 0.2)
    large = " ".join(str(number**5) for number in range(2000))
    assert service.export([root(), retriever(2, {"a": large}), model(3, "The list is long."), *shipment(5)])
    assert len(settled()) == 1
    assert [letter["reason"] for letter in events_on(records, topics.dead_letter)] == ["output_too_large"]


def test_an_address_beyond_loopback_needs_a_token(kafka):
    done = run_pincite("traces", *kafka_flags(kafka), "--host", "0.0.0.0")
    assert done.returncode == 2 and "a token is required" in done.stderr
    # The token of analytics would let every traced application read the archive.
    assert "PINCITE_TRACES_TOKEN" in done.stderr
