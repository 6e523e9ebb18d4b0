"""The text that a browser would show for some HTML, less what is struck out."""

import re
from collections import Counter
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, TreeBuilder

from lxml import etree

from pincite.chunking.documents import Document, extracted
from pincite.chunking.html.styles import Style, styles_of
from pincite.chunking.notation import TICKED, UNTICKED, fraction, in_font, lowered, raised, root
from pincite.chunking.tables import TableCell, place_cells, table_text
from pincite.locating.labels.numerals import to_letters, to_roman

_HEADINGS = {f"h{level}": "#" * level for level in range(1, 7)}
_BLOCKS = (
    "address article aside blockquote caption center dd details dialog dir div dl dt fieldset figcaption figure "
    "footer form header hgroup hr legend li main menu nav ol option p pre search section summary table tr ul"
)
_GAPS = {
    **dict.fromkeys((*_BLOCKS.split(), *_HEADINGS), "\n\n"),
    **dict.fromkeys(("button", "img", "input", "label", "rt", "select", "svg", "text", "textarea"), " "),
    **dict.fromkeys(("td", "th", "mtd", "mtr", "mspace"), " "),
}
_EMBEDDED = ("iframe", "frame", "object", "embed", "canvas", "video", "audio")
_FORMULAS = {
    "mfrac": fraction,
    "mroot": root,
    "msup": lambda base, above: base + raised(above),
    "msub": lambda base, below: base + lowered(below),
    "msubsup": lambda base, below, above: base + lowered(below) + raised(above),
}
# The element that a role stands for, and the part of a table that it must lie in.
_ROLES = {
    **dict.fromkeys(("table", "grid", "treegrid"), ("table", None)),
    "row": ("tr", "table"),
    **dict.fromkeys(("cell", "gridcell"), ("td", "tr")),
    **dict.fromkeys(("columnheader", "rowheader"), ("th", "tr")),
}
_BOX_DISPLAYS = ("block", "flex", "grid", "table", "list", "inline-")
_KEYWORDS = ("hidden", "media", "role", "aria-checked")
_LIST_TYPES = {"a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}
_SPACES = re.compile(r"[ \t\r\n\f]+")
_NO_SIZE = re.compile(r"0(?:px|pt|r?em|%)?")
_LONGEST_SIGN = 3
_WIDEST_SPAN = 1000
_FIRST_NOT_SPELT = 400
_DEEPEST = 2000


def read_html(html: str) -> Document:
    """Blocks become paragraphs, and headings become Markdown's so that they label what follows."""
    parser = etree.HTMLParser(target=_Tree(), huge_tree=True)  # type: ignore[arg-type]
    parser.feed(html or " ")
    try:
        reader = _PageText(parser.close())  # type: ignore[arg-type]
    except RecursionError:
        raise ValueError("its styles are nested too deeply") from None
    return extracted(_tidy(reader.text()), reader.unread)


class _Tree:
    """A target for lxml's parser. Its own tree would lose what follows </html>, or lies deep inside."""

    def __init__(self) -> None:
        self._builder, self._depth = TreeBuilder(), 0
        self._builder.start("page", {})
        self.data = self._builder.data

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise ValueError(f"its elements are nested over {_DEEPEST:,} deep")
        # Keywords mean the same in any case. Only a list's `type` tells "a" from "A".
        keywords = _KEYWORDS if tag != "input" else (*_KEYWORDS, "type")
        self._builder.start(
            tag, {name: value.lower() if name in keywords else value for name, value in attributes.items()}
        )

    def end(self, tag: str) -> None:
        self._depth -= 1
        self._builder.end(tag)

    def close(self) -> Element:
        return self._builder.end("page")


@dataclass
class _Open:
    """An element that is being read: its style with what it inherits, and what it holds so far."""

    element: Element
    style: Style
    part: str = ""  # the nearest part of a table that it is, or lies in
    pieces: list[str] = field(default_factory=list)
    children: list[tuple[Element, str]] = field(default_factory=list)
    rows: list[list[tuple[TableCell, int, int]]] = field(default_factory=list)
    has_plain_text: bool = False
    next_number: int | None = None  # of a list, once it has an item

    def add(self, text: str | None) -> None:
        style = self.style
        if text and style.get("visibility") not in ("hidden", "collapse") and "struck" not in style:
            is_bold = style.get("font-weight", "").startswith(("bold", "6", "7", "8", "9"))
            self.has_plain_text |= not (is_bold or text.isspace())
            text = text if style.get("white-space", "").startswith("pre") else _SPACES.sub(" ", text)
            self.pieces.append(in_font(text, style.get("font-family", "")))


class _PageText:
    def __init__(self, page: Element) -> None:
        self.unread: Counter[str] = Counter()
        self._styles = styles_of(page)
        self._path = [_Open(page, {})]
        self._tables: list[_Open] = []

    def text(self) -> str:
        """Without recursion, since old pages leave a thousand elements open."""
        waiting = [iter(self._path[0].element)]
        while True:
            if (element := next(waiting[-1], None)) is None:
                if len(waiting) == 1:
                    return "".join(self._path[0].pieces)
                waiting.pop()
                self._close(self._path.pop(), self._path[-1])
            elif _is_hidden(element, self._styles[element]):
                self._path[-1].add(element.tail)
            else:
                self._open(element)
                waiting.append(iter(element))

    def _open(self, element: Element) -> None:
        parent, own = self._path[-1], self._styles[element]
        tag, holder = _ROLES.get(element.get("role", ""), (element.tag, None))
        if holder in (None, parent.part):
            element.tag = tag
        style = (
            parent.style | {"font-family": element.get("face") or parent.style.get("font-family", "")} | own
        )
        if "line-through" in own.get("text-decoration", ""):
            style["struck"] = ""
        if element.tag in ("ol", "ul"):
            kind = _LIST_TYPES.get(element.get("type", ""), "decimal" if element.tag == "ol" else "disc")
            style["list-style"] = own.get("list-style", kind)
        part = element.tag if element.tag in ("table", "tr", "td", "th") else parent.part
        self._path.append(opened := _Open(element, style, part))
        opened.add(_generated(own, "before"))
        opened.add(element.text)
        if element.tag == "table":
            self._tables.append(opened)
        elif element.tag == "tr" and self._tables:
            self._tables[-1].rows.append([])

    def _close(self, closed: _Open, parent: _Open) -> None:
        element, own = closed.element, self._styles[closed.element]
        closed.add(_generated(own, "after"))
        text = self._content(closed, parent)
        if element.tag in ("td", "th") and self._tables:
            rows = self._tables[-1].rows
            rows += [] if rows else [[]]
            height = _number(element.get("rowspan", element.get("aria-rowspan")), 1) or len(self._styles)
            width = min(_number(element.get("colspan", element.get("aria-colspan")), 1) or 1, _WIDEST_SPAN)
            rows[-1].append(
                (TableCell(_tidy(text), element.tag == "th" or not closed.has_plain_text), height, width)
            )
            text = ""
        elif element.tag not in _GAPS:
            text = _shifted(text, element.tag, own)
        gap = _GAPS.get(element.tag, " " * _stands_apart(own, self._styles[parent.element]))
        parent.pieces.append(gap + text + gap)
        parent.children.append((element, text))
        parent.has_plain_text |= closed.has_plain_text
        parent.add(element.tail)

    def _content(self, closed: _Open, parent: _Open) -> str:
        element, text = closed.element, "".join(closed.pieces)
        match tag := element.tag:
            case "br":
                return "\n"
            case "q":
                return f"“{text}”"
            case "pre" if re.search(r"(?m)^[ \t]*+#", text):
                # A comment in code must not become a heading. Other such text may be a contract with sections.
                return f"~~~~\n{text.strip()}\n~~~~"
            case "table":
                return f"{text}\n\n{table_text(place_cells(self._tables.pop().rows))}"
            case "input" if _is_box(element):
                return TICKED if "checked" in element.attrib else UNTICKED
            case "input" if element.get("type") != "password":
                return element.get("value") or "____"
            case _ if state := element.get("aria-checked"):
                return f"{TICKED if state == 'true' else UNTICKED} {text.lstrip()}"
            case "li":
                mark = _item_mark(closed, parent)  # An empty or struck-out item takes its number too.
                return f"{mark} {text.lstrip()}" if text.strip() else ""
            case "select":
                options = list(element.iter("option"))
                chosen = [option for option in options if "selected" in option.attrib]
                chosen = chosen or options[: "multiple" not in element.attrib]
                return ", ".join(" ".join("".join(option.itertext()).split()) for option in chosen)
            case "img":
                return self._picture(element, element.get("alt"), closed.part)
            case "svg" | "i" | "span" if closed.part == "td" and not text.strip() and _is_icon(element):
                name = element.get("aria-label") or element.get("title") or element.findtext("title")
                return self._picture(element, name, closed.part)
            case "msqrt":
                return root(text)
            case "mfenced":
                inner = ", ".join(text for _, text in closed.children)
                return element.get("open", "(") + inner + element.get("close", ")")
            case _ if tag in _FORMULAS and len(closed.children) == 2 + (tag == "msubsup"):
                return str(_FORMULAS[tag](*(text.strip() for _, text in closed.children)))  # type: ignore[operator]
            case _ if tag in _EMBEDDED:
                self.unread["embedded item(s)"] += 1
                return ""
            case _ if tag in _HEADINGS and text.strip():
                return f"{_HEADINGS[tag]} {' '.join(text.split())}"
        return text

    def _picture(self, picture: Element, words: str | None, part: str) -> str:
        """A picture of a sign, or of a tick in a table, says what its name does. An empty one marks an ornament."""
        if words is not None and (len(words) <= _LONGEST_SIGN or part == "td"):
            return words
        self.unread["picture(s)"] += picture.get("width") not in ("0", "1")
        return ""


def _shifted(text: str, tag: str, style: Style) -> str:
    """Converters raise a note's mark by setting it small, and then moving it up in any of several ways."""
    align = style.get("vertical-align", "")
    is_relative = style.get("position") == "relative"
    moves = (style.get("top", "").partition("-")[2], style.get("bottom", "")) if is_relative else ()
    is_lifted = any(re.match(r"[0.]*[1-9]|top|text-top", each) for each in (align, *moves))
    is_mark = is_lifted and "font-size" in style and len(text) <= _LONGEST_SIGN
    if tag == "sup" or align == "super" or is_mark:
        return raised(text)
    return lowered(text) if "sub" in (tag, align) else text


def _is_hidden(element: Element, style: Style) -> bool:
    """Pages often hide a real check box behind a drawn one. A font without size may be set again further in."""
    has_no_size = len(element) == 0 and _NO_SIZE.fullmatch(style.get("font-size", ""))
    return bool(style.get("display") == "none" or has_no_size) and not _is_box(element)


def _generated(style: Style, side: str) -> str:
    is_shown = style.get(f"{side} display") != "none" and style.get(f"{side} visibility") != "hidden"
    words = style.get(f"{side} content", "") if is_shown else ""
    is_raised = style.get(f"{side} vertical-align") == "super"
    return raised(words) if is_raised else words


def _stands_apart(style: Style, parent: Style) -> bool:
    """Whether it is a box of its own, so that its figures do not join those of its neighbours."""
    return (
        style.get("display", "").startswith(_BOX_DISPLAYS)
        or parent.get("display", "").endswith(("flex", "grid"))
        or style.get("float") == "right"  # On the left it may be a word's first letter.
    )


def _is_icon(element: Element) -> bool:
    is_named = "aria-label" in element.attrib or "title" in element.attrib
    return element.tag == "svg" or is_named or (element.tag == "i" and "class" in element.attrib)


def _is_box(element: Element) -> bool:
    return element.tag == "input" and element.get("type") in ("checkbox", "radio")


def _item_mark(item: _Open, holder: _Open) -> str:
    kind, attributes = item.style.get("list-style", ""), holder.element.attrib
    step = -1 if "reversed" in attributes else 1
    if holder.next_number is None:
        holder.next_number = _number(
            attributes.get("start"), len(holder.element.findall("li")) if step < 0 else 1
        )
    number = _number(item.element.get("value"), holder.next_number)
    holder.next_number = number + step
    if re.search("alpha|latin|roman", kind) and 0 < number < _FIRST_NOT_SPELT:
        spelt = to_roman(number) if "roman" in kind else to_letters(number)
        return f"{spelt.upper() if 'upper' in kind else spelt}."
    return f"{number}." if "decimal" in kind else "" if "none" in kind else "-"


def _number(text: str | None, default: int) -> int:
    found = re.match(r"\s*(\d{1,9})", text or "")
    return int(found[1]) if found else default


def _tidy(text: str) -> str:
    lines = (line.strip() for line in re.sub("  +", " ", text).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
