"""A document's text as Word shows it with every change accepted, in Markdown."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby

from pincite.chunking.documents import Document, extracted
from pincite.chunking.notation import TICKED, UNREADABLE, UNTICKED, in_font, lowered, raised
from pincite.chunking.tables import Row, TableCell, table_text
from pincite.chunking.word.formulas import formula_text
from pincite.chunking.word.numbering import Numbering
from pincite.chunking.word.package import (
    Element,
    Package,
    attribute,
    children,
    is_on,
    name_of,
    number_in,
    properties,
    read_package,
)

ReadEmbedded = Callable[[bytes, str], Document]

# A fallback repeats its text box for older programs, and `rt` is the reading aid above a word.
_LEFT_OUT = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt", "fldData"}
_HIDING = ("vanish", "strike", "dstrike")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTE_PARTS = {"footnoteReference": "footnotes", "endnoteReference": "endnotes"}
_UNREAD = {
    **dict.fromkeys(("blip", "imagedata"), "picture(s)"),
    **dict.fromkeys(("object", "subDoc"), "embedded object(s)"),
    "chart": "chart(s)",
    "relIds": "diagram(s)",
    "commentReference": "comment(s)",
}
_PIECES = {"t", "sym", "symEx", "checkBox", "ddList", "txbxContent", "textpath"}.union(
    _CHARACTERS, _NOTE_PARTS, _UNREAD
)
_SHIFTS = {"superscript": raised, "subscript": lowered}
_HEADING_STYLE = re.compile(r"heading ([1-9])|title", re.IGNORECASE)
# Contracts give whole clauses a heading's style, for its numbering.
_READS_AS_HEADING = re.compile(r"(?:\S+\s+){0,5}\S+|.{1,150}(?<![.;:,])")
_STYLE_PROPERTIES = {"name", "outlineLvl", "numId", "ilvl", "vertAlign", "position", "rFonts", "b", *_HIDING}
_DEEPEST_STYLE = 20
_WIDEST_TABLE = 63
_LONGEST_MARK = 4
_LEAST_RISE = 3  # half-points


def read_word(data: bytes, read_embedded: ReadEmbedded) -> Document:
    package = read_package(data)
    if "document" not in package.parts:
        raise ValueError("it is another Office document or a ZIP archive")
    return _WordText(package, read_embedded).document()


class _WordText:
    def __init__(self, package: Package, read_embedded: ReadEmbedded) -> None:
        self._package = package
        self._read_embedded = read_embedded
        self._styles = _read_styles(package.part("styles"))
        self._numbering = Numbering(package.part("numbering"))
        self._note_numbers: dict[tuple[str, str | None], int] = {}
        self._text_boxes: list[Element] = []
        self._unread: Counter[str] = Counter()
        self._unread_inside: list[str] = []

    def document(self) -> Document:
        parts = self._package.parts
        for part in (part for each in parts.values() for part in each):
            _blank_placeholders(part)
        blocks = list(self._blocks(parts["document"][0]))
        margins = (*parts.get("hdr", ()), *parts.get("ftr", ()))
        around = dict.fromkeys(block for part in margins for block in self._blocks(part, headings=False))
        for title, more in (("Notes", list(self._notes())), ("Page headers and footers", list(around))):
            blocks += [f"# {title}", *more] if more else []
        document = extracted("\n\n".join(blocks), self._unread)
        return document._replace(unread=[*document.unread, *self._unread_inside])

    def _notes(self) -> Iterator[str]:
        parts = [(kind, part) for kind in _NOTE_PARTS.values() for part in self._package.parts.get(kind, ())]
        notes = {(kind, attribute(note, "id")): note for kind, part in parts for note in part}
        for key, number in list(self._note_numbers.items()):
            if key in notes:
                words = " ".join(self._blocks(notes[key], headings=False)).split()
                yield " ".join((raised(str(number)), *words))

    def _blocks(self, holder: Element, headings: bool = True) -> Iterator[str]:
        """A text box follows the paragraph that it is anchored in, so that it cuts no sentence."""
        for run_on in _joined_blocks(holder):
            block, outer_boxes, self._text_boxes = run_on[-1], self._text_boxes, []
            if name_of(block) == "p":
                text = self._paragraph(run_on, headings)
            else:
                text = table_text(self._rows(block)) if name_of(block) == "tbl" else self._embedded(block)
            boxes, self._text_boxes = self._text_boxes, outer_boxes
            yield from filter(None, (text, *(each for box in boxes for each in self._blocks(box, headings))))

    def _embedded(self, chunk: Element) -> str:
        link = next((value for key, value in chunk.items() if str(key).endswith("}id")), "")
        try:
            if link not in self._package.embedded:
                raise ValueError("is missing, or used twice")
            document = self._read_embedded(*self._package.embedded.pop(str(link)))
        except ValueError as error:
            self._unread_inside.append(f"an embedded document, which {error}")
            return ""
        self._unread_inside += document.unread
        return document.text.strip()

    def _paragraph(self, run_on: list[Element], headings: bool) -> str:
        settings = self._settings(run_on[-1], "pPr", "pStyle")
        runs = [self._run(run, settings) for each in run_on for run in _shown(each, "r", "oMath")]
        # Word cuts 2.5 into runs at will, so those of one height are joined before they are raised.
        heights = groupby((run for run in runs if run[1]), lambda run: run[0])
        text = "".join(_SHIFTS.get(shift, str)("".join(run[1] for run in group)) for shift, group in heights)
        text = re.sub("  +", " ", text).strip()
        # An empty paragraph takes its number too, unless it was deleted.
        number = self._numbering.next_number(settings) if text or not _runs_on(run_on[-1]) else ""
        level = _heading_level(settings) if headings and _READS_AS_HEADING.fullmatch(text) else 0
        return text and " ".join(
            filter(None, ("#" * level, number, " ".join(text.split()) if level else text))
        )

    def _run(self, run: Element, paragraph: dict[str, str]) -> tuple[str, str]:
        """Whether it is raised or lowered, and its text."""
        if name_of(run) == "oMath":
            return "", formula_text(run)
        settings = paragraph | self._settings(run, "rPr", "rStyle")
        if any(is_on(settings, name) for name in _HIDING):
            return "", ""
        text = "".join(self._piece(piece, settings.get("rFonts", "")) for piece in _shown(run, *_PIECES))
        rise = settings.get("position", "")
        if number_in(rise.lstrip("-")) >= _LEAST_RISE and len(text) <= _LONGEST_MARK:
            return "subscript" if rise.startswith("-") else "superscript", text
        return settings.get("vertAlign", ""), text

    def _piece(self, piece: Element, font: str) -> str:
        match name := name_of(piece):
            case "t":
                return in_font(piece.text or "", font)
            case "sym" | "symEx":
                code = re.fullmatch("(?i)0*([0-9a-f]{2,5})", attribute(piece, "char") or "")
                return in_font(chr(int(code[1], 16)), attribute(piece, "font") or "") if code else UNREADABLE
            case "checkBox":
                state = properties(piece)
                return TICKED if is_on(state, "checked" if "checked" in state else "default") else UNTICKED
            case "ddList":
                state, entries = properties(piece), children(piece, "listEntry")
                chosen = entries[number_in(state.get("result", state.get("default"))) :][:1]
                return "".join(attribute(entry, "val") or "" for entry in chosen)
            case "textpath":  # A watermark.
                return piece.get("string", "")
            case "txbxContent":
                self._text_boxes.append(piece)
            case _ if name in _NOTE_PARTS:
                key = _NOTE_PARTS[name], attribute(piece, "id")
                return raised(str(self._note_numbers.setdefault(key, len(self._note_numbers) + 1)))
            case _ if name in _UNREAD:
                self._unread[_UNREAD[name]] += 1
                # An object in a line is as a rule a formula, without which its sentence says something else.
                return {"object": "[…]", "commentReference": ""}.get(name, " ")
        return _CHARACTERS.get(name, "")

    def _rows(self, table: Element) -> Iterator[Row]:
        above: Row = []
        for row in _shown(table, "tr"):
            settings = properties(row.find("{*}trPr"))
            if "del" in settings:
                continue
            cells = [TableCell()] * min(number_in(settings.get("gridBefore")), _WIDEST_TABLE)
            for element in _shown(row, "tc"):
                merges = properties(element.find("{*}tcPr"))
                text = "\n\n".join(self._blocks(element, headings=False))
                cell = TableCell(text, is_on(settings, "tblHeader") or self._is_bold(element))
                if not text and merges.get("vMerge", "restart") != "restart" and len(cells) < len(above):
                    cell = above[len(cells)]
                elif not text and merges.get("hMerge", "restart") != "restart" and cells:
                    cell = cells[-1]
                if "cellDel" not in merges:
                    cells += [cell] * min(number_in(merges.get("gridSpan")) or 1, _WIDEST_TABLE)
            yield (above := cells)

    def _is_bold(self, cell: Element) -> bool:
        return all(
            is_on(self._settings(paragraph, "pPr", "pStyle") | self._settings(run, "rPr", "rStyle"), "b")
            for paragraph in children(cell, "p")
            for run in _shown(paragraph, "r")
            if (run.findtext("{*}t") or "").strip()
        ) and any((text.text or "").strip() for text in cell.iterfind("{*}p/{*}r/{*}t"))

    def _settings(self, element: Element, group: str, style: str) -> dict[str, str]:
        own = properties(element.find("{*}" + group), "numPr")
        kept = {name: value for name, value in own.items() if name in _STYLE_PROPERTIES or name == style}
        return self._styles.get(own.get(style, ""), {}) | kept


def _joined_blocks(holder: Element) -> Iterator[list[Element]]:
    """Each block alone, but a paragraph whose closing mark is deleted or hidden together with the next."""
    run_on: list[Element] = []
    for block in _shown(holder, "p", "tbl", "altChunk"):
        if run_on and not (name_of(block) == "p" and _runs_on(run_on[-1])):
            yield run_on
            run_on = []
        run_on.append(block)
    yield from filter(None, [run_on])


def _runs_on(block: Element) -> bool:
    """Word's style separator hides a mark too, but leaves a heading a heading."""
    mark = properties(block.find("{*}pPr/{*}rPr"))
    return "del" in mark or "moveFrom" in mark or (is_on(mark, "vanish") and "specVanish" not in mark)


def _blank_placeholders(part: Element) -> None:
    """A control that nobody has filled in shows a prompt or an example, which the document does not assert."""
    for control in part.iter("{*}sdt"):
        if is_on(properties(control.find("{*}sdtPr")), "showingPlcHdr"):
            for number, text in enumerate(control.iterfind("{*}sdtContent//{*}t")):
                text.text = "" if number else "____"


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
