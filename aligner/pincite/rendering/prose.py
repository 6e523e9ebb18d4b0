"""Reads an answer as Markdown, and traces each character that is shown back to its offset."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Final

from pincite.locating.links import web_address
from pincite.rendering.runs import Content, Node, TracedRun, runs_of
from pincite.rendering.text import ARITHMETIC_STARS

if TYPE_CHECKING:
    from markdown_it.token import Token

_LONGEST_PARSED: Final = 50_000
_DEEPEST: Final = 60
# The parser rewrites these, which must not move any offset.
_REWRITTEN: Final = re.compile(r"\r(?!\n)|\x00")
_WORD: Final = re.compile(r"[^\W_]")
_STRAY_STARS: Final = re.compile(rf"({ARITHMETIC_STARS.pattern})|\*\*")
_ALIGNMENTS: Final = {"text-align:right": "pc-end", "text-align:center": "pc-centre"}
# The page has its own first two levels.
_HEADINGS: Final = {"h1": "h3", "h2": "h3", "h3": "h4", "h4": "h5", "h5": "h6", "h6": "h6"}


class _UntraceableError(Exception):
    """The formatted text would hide words, or is nested too deeply to be written."""


def read_prose(text: str) -> Content:
    """Every word of the text is shown: where formatting would drop one, the text stays as it is."""
    # Here, so that a program that renders nothing does not wait for the parser to load.
    from pincite.rendering.markdown_parser import markdown_parser

    if len(text) <= _LONGEST_PARSED:
        source = _REWRITTEN.sub(lambda found: "\n" if found[0] == "\r" else "\ufffd", text)
        with suppress(_UntraceableError):
            return _Tracer(source).trace(markdown_parser().parse(source))
    return [Node("p", "pc-verbatim", [TracedRun(text, 0, len(text))])]


def plain_words(claim: str) -> str:
    """A claim by itself, without the Markdown in it. It may start or end inside a bold stretch."""
    if not any(sign in claim for sign in "*_`|\\&<") and "](" not in claim:
        return claim
    words = "".join(run.text for run in runs_of(read_prose(" ".join(claim.split()))))
    return _STRAY_STARS.sub(r"\1", words).strip("| ").replace(" | ", " · ") or claim


class _Tracer:
    """Tokens carry no offsets, but come in the order of the text. So a cursor follows them through it."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._cursor = 0
        self._link: str | None = None
        self._open = [Node("div")]

    def trace(self, tokens: Sequence["Token"]) -> Content:
        for token in tokens:
            self._take(token)
        self._move_to(len(self._source))
        return self._open[0].children

    def _take(self, token: "Token") -> None:
        if token.type == "inline":
            for child in token.children or ():
                self._take(child)
        elif token.type == "text":
            self._open[-1].children += self._find(token.content)
        elif token.type == "text_special":
            self._find(token.markup)
            start = self._cursor - len(token.markup)
            self._open[-1].children.append(TracedRun(token.content, start, self._cursor, self._link))
        elif token.type == "link_open":
            self._link = web_address(str(token.attrs["href"]))
            self._find("<" if token.markup else "[")
        elif token.type == "link_close":
            self._link = None
            self._find(token.meta.get("ending", ">"))
        elif token.nesting:
            self._nest(token)
        elif token.tag == "code":
            self._code(token)
        else:
            self._open[-1].children.append(Node(token.tag))

    def _nest(self, token: "Token") -> None:
        if token.type == "list_item_open":
            self._find(token.info + token.markup)
        elif not token.block:
            self._find(token.markup)
        if token.hidden:
            return
        if token.nesting < 0:
            self._open.pop()
            return
        if len(self._open) > _DEEPEST:
            raise _UntraceableError
        node = Node(_HEADINGS.get(token.tag, token.tag), _ALIGNMENTS.get(str(token.attrGet("style")), ""))
        if token.type == "list_item_open" and token.info:
            # A browser would count on from the first item, and show clause 7 as clause 4.
            node.attributes["value"] = token.info
        self._open[-1].children.append(node)
        self._open.append(node)

    def _code(self, token: "Token") -> None:
        self._find(token.markup + token.info)
        code = Node("code", "", [*self._find(token.content.rstrip("\n"))])
        if not token.block:
            self._find(token.markup)
        self._open[-1].children.append(Node("pre", "", [code]) if token.block else code)

    def _find(self, text: str) -> list[TracedRun | str]:
        """The next occurrence of these characters, with nothing but syntax between them."""
        if self._source.startswith(text, self._cursor):
            self._cursor += len(text)
            return [TracedRun(text, self._cursor - len(text), self._cursor, self._link)] if text else []
        found: list[TracedRun | str] = []
        for character in text:
            if character.isspace() and not self._source.startswith(character, self._cursor):
                found.append(character)  # The parser has made it from a tab or a line's end.
                continue
            self._move_to(self._source.find(character, self._cursor))
            start, self._cursor = self._cursor, self._cursor + 1
            if found and isinstance(last := found[-1], TracedRun) and last.end == start:
                start = last.start
                found.pop()
            found.append(TracedRun(self._source[start : self._cursor], start, self._cursor, self._link))
        return found

    def _move_to(self, offset: int) -> None:
        if offset < 0 or _WORD.search(self._source, self._cursor, offset):
            raise _UntraceableError
        self._cursor = offset
