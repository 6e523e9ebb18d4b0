"""A file's bytes as UTF-8 with plain line ends, whatever its compression and encoding.

Each step passes on what it has at once, so that a pipe fed line by line is answered line by line.
"""

import codecs
import json
import zlib
from collections.abc import Iterator
from itertools import chain

from pincite_schemas import InvalidEventError

BLOCK_BYTES = 256 * 1024

_GZIP = b"\x1f\x8b"
_GZIP_WINDOW = 16 + zlib.MAX_WBITS
_SIGNATURE_BYTES = 4
_OTHER_FORMATS = {
    b"PK\x03\x04": "a ZIP archive or an Office document",
    b"BZh": "compressed with bzip2",
    b"\xfd7zX": "compressed with xz",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
    b"%PDF": "a PDF, which `pincite chunk` reads",
    b"PAR1": "a Parquet file",
}


def as_utf8(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Raises `InvalidEventError` at the point past which the file cannot be read."""
    head, blocks = _peek(blocks)
    if head.startswith(_GZIP):
        head, blocks = _peek(_gunzip(blocks))
    for signature, what in _OTHER_FORMATS.items():
        if head.startswith(signature):
            raise InvalidEventError("invalid_json", f"the file is {what}; expected JSON, plain or in gzip")
    encoding = json.detect_encoding(head)
    # JSON begins in ASCII, which tells UTF-16 without a mark from UTF-8 with a stray NUL.
    if not encoding.startswith("utf-8") and head.decode(encoding, "replace").isascii():
        blocks = _transcode(blocks, encoding)
    yield from _with_plain_line_ends(blocks)


def _peek(blocks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    head = b""
    for block in blocks:
        head += block
        if len(head) >= _SIGNATURE_BYTES:
            break
    return head[:_SIGNATURE_BYTES], chain([head], blocks)


def _gunzip(blocks: Iterator[bytes]) -> Iterator[bytes]:
    member = zlib.decompressobj(_GZIP_WINDOW)
    for block in blocks:
        while True:
            if member.eof:
                # Another member, or the padding of an archiver, may follow.
                if not (block := block.lstrip(b"\0")):
                    break
                member = zlib.decompressobj(_GZIP_WINDOW)
            try:
                plain = member.decompress(block, BLOCK_BYTES)
            except zlib.error:
                raise InvalidEventError("invalid_json", "the gzip file is damaged") from None
            yield plain
            block = member.unused_data if member.eof else member.unconsumed_tail
            if not block and not plain:
                break
    if not member.eof:
        raise InvalidEventError("invalid_json", "the gzip file is cut short")


def _transcode(blocks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    """A lone surrogate passes, so that only its record is refused."""
    try:
        for text in codecs.iterdecode(blocks, encoding, "surrogatepass"):
            yield text.encode("utf-8", "surrogatepass")
    except UnicodeError:
        raise InvalidEventError("invalid_unicode", f"the file is not valid {encoding.upper()}") from None


def _with_plain_line_ends(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """JSON strings cannot hold a bare carriage return, so this changes no value."""
    after_return = False
    for block in filter(None, blocks):
        rest = block.removeprefix(b"\n") if after_return else block
        after_return = block.endswith(b"\r")
        yield rest.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in rest else rest
