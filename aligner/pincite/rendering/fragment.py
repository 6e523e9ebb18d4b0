"""One checked answer as an HTML `<article>`. It has no ids, so any number can share a page."""

from datetime import UTC, datetime

from pincite.locating.links import web_address
from pincite.locating.locations import place_line
from pincite.rendering.claims import answer_html, target_of
from pincite.rendering.excerpts import Cited, Excerpts
from pincite.rendering.layout import AnswerLike, ShownAnswer, ShownClaim, position_of
from pincite.rendering.markup import Markup, element
from pincite.rendering.prose import read_prose
from pincite.rendering.runs import runs_of
from pincite.rendering.text import (
    DECISION_WORDS,
    SIGNS,
    VERDICT_WORDS,
    count_words,
    decision_of,
    marker_finding,
    reason_finding,
    verdict_counts,
    verdict_of,
)
from pincite_schemas import Action, CitationEvent, Reference

_VOTES = ("helpful", "incorrect", "misleading")


def html_fragment(answer: AnswerLike, cited: CitationEvent, *, feedback: bool = False) -> str:
    """The answer, its flags and its sources. `feedback` adds buttons to vote on each source."""
    return article(ShownAnswer(answer, cited), feedback=feedback) + "\n"


def article(layout: ShownAnswer, *, feedback: bool = False, received_at: datetime | None = None) -> Markup:
    """`received_at` stands in for the time of an answer that gives none."""
    columns = element(
        "div",
        "pc-columns",
        element("div", "pc-answer", answer_html(layout), _flags(layout)),
        element("div", "pc-panel", _sources(layout, feedback)),
    )
    return element(
        "article", "pc", _header(layout, received_at), columns, data_answer_id=layout.cited.answer_id
    )


def _header(layout: ShownAnswer, received_at: datetime | None) -> Markup:
    cited, event = layout.cited, layout.event
    decision = decision_of(cited)
    counts: list[str] = [
        _badge(verdict, count_words(verdict, count)) for verdict, count in verdict_counts(cited).items()
    ]
    if failed := len(cited.verification.issues):
        is_missing = any(issue.type == "missing_source" for issue in cited.verification.issues)
        words = f"{failed} flagged marker{'s' if failed > 1 else ''}"
        counts.append(_badge("missing_source" if is_missing else "review", words))
    facts: dict[str, str | None] = {"id": cited.answer_id, **layout.labels}
    if time := (event and event.created_at) or received_at:
        facts["time"] = f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    return element(
        "header",
        "",
        element("h2", "", (event and event.question) or f"Answer {cited.answer_id}", dir="auto"),
        element(
            "p",
            "pc-facts",
            *(
                element("span", "", f"{name} ", element("bdi", "", fact))
                for name, fact in facts.items()
                if fact
            ),
        ),
        element(
            "p",
            "pc-counts",
            _badge(decision, DECISION_WORDS[decision], "pc-decision"),
            *counts or ["No claims"],
        ),
    )


def _badge(verdict: str, words: str, kind: str = "pc-badge") -> Markup:
    return element("span", kind, f"{SIGNS[verdict]} {words}", data_is=verdict)


def _flags(layout: ShownAnswer) -> Markup:
    """Every claim has an item, which the script shows beside the evidence. Only the flagged ones are listed."""
    claims = [
        _flag(layout, number, claim)
        for number, claim in enumerate(layout.claims)
        if claim.span.status != "not_a_claim" or claim.span.markers
    ]
    hidden = None if any(claim.flagged for claim in layout.claims) else ""
    return element("div", "pc-flags", element("h3", "", "Flags"), element("ul", "", *claims), hidden=hidden)


def _flag(layout: ShownAnswer, number: int, claim: ShownClaim) -> Markup:
    span, verdict = claim.span, verdict_of(claim.span)
    failed = dict.fromkeys(marker_finding(marker) for marker in span.markers if marker.verdict != "ok")
    leaning = "probably supported" if span.status == "supported" else "possibly unsupported"
    words = "Show the evidence" if span.status == "supported" else "Show the closest passage"
    target = target_of(claim.best, claim, layout.cited.offset_unit) if claim.best else {}
    return element(
        "li",
        f"pc-flag pc-{span.status}" if claim.flagged else "",
        element(
            "p",
            "pc-finding",
            _badge(verdict, VERDICT_WORDS[verdict]),
            element("span", "pc-hint", leaning) if verdict == "undecided" else None,
        ),
        element("p", "pc-quote", plain_words(span.answer_span.text), dir="auto"),
        *(
            element("p", "pc-reason", finding, dir="auto")
            for finding in (*map(reason_finding, span.reasons), *failed)
        ),
        element(
            "button",
            "pc-show pc-pointer",
            f"{words} in {claim.best.text}" if claim.best else "Show this claim",
            type="button",
            data_claim=number,
            **target,
        ),
        data_claim=number,
        data_is=verdict,
        data_start=span.answer_span.char_start,
        data_end=span.answer_span.char_end,
        hidden=None if claim.flagged else "",
    )


def plain_words(claim: str) -> str:
    """A claim by itself, without the Markdown in it. It may start or end inside a bold stretch."""
    if not any(sign in claim for sign in "*`|\\&") and "](" not in claim:
        return claim
    words = "".join(run.text for run in runs_of(read_prose(" ".join(claim.split()))))
    return words.replace("**", "").strip("| ").replace(" | ", " · ") or claim


def _sources(layout: ShownAnswer, feedback: bool) -> Markup:
    cited: dict[int, list[Cited]] = {}
    for span in layout.cited.spans:
        for citation in span.citations:
            cited.setdefault(citation.source_index, []).append((span, citation))
    excerpts = Excerpts(layout)
    cards = []
    for reference in layout.cited.references:
        position = position_of(reference)
        own = cited.get(position, [])
        best = max((citation for _, citation in own), key=lambda citation: citation.score, default=None)
        excerpt, citation_id = excerpts.of(position, own), best.citation_id if best else None
        cards.append(_source(reference, layout.document_id(reference), citation_id, excerpt, feedback))
    listing = element("ul", "", *cards) if cards else element("p", "pc-hint", "The answer uses no source.")
    return element("div", "pc-sources", element("h3", "", "Sources"), listing)


def _source(
    reference: Reference, document_id: str | None, citation_id: str | None, excerpt: list[str], feedback: bool
) -> Markup:
    display = reference.display
    document = element(
        "div", "pc-document", *excerpt, tabindex=0, role="group", aria_label="Source text", dir="auto"
    )
    votes = (
        element("button", "", vote.capitalize(), type="button", data_vote=vote, aria_pressed="false")
        for vote in _VOTES
    )
    return element(
        "li",
        "pc-source",
        element(
            "h4",
            "",
            element("span", "pc-index", f"[{reference.index}]"),
            " ",
            element("bdi", "pc-title", display.title),
            " ",
            element("bdi", "pc-id", document_id) if document_id not in (None, display.title) else None,
        ),
        element("p", "pc-place", place_line(display.title, reference.label, display.location), dir="auto"),
        _action(display.action),
        element("blockquote", "pc-snippet", display.snippet, dir="auto"),
        element("details", "", element("summary", "", "Source text"), document) if excerpt else None,
        element("p", "pc-votes", *votes) if feedback and document_id else None,
        data_source=position_of(reference),
        data_document_id=document_id,
        data_citation_id=citation_id,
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
