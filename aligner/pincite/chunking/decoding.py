"""A document's bytes as text, with no character replaced."""

import json


def decode(data: bytes, encoding: str | None) -> str:
    encoding = encoding or json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except LookupError:
        raise ValueError(f"no encoding is called {encoding!r}") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"line {line} is not valid {encoding.upper()}; name its encoding, such as cp1252"
        ) from None
    if "\0" in text.rstrip("\0"):
        raise ValueError("is not text: it holds NUL characters. If it is UTF-16, name its encoding")
    return text.removeprefix("\ufeff").rstrip("\0\x1a")


def declared_in_html(data: bytes) -> str | None:
    """As in a browser, a byte order mark comes first, and a page that is legible as ASCII is not UTF-16."""
    from w3lib.encoding import html_body_declared_encoding, read_bom

    declared = read_bom(data)[0] or html_body_declared_encoding(data)
    return None if declared and declared.startswith("utf") else declared
