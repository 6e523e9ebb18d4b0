"""The text that a browser would show for some HTML."""

import re

from lxml import etree

_HIDDEN = {"script", "style", "title", "template"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = {"p", "div", "li", "tr", "dt", "dd", "pre", "blockquote", "section", "article", "hr", *_HEADINGS}
_BREAKS = {"br": "\n", "td": "\t", "th": "\t", **dict.fromkeys(_BLOCKS, "\n\n")}


def html_to_text(html: str) -> str:
    """Blocks become paragraphs, and headings become Markdown's so that they label what follows."""
    reader = _PageText()
    parser = etree.HTMLParser(target=reader, huge_tree=True)  # type: ignore[arg-type]
    parser.feed(html or " ")
    parser.close()
    lines = (line.strip() for line in "".join(reader.pieces).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


class _PageText:
    """A target for lxml's parser."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._hidden_by: str | None = None

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in _HIDDEN:
            self._hidden_by = self._hidden_by or tag
        self.pieces.append(_BREAKS.get(tag, "") + ("#" * int(tag[1]) + " " if tag in _HEADINGS else ""))

    def end(self, tag: str) -> None:
        if tag == self._hidden_by:
            self._hidden_by = None
        if tag in _BLOCKS:
            self.pieces.append("\n\n")

    def close(self) -> None:
        pass

    def data(self, data: str) -> None:
        if self._hidden_by is None:
            self.pieces.append(re.sub(r"[ \t\r\n\f]+", " ", data))
