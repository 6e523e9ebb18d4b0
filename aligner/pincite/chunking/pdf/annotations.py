"""What lies on top of a page: the values of form fields, typed notes and strike-outs."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import PDFStream, resolve1
from pdfminer.psparser import PSLiteral
from pdfminer.utils import decode_text

from pincite.chunking.notation import TICKED, UNTICKED
from pincite.chunking.pdf.marks import Area, Marks, Word, area_of

_HIDDEN, _PASSWORD, _PUSH_BUTTON = 0b100010, 1 << 13, 1 << 16
_DEEPEST_FIELD = 20
_TEXT_SIZE = 10


def apply_annotations(page: PDFPage, marks: Marks) -> Counter[str]:
    """Changes the page's words, and counts what is not read."""
    unread: Counter[str] = Counter()
    for entry in map(resolve1, resolve1(page.annots) or ()):
        if not isinstance(entry, dict) or (resolve1(entry.get("F")) or 0) & _HIDDEN:
            continue
        kind = _text(entry.get("Subtype"))
        areas = list(_areas(entry.get("Rect"), 4, marks))
        if kind == "StrikeOut":
            areas = list(_areas(entry.get("QuadPoints"), 8, marks)) or areas
            for word in marks.words:
                word.text = "" if any(area.holds(word) for area in areas) else word.text
        elif kind in ("Widget", "FreeText") and areas:
            text = _value(_with_parents(entry)) if kind == "Widget" else _text(entry.get("Contents"))
            _write(" ".join(text.split()), areas[0], marks.words)
        elif kind in ("Stamp", "Ink", "FileAttachment"):
            unread["stamp(s), drawing(s) or attached file(s)"] += 1
        elif kind not in ("Link", "Popup") and _text(entry.get("Contents")):
            unread["comment(s)"] += 1
    return unread


def _write(text: str, area: Area, words: list[Word]) -> None:
    """On the line of the nearest word beside the field, and next to it in the order of drawing."""
    if text in (TICKED, UNTICKED):
        words[:] = [word for word in words if not area.holds(word)]
    if not text or any(area.holds(word) and word.text in text.split() for word in words):
        return  # Some programs print the value on the page as well.
    level = [word for word in words if area.top - 2 < word.y - word.size / 3 < area.bottom + 2]
    near = min(
        level or words,
        key=lambda word: (
            max(area.left - word.right, word.left - area.right, 0) / 4 + abs(word.y - area.top - _TEXT_SIZE)
        ),
        default=Word("", 0, 0, 0, _TEXT_SIZE, 0),
    )
    is_after = near.left < area.left if level else near.y < area.top
    y = near.y if level else area.top + _TEXT_SIZE
    order = near.order + (len(near.text) - 0.6 if is_after else -0.4)
    blanks = {
        word
        for word in level
        if word.text.startswith("_") and word.left < area.right and area.left < word.right
    }
    words[:] = [word for word in words if word not in blanks]
    words.append(Word(text, area.left + 2, area.right - 2, y, near.size, order, after_space=True))


def _value(field: dict[str, Any]) -> str:
    flags = field.get("Ff") or 0
    if flags & (_PASSWORD | _PUSH_BUTTON):
        return ""
    if _text(field.get("FT")) == "Btn":
        return UNTICKED if _text(field.get("AS", field.get("V"))) in ("Off", "") else TICKED
    pairs = [pair for pair in map(resolve1, field.get("Opt") or ()) if isinstance(pair, list) and pair]
    shown = {_text(pair[0]): _text(pair[-1]) for pair in pairs}
    values = map(_text, field["V"] if isinstance(field.get("V"), list) else [field.get("V")])
    return ", ".join(shown.get(value, value) for value in values)


def _with_parents(widget: dict[str, Any]) -> dict[str, Any]:
    field: dict[str, Any] = {}
    for _ in range(_DEEPEST_FIELD):
        field = {key: resolve1(value) for key, value in widget.items()} | field
        widget = resolve1(widget.get("Parent")) or {}
    return field


def _areas(numbers: Any, each: int, marks: Marks) -> Iterator[Area]:
    flat = [resolve1(number) for number in resolve1(numbers) or ()]
    for at in range(0, len(flat) - each + 1, each):
        yield area_of(
            list(zip(flat[at : at + each : 2], flat[at + 1 : at + each : 2], strict=True)), marks.page_matrix
        )


def _text(value: Any) -> str:
    value = resolve1(value)
    if isinstance(value, PSLiteral | PDFStream):
        value = value.name if isinstance(value, PSLiteral) else value.get_data()
    if isinstance(value, bytes):
        return value[3:].decode(errors="replace") if value.startswith(b"\xef\xbb\xbf") else decode_text(value)
    return str(value) if isinstance(value, str | int | float) else ""
