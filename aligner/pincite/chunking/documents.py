"""Gets the text and the pages out of a file."""

import json
import re
import warnings
from collections.abc import Callable, Sequence
from io import BytesIO
from itertools import accumulate
from typing import NamedTuple

from pincite.chunking.decoding import declared_in_html, decode

PAGE_BREAK = "\f"

_SURROGATE = re.compile("[\ud800-\udfff]")
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an Office document in the old format or with a password, or an Outlook message",
    b"{\\rtf": "in RTF",
    b"\x1f\x8b": "compressed with gzip",
}


class Document(NamedTuple):
    """Text, where each of its pages starts, and what is printed as each page's number."""

    text: str
    page_starts: Sequence[int] = ()
    page_labels: Sequence[str] = ()


class Attachment(NamedTuple):
    """A file's name, and the call that reads it, which may fail without harm to its email."""

    name: str
    read: Callable[[], Document]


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
    """PDF and DOCX are known by their content; a list of pages and a web page by the name's ending."""
    suffix = name.rpartition(".")[2].lower()
    if data.startswith(b"%PDF-") or (suffix == "pdf" and data):
        return _from_pdf(data, name)
    if data.startswith(b"PK\x03\x04"):
        return _from_word(data)
    for signature, what in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise ValueError(f"is {what}; expected text, Markdown, HTML, DOCX, a PDF or an .eml file")
    if suffix in ("html", "htm"):
        from pincite.chunking.html_text import html_to_text

        return from_text(html_to_text(decode(data, encoding or declared_in_html(data))))
    text = decode(data, encoding)
    return _from_json(text) if suffix == "json" else from_text(text)


def _whole_characters(text: str) -> str:
    """Half a surrogate pair, which a PDF's font table can give, cannot be sent as JSON."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _from_word(data: bytes) -> Document:
    from pincite.chunking.word.text import word_to_text

    try:
        return from_text(word_to_text(data))
    except ValueError as error:
        raise ValueError(f"is not a readable DOCX file: {error}") from None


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
