"""Takes an email apart."""

import base64
import re
import warnings
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.errors import MessageError
from email.message import EmailMessage, MIMEPart
from typing import NamedTuple, cast

from w3lib.encoding import resolve_encoding

from pincite.chunking.decoding import declared_in_html, decode
from pincite.chunking.documents import Document, from_text
from pincite.chunking.html.text import read_html

_WITHOUT_CONTENT = ("pkcs7-signature", "pgp-signature", "pgp-encrypted")
_ENDINGS = {"text/html": ".html", "message/rfc822": ".eml", "message/global": ".eml"}
_AS_SENT = policy.default.clone(refold_source="none")


class File(NamedTuple):
    name: str
    data: bytes
    encoding: str | None


class Email(NamedTuple):
    subject: str
    body: Document
    attachments: list[File]


def read_email(data: bytes, encoding: str | None = None) -> Email:
    """The parts of an .eml file. `encoding` is for those that declare none."""
    try:  # The standard parser notes most defects, but stumbles on some.
        return _parsed(data, encoding)
    except RecursionError:
        raise ValueError("is not a readable email: its parts are nested too deeply") from None
    except (IndexError, AttributeError, MessageError):
        raise ValueError("is not a readable email: a header is malformed") from None


def _parsed(data: bytes, encoding: str | None) -> Email:
    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=policy.default)
    if not message.keys():
        raise ValueError("is not an email: it does not begin with header lines")
    # A mail program shows the HTML, whose tables and struck-out words the plain version flattens.
    body = message.get_body(preferencelist=("html", "plain"))
    parts = enumerate((part for part in _leaves(message) if part is not body), 1)
    files = [File(_name(part, number), _payload(part), _charset(part) or encoding) for number, part in parts]
    return Email(_subject(message, encoding), _body(body, encoding), files)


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


def _body(part: MIMEPart | None, encoding: str | None) -> Document:
    if part is None:
        return Document("")
    data, is_html = _payload(part), part.get_content_subtype() == "html"
    try:
        text = decode(data, _charset(part) or (declared_in_html(data) if is_html else None) or encoding)
    except ValueError as error:
        raise ValueError(f"the body: {error}") from None
    if str(part.get_param("format")).lower() == "flowed":
        # A space at a line's end says that the line was only wrapped.
        kept = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        text = re.sub(r"(?<!\n--) \r?\n(?![>\r\n]) ?", kept, text)
    return read_html(text) if is_html else from_text(text)


def _leaves(part: MIMEPart) -> Iterator[MIMEPart]:
    """Every part with content of its own, in whatever wrappers. Of several versions of a text, one."""
    if part.get_content_maintype() != "multipart":
        if not part.get_content_subtype().endswith(_WITHOUT_CONTENT):
            yield part
        return
    inner = [leaf for each in part.iter_parts() for leaf in _leaves(each)]
    if not part.is_multipart():
        raise ValueError(
            "is not a readable email: its boundary is missing, so its parts cannot be told apart"
        )
    if part.get_content_subtype() == "alternative" and part.get_body(("html",)) is not None:
        inner = [leaf for leaf in inner if not _is_plain_version(leaf)]
    yield from inner


def _is_plain_version(part: MIMEPart) -> bool:
    is_text = part.get_content_type() in ("text/plain", "text/enriched", "text/x-amp-html", "text/watch-html")
    return is_text and not (part.get_filename() or part.is_attachment())


def _name(part: MIMEPart, number: int) -> str:
    """Its ending tells a web page or an email from text."""
    name, ending = part.get_filename() or f"attachment-{number}", _ENDINGS.get(part.get_content_type(), "")
    return name if name.lower().endswith((ending, ".htm")) else name + ending


def _charset(part: MIMEPart) -> str | None:
    """Mail often claims ASCII for UTF-8, and a narrower encoding than it uses, such as Latin-1 for cp1252."""
    charset = part.get_content_charset("us-ascii")
    return None if charset == "us-ascii" else resolve_encoding(charset) or charset


def _payload(part: MIMEPart) -> bytes:
    if part.is_multipart():
        forwarded = cast(list[EmailMessage], part.get_payload())
        data = b"".join(each.as_bytes(policy=_AS_SENT) for each in forwarded)
        # The standard forbids encoding a forwarded email, but some programs do.
        is_encoded = part.get("content-transfer-encoding", "").lower() == "base64"
        return base64.b64decode(data) if is_encoded else data
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""
