"""Takes an email apart."""

from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage, MIMEPart
from typing import NamedTuple

from pincite.chunking.html_text import html_to_text


class Email(NamedTuple):
    """An email's parts. Each attachment is its file name and its content."""

    subject: str
    body: str
    attachments: list[tuple[str, bytes]]


def read_email(data: bytes) -> Email:
    """The parts of an .eml file."""
    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=policy.default)
    if not message.keys():
        raise ValueError("is not an email: it does not begin with header lines")
    return Email(str(message.get("subject", "")), _body(message), list(_attachments(message)))


def _body(message: EmailMessage) -> str:
    part = message.get_body(preferencelist=("plain", "html"))
    if part is None:
        return ""
    text = _text(part)
    return html_to_text(text) if part.get_content_subtype() == "html" else text


def _attachments(message: EmailMessage) -> Iterator[tuple[str, bytes]]:
    for number, part in enumerate(message.iter_attachments(), 1):
        name = part.get_filename() or f"attachment-{number}"
        if part.get_content_type() == "message/rfc822":
            yield name.removesuffix(".eml") + ".txt", _body(part.get_content()).encode()
        elif part.get_content_maintype() == "text":
            yield name, _text(part).encode()
        else:
            yield name, _payload(part)


def _text(part: MIMEPart) -> str:
    """Mail often claims ASCII, or nothing, for UTF-8."""
    charset = part.get_content_charset("utf-8")
    try:
        return _payload(part).decode("utf-8" if charset == "us-ascii" else charset, "replace")
    except LookupError:
        raise ValueError(f"has a part in the unknown encoding {charset!r}") from None


def _payload(part: MIMEPart) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""
