"""Rewrites the other forms that producers send into the documented one.

A value that cannot be read is left as it is, for validation to refuse with its path.
"""

import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from pincite_schemas.parsing import JsonObject

#: For each field that was sent under another name, the path that the producer used.
SentPaths = dict[str, str]
Spellings = Mapping[str, tuple[str, ...]]
Readers = Mapping[str, Callable[[Any], Any]]

_WHOLE_NUMBER = re.compile(r"\s*(-?\d{1,20})(?:\.0*)?\s*")
# Eight digits are an ISO date.
_EPOCH = re.compile(r"\d{9,19}(?:\.\d{1,9})?")
# In seconds this is the year 5138, and in milliseconds 1973.
_LARGEST_EPOCH_SECONDS = 1e11


def whole_number(value: Any) -> Any:
    """`"5"` and `5.0` as 5."""
    if type(value) is str and (found := _WHOLE_NUMBER.fullmatch(value)):
        return int(found[1])
    return int(value) if type(value) is float and value.is_integer() else value


def _identifier(value: Any) -> Any:
    if type(value) is float and abs(value) < 2**53:
        value = whole_number(value)
    return str(value) if type(value) is int else value


def read_timestamp(value: Any) -> Any:
    """ISO 8601, taken as UTC without a zone; or seconds, milliseconds and so on since the epoch."""
    try:
        if type(value) is str and not _EPOCH.fullmatch(value.strip()):
            moment = datetime.fromisoformat(value.strip()) if value.strip() else None
            return moment and moment.replace(tzinfo=moment.tzinfo or UTC)
        return _from_epoch(float(value)) if type(value) in (int, float, str) else value
    except (ValueError, OverflowError):
        return value


def _from_epoch(count: float) -> datetime:
    per_second = next((10**n for n in (0, 3, 6) if abs(count) < _LARGEST_EPOCH_SECONDS * 10**n), 10**9)
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=count / per_second)


def _role(value: Any) -> Any:
    if type(value) is not str:
        return value
    role = value.strip().lower()
    return _OTHER_ROLES.get(role, role)


def _joined_parts(value: Any) -> Any:
    """The words of a message in parts. A part without `text`, such as an image, has none."""
    if type(value) is not list:
        return value
    texts = [part.get("text", "") if type(part) is dict else part for part in value]
    return "\n".join(filter(None, texts)) if all(type(text) is str for text in texts) else value


def _in_camel_case(*fields: str) -> dict[str, tuple[str, ...]]:
    return {field: (re.sub("_(.)", lambda found: found[1].upper(), field),) for field in fields}


_RANGE = ("char_start", "char_end")

_ANSWER_SPELLINGS = _in_camel_case("answer_id", "created_at", "label_profile", "offset_unit")
_ANSWER_READERS: Readers = {"answer_id": _identifier, "created_at": read_timestamp, "variant": _identifier}

_ATTRIBUTION_SPELLINGS = _in_camel_case(*_RANGE) | {"index": ("citationIndex",)}
_ATTRIBUTION_READERS: Readers = dict.fromkeys(_ATTRIBUTION_SPELLINGS, whole_number)

_OTHER_ROLES = {
    "developer": "system",
    "human": "user",
    **dict.fromkeys(("ai", "model", "bot", "chatbot"), "assistant"),
}
_TURN_SPELLINGS: Spellings = {"role": ("type",), "text": ("content", "parts", "message")}
_TURN_READERS: Readers = {"role": _role, "text": _joined_parts}

_SOURCE_SPELLINGS: Spellings = {
    "id": ("documentId", "source_id", "sourceId", "document_id", "metadata.documentId"),
    "text": ("content",),
    "index": ("citationIndex",),
    "chunk_id": ("chunkId",),
    "doc_char_start": ("docCharStart", "charStart", "metadata.charStart"),
    "doc_char_end": ("docCharEnd", "charEnd", "metadata.charEnd"),
    "title": ("documentTitle", "metadata.documentTitle"),
    "type": ("documentType", "metadata.documentType"),
    "url": ("webUrl", "metadata.webUrl"),
}
_SOURCE_READERS: Readers = {
    "id": _identifier,
    "chunk_id": _identifier,
    "index": whole_number,
    "doc_char_start": whole_number,
    "doc_char_end": whole_number,
}

_EMAIL_KEYS = ("email_id", "email_position", "attachment_name", "attachment_index")
_METADATA_SPELLINGS = _in_camel_case("page_label", *_EMAIL_KEYS, "verse_reference", "hymn_title")
_METADATA_NUMBERS = ("page", "paragraph", "slide", "attachment_index")
_METADATA_READERS: Readers = {**dict.fromkeys(_METADATA_NUMBERS, whole_number), "email_id": _identifier}

_FEEDBACK_IDS = ("event_id", "document_id", "citation_id", "answer_id", "user_id")
_FEEDBACK_SPELLINGS = _in_camel_case(*_FEEDBACK_IDS) | {"type": ("feedbackType",)}
_FEEDBACK_READERS: Readers = {**dict.fromkeys(_FEEDBACK_IDS, _identifier), "timestamp": read_timestamp}

_REVIEW_IDS = ("event_id", "answer_id", "user_id")
_REVIEW_SPELLINGS = _in_camel_case(*_REVIEW_IDS, *_RANGE, "answer_version")
_REVIEW_READERS: Readers = {
    **dict.fromkeys(_REVIEW_IDS, _identifier),
    **dict.fromkeys(_RANGE, whole_number),
    "timestamp": read_timestamp,
}


