"""A checked answer as coloured text. Users' words go in as `Text`, so Rich reads no markup in them."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from pincite.locating.links import web_address
from pincite.rendering.layout import AnswerLike, MeasuredText, Pointer, ShownAnswer, ShownClaim
from pincite.rendering.text import (
    STATUS_SIGNS,
    VERDICT_SIGNS,
    marker_finding,
    printable,
    reason_finding,
    summary_line,
)
from pincite_schemas import Citation, CitationEvent, OffsetUnit

_STATUS_STYLES = {"supported": "green", "partial": "yellow", "unsupported": "red", "not_a_claim": "dim"}
_VERDICT_STYLES = {"ok": "green", "weak_support": "yellow", "missing_source": "red"}


def render_terminal(answer: AnswerLike, cited: CitationEvent) -> RenderableType:
    """Each sentence with its verdict, reasons, marker verdicts and best evidence."""
    layout = ShownAnswer(answer, cited)
    heading = Text.assemble((printable(cited.answer_id), "bold"), (f"  {summary_line(cited.summary)}", "dim"))
    if layout.event and layout.event.question:
        heading.append(f"\n{printable(layout.event.question)}", "italic")
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True, min_width=len("✗ unsupported"))
    table.add_column(overflow="fold")
    for claim in layout.claims:
        status = claim.span.status
        verdict = Text(f"{STATUS_SIGNS[status]} {status.replace('_', ' ')}", f"bold {_STATUS_STYLES[status]}")
        table.add_row(verdict, Text("\n").join(_lines(claim, cited.offset_unit)))
    return Group(heading, table, *_links(cited), Text())


def _lines(claim: ShownClaim, unit: OffsetUnit) -> Iterator[Text]:
    span, style = claim.span, _STATUS_STYLES[claim.span.status]
    sentence = "".join(part if isinstance(part, str) else part.text for part in claim.parts)
    yield Text(printable(sentence), "dim" if span.status == "not_a_claim" else "bold")
    for reason in span.reasons:
        yield Text(f"! {printable(reason_finding(reason))}", style)
    for marker in span.markers:
        finding = f"{VERDICT_SIGNS[marker.verdict]} {printable(marker_finding(marker))}"
        yield Text(finding, _VERDICT_STYLES[marker.verdict])
    if claim.best and claim.best.citation:
        yield _evidence(claim.best.citation, unit)
        yield Text(_origin(claim.best, claim.best.citation), "cyan")


def _evidence(citation: Citation, unit: OffsetUnit) -> Text:
    """The evidence, with the words that match underlined."""
    evidence = MeasuredText(citation.evidence, unit, citation.char_start)
    line, cursor = Text("“"), evidence.start
    for match in citation.evidence_spans:
        line.append(_spaced(evidence.slice(cursor, match.char_start)))
        line.append(_spaced(evidence.slice(max(cursor, match.char_start), match.char_end)), "underline")
        cursor = max(cursor, match.char_end)
    return line.append(_spaced(evidence.slice(cursor, evidence.end)) + "”")


def _spaced(piece: str) -> str:
    """A piece of a line keeps the space at its edges."""
    return printable(f"|{piece}|")[1:-1]


def _origin(pointer: Pointer, citation: Citation) -> str:
    title = pointer.reference.display.title if pointer.reference else ""
    offsets = f"{citation.source_id} {citation.char_start}-{citation.char_end}"
    return printable(
        f"{pointer.text} " + " · ".join(part for part in (title, pointer.place, offsets) if part)
    )


def _links(cited: CitationEvent) -> Iterator[Text]:
    for reference in cited.references:
        if url := web_address(reference.display.action.url):
            yield Text(f"[{reference.index}] {printable(url)}", "dim", overflow="fold")
