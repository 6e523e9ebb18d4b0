"""Opens packed files, such as Office's, unless they would unpack to far more than they hold."""

import io
from typing import BinaryIO
from zipfile import BadZipFile, ZipFile

# Real documents unpack to about ten times their size, and a short, repetitive one to more.
_MOST_GROWTH = 100
_ALWAYS_ALLOWED_BYTES = 32 * 1024 * 1024


def open_archive(file: BinaryIO) -> ZipFile:
    """The stated sizes can be trusted, because `zipfile` reads no member past its own."""
    try:
        archive = ZipFile(file)
    except (BadZipFile, NotImplementedError):
        raise ValueError("it is damaged or cut short") from None
    check_growth(file.seek(0, io.SEEK_END), sum(member.file_size for member in archive.infolist()))
    return archive


def check_growth(packed_bytes: int, unpacked_bytes: int) -> None:
    if unpacked_bytes > max(_ALWAYS_ALLOWED_BYTES, _MOST_GROWTH * packed_bytes):
        raise ValueError(
            f"it would unpack to {unpacked_bytes:,} bytes; "
            f"the limit is {_MOST_GROWTH} times its size, or {_ALWAYS_ALLOWED_BYTES:,} bytes if that is more"
        )
