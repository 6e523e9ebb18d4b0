"""Bytes to a JSON object within the limits, or a refusal that says where the fault lies.

msgspec parses, and the standard parser places a syntax error. Neither gives the path of a bad string or
number (msgspec names at most a byte, and the standard parser accepts both), and a dead letter promises it
as `field_path`. So that is searched for here, once a record has been refused.
"""

import gc
import json
import math
import re
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from pincite_schemas.errors import InvalidEventError
from pincite_schemas.limits import Limits, past_limit

JsonObject = dict[str, Any]

_DECODER = msgspec.json.Decoder()
_BYTE_ORDER_MARKS = re.compile(rb"(?:\xef\xbb\xbf)++")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Any other key could be document text, or could carry control characters into a log.
_PRINTABLE_KEY = re.compile(r"[\w-]{1,40}", re.ASCII)
_NOT_FINITE = re.compile(rb"(?:NaN|Infinity)\s*[,\]}]")
_MOST_VALUES_SEARCHED = 250_000
_LONE_SURROGATE = "holds half of a surrogate pair; was a string cut in the middle of a character?"
_BAD_NUMBER = "is NaN, infinite or too large a number; send null instead"
_HABITS = (
    (("//", "/*", "#"), "JSON has no comments"),
    (("```",), "this is a Markdown code fence"),
    (("'", "“", "None", "True", "False"), "JSON has straight double quotes, null, true and false"),
    (("}", "]"), "is there a comma too many, or a bracket too few?"),
)
# Schema Registry's first byte, and the length of the prefix that it opens: with a schema's id, or its GUID.
_REGISTRY_PREFIXES = {b"\x00": 5, b"\x01": 17}
_OPENS_OBJECT = re.compile(rb'(?:\xef\xbb\xbf)?\s*+\{\s*+["}]')
_JSON_NAMES = {list: "an array", str: "a string", bool: "a boolean", type(None): "null"}


class JsonSyntaxError(InvalidEventError):
    """Text that is not JSON. `line` counts from 1 within the record, so a file reader can name its own."""

    line = 1


def parse_record(data: bytes | str | None, limits: Limits) -> JsonObject:
    """One JSON object. Unknown fields count towards the limits like any other."""
    if data is None:
        raise InvalidEventError("tombstone", "the record has no value")
    if isinstance(data, str):
        data = data.encode("utf-8", "surrogatepass")
    else:
        data = _without_registry_prefix(data if type(data) is bytes else bytes(memoryview(data)))
    if len(data) > limits.max_event_bytes:
        raise past_limit(limits, "max_event_bytes", len(data))
    try:
        record = _parse(data)
    except RecursionError:
        raise past_limit(limits, "max_nesting") from None
    if type(record) is not dict:
        found = _JSON_NAMES.get(type(record), "a number")
        raise InvalidEventError("invalid_field", f"the record must be a JSON object, not {found}")
    if _nests_deeper(record, limits.max_nesting):
        key = next(key for key, value in record.items() if _nests_deeper(value, limits.max_nesting - 1))
        raise past_limit(limits, "max_nesting", field_path=_join("", key))
    return record


def serialise(value: object, limits: Limits) -> bytes:
    """The JSON that a producer would send for a value built in Python. NaN becomes null."""
    try:
        try:
            return _LENIENT_ENCODER.encode(value)
        except UnicodeEncodeError:
            found = _bad_value(msgspec.to_builtins(value, enc_hook=_as_builtin))
            raise found or InvalidEventError("invalid_unicode", _LONE_SURROGATE) from None
    except RecursionError:
        raise past_limit(limits, "max_nesting") from None
    except InvalidEventError:
        raise
    except (TypeError, ValueError) as error:
        raise InvalidEventError("invalid_field", f"the record cannot be written as JSON: {error}") from None


def _as_builtin(value: Any) -> object:
    """Loaders put paths, NumPy values and their own objects in metadata and embeddings."""
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)


_LENIENT_ENCODER = msgspec.json.Encoder(enc_hook=_as_builtin)


def _without_registry_prefix(data: bytes) -> bytes:
    """JSON in UTF-8 never starts with these bytes, so no registry need be asked."""
    length = _REGISTRY_PREFIXES.get(data[:1], 0)
    if length and not _OPENS_OBJECT.match(data, length):
        raise InvalidEventError(
            "invalid_json",
            "the record starts like Schema Registry's prefix, but no JSON object in UTF-8 follows; "
            "Avro and Protobuf are not read, so use the JSON Schema serializer",
        )
    return data[length:]


