"""Takes an email apart."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from email import message_from_bytes, policy
from email.errors import MessageError
from email.message import EmailMessage, MIMEPart
from functools import partial
from typing import NamedTuple

from w3lib.encoding import resolve_encoding

from pincite.chunking.decoding import declared_in_html, decode
from pincite.chunking.documents import Attachment, Document, from_bytes, from_text
from pincite.chunking.html_text import html_to_text


class Email(NamedTuple):
    subject: str
    body: str
    attachments: list[Attachment]


@contextmanager
def _refusing_malformed() -> Iterator[None]:
    """The standard parser notes most defects, but stumbles on some."""
    try:
        yield
    except RecursionError:
        raise ValueError("is not a readable email: its parts are nested too deeply") from None
    except (IndexError, AttributeError, MessageError):
        raise ValueError("is not a readable email: a header is malformed") from None


@_refusing_malformed()
def read_email(data: bytes, encoding: str | None = None) -> Email:
    """The parts of an .eml file. `encoding` is for those that declare none."""
    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=policy.default)
    if not message.keys():
        raise ValueError("is not an email: it does not begin with header lines")
    return Email(_subject(message, encoding), _body(message, encoding), list(_attachments(message, encoding)))


def _subject(message: EmailMessage, encoding: str | None) -> str:
    """Old mailers write the subject in the body's encoding without saying so."""
    subject = str(message.get("subject", ""))
    if "\ufffd" in subject:
        raw = next(value for name, value in message.raw_items() if name.lower() == "subject")
        charset = _charset(message.get_body() or message) or encoding or "utf-8"
        text = decode(raw.encode("ascii", "surrogateescape"), charset)
        subject = str(policy.default.header_fetch_parse("subject", text))
    if "\ufffd" in subject:
        warnings.warn("the subject has characters that are not valid in its declared encoding", stacklevel=2)
    return subject.strip()


def _body(message: EmailMessage, encoding: str | None) -> str:
    part = message.get_body(preferencelist=("plain", "html"))
    if part is None:
        return ""
    data, is_html = _payload(part), part.get_content_subtype() == "html"
    try:
        text = decode(data, _charset(part) or (declared_in_html(data) if is_html else None) or encoding)
    except ValueError as error:
        raise ValueError(f"the body: {error}") from None
    return html_to_text(text) if is_html else text


def _attachments(message: EmailMessage, encoding: str | None) -> Iterator[Attachment]:
    for number, part in enumerate(message.iter_attachments(), 1):
        name = (
            part.get_filename()
            or f"attachment-{number}{'.html' if part.get_content_subtype() == 'html' else ''}"
        )
        if part.get_content_type() == "message/rfc822":
            yield Attachment(name.removesuffix(".eml") + ".txt", partial(_forwarded, part, encoding))
        else:
            yield Attachment(name, partial(from_bytes, _payload(part), name, _charset(part) or encoding))


@_refusing_malformed()
def _forwarded(part: MIMEPart, encoding: str | None) -> Document:
    return from_text(_body(part.get_content(), encoding))


def _charset(part: MIMEPart) -> str | None:
    """Mail often claims ASCII for UTF-8, and a narrower encoding than it uses, such as Latin-1 for cp1252."""
    charset = part.get_content_charset("us-ascii")
    return None if charset == "us-ascii" else resolve_encoding(charset) or charset


def _payload(part: MIMEPart) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""
