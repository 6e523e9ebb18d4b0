"""The Markdown that answers may use."""

from functools import cache

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline

from pincite.locating.links import web_address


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
    parser.inline.ruler.at("link", _link_with_ending)
    return parser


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
