"""Gets the text and the pages out of a file."""

import json
import re
import warnings
from collections.abc import Sequence
from io import BytesIO
from itertools import accumulate
from typing import NamedTuple

PAGE_BREAK = "\f"

_SURROGATE = re.compile("[\ud800-\udfff]")
_OTHER_FORMATS = {
    b"PK\x03\x04": "an Office document or a ZIP archive",
    b"\xd0\xcf\x11\xe0": "an Office document or an Outlook message",
    b"{\\rtf": "in RTF",
    b"\x1f\x8b": "compressed with gzip",
}


class Document(NamedTuple):
    """Text, where each of its pages starts, and what is printed as each page's number."""

    text: str
    page_starts: Sequence[int] = ()
    page_labels: Sequence[str] = ()


def from_text(text: str) -> Document:
    """Form feeds part pages, as in the output of pdftotext."""
    return from_pages(text.split(PAGE_BREAK)) if PAGE_BREAK in text else Document(_whole_characters(text))


def from_pages(pages: Sequence[str], labels: Sequence[str] = ()) -> Document:
    for number, page in enumerate(pages, 1):
        if not isinstance(page, str):
            raise ValueError(f"page {number} must be a string, not {type(page).__name__}")
    starts = list(accumulate((len(page) + len(PAGE_BREAK) for page in pages[:-1]), initial=0))
    return Document(_whole_characters(PAGE_BREAK.join(pages)), starts, labels)


def from_bytes(data: bytes, name: str, encoding: str | None = None) -> Document:
    """A PDF is known by its content; a list of pages and a web page by the name's ending."""
    suffix = name.rpartition(".")[2].lower()
    if data.startswith(b"%PDF-") or (suffix == "pdf" and data):
        return _from_pdf(data, name)
    text = _decode(data, encoding)
    if suffix == "json":
        return _from_json(text)
    if suffix in ("html", "htm"):
        from pincite.chunking.html_text import html_to_text

        text = html_to_text(text)
    return from_text(text)


def _whole_characters(text: str) -> str:
    """Half a surrogate pair, which a PDF's font table can give, cannot be sent as JSON."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _decode(data: bytes, encoding: str | None) -> str:
    for signature, what in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise ValueError(f"is {what}; expected text, Markdown, HTML, a PDF or an .eml file")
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


def _from_json(text: str) -> Document:
    try:
        pages = json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno} is not valid JSON: {error.msg}") from None
    except RecursionError:
        pages = None
    if not isinstance(pages, list):
        raise ValueError("a JSON file must hold an array of strings, one a page")
    return from_pages(pages)


def _from_pdf(data: bytes, name: str) -> Document:
    try:
        import pypdf
    except ImportError:
        raise ImportError("reading a PDF needs pypdf: install pincite with its `pdf` extra") from None
    try:
        reader = pypdf.PdfReader(BytesIO(data))
        pages = [page.extract_text() for page in reader.pages]
        labels = reader.page_labels
    except pypdf.errors.FileNotDecryptedError:
        raise ValueError("is a PDF that needs a password; remove it first") from None
    except Exception as error:  # pypdf raises most of the built-in kinds on a damaged file.
        raise ValueError(f"is not a readable PDF: {error}") from None
    blank = [number for number, page in enumerate(pages, 1) if not page.strip()]
    if len(blank) == len(pages):
        raise ValueError("is a PDF without text; if it is a scan, run OCR on it first")
    if blank:
        message = f"{name}: {len(blank)} of {len(pages)} pages have no text, the first being page {blank[0]}"
        warnings.warn(message, stacklevel=2)
    return from_pages(pages, labels)
