"""A document's text as Word shows it with every change accepted, in Markdown."""

import re
from collections.abc import Iterator

from pincite.chunking.superscripts import lowered, raised
from pincite.chunking.word.numbering import Numbering
from pincite.chunking.word.package import (
    Element,
    attribute,
    children,
    name_of,
    number_in,
    properties,
    read_parts,
)

# A fallback repeats its text box for older programs.
_LEFT_OUT = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr"}
_HIDING = ("vanish", "strike", "dstrike")
_OFF = ("0", "false", "off")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "sym": " "}
_NOTE_PARTS = {"footnoteReference": "footnotes", "endnoteReference": "endnotes"}
_HEADING_STYLE = re.compile(r"heading ([1-9])|title", re.IGNORECASE)
# Contracts give whole clauses a heading's style, for its numbering.
_READS_AS_HEADING = re.compile(r"(?:\S+\s+){0,5}\S+|.{1,150}(?<![.;:,])")
_STYLE_PROPERTIES = {"name", "outlineLvl", "numId", "ilvl", "vertAlign", *_HIDING}
_DEEPEST_STYLE = 20
_WIDEST_TABLE = 63


def word_to_text(data: bytes) -> str:
    parts = read_parts(data)
    if "document" not in parts:
        raise ValueError("it is another Office document or a ZIP archive")
    return _WordText(parts).text()


class _WordText:
    def __init__(self, parts: dict[str, Element]) -> None:
        self._parts = parts
        self._styles = _read_styles(parts.get("styles"))
        self._numbering = Numbering(parts.get("numbering"))
        self._note_numbers: dict[tuple[str, str | None], int] = {}

    def text(self) -> str:
        blocks = list(self._blocks(self._parts["document"]))
        notes = list(self._notes())
        return "\n\n".join([*blocks, "# Notes", *notes] if notes else blocks)

    def _notes(self) -> Iterator[str]:
        kinds = [kind for kind in _NOTE_PARTS.values() if kind in self._parts]
        notes = {(kind, attribute(note, "id")): note for kind in kinds for note in self._parts[kind]}
        for key, number in list(self._note_numbers.items()):
            if key in notes:
                yield f"{raised(str(number))} {self._one_line(notes[key])}"

    def _blocks(self, holder: Element, headings: bool = True) -> Iterator[str]:
        for block in _shown(holder, "p", "tbl"):
            if text := self._paragraph(block, headings) if name_of(block) == "p" else self._table(block):
                yield text

    def _one_line(self, holder: Element) -> str:
        return " ".join(" ".join(self._blocks(holder, headings=False)).split())

    def _paragraph(self, paragraph: Element, headings: bool) -> str:
        settings = self._settings(paragraph, "pPr", "pStyle")
        text = "".join(self._run(run, settings) for run in _shown(paragraph, "r")).strip()
        mark = properties(paragraph.find("{*}pPr/{*}rPr"))
        # An empty paragraph takes its number too, unless it was deleted.
        number = self._numbering.next_number(settings) if _LEFT_OUT.isdisjoint(mark) else ""
        level = _heading_level(settings) if headings and _READS_AS_HEADING.fullmatch(text) else 0
        return text and " ".join(
            filter(None, ("#" * level, number, " ".join(text.split()) if level else text))
        )

    def _run(self, run: Element, paragraph: dict[str, str]) -> str:
        settings = paragraph | self._settings(run, "rPr", "rStyle")
        if any(settings.get(name, "0") not in _OFF for name in _HIDING):
            return ""
        text = "".join(map(self._piece, _shown(run, "t", "txbxContent", *_CHARACTERS, *_NOTE_PARTS)))
        if "math" in str(run.tag):
            return f" {text} "  # The parts of a formula must not join into one figure.
        shift = settings.get("vertAlign")
        return raised(text) if shift == "superscript" else lowered(text) if shift == "subscript" else text

    def _piece(self, piece: Element) -> str:
        name = name_of(piece)
        if name in _NOTE_PARTS:
            key = _NOTE_PARTS[name], attribute(piece, "id")
            return raised(str(self._note_numbers.setdefault(key, len(self._note_numbers) + 1)))
        if name == "txbxContent":
            return "".join(f"\n\n{block}" for block in self._blocks(piece)) + "\n\n"
        return _CHARACTERS.get(name) or piece.text or ""

    def _table(self, table: Element) -> str:
        rows = [cells for row in _shown(table, "tr") if any(cells := list(self._cells(row)))]
        if all(len(cells) == 1 for cells in rows):
            return "\n\n".join(cells[0] for cells in rows)  # A frame around some text.
        rows.insert(1, ["---"] * len(rows[0]))
        return "\n".join(
            "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |" for cells in rows
        )

    def _cells(self, row: Element) -> Iterator[str]:
        """Empty cells fill out a merged one, so that each figure stays under its heading."""
        settings = properties(row.find("{*}trPr"))
        if "del" in settings:
            return
        yield from [""] * min(number_in(settings.get("gridBefore")), _WIDEST_TABLE)
        for cell in _shown(row, "tc"):
            yield self._one_line(cell)
            yield from [""] * (
                min(number_in(properties(cell.find("{*}tcPr")).get("gridSpan")), _WIDEST_TABLE) - 1
            )

    def _settings(self, element: Element, group: str, style: str) -> dict[str, str]:
        own = properties(element.find("{*}" + group), "numPr")
        kept = {name: value for name, value in own.items() if name in _STYLE_PROPERTIES or name == style}
        return self._styles.get(own.get(style, ""), {}) | kept


def _shown(holder: Element, *names: str) -> Iterator[Element]:
    """The outermost elements of these names, through links, insertions and content controls."""
    for child in holder:
        name = name_of(child)
        if name in names:
            yield child
        elif name not in _LEFT_OUT:
            yield from _shown(child, *names)


def _read_styles(part: Element | None) -> dict[str | None, dict[str, str]]:
    """Each style with what it inherits."""
    own = {
        attribute(each, "styleId"): properties(each, "pPr", "rPr", "numPr")
        for each in children(part, "style")
    }
    styles: dict[str | None, dict[str, str]] = {}
    for name, style in own.items():
        styles[name] = {}
        for _ in range(_DEEPEST_STYLE):
            styles[name] = {key: style[key] for key in _STYLE_PROPERTIES if key in style} | styles[name]
            style = own.get(style.get("basedOn", ""), {})
    return styles


def _heading_level(settings: dict[str, str]) -> int:
    """From 1 to 6, or 0 for body text."""
    named = _HEADING_STYLE.fullmatch(settings.get("name", ""))
    level = number_in(settings.get("outlineLvl"), number_in(named[1], 1) - 1 if named else 9) + 1
    return min(level, 6) if level <= 9 else 0
