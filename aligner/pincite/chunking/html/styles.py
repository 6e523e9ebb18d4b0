"""The styles of a page's elements, as far as they change what its text says."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2

Style = dict[str, str]

_HEEDED = {
    *("display", "visibility", "text-decoration", "text-decoration-line", "vertical-align"),
    *("position", "top", "bottom", "font-size", "float", "content"),
    *("font-family", "font-weight", "list-style", "list-style-type", "white-space"),
}
# A browser's own, and KaTeX's, which writes each formula once in MathML and once more as boxes.
_DEFAULTS = """
script, style, title, template, datalist, rp, annotation, annotation-xml, mphantom, desc, dialog:not([open]),
[hidden]:not([hidden=until-found]), input[type=hidden], .katex-html { display: none }
del, s, strike { text-decoration: line-through }
b, strong, th, thead { font-weight: bold }
pre, textarea { white-space: pre }
"""
_ON_EVERY_SCREEN = re.compile(r"layer .*|media (?:(?:only )?(?:screen|all)(?:,.*)?|.*, ?screen)", re.DOTALL)
# Icon fonts keep their pictures at private codes.
_ICON = re.compile("[\ue000-\uf8ff]")


def styles_of(page: Element) -> dict[Element, Style]:
    """Each element's own style, from the page's sheets and its `style`. Linked sheets are not fetched.

    `before content` and `after content` hold the words that a sheet writes around the element.
    """
    matcher = cssselect2.Matcher()
    sheets = (
        sheet.text or ""
        for sheet in page.iter("style")
        if _ON_EVERY_SCREEN.fullmatch(f"media {sheet.get('media', '').strip() or 'all'}")
    )
    for origin, sheet in enumerate((_DEFAULTS, "\n".join(sheets))):
        for rule in _rules(sheet):
            if declared := list(_declarations(rule.content, origin)):
                with suppress(cssselect2.SelectorError):  # As in a browser, the rule is dropped.
                    for selector in cssselect2.compile_selector_list(rule.prelude):
                        matcher.add_selector(selector, declared)
    styles = {}
    for wrapper in cssselect2.ElementWrapper.from_html_root(page).iter_subtree():
        element = wrapper.etree_element
        found = [
            (rank, f"{pseudo} {name}" if pseudo else name, value)
            for _, _, pseudo, declared in matcher.match(wrapper)
            for rank, name, value in declared
        ]
        found += _declarations(element.get("style", ""), 1)
        styles[element] = {name: value for _, name, value in sorted(found, key=lambda each: each[0])}
    return styles


def _rules(sheet: str) -> Iterator[Any]:
    """Those that hold whatever the size of the screen."""
    waiting = tinycss2.parse_stylesheet(sheet)[::-1]
    while waiting:
        if (rule := waiting.pop()).type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule" and rule.content:
            condition = tinycss2.serialize(rule.prelude).strip().lower()
            if _ON_EVERY_SCREEN.fullmatch(f"{rule.lower_at_keyword} {condition}"):
                waiting += tinycss2.parse_rule_list(rule.content)[::-1]


def _declarations(content: Any, origin: int) -> Iterator[tuple[int, str, str]]:
    """Each with its rank, which outweighs the selector's."""
    for each in tinycss2.parse_blocks_contents(content) if content else ():
        if each.type == "declaration" and each.lower_name in _HEEDED:
            name = each.lower_name.removesuffix("-line").removesuffix("-type")
            value = (
                _words(each.value) if name == "content" else tinycss2.serialize(each.value).strip().lower()
            )
            yield origin + each.important, name, value


def _words(content: list[Any]) -> str:
    """Nothing where a counter or an attribute is a part of it, since its punctuation alone would mislead."""
    tokens = [token for token in content if token.type != "whitespace"]
    is_literal = all(token.type == "string" for token in tokens)
    return _ICON.sub("", "".join(token.value for token in tokens)) if is_literal else ""
