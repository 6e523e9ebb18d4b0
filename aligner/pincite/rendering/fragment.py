"""One checked answer as an HTML `<article>`. It has no ids, so any number can share a page."""

from pincite.locating.links import web_address
from pincite.locating.locations import place_line
from pincite.rendering.excerpts import Excerpts
from pincite.rendering.layout import AnswerLike, Pointer, ShownAnswer, ShownClaim, position_of
from pincite.rendering.markup import Markup, element
from pincite.rendering.text import STATUS_SIGNS, STATUS_WORDS, VERDICT_SIGNS, marker_finding, status_counts
from pincite_schemas import Action, Citation, CitationEvent, Reference

_VOTES = ("helpful", "incorrect", "misleading")


def html_fragment(answer: AnswerLike, cited: CitationEvent, *, feedback: bool = False) -> str:
    """The answer, its flags and its sources. `feedback` adds buttons to vote on each source."""
    layout = ShownAnswer(answer, cited)
    text = element("p", "pc-text", *_answer(layout), dir="auto")
    columns = element(
        "div",
        "pc-columns",
        element("div", "pc-answer", text, _flags(layout)),
        _sources(layout, feedback),
    )
    return element("article", "pc", _header(layout), columns, data_answer_id=cited.answer_id) + "\n"


def _header(layout: ShownAnswer) -> Markup:
    cited = layout.cited
    counts: list[str] = [_badge(status, words) for status, words in status_counts(cited.summary)]
    if failed := len(cited.verification.issues):
        counts.append(_badge("unsupported", f"{failed} failed marker{'s' if failed > 1 else ''}"))
    title = (layout.event and layout.event.question) or f"Answer {cited.answer_id}"
    return element(
        "header",
        "",
        element("h2", "", title, dir="auto"),
        element("p", "pc-counts", *counts or ["No claims"]),
    )


def _badge(status: str, words: str) -> Markup:
    return element("span", f"pc-badge pc-{status}", f"{STATUS_SIGNS[status]} {words}")


def _answer(layout: ShownAnswer) -> list[str | None]:
    pieces: list[str | None] = []
    for claim in layout.claims:
        status = claim.span.status
        parts = [part if isinstance(part, str) else _pointer(part) for part in claim.parts]
        pieces += [claim.before, element("span", f"pc-claim pc-{status}", *parts)]
        if status != "not_a_claim":
            words = STATUS_WORDS[status]
            sign = element(
                "span",
                f"pc-sign pc-{status}",
                STATUS_SIGNS[status],
                role="img",
                aria_label=words,
                title=words,
            )
            pieces.append(element("span", "pc-tail", sign, *map(_pointer, claim.added)))
    return [*pieces, layout.after]


def _pointer(pointer: Pointer, kind: str = "pc-marker") -> Markup:
    """A button that carries what the script needs for the preview and the highlight."""
    marker, reference, citation = pointer.marker, pointer.reference, pointer.citation
    verdict = marker.verdict if marker else "added"
    failed = verdict not in ("ok", "added")
    matches = citation.evidence_spans if citation else []
    return element(
        "button",
        f"{kind} pc-pointer pc-{verdict}",
        pointer.text,
        element("span", "pc-verdict", VERDICT_SIGNS[verdict], aria_hidden="true") if failed else None,
        type="button",
        aria_label=marker_finding(marker) if marker else None,
        data_note=marker_finding(marker) if marker and failed else None,
        data_source=position_of(reference) if reference else None,
        data_place=pointer.place or None,
        data_hint=pointer.hint,
        data_link=web_address(pointer.link),
        data_citation_id=citation.citation_id if citation else None,
        data_range=f"{citation.char_start}-{citation.char_end}" if citation else None,
        data_matches=" ".join(f"{match.char_start}-{match.char_end}" for match in matches) or None,
    )


def _flags(layout: ShownAnswer) -> Markup | None:
    flags = [_flag(claim) for claim in layout.claims if claim.flagged]
    if not flags:
        return None
    return element("div", "pc-flags", element("h3", "", "Flags"), element("ul", "", *flags))


def _flag(claim: ShownClaim) -> Markup:
    status, best = claim.span.status, claim.best
    closest = None
    if best:
        words = "Show the evidence" if status == "supported" else "Show the closest passage"
        closest = _pointer(best._replace(text=f"{words} in {best.text}"), "pc-show")
    return element(
        "li",
        f"pc-flag pc-{status}",
        _badge(status, STATUS_WORDS[status]),
        element("q", "", claim.span.answer_span.text, dir="auto"),
        *(element("p", "pc-reason", finding, dir="auto") for finding in claim.findings),
        closest,
    )


def _sources(layout: ShownAnswer, feedback: bool) -> Markup:
    citations: dict[int, list[Citation]] = {}
    for span in layout.cited.spans:
        for citation in span.citations:
            citations.setdefault(citation.source_index, []).append(citation)
    excerpts = Excerpts(layout)
    cards = []
    for reference in layout.cited.references:
        position = position_of(reference)
        own = citations.get(position, [])
        best = max(own, key=lambda citation: citation.score, default=None)
        cards.append(_source(reference, best, excerpts.of(position, own), feedback))
    listing = element("ul", "", *cards) if cards else element("p", "pc-hint", "The answer uses no source.")
    return element("div", "pc-sources", element("h3", "", "Sources"), listing)


def _source(reference: Reference, best: Citation | None, excerpt: list[str], feedback: bool) -> Markup:
    display = reference.display
    document = element(
        "div", "pc-document", *excerpt, tabindex=0, role="group", aria_label="Source text", dir="auto"
    )
    votes = (element("button", "", vote.capitalize(), type="button", data_vote=vote) for vote in _VOTES)
    return element(
        "li",
        "pc-source",
        element(
            "h4",
            "",
            element("span", "pc-index", f"[{reference.index}]"),
            " ",
            element("bdi", "pc-title", display.title),
        ),
        element("p", "pc-place", place_line(display.title, reference.label, display.location), dir="auto"),
        element("blockquote", "pc-snippet", display.snippet, dir="auto"),
        element("details", "", element("summary", "", "Source text"), document) if excerpt else None,
        _action(display.action),
        element("p", "pc-votes", *votes) if feedback else None,
        data_source=position_of(reference),
        data_document_id=reference.document_id,
        data_citation_id=best.citation_id if best else None,
    )


def _action(action: Action) -> Markup | None:
    """The event may come from anywhere, so its address is checked again here."""
    url = web_address(action.url)
    if url is None:
        return None
    link = element("a", "pc-open", action.label, href=url, target="_blank", rel="noopener noreferrer")
    return element(
        "p", "pc-action", link, action.hint and element("span", "pc-hint", action.hint, dir="auto")
    )
