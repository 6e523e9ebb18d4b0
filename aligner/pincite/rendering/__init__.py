"""A checked answer as a web page or as Markdown. The names below are the public ones."""

from pincite.rendering.entries import html_entry
from pincite.rendering.fragment import html_fragment
from pincite.rendering.markdown import render_markdown
from pincite.rendering.page import html_page_end, html_page_start, render_html, viewer_script, viewer_style

__all__ = [
    "html_entry",
    "html_fragment",
    "html_page_end",
    "html_page_start",
    "render_html",
    "render_markdown",
    "viewer_script",
    "viewer_style",
]
