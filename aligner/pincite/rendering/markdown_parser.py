"""The Markdown that answers may use."""

from functools import cache

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from pincite.locating.links import web_address
from pincite.rendering.text import ARITHMETIC_STARS, LINE_BREAK_TAG


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return web_address(url) is not None

    def normalizeLinkText(self, link: str) -> str:
        return link


@cache
def markdown_parser() -> MarkdownIt:
    """No raw HTML and no pictures. `[1]: …` stays text, or it would turn every marker into a link."""
    parser = _Parser("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.disable(["image", "reference", "text_join"])
    parser.block.ruler.at("table", _table_with_every_cell, {"alt": ["paragraph"]})
    parser.inline.ruler.at("link", _link_with_ending)
    parser.inline.ruler.before("emphasis", "arithmetic", _arithmetic)
    parser.inline.ruler.before("autolink", "line_break_tag", _line_break_tag)
    return parser


def _table_with_every_cell(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The parser's own rule, which would drop the cells that a row has beyond those of the header."""
    first = len(state.tokens)
    if not rules_block.table(state, start, end, silent):
        return False
    tokens: list[Token] = []
    cells: list[str] = []
    for token in state.tokens[first:]:
        if token.type == "tr_open" and token.map:
            cells = escapedSplit(getLine(state, token.map[0]).strip().removeprefix("|"))[::-1]
        elif token.type == "inline":
            del cells[-1:]
        elif token.type == "tr_close":
            for cell in filter(None, map(str.strip, reversed(cells))):
                tokens.append(Token("td_open", "td", 1, block=True))
                tokens.append(Token("inline", "", 0, content=cell, children=[]))
                tokens.append(Token("td_close", "td", -1, block=True))
        tokens.append(token)
    state.tokens[first:] = tokens
    return True


def _link_with_ending(state: StateInline, silent: bool) -> bool:
    """The parser's own rule, which also keeps the `](address)` as it was written."""
    start = state.pos
    if not rules_inline.link(state, silent):
        return False
    if not silent:
        end, state.pos = state.pos, start
        label_end = state.md.helpers.parseLinkLabel(state, start, True)
        state.tokens[-1].meta["ending"], state.pos = state.src[label_end:end], end
    return True


def _arithmetic(state: StateInline, silent: bool) -> bool:
    if stars := ARITHMETIC_STARS.match(state.src, state.pos, state.posMax):
        state.pending += "" if silent else stars[0]
        state.pos = stars.end()
    return bool(stars)


def _line_break_tag(state: StateInline, silent: bool) -> bool:
    """The one way to break a line in a table's cell."""
    if tag := LINE_BREAK_TAG.match(state.src, state.pos, state.posMax):
        if not silent:
            space = state.push("text_special", "", 0)
            space.content, space.markup = " ", tag[0]
            state.push("hardbreak", "br", 0)
        state.pos = tag.end()
    return bool(tag)
