import asyncio
import base64
import json

import pytest

from pincite_schemas import DeadLetter, Origin, encode
from tests.support.async_records import answer, list_topics, read_records, write_records
from tests.support.processes import kafka_flags, reserve_port, run_pincite

pytestmark = pytest.mark.kafka


def replay(kafka, *flags):
    return run_pincite("replay", *flags, *kafka_flags(kafka))


def letter(reason, topic, offset=0, **fields):
    return encode(DeadLetter(reason=reason, message="refused", origin=Origin(topic, 0, offset), **fields))


async def wait_for_records(kafka, topic, count):
    async with asyncio.timeout(120):
        while len(records := await read_records(kafka, topic)) < count:
            await asyncio.sleep(0.2)
    return records


async def test_resends_by_reason_and_only_once(kafka, topics):
    binary = {"payload": base64.b64encode(b"\xff").decode(), "payload_encoding": "base64"}
    repeated = letter("max_sources", topics.answers, payload="{ä}")
    letters = [repeated, repeated, letter("invalid_unicode", topics.feedback, **binary)]
    await write_records(kafka, topics.dead_letter, *letters, key=b"k", headers=[("trace", b"7")])

    assert replay(kafka, "--dry-run").stdout.splitlines() == [
        "invalid_unicode: 1 would be resent",
        "max_sources: 1 would be resent, 1 resent before",
    ]
    assert f"{kafka.topic_prefix}.replayed" not in await list_topics(kafka)
    assert replay(kafka, "--reason", "max_sources").returncode == 0
    assert await read_records(kafka, topics.feedback) == []
    assert replay(kafka).stdout == "invalid_unicode: 1 resent\nmax_sources: 2 resent before\n"
    [resent] = await read_records(kafka, topics.answers)
    assert (resent.key, resent.value, dict(resent.headers)["trace"]) == (b"k", "{ä}".encode(), b"7")
    assert [record.value for record in await read_records(kafka, topics.feedback)] == [b"\xff"]


async def test_a_payload_that_did_not_fit_comes_from_its_origin(kafka, topics):
    large = b"x" * 9_000_000
    await write_records(kafka, topics.answers, b"other", large, None, key=b"k", partition=0)
    letters = [
        letter("max_event_bytes", topics.answers, offset=1),
        letter("tombstone", topics.answers, offset=2),
        letter("crash_loop", topics.answers, offset=99),
        letter("invalid_json", "someone.elses", payload="{}"),
        b"no letter",
    ]
    await write_records(kafka, topics.dead_letter, *letters, partition=0)
    result = replay(kafka)
    assert result.returncode == 1
    assert result.stdout.splitlines() == [
        "crash_loop: 1 not resendable",
        "invalid_json: 1 not resendable",
        "max_event_bytes: 1 resent",
        "tombstone: 1 empty",
        "unreadable: 1 not resendable",
    ]
    assert "offset 2: it holds no payload, and its record has left" in result.stderr
    assert [record.value for record in await read_records(kafka, topics.answers)].count(large) == 2


async def test_a_record_that_fails_again_waits_for_the_fix(kafka, topics, spawn):
    await write_records(kafka, topics.answers, json.dumps(answer("a") | {"sources": ["x", "y"]}).encode())
    strict = spawn("worker", "--metrics-port", reserve_port(), "--max-sources", 1, *kafka_flags(kafka))
    await wait_for_records(kafka, topics.dead_letter, 1)
    assert replay(kafka).stdout == "max_sources: 1 resent\n"
    await wait_for_records(kafka, topics.dead_letter, 2)
    assert replay(kafka).stdout == "max_sources: 1 resent before, 1 failed again (resend with --again)\n"
    assert len(await read_records(kafka, topics.answers)) == 2

    strict.stop()
    spawn("worker", "--metrics-port", reserve_port(), *kafka_flags(kafka))
    assert replay(kafka, "--again").stdout == "max_sources: 1 resent, 1 resent before\n"
    [cited] = await wait_for_records(kafka, topics.citations, 1)
    assert cited.key == b"a"
