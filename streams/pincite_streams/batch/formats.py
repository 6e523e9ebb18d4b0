"""The forms in which `pincite align` writes. Each imports its renderer when chosen, for a fast start."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import msgspec

from pincite_schemas import CitationEvent, encode
from pincite_streams.files import Answer, Problem


class Format(StrEnum):
    jsonl = "jsonl"
    text = "text"
    html = "html"
    markdown = "markdown"


class Renderer(NamedTuple):
    """How one answer is written, and what stands before the first and after the last."""

    render: Callable[[Answer, CitationEvent], bytes]
    opening: bytes = b""
    closing: bytes = b""


_BY_SUFFIX = {".html": Format.html, ".htm": Format.html, ".md": Format.markdown, ".txt": Format.text}
_WIDTH_IN_FILES = 100


def format_of(output: Path) -> Format:
    """The format that a file's name suggests."""
    return _BY_SUFFIX.get(Path(output.name.lower().removesuffix(".gz")).suffix, Format.jsonl)


def renderer_for(form: Format, to_stdout: bool) -> Renderer:
    if form is Format.jsonl:
        return Renderer(lambda _, cited: encode(cited) + b"\n")
    if form is Format.text:
        return _text_renderer(to_stdout)
    from pincite.rendering import html_entry, html_page_end, html_page_start, render_markdown

    def as_html(answer: Answer, cited: CitationEvent) -> bytes:
        return html_entry(answer.event, cited).encode()

    def as_markdown(answer: Answer, cited: CitationEvent) -> bytes:
        return render_markdown(answer.event, cited, footnote_prefix=f"{answer.number}-").encode()

    if form is Format.html:
        return Renderer(as_html, html_page_start().encode(), html_page_end().encode())
    return Renderer(as_markdown)


def error_line(problem: Problem) -> bytes:
    """What stands in JSON Lines for a refused record. `error` is as in the HTTP replies."""
    error = {name: getattr(problem.error, name) for name in ("reason", "message", "field_path")}
    return msgspec.json.encode({"error": error, "line": problem.line, "answer_id": problem.answer_id}) + b"\n"


def _text_renderer(to_stdout: bool) -> Renderer:
    from rich.console import Console

    from pincite_streams.terminal import render_terminal

    console = Console() if to_stdout else Console(color_system=None, width=_WIDTH_IN_FILES)

    def render(answer: Answer, cited: CitationEvent) -> bytes:
        with console.capture() as captured:
            console.print(render_terminal(answer.event, cited))
        return captured.get().encode()

    return Renderer(render)
