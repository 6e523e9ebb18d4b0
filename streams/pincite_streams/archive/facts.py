"""The events that the archive keeps about an answer, and their stored form."""

from collections.abc import Mapping
from hashlib import blake2b
from typing import Final, Literal, NamedTuple

import msgspec
from cramjam import zstd
from msgspec.structs import replace

from pincite.api.provenance import input_digest
from pincite_schemas import AnswerEvent, CitationEvent, Limits, ReviewEvent, Source, decode, encode
from pincite_schemas.codec import decode_stored

# `served` is a verdict that `serve` gave its caller.
Kind = Literal["answer", "served", "citation", "audit", "review"]

_DIGEST_BYTES: Final = 16
_decode_text: Final = msgspec.json.Decoder(tuple[str, list[float] | None]).decode


class Key(NamedTuple):
    """Identifies an answer, by digests of its id and of its app."""

    name: bytes
    app: int

    @classmethod
    def of(cls, answer_id: str, app: str | None) -> "Key":
        return cls(digest(answer_id), app_number(app))


class Fact(NamedTuple):
    """A repeat has the same `digest`, which for an answer also names its version.

    The sources of an answer are by the digests of their `texts`. Those, and the `record` of a verdict,
    which is stored as it came, are at hand only in a new fact.
    """

    kind: Kind
    digest: str
    stored_ms: int
    event: AnswerEvent | CitationEvent | ReviewEvent
    texts: Mapping[bytes, bytes] = {}
    record: bytes | None = None


def digest(value: str | bytes) -> bytes:
    data = value.encode(errors="surrogatepass") if isinstance(value, str) else value
    return blake2b(data, digest_size=_DIGEST_BYTES).digest()


def app_number(app: str | None) -> int:
    """The same in any letter case, and 0 without an app."""
    return int.from_bytes(digest(app.casefold())[:8], signed=True) if app else 0


def read_fact(kind: Kind, value: bytes | None, stored_ms: int, limits: Limits) -> Fact:
    """The fact in a record of a topic, or `InvalidEventError`."""
    if kind == "answer":
        answer = decode_stored(value, AnswerEvent, limits)
        texts: dict[bytes, bytes] = {}
        sources = [_set_text_aside(source, texts) for source in answer.sources]
        return Fact(kind, input_digest(answer), stored_ms, replace(answer, sources=sources), texts)
    if kind == "review":
        return review_fact(decode_stored(value, ReviewEvent, limits), stored_ms)
    cited = decode(value, CitationEvent)
    return Fact(kind, f"{kind} {digest(value or b'').hex()}", stored_ms, cited, record=value)


def review_fact(review: ReviewEvent, stored_ms: int) -> Fact:
    identity = msgspec.json.encode((review.event_id, review.user_id, review.char_start, review.char_end))
    return Fact("review", digest(identity).hex(), stored_ms, review)


def compress(data: bytes) -> bytes:
    return bytes(zstd.compress(data, level=1))


def pack(fact: Fact) -> bytes:
    return compress(fact.record or encode(fact.event))


def unpack(kind: Kind, name: str, stored_ms: int, body: bytes) -> Fact:
    data = bytes(zstd.decompress(body))
    if kind == "answer":
        return Fact(kind, name, stored_ms, msgspec.json.decode(data, type=AnswerEvent))
    if kind == "review":
        return Fact(kind, name, stored_ms, msgspec.json.decode(data, type=ReviewEvent))
    return Fact(kind, name, stored_ms, decode(data, CitationEvent))


def text_digests(answer: AnswerEvent) -> list[bytes]:
    return [bytes.fromhex(each if isinstance(each, str) else each.text) for each in answer.sources]


def with_texts(answer: AnswerEvent, stored: Mapping[bytes, bytes]) -> AnswerEvent:
    """The answer as it was sent."""
    sources: list[Source | str] = []
    for source, name in zip(answer.sources, text_digests(answer), strict=True):
        text, embedding = _decode_text(zstd.decompress(stored[name]))
        sources.append(text if isinstance(source, str) else replace(source, text=text, embedding=embedding))
    return replace(answer, sources=sources)


def _set_text_aside(source: Source | str, texts: dict[bytes, bytes]) -> Source | str:
    body = msgspec.json.encode((source, None) if isinstance(source, str) else (source.text, source.embedding))
    texts[name := digest(body)] = body
    return name.hex() if isinstance(source, str) else replace(source, text=name.hex(), embedding=None)
