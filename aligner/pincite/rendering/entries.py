"""What a list of answers shows of each, and filters and sorts by."""

from typing import Final

import msgspec

from pincite.api.flags import FLAGS, outcome_of, severity, verdict_counts, worst_claim
from pincite.rendering.fragment import article
from pincite.rendering.layout import AnswerLike, ShownAnswer
from pincite.rendering.markup import element
from pincite.rendering.prose import plain_words
from pincite_schemas import CitationEvent

_LONGEST_LINE: Final = 300


def html_entry(answer: AnswerLike, cited: CitationEvent) -> str:
    """An answer for a page of many, which lists it in a summary and builds it only when it is opened."""
    layout = ShownAnswer(answer, cited)
    # A browser that runs scripts keeps what is in <noscript> as text, and any other shows the answer.
    return element("noscript", "pc-entry", article(layout), data_entry=_entry(layout)) + "\n"


def _entry(layout: ShownAnswer) -> str:
    """`counts` are of findings and failed markers, `reasons` are those of flagged claims, and `text` is searched."""
    cited, event = layout.cited, layout.event
    worst = worst_claim(cited) or next(iter(cited.spans), None)
    codes = (reason.code for span in cited.spans if span.finding in FLAGS for reason in span.reasons)
    entry = {
        "answer_id": cited.answer_id,
        "decision": cited.summary.decision,
        "outcome": outcome_of(cited),
        "severity": severity(cited),
        "counts": verdict_counts(cited),
        "reasons": list(dict.fromkeys(codes)),
        "worst_claim": plain_words(worst.answer_span.text[:_LONGEST_LINE]) if worst else "",
        "text": " ".join(span.answer_span.text for span in cited.spans),
        "question": event.question if event else None,
        "time": event.created_at if event else None,
        **layout.labels,
    }
    return msgspec.json.encode({name: value for name, value in entry.items() if value is not None}).decode()
