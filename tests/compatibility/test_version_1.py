"""Payloads as version 1 wrote them. The files under v1/ never change: every later release must read them."""

import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from pincite_schemas import (
    AnswerEvent,
    CitationEvent,
    DeadLetter,
    DocumentStats,
    FeedbackEvent,
    MetricsEvent,
    decode,
    encode,
)
from tests.compatibility.release import without_additions
from tests.support.requirements import ROOT

KINDS = {
    "answer": AnswerEvent,
    "feedback": FeedbackEvent,
    "citation": CitationEvent,
    "metrics": MetricsEvent,
    "document-stats": DocumentStats,
    "dead-letter": DeadLetter,
}
pytestmark = pytest.mark.parametrize("name", KINDS)


def payload(name):
    return (Path(__file__).parent / "v1" / f"{name}.json").read_bytes()


def test_it_is_read_and_written_again_with_every_value(name):
    old = json.loads(payload(name))
    written = json.loads(encode(decode(payload(name), KINDS[name])))
    assert without_additions(written, old) == old


def test_fields_from_a_later_release_are_ignored(name):
    later = json.loads(payload(name), object_hook=lambda fields: fields | {"added_later": [{}]})
    if name == "answer":
        later["sources"][0]["metadata"] = json.loads(payload(name))["sources"][0]["metadata"]
    assert decode(json.dumps(later), KINDS[name]) == decode(payload(name), KINDS[name])


def test_it_meets_the_published_schema(name):
    schema = json.loads((ROOT / "schemas" / "json-schema" / f"{name}.schema.json").read_text())
    Draft202012Validator.check_schema(schema)
    Draft202012Validator(schema).validate(json.loads(payload(name)))
    assert not Draft202012Validator(schema).is_valid({})
