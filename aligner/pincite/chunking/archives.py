"""Opens packed files, such as Office's, unless they would unpack to far more than they hold."""

import io
import zlib
from functools import partial
from typing import BinaryIO
from zipfile import BadZipFile, ZipFile, ZipInfo

# Real documents unpack to about ten times their size, and a short, repetitive one to more.
_MOST_GROWTH = 100
_ALWAYS_ALLOWED_BYTES = 32 * 1024 * 1024
# Time and memory go by the XML's tags, of which real documents have about one for each packed byte.
_MOST_TAGS_A_BYTE = 10
_ALWAYS_ALLOWED_TAGS = 1_000_000
_BLOCK_BYTES = 1024 * 1024


def open_archive(file: BinaryIO) -> ZipFile:
    """The stated sizes can be trusted, because `zipfile` reads no member past its own."""
    try:
        archive, packed_bytes = ZipFile(file), file.seek(0, io.SEEK_END)
        check_growth(packed_bytes, sum(member.file_size for member in archive.infolist()))
        tags = sum(_count_tags(archive, member) for member in archive.infolist())
    except (BadZipFile, zlib.error, EOFError, RuntimeError, OSError):
        raise ValueError("it is damaged or cut short") from None
    if tags > max(_ALWAYS_ALLOWED_TAGS, _MOST_TAGS_A_BYTE * packed_bytes):
        raise ValueError(
            f"it would unpack to {tags:,} XML tags; "
            f"the limit is {_MOST_TAGS_A_BYTE} for each of its bytes, or {_ALWAYS_ALLOWED_TAGS:,} if that is more"
        )
    return archive


def _count_tags(archive: ZipFile, member: ZipInfo) -> int:
    with archive.open(member) as content:
        return sum(block.count(b"<") for block in iter(partial(content.read, _BLOCK_BYTES), b""))


def check_growth(packed_bytes: int, unpacked_bytes: int) -> None:
    if unpacked_bytes > max(_ALWAYS_ALLOWED_BYTES, _MOST_GROWTH * packed_bytes):
        raise ValueError(
            f"it would unpack to {unpacked_bytes:,} bytes; "
            f"the limit is {_MOST_GROWTH} times its size, or {_ALWAYS_ALLOWED_BYTES:,} bytes if that is more"
        )
