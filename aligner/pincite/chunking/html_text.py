"""The text that a browser would show for some HTML, less what is struck out."""

import re
from collections.abc import Callable
from typing import NamedTuple

from lxml import etree

from pincite.chunking.superscripts import lowered, raised

_LEFT_OUT = {"script", "style", "title", "template", "datalist", "del", "s", "strike"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = (
    "address article aside blockquote caption center dd details dialog dir div dl dt fieldset figcaption figure "
    "footer form header hgroup hr legend li main menu nav ol option p pre search section summary table tr ul"
)
_BOXES = "button img input label rt select svg text textarea mi mn mo"
_GAPS = {
    **dict.fromkeys((*_BLOCKS.split(), *_HEADINGS), "\n\n"),
    **dict.fromkeys(_BOXES.split(), " "),
}
_LEADS = {"br": "\n", "td": "\t", "th": "\t", **{tag: "#" * int(tag[1]) + " " for tag in _HEADINGS}}
_HIDING_STYLE = re.compile(r"display:none|visibility:hidden|line-through")
_BOX_STYLE = re.compile(r"display:(?:block|flex|grid|table|list|inline-)")
_SPACES = re.compile(r"[ \t\r\n\f]+")


def html_to_text(html: str) -> str:
    """Blocks become paragraphs, and headings become Markdown's so that they label what follows."""
    reader = _PageText()
    parser = etree.HTMLParser(target=reader, huge_tree=True)  # type: ignore[arg-type]
    parser.feed(html or " ")
    parser.close()
    lines = (line.strip() for line in re.sub("  +", " ", "".join(reader.pieces)).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


class _OpenElement(NamedTuple):
    """How the text inside an element is written, and what follows it."""

    hidden: bool = False
    keeps_lines: bool = False
    shift: Callable[[str], str] = str
    gap: str = ""
    first_piece: int = 0


class _PageText:
    """A target for lxml's parser, which closes every element that it opens."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._open = [_OpenElement()]

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        parent = self._open[-1]
        style = "".join(attributes.get("style", "").lower().split())
        # A folded section that the browser's search opens is part of the page.
        has_hidden = attributes.get("hidden", "until-found") != "until-found"
        if parent.hidden or has_hidden or tag in _LEFT_OUT or _HIDING_STYLE.search(style):
            self._open.append(_OpenElement(hidden=True))
            return
        gap = _GAPS.get(tag, " " if _BOX_STYLE.search(style) else "")
        self.pieces.append(gap + _LEADS.get(tag, ""))
        keeps_lines = parent.keeps_lines or tag == "pre"
        shift = _shift(tag, style) or parent.shift
        self._open.append(_OpenElement(False, keeps_lines, shift, gap, len(self.pieces)))

    def end(self, tag: str) -> None:
        element = self._open.pop()
        if element.keeps_lines and not self._open[-1].keeps_lines:
            self.pieces[element.first_piece :] = [_fenced("".join(self.pieces[element.first_piece :]))]
        self.pieces.append(element.gap)

    def close(self) -> None:
        pass

    def data(self, data: str) -> None:
        element = self._open[-1]
        if not element.hidden:
            self.pieces.append(element.shift(data if element.keeps_lines else _SPACES.sub(" ", data)))


def _shift(tag: str, style: str) -> Callable[[str], str] | None:
    if tag == "sup" or "vertical-align:super" in style:
        return raised
    return lowered if tag == "sub" or "vertical-align:sub" in style else None


def _fenced(text: str) -> str:
    """A comment in code must not become a heading. Other preformatted text may be a contract with sections."""
    return f"~~~~\n{text.strip()}\n~~~~" if re.search(r"(?m)^[ \t]*+#", text) else text
