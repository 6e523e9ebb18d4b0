"""What the first release did not read: attributions, shared numbers and Schema Registry's prefix."""

import json

import pytest

from pincite_schemas import Attribution, InvalidEventError, Limits, decode_answer, decode_feedback

PLAIN = {"answer_id": "a", "answer": "Café 😀.", "sources": ["S."]}
JSON = json.dumps(PLAIN).encode()


def read(limits=None, **fields):
    return decode_answer(json.dumps(PLAIN | fields), limits or Limits())


def attribution(start, end, index=1):
    return {"char_start": start, "char_end": end, "index": index}


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("variant", [3, True, ["b"], {"name": "b"}]),
        ("passthrough", [True, "x", [1], 0]),
        (
            "attributions",
            ["Reuters", {}, ["Reuters"], [{"url": "x"}], [attribution("0", "4")], [attribution(0, 0.5)]],
        ),
    ],
)
def test_a_field_of_another_type_is_the_senders_own(field, values):
    for value in values:
        assert read(**{field: value}) == read()


def test_the_fields_survive_the_tidying_of_others():
    sent = {"variant": "b", "passthrough": {"a": None}, "attributions": [attribution(0, 4.0, 9)]}
    event = read(answer_id=7, **sent)
    assert (event.variant, event.passthrough, event.attributions) == (
        "b",
        {"a": None},
        [Attribution(0, 4, 9)],
    )


@pytest.mark.parametrize(
    ("unit", "good"),
    [("codepoint", range(8)), ("utf16", [0, 1, 2, 3, 4, 5, 7, 8]), ("utf8", [0, 1, 2, 3, 5, 6, 10, 11])],
)
def test_an_attribution_ends_between_the_answers_characters(unit, good):
    for end in range(-1, 14):
        if end in good:
            assert read(offset_unit=unit, attributions=[attribution(0, end)]).attributions[0].char_end == end
            continue
        with pytest.raises(InvalidEventError) as refusal:
            read(offset_unit=unit, attributions=[attribution(0, end)])
        assert (refusal.value.reason, refusal.value.field_path) == (
            "invalid_offsets",
            "attributions[0].char_end",
        )


@pytest.mark.parametrize(
    ("attributions", "cause"),
    [
        ([attribution(3, 2)], "before its start"),
        ([attribution(0, 0)] * 21, "the limit max_attributions is 20"),
        ([attribution(0, 7)] * 11, "cover 77 characters"),
    ],
)
def test_attributions_that_are_refused(attributions, cause):
    with pytest.raises(InvalidEventError, match=cause):
        read(Limits(max_attributions=20, max_answer_chars=7), attributions=attributions)


def test_only_chunks_of_one_document_share_a_number():
    chunks = [{"id": "a", "text": "One."}, {"id": "a", "index": 1, "text": "Two."}]
    assert len(read(sources=chunks).sources) == 2
    with pytest.raises(InvalidEventError, match="two documents"):
        read(sources=[*chunks, {"id": "b", "index": 1, "text": "Three."}])


@pytest.mark.parametrize("prefix", [b"\0\0\0\0\x07", b'\0\0\0{"', b"\1" + bytes(range(16))])
def test_schema_registrys_prefix_is_passed_over(prefix):
    assert decode_answer(prefix + JSON, Limits(max_event_bytes=len(JSON))) == read()
    feedback = b'{"event_id": "e", "type": "click", "document_id": "d"}'
    assert decode_feedback(prefix + feedback) == decode_feedback(feedback)


@pytest.mark.parametrize("payload", [b"\x02a\x04S.\x00", b"\x00\n\x01a\x12\x02S.", b"\n{abc}", b""])
def test_avro_and_protobuf_are_named(payload):
    with pytest.raises(InvalidEventError, match="Avro and Protobuf") as refusal:
        decode_answer(b"\0\0\0\0\x07" + payload)
    assert refusal.value.reason == "invalid_json"
