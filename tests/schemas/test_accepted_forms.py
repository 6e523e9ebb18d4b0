"""Every form that the codec accepts gives the same event as the documented one."""

import copy
import json
from datetime import UTC, datetime
from pathlib import PurePosixPath
from types import MappingProxyType

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pincite_schemas import (
    AnswerEvent,
    FeedbackEvent,
    InvalidEventError,
    Limits,
    Source,
    check_answer,
    convert_answer,
    decode,
    decode_answer,
    decode_feedback,
    encode,
    lenient,
)
from pincite_schemas.codec import answer_from_record
from pincite_schemas.validation import check_sources, to_struct

NOON = datetime(2025, 3, 1, 12, tzinfo=UTC)


def read(**fields):
    return decode_answer(json.dumps({"answer_id": "a", "answer": "Yes.", "sources": [], **fields}))


def read_source(**fields):
    return read(sources=[fields]).sources[0]


def test_an_event_survives_a_round_trip():
    source = Source(
        id="msa",
        text="Due in 30 days. 😀",
        index=7,
        chunk_id="c1",
        doc_char_start=10,
        doc_char_end=28,
        title="MSA",
        type="email",
        url="https://example.com/a",
        embedding=[0.5],
        metadata={"page": 2, "own": {"deep": [None]}},
        offsets_relative_to="page",
    )
    event = AnswerEvent(
        answer_id="a", answer="Yes.", sources=[source, "bare"], created_at=NOON, offset_unit="utf16"
    )
    assert decode_answer(encode(event)) == decode(encode(event), AnswerEvent) == check_answer(event) == event


def test_a_camel_case_chunk():
    source = read_source(
        id="chunk-9",
        documentId="mail-1",
        documentTitle="Re: invoice",
        documentType="email",
        content="Pay by Friday.",
        citationIndex=4,
        webUrl="https://example.com/m",
        emailId="AAMk/+=",
        metadata={"page": "5", "charStart": 100, "charEnd": 114, "isAttachment": True, "attachmentIndex": 0},
    )
    assert (source.id, source.chunk_id, source.index) == ("mail-1", "chunk-9", 4)
    assert (source.text, source.doc_char_start, source.doc_char_end) == ("Pay by Friday.", 100, 114)
    assert (source.title, source.type, source.url) == ("Re: invoice", "email", "https://example.com/m")
    understood = {"page": 5, "email_id": "AAMk/+=", "email_position": "attachment", "attachment_index": 0}
    assert source.metadata.items() >= understood.items()


def test_a_chunk_that_describes_its_document_in_metadata():
    metadata = {"documentId": 12, "documentTitle": "MSA", "webUrl": "https://example.com"}
    source = read_source(id="c1", content="x", metadata=metadata)
    assert (source.id, source.chunk_id, source.title, source.url) == ("12", "c1", "MSA", metadata["webUrl"])


@pytest.mark.parametrize(
    ("extra", "field", "value"),
    [
        ({"webUrl": "https://example.com"}, "url", "https://example.com"),
        ({"citationIndex": 3}, "index", 3),
        ({"metadata": {"charStart": 40}}, "doc_char_start", 40),
        ({"metadata": {"charStart": 0}}, "doc_char_start", 0),
        ({"documentId": "doc"}, "id", "doc"),
        ({"documentId": "doc"}, "chunk_id", "d"),
        ({"documentId": "doc", "chunkId": "c"}, "chunk_id", "c"),
        ({"emailId": 5}, "metadata", {"emailId": 5, "email_id": "5"}),
        ({"metadata": {"page": " 12 "}}, "metadata", {"page": 12}),
        ({"metadata": {"page": 3.0, "slide": "2"}}, "metadata", {"page": 3, "slide": 2}),
        ({"metadata": {"page": "iv"}}, "metadata", {"page_label": "iv"}),
        ({"metadata": {"page": ""}}, "metadata", {}),
        ({"index": "2"}, "index", 2),
        ({"chunk_id": 0}, "chunk_id", "0"),
        ({"doc_char_end": 4}, "doc_char_start", 0),
        # The documented spelling wins.
        ({"url": "https://a.example", "webUrl": "https://b.example"}, "url", "https://a.example"),
        ({"source_id": "other"}, "id", "d"),
        ({"metadata": {"documentId": "other"}}, "id", "d"),
    ],
)
def test_other_forms_beside_a_valid_id_and_text(extra, field, value):
    assert getattr(read_source(id="d", text="text", **extra), field) == value


