"""A file's bytes as text, whatever its compression and Unicode encoding."""

import codecs
import gzip
import io
import json
import zlib
from collections.abc import Iterator

from pincite_schemas import InvalidEventError
from pincite_streams.files.records import unreadable

_BLOCK_BYTES = 256 * 1024
_GZIP = b"\x1f\x8b"
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an .xls workbook, or one with a password",
    b"BZh": "compressed with bzip2",
    b"\xfd7zX": "compressed with xz",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
    b"ARRO": "in Arrow's own format",
    b"%PDF": "a PDF, which `pincite chunk` reads",
}


def text_blocks(file: io.BufferedReader) -> Iterator[str]:
    """What each read gives, so that a pipe is never waited on for more than it holds.

    Raises `InvalidEventError` at the point past which the file cannot be read.
    """
    stream = gzip.GzipFile(fileobj=file) if file.peek().startswith(_GZIP) else file
    try:
        head = stream.peek(4)[:4]
        for signature, what in _OTHER_FORMATS.items():
            if head.startswith(signature):
                raise unreadable(f"the file is {what}; expected JSON, CSV, xlsx or Parquet")
        encoding = json.detect_encoding(head)
        if encoding.endswith(("-le", "-be")) and not head.decode(encoding, "replace").isascii():
            encoding = "utf-8"  # JSON begins in ASCII, so this is a stray NUL, not UTF-16 without its mark.
        # Bad characters pass as lone surrogates, so that only their record is refused.
        errors = "surrogateescape" if encoding.startswith("utf-8") else "surrogatepass"
        yield from codecs.iterdecode(iter(lambda: stream.read1(_BLOCK_BYTES), b""), encoding, errors)
    except UnicodeError:
        raise InvalidEventError("invalid_unicode", f"the file is not valid {encoding.upper()}") from None
    except EOFError:
        raise unreadable("the gzip file is cut short") from None
    except (gzip.BadGzipFile, zlib.error):
        raise unreadable("the gzip file is damaged") from None