def _names(spellings: Spellings, inside: str = "") -> frozenset[str]:
    paths = (path.rpartition(".") for others in spellings.values() for path in others)
    return frozenset(name for parent, _, name in paths if parent == inside)


_OTHER_ANSWER_KEYS = _names(_ANSWER_SPELLINGS)
_OTHER_SOURCE_KEYS = _names(_SOURCE_SPELLINGS) | {"emailId"}
_SOURCE_KEYS_IN_METADATA = _names(_SOURCE_SPELLINGS, "metadata")
_OTHER_METADATA_KEYS = _names(_METADATA_SPELLINGS) | _SOURCE_KEYS_IN_METADATA | {"isAttachment"}


def is_plain_answer(record: JsonObject) -> bool:
    """Whether a record that is valid as it stands would also come out of `tidy_answer` unchanged."""
    for source in record["sources"]:
        if type(source) is dict:
            if not _OTHER_SOURCE_KEYS.isdisjoint(source):
                return False
            if "metadata" in source and not _is_plain_metadata(source["metadata"]):
                return False
    return _OTHER_ANSWER_KEYS.isdisjoint(record)


def _is_plain_metadata(metadata: JsonObject) -> bool:
    for key, value in metadata.items():
        if key in _METADATA_READERS:
            if type(value) is not (str if key == "email_id" else int):
                return False
        elif key in _OTHER_METADATA_KEYS:
            return False
    return True


def tidy_answer(record: JsonObject, sent_paths: SentPaths) -> JsonObject:
    """A copy of the answer event in the documented form."""
    tidy = _tidy(_ANSWER_SPELLINGS, _ANSWER_READERS, record, "", sent_paths)
    for name, tidy_item in _LISTS.items():
        if type(tidy.get(name)) is list:
            tidy[name] = [
                tidy_item(item, f"{name}[{position}].", sent_paths) if type(item) is dict else item
                for position, item in enumerate(tidy[name])
            ]
    return tidy


def tidy_feedback(record: JsonObject, sent_paths: SentPaths) -> JsonObject:
    """A copy of the feedback event in the documented form."""
    return _tidy(_FEEDBACK_SPELLINGS, _FEEDBACK_READERS, record, "", sent_paths)


def tidy_review(record: JsonObject, sent_paths: SentPaths) -> JsonObject:
    """A copy of the review event in the documented form."""
    return _tidy(_REVIEW_SPELLINGS, _REVIEW_READERS, record, "", sent_paths)


def _tidy_source(source: JsonObject, prefix: str, sent_paths: SentPaths) -> JsonObject:
    if type(sent := source.get("metadata")) is dict:
        source = source | {f"metadata.{key}": sent[key] for key in _SOURCE_KEYS_IN_METADATA if key in sent}
    if _id_names_the_chunk(source):
        source = _with_id_as_chunk_id(source, prefix, sent_paths)
    tidy = _tidy(_SOURCE_SPELLINGS, _SOURCE_READERS, source, prefix, sent_paths)
    metadata = tidy.get("metadata", {})
    if type(metadata) is dict and "emailId" in tidy:
        metadata = {**metadata, "emailId": tidy["emailId"]}
    if type(metadata) is dict and not _is_plain_metadata(metadata):
        tidy["metadata"] = _tidy_metadata(metadata)
    return tidy


def _id_names_the_chunk(source: JsonObject) -> bool:
    """In a camelCase chunk `documentId` names the document, and `id` the chunk."""
    if source.get("documentId") is not None:
        return True
    return "text" not in source and source.get("metadata.documentId") is not None


def _with_id_as_chunk_id(source: JsonObject, prefix: str, sent_paths: SentPaths) -> JsonObject:
    if source.get("chunk_id") is not None or source.get("chunkId") is not None:
        return {**source, "id": None}
    sent_paths[f"{prefix}chunk_id"] = f"{prefix}id"
    return {**source, "id": None, "chunk_id": source.get("id")}


def _tidy_metadata(metadata: JsonObject) -> JsonObject:
    """Metadata is the producer's own, so nothing in it is refused, and only `page` is ever taken away."""
    tidy = metadata | _tidy(_METADATA_SPELLINGS, _METADATA_READERS, metadata, "", {})
    if tidy.get("isAttachment") is True and tidy.get("email_position") is None:
        tidy["email_position"] = "attachment"
    if type(tidy.get("page")) is str:
        # "iv" or "A-3" is what is printed on the page, not its position in the file.
        printed = tidy.pop("page").strip()
        if printed and tidy.get("page_label") is None:
            tidy["page_label"] = printed
    return tidy


def _tidy(
    spellings: Spellings, readers: Readers, record: JsonObject, prefix: str, sent_paths: SentPaths
) -> JsonObject:
    """Drop nulls, fill absent fields from their other spellings, and read the values."""
    tidy = {key: value for key, value in record.items() if value is not None}
    for field, others in spellings.items():
        if field in tidy:
            continue
        for other in others:
            if other in tidy:
                tidy[field] = tidy[other]
                sent_paths[prefix + field] = prefix + other
                break
    for field, read in readers.items():
        if field in tidy:
            tidy[field] = read(tidy[field])
    return tidy


_LISTS: Mapping[str, Callable[[JsonObject, str, SentPaths], JsonObject]] = {
    "sources": _tidy_source,
    "attributions": partial(_tidy, _ATTRIBUTION_SPELLINGS, _ATTRIBUTION_READERS),
    "conversation": partial(_tidy, _TURN_SPELLINGS, _TURN_READERS),
}