def _parse(data: bytes) -> Any:
    if marks := _BYTE_ORDER_MARKS.match(data):
        data = data[marks.end() :]
    try:
        return _DECODER.decode(data)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        too_many_values = data.count(b",") > _MOST_VALUES_SEARCHED
        raise _classify(data, error) if too_many_values else _diagnose(data) from None


def _nests_deeper(value: object, levels: int) -> bool:
    # The referents of parsed JSON are its members, so this walks a whole level in one C call.
    members = [value]
    for _ in range(levels):
        members = gc.get_referents(*members)
        if not members:
            return False
    return any(type(member) in (dict, list) for member in members)


def _classify(data: bytes, error: Exception) -> InvalidEventError:
    """The reason without the path, which would take seconds to find among millions of values."""
    if "UTF-8" in str(error).upper() or "surrogate" in str(error):
        return InvalidEventError("invalid_unicode", "the record holds invalid UTF-8 or a lone surrogate")
    if isinstance(error, msgspec.ValidationError) or _NOT_FINITE.search(data):
        return InvalidEventError("invalid_number", f"a value {_BAD_NUMBER}")
    return InvalidEventError("invalid_json", f"not valid JSON: {error}")


def _diagnose(data: bytes) -> InvalidEventError:
    """Find the fault with the standard parser, which reads past what msgspec refuses without a path."""
    try:
        text, fault = data.decode(), _LONE_SURROGATE
    except UnicodeDecodeError as error:
        text, fault = data.decode(errors="surrogateescape"), f"is not valid UTF-8 (byte {error.start:,})"
    try:
        found = _bad_value(json.loads(text, parse_int=_integer_or_infinity), fault)
    except json.JSONDecodeError as error:
        found = _syntax_error(error) if fault is _LONE_SURROGATE else None
    if found is None and fault is not _LONE_SURROGATE:
        return InvalidEventError("invalid_unicode", f"the record {fault}")
    return found or InvalidEventError("invalid_json", "the record is not valid JSON")


def _integer_or_infinity(digits: str) -> float:
    return math.inf if len(digits) > sys.int_info.default_max_str_digits else 0


def _syntax_error(error: json.JSONDecodeError) -> JsonSyntaxError:
    if not error.doc.strip():
        cause = "the record is empty"
    elif error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated"):
        cause = "the record is cut short"
    else:
        cause = f"{error.msg[0].lower()}{error.msg[1:].removesuffix(' at')} at column {error.colno:,}"
        cause += next(
            (f"; {habit}" for start, habit in _HABITS if error.doc.startswith(start, error.pos)), ""
        )
    refusal = JsonSyntaxError("invalid_json", f"not valid JSON: {cause}")
    refusal.line = min(error.lineno, error.doc.rstrip().count("\n") + 1)
    return refusal


def _bad_value(value: object, unicode_fault: str = _LONE_SURROGATE) -> InvalidEventError | None:
    """The refusal for the first string or number that JSON cannot carry."""
    steps = _steps_to_bad_value(value)
    if steps is None:
        return None
    bad, path = steps.pop(0), ""
    for step in reversed(steps):
        path = f"{path}[{step}]" if isinstance(step, int) else _join(path, str(step))
    reason, fault = "invalid_unicode", unicode_fault
    if isinstance(bad, float):
        reason, fault = "invalid_number", _BAD_NUMBER
    return InvalidEventError(reason, fault if path else f"the record {fault}", path or None)


def _steps_to_bad_value(value: object) -> list[object] | None:
    """The bad value, then the keys that lead to it, innermost first."""
    if isinstance(value, str):
        return [value] if not value.isascii() and _SURROGATE.search(value) else None
    if isinstance(value, float):
        return None if math.isfinite(value) else [value]
    members: Iterable[tuple[object, object]] = ()
    if isinstance(value, dict | list | tuple):
        members = value.items() if isinstance(value, dict) else enumerate(value)
    for key, member in members:
        if steps := _steps_to_bad_value(member) or _steps_to_bad_value(key):
            return [*steps, key]
    return None


def _join(path: str, key: str) -> str:
    if not _PRINTABLE_KEY.fullmatch(key):
        return f"{path}[...]"
    return f"{path}.{key}" if path else key
