"""Locations: read from a source's metadata, and put into words."""

from collections.abc import Mapping
from typing import Any

from pincite_schemas import Location

NOWHERE = Location()

_LONGEST_NAME = 200
_LARGEST_NUMBER = 10**9


def name_in(metadata: Mapping[str, Any], key: str) -> str | None:
    """A metadata value as one short line. Metadata is free-form, so other shapes count as absent."""
    value = metadata.get(key)
    if value is None:
        return None
    if isinstance(value, str):
        return one_line(value) or None
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < _LARGEST_NUMBER:
        return str(value)
    return None


def number_in(metadata: Mapping[str, Any], key: str, lowest: int = 1) -> int | None:
    """A metadata value as a whole number. Page 0 names no page, and we do not guess which was meant."""
    value = metadata.get(key)
    if value is None or isinstance(value, bool):
        return None
    if isinstance(value, str) and len(value) < 10 and value.strip().isdecimal():
        value = int(value)
    if isinstance(value, int | float) and lowest <= value < _LARGEST_NUMBER and value == int(value):
        return int(value)
    return None


def one_line(text: str) -> str:
    """A title or label with its white space tidied, and cut if it is too long to be one."""
    line = " ".join(text[: 2 * _LONGEST_NAME].split())
    return line if len(line) <= _LONGEST_NAME else line[: _LONGEST_NAME - 1] + "…"


def read_location(metadata: Mapping[str, Any]) -> Location:
    """The location that a source's metadata states."""
    if not metadata:
        return NOWHERE
    return Location(
        page=number_in(metadata, "page"),
        page_label=name_in(metadata, "page_label"),
        section=name_in(metadata, "section"),
        heading=name_in(metadata, "heading"),
        paragraph=number_in(metadata, "paragraph", lowest=0),
        verse=name_in(metadata, "verse"),
        sheet=name_in(metadata, "sheet"),
        slide=number_in(metadata, "slide"),
        email_position=name_in(metadata, "email_position"),
        attachment_name=name_in(metadata, "attachment_name"),
        translation=name_in(metadata, "translation"),
    )


def describe_location(location: Location) -> str:
    """The location as a reader sees it, such as "Page 5, Section 3.2"; empty if nothing is known."""
    if location is NOWHERE:
        return ""
    parts = (
        _email_part(location),
        _page(location),
        location.sheet and f"Sheet {location.sheet}",
        location.slide and f"Slide {location.slide}",
        section_name(location.section) if location.section else location.heading,
        location.verse and f"Verse {location.verse}",
        location.translation and f"tr. {location.translation}",
    )
    described = ", ".join(part for part in parts if part)
    if not described and location.paragraph is not None:
        return f"Paragraph {location.paragraph}"
    return described


def place_line(title: str, label: str, location: str) -> str:
    """The label and the location, without what the title or the label says already."""
    label = "" if label == title else label.removeprefix(f"{title}, ")
    rest = [part for part in location.split(", ") if part not in label and part not in title]
    return " · ".join(part for part in (label, ", ".join(rest)) if part)


def section_name(section: str) -> str:
    """A bare number needs a word before it; "§ 5" and "Payment terms" do not."""
    return f"Section {section}" if section[0].isdigit() and " " not in section else section


def _email_part(location: Location) -> str | None:
    if location.attachment_name:
        return f"Attachment {location.attachment_name}"
    return location.email_position and f"Email {location.email_position}"


def _page(location: Location) -> str | None:
    page, printed = location.page, location.page_label
    if page and printed and printed != str(page):
        return f"Page {page} (printed {printed})"
    return f"Page {page or printed}" if page or printed else None
