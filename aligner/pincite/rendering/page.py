"""The self-contained page around one or many answers."""

import json
from base64 import b64encode
from functools import cache
from hashlib import sha256
from html import escape
from pathlib import Path

from pincite.rendering.fragment import article
from pincite.rendering.layout import AnswerLike, ShownAnswer
from pincite.rendering.words import ANSWER_WORDS, VERDICT_WORDS
from pincite_schemas import CitationEvent


class _Page(str):
    """A page that notebooks display. The frame keeps its style and script apart from the notebook's."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="Checked answer" srcdoc="{escape(self)}" '
            'sandbox="allow-scripts allow-popups allow-popups-to-escape-sandbox" '
            'style="width: 100%; height: 36rem; border: 0; resize: vertical"></iframe>'
        )


def render_html(answer: AnswerLike, cited: CitationEvent) -> str:
    """One page that needs no other file. Save it, or leave it as the last line of a notebook cell."""
    return _Page(html_page_start() + article(ShownAnswer(answer, cited)) + html_page_end())


def html_page_start() -> str:
    """What comes before the fragments of a page. Its policy lets nothing load and no other script run."""
    script = listing_script() + _asset("file.js")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f"<title>Checked answers</title>\n<style>{page_style()}</style>\n"
        f"<script>{script}</script>\n</head>\n<body>\n<main>\n"
        '<h1 class="pc-unseen">Checked answers</h1>\n'
    )


def html_page_end() -> str:
    """What comes after the fragments of a page."""
    return "</main>\n</body>\n</html>\n"


def viewer_style() -> str:
    """The CSS that fragments need in a page of your own."""
    return _asset("viewer.css")


def viewer_script() -> str:
    """The JavaScript that fragments need in a page of your own."""
    return _asset("viewer.js")


def page_style() -> str:
    """The CSS of a whole page: the viewer's, and that of cards, tiles, tables and the list of answers."""
    return viewer_style() + _asset("page.css")


def listing_script() -> str:
    """The viewer's JavaScript, and the list of answers that is built on it."""
    signs = {"verdicts": VERDICT_WORDS, "standings": ANSWER_WORDS}
    return f"{viewer_script()}window.pinciteViewer.words = {json.dumps(signs)};\n{_asset('listing.js')}"


@cache
def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