def test_source_id_and_integer_ids():
    event = read(answer_id=17, sources=[{"source_id": 10**25, "text": ""}])
    assert (event.answer_id, event.sources[0].id) == ("17", str(10**25))


def test_camel_case_fields_of_the_event():
    event = read(offsetUnit="utf16", createdAt=NOON.isoformat(), labelProfile="vedic")
    assert (event.offset_unit, event.created_at, event.label_profile) == ("utf16", NOON, "vedic")


def test_null_is_an_absent_optional_field():
    source = dict.fromkeys(Source.__struct_fields__) | {"id": "d", "text": "t"}
    fields = dict.fromkeys(AnswerEvent.__struct_fields__) | {
        "answer_id": "a",
        "answer": "",
        "sources": [source],
    }
    assert read(**fields) == AnswerEvent(answer_id="a", answer="", sources=[Source(id="d", text="t")])


@pytest.mark.parametrize(
    "sent",
    [
        "2025-03-01T12:00:00Z",
        "2025-03-01T13:00:00+01:00",
        "2025-03-01 12:00:00",
        "2025-03-01T12:00",
        "20250301T120000Z",
        1740830400,
        1740830400.0,
        "1740830400",
        1740830400_000,
        "1740830400000",
        1740830400_000_000,
        1740830400_000_000_000,
    ],
)
def test_timestamps(sent):
    assert read(created_at=sent).created_at == NOON
    feedback = {"event_id": "e", "type": "click", "document_id": "d", "timestamp": sent}
    assert decode_feedback(json.dumps(feedback)).timestamp == NOON


def test_feedback_in_camel_case_with_integer_ids():
    sent = {"eventId": 1, "feedbackType": "helpful", "documentId": 2, "userId": 3, "comment": None}
    expected = FeedbackEvent(event_id="1", type="helpful", document_id="2", user_id="3")
    assert decode_feedback(json.dumps(sent)) == expected


def test_unknown_fields_nul_and_a_byte_order_mark():
    assert read(labels=[{"x": 10**40}], expect={}, kind="k") == read()
    assert read(answer="a\0b").answer == "a\0b"
    assert decode_answer(b"\xef\xbb\xbf" + encode(read())) == read()


def test_python_values_are_read_as_their_json():
    class Vector:
        def tolist(self):
            return [1.0, 2.0]

    metadata = MappingProxyType({"file": PurePosixPath("a/b.pdf"), "page": float("nan")})
    source = {"id": "d", "text": "t", "embedding": Vector(), "metadata": metadata}
    event = convert_answer({"answer_id": 1, "answer": "", "sources": (source,), "created_at": NOON})
    expected = Source(id="d", text="t", embedding=[1.0, 2.0], metadata={"file": "a/b.pdf", "page": None})
    assert event == AnswerEvent(answer_id="1", answer="", sources=[expected], created_at=NOON)


def test_checking_an_event_built_in_python_tidies_a_copy():
    source = Source(id="d", text="t", metadata={"page": "4"})
    checked = check_answer(
        AnswerEvent(answer_id="a", answer="", sources=[source], created_at=datetime(2025, 3, 1, 12))
    )
    assert (checked.sources[0].metadata, checked.created_at) == ({"page": 4}, NOON)
    assert source.metadata == {"page": "4"}


VALUES = st.sampled_from([None, True, 0, 3, 2.0, -1, 10**30, "", "3", "iv", "email", "chunk", [], {}])
METADATA_KEYS = sorted({*lenient._OTHER_METADATA_KEYS, *lenient._METADATA_READERS, "heading"})
SOURCE_KEYS = sorted({*lenient._OTHER_SOURCE_KEYS, *Source.__struct_fields__})


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.dictionaries(st.sampled_from(SOURCE_KEYS), VALUES, max_size=2),
    st.dictionaries(st.sampled_from(METADATA_KEYS), VALUES, max_size=2),
)
def test_the_fast_path_agrees_with_the_slow_one(fields, metadata):
    source = {"id": "d", "text": "abc", "metadata": metadata, **fields}
    record = {"answer_id": "a", "answer": "", "sources": [source]}
    untouched = copy.deepcopy(record)

    def slowly():
        event = to_struct(lenient.tidy_answer(record, {}), AnswerEvent, {})
        check_sources(event, {})
        return event

    def outcome(read):
        try:
            return encode(read())
        except InvalidEventError as error:
            return error.reason

    assert outcome(lambda: answer_from_record(record, Limits())) == outcome(slowly)
    assert record == untouched
