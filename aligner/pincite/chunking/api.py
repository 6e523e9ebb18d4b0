"""`chunk_document` and `chunk_email`."""

import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, get_args

from pincite.chunking.chunker import Chunker
from pincite.chunking.documents import Attachment, Document, from_pages, from_text
from pincite.chunking.formats import attached, from_bytes, is_email
from pincite.locating.labels.profiles import load_profile
from pincite.locating.labels.rules import Profile
from pincite.sources.offsets import Ruler
from pincite_schemas import OffsetUnit, Source

Content = str | bytes | Sequence[str] | os.PathLike[str]

_LIKE_A_FILE_NAME = re.compile(r"\S{1,255}\.(?:pdf|md|txt|eml|html?|docx)", re.IGNORECASE)


class _Recipe(NamedTuple):
    """How to cut, and what every chunk of one document shares."""

    size: int
    overlap: int
    profile: Profile
    unit: OffsetUnit
    document_id: str
    title: str | None
    url: str | None
    metadata: Mapping[str, Any]


def chunk_document(
    document: Content,
    document_id: str | None = None,
    *,
    title: str | None = None,
    url: str | None = None,
    metadata: Mapping[str, Any] | None = None,
    size: int = 500,
    overlap: int = 50,
    label_profile: str | None = None,
    label_profile_files: Sequence[str] = (),
    offset_unit: OffsetUnit = "codepoint",
    encoding: str | None = None,
) -> list[Source]:
    """Cut text, a list of pages, a file's bytes or the file at a `Path` into sources for an answer event.

    A string is always text, never a path. Offsets count in the whole text, with one form feed between pages.
    """
    _check(size, overlap, offset_unit)
    profile = load_profile(label_profile, tuple(map(str, label_profile_files)))
    name = Path(document).name if isinstance(document, os.PathLike) else None
    if isinstance(document, str) and _LIKE_A_FILE_NAME.fullmatch(document):
        warnings.warn("a string is chunked as text; to read a file, pass a pathlib.Path", stacklevel=2)
    identity = document_id or name or _digest(document)
    recipe = _Recipe(size, overlap, profile, offset_unit, identity, title or name, url, metadata or {})
    try:
        if isinstance(document, os.PathLike) and is_email(Path(document).name):
            from pincite.chunking.emails import read_email

            subject, body, parts = read_email(Path(document).read_bytes(), encoding)
            files = (file for part in parts for file in attached(*part))
            recipe = recipe._replace(title=title or subject or name)
            return list(_email_chunks(subject, _noted(body, identity), files, recipe))
        return list(_chunks(_noted(_read(document, name or identity, encoding), identity), recipe, {}, ""))
    except ValueError as error:
        where = os.fspath(document) if isinstance(document, os.PathLike) else "document"
        raise ValueError(f"{where}: {error}") from None


def chunk_email(
    subject: str,
    body: str,
    attachments: Mapping[str, Content] | None = None,
    *,
    email_id: str,
    url: str | None = None,
    metadata: Mapping[str, Any] | None = None,
    size: int = 500,
    overlap: int = 50,
    label_profile: str | None = None,
    label_profile_files: Sequence[str] = (),
    offset_unit: OffsetUnit = "codepoint",
) -> list[Source]:
    """Cut an email's subject, body and attachments (by file name) apart. Each counts its own offsets."""
    _check(size, overlap, offset_unit)
    profile = load_profile(label_profile, tuple(map(str, label_profile_files)))
    shared = {"email_id": email_id, **(metadata or {})}
    recipe = _Recipe(size, overlap, profile, offset_unit, email_id, subject or None, url, shared)
    files = (file for name, content in (attachments or {}).items() for file in _attached(name, content))
    return list(_email_chunks(subject, from_text(body), files, recipe))


def _check(size: int, overlap: int, unit: str) -> None:
    if size < 1:
        raise ValueError(f"size must be at least 1, not {size}")
    if not 0 <= overlap < size:
        raise ValueError(f"overlap must be at least 0 and less than size ({size}), not {overlap}")
    if unit not in get_args(OffsetUnit):
        raise ValueError(f"offset_unit must be one of {', '.join(get_args(OffsetUnit))}, not {unit!r}")


def _digest(content: Content) -> str:
    """Two unnamed documents must not share an id, or their chunks would be joined."""
    return "document-" + sha256(ascii(content).encode()).hexdigest()[:12]


def _read(content: Content, name: str, encoding: str | None = None) -> Document:
    if isinstance(content, str):
        return from_text(content)
    if isinstance(content, bytes):
        return from_bytes(content, name, encoding)
    if isinstance(content, os.PathLike):
        return from_bytes(Path(content).read_bytes(), name, encoding)
    if isinstance(content, list | tuple):
        return from_pages(content)
    raise TypeError(
        f"a document must be text, a list of pages, bytes or a Path, not {type(content).__name__}"
    )


def _attached(name: str, content: Content) -> Iterable[Attachment]:
    data = Path(content).read_bytes() if isinstance(content, os.PathLike) else content
    return attached(name, data) if isinstance(data, bytes) else [Attachment(name, partial(_read, data, name))]


def _noted(document: Document, name: str) -> Document:
    if document.unread:
        warnings.warn(f"{name}: not read: {'; '.join(document.unread)}", stacklevel=3)
    return document


def _email_chunks(
    subject: str, body: Document, attachments: Iterable[Attachment], recipe: _Recipe
) -> Iterator[Source]:
    for position, document in (("subject", from_text(subject)), ("body", body)):
        yield from _chunks(document, recipe, {"email_position": position}, f"{position}:")
    for number, (name, read) in enumerate(attachments):
        try:
            document = _noted(read(), f"{recipe.document_id}: the attachment {name}")
        except ValueError as error:
            # A logo or a spreadsheet must not cost the rest of the email.
            warnings.warn(f"{recipe.document_id}: the attachment {name} is left out: {error}", stacklevel=2)
            continue
        part = {"email_position": "attachment", "attachment_name": name, "attachment_index": number}
        yield from _chunks(document, recipe, part, f"attachment-{number}:")


def _chunks(document: Document, recipe: _Recipe, email_part: dict[str, Any], prefix: str) -> Iterator[Source]:
    document = document.with_tables_of(recipe.size)
    chunker = Chunker(document, recipe.profile)
    ruler = Ruler(document.text, recipe.unit)
    for number, (start, end) in enumerate(chunker.ranges(recipe.size, recipe.overlap)):
        yield Source(
            id=recipe.document_id,
            text=document.text[start:end],
            chunk_id=f"{recipe.document_id}:{prefix}{number}",
            doc_char_start=ruler.measure(start),
            doc_char_end=ruler.measure(end),
            title=recipe.title,
            type="email" if email_part else "document",
            url=recipe.url,
            metadata={**recipe.metadata, **email_part, **chunker.metadata_at(start)},
        )
