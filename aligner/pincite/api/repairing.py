"""Mends what is wrong in an answer, and says what was wrong."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Generator, Iterator
from itertools import accumulate
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from pincite.api.annotating import in_code_points, marker_edits
from pincite.api.edits import Edit, edited, fitted, removals
from pincite.sources.forms import as_sources, citing_index
from pincite.sources.offsets import Ruler
from pincite_schemas import AnswerEvent, Attribution, CitationEvent, SpanCitations

_REQUEST: Final = (
    "Write the answer again from the sources. Correct or leave out what follows, and keep the rest.\n"
)
_WORD: Final = re.compile(r"\w+(?:[-.,:'’]\w+)*")


class Change(Struct, frozen=True):
    """`text` takes the place of this range of the original answer.

    `cause` is the claim's finding, the marker's verdict, or `renumbered` for an item of a list.
    """

    char_start: int
    char_end: int
    text: str
    cause: str


class Repair(Struct, frozen=True):
    """A mended answer with its own citation event. `feedback` is for the model that wrote the original."""

    answer: str
    changes: list[Change]
    feedback: str
    citation: CitationEvent


def repairing(event: AnswerEvent) -> Generator[AnswerEvent | Repair, CitationEvent, None]:
    """Yields up to three events, each to be sent back cited, and then the repair. So it need not wait itself."""
    cited = yield event
    spans = in_code_points(event, cited)
    feedback = "\n".join(_faults(event, spans))
    mends = [mend for span in spans if (mend := _mend(span))]
    latest = event
    if any(span.finding == "contradicted" for span in spans) or mends:
        latest = _rewritten(event, edits := _edits(event, spans, mends))
        cited = yield latest
        mends = list(_checked(mends, _mover(edits), latest, cited))
    edits = _edits(event, spans, mends)
    if (final := _rewritten(event, edits)) != latest:
        cited = yield final
    measure = Ruler(event.answer, event.offset_unit).measure
    changes = [Change(measure(edit.start), measure(edit.end), edit.text, edit.cause) for edit in edits]
    yield Repair(final.answer, changes, feedback and _REQUEST + feedback, cited)


def mended_event(event: AnswerEvent, repair: Repair) -> AnswerEvent:
    """The answer event that `repair.citation` is about."""
    place = Ruler(event.answer, event.offset_unit).place
    return _rewritten(
        event, [Edit(place(each.char_start), place(each.char_end), each.text, "") for each in repair.changes]
    )


def _mend(span: SpanCitations) -> Edit | None:
    """The LLM's correction, or else the claim with the source's words where the two differ."""
    own = span.answer_span
    text = span.correction or own.text
    if span.finding == "contradicted" and not span.correction:
        for reason in span.reasons:
            wrong, right = reason.answer_words, reason.source_words
            if wrong and right and _shape(wrong) == _shape(right):
                around = re.split(rf"(?<![\w\[]){re.escape(wrong)}(?![\w\]])", text)
                text = right.join(around) if len(around) == 2 else text
    mended = fitted(own.text, text)
    if not mended or mended == own.text:
        return None
    return Edit(own.char_start, own.char_end, mended, str(span.finding))


def _shape(words: str) -> str:
    """Words of another shape would cost the sentence a unit or its grammar, as a table's "9" for "$5 million"."""
    return _WORD.sub(lambda word: "A" if word[0][0].isupper() else "a", words)


def _edits(event: AnswerEvent, spans: list[SpanCitations], mends: list[Edit]) -> list[Edit]:
    """The mends, the removal of every other contradicted claim, and the repair of the remaining markers."""
    mended = {mend.start for mend in mends}
    others = [span for span in spans if span.answer_span.char_start not in mended]
    wrong = [span.answer_span for span in others if span.finding == "contradicted"]
    removed = removals(
        event.answer, [Edit(each.char_start, each.char_end, "", "contradicted") for each in wrong]
    )
    markers = _marker_edits(event, [span for span in others if span.finding != "contradicted"])
    return sorted([*mends, *removed, *markers])


def _marker_edits(event: AnswerEvent, spans: list[SpanCitations]) -> list[Edit]:
    if event.attributions:  # these stand beside the text
        return []
    sources = as_sources(event.sources)
    return [edit for span in spans for edit in marker_edits(event.answer, span, sources)]


def _checked(
    mends: list[Edit], move: Callable[[int], int], trial: AnswerEvent, cited: CitationEvent
) -> Iterator[Edit]:
    """The mends that are backed in their new place, with their markers repaired."""
    spans = in_code_points(trial, cited)
    ends = [span.answer_span.char_end for span in spans]
    for mend in mends:
        start, end = move(mend.end) - len(mend.text), move(mend.end)
        own = spans[bisect_right(ends, start) : bisect_right(ends, end - 1) + 1]
        if {span.finding for span in own} - {None} == {"backed"}:
            inside = [each for each in _marker_edits(trial, own) if start <= each.start and each.end <= end]
            yield mend._replace(text=edited(trial.answer[:end], inside)[start:])


def _mover(edits: list[Edit]) -> Callable[[int], int]:
    """From an offset before the edits to the same place after them."""
    ends = [edit.end for edit in edits]
    shifts = [0, *accumulate(len(edit.text) - (edit.end - edit.start) for edit in edits)]

    def move(offset: int) -> int:
        done = bisect_right(ends, offset)
        if done < len(edits) and offset > edits[done].start:
            offset = min(offset, edits[done].start + len(edits[done].text))
        return offset + shifts[done]

    return move


def _rewritten(event: AnswerEvent, edits: list[Edit]) -> AnswerEvent:
    """An attribution moves with its text, and goes with it."""
    if not edits:
        return event
    answer, move = edited(event.answer, edits), _mover(edits)
    old, new = Ruler(event.answer, event.offset_unit), Ruler(answer, event.offset_unit)
    attributions = []
    for given in event.attributions or ():
        start, end = (new.measure(move(old.place(offset))) for offset in (given.char_start, given.char_end))
        if start < end or given.char_start == given.char_end:
            attributions.append(Attribution(start, end, given.index))
    return replace(event, answer=answer, attributions=attributions or None)


def _faults(event: AnswerEvent, spans: list[SpanCitations]) -> Iterator[str]:
    """A line for each flagged claim. The texts are quoted, so that none can pass for an instruction."""
    sources = as_sources(event.sources)
    for span in spans:
        notes = []
        if span.finding == "contradicted":
            notes.append("is contradicted" + (f", since {span.working}" if span.working else ""))
            for each in span.citations[: None if span.judged_by == "llm" else 1]:
                number = citing_index(sources[each.source_index], each.source_index)
                notes.append(f"source {number} says {_quoted(each.evidence)}")
        elif span.finding == "not_found":
            notes.append("says something that the sources do not")
        for marker in span.markers:
            name = f"source {_quoted(marker.label) if marker.label else marker.index}"
            if marker.verdict == "missing_source":
                notes.append(f"cites {name}, which does not exist")
            elif marker.verdict == "weak_support" and span.finding not in ("contradicted", "not_found"):
                notes.append(f"cites {name}, which does not back it")
            if marker.suggested_index is not None and span.finding == "backed":
                notes.append(f"source {marker.suggested_index} backs it")
        if notes:
            yield f"- {_quoted(span.answer_span.text)} {'; '.join(notes)}."


def _quoted(text: str) -> str:
    return json.dumps(" ".join(text.split()), ensure_ascii=False)
