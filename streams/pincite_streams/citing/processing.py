"""What the worker does with one record. No Kafka and no Faust."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from pincite import JudgeUnavailableError
from pincite.sources.forms import citing_index
from pincite_schemas import (
    AnswerEvent,
    CitationEvent,
    FindingCounts,
    InvalidEventError,
    Limits,
    MetricsEvent,
    Source,
    StatusCounts,
    Timings,
    VerdictCounts,
    decode_answer,
)
from pincite_schemas.analytics import MAX_TITLE_CHARS
from pincite_streams.citing.apps import AppCiter
from pincite_streams.kafka.dead_letters import internal_error

# The year 2000. Languages write an unset time as 0, as year 1 or as year 9999.
_FIRST_REAL_TIME = 946_684_800
_CLOCK_SKEW_SECONDS = 86_400


class Outcome(NamedTuple):
    event: AnswerEvent
    citation: CitationEvent
    metrics: MetricsEvent


Refusal = InvalidEventError | JudgeUnavailableError
Made = TypeVar("Made")


class Processor:
    def __init__(self, citer: AppCiter, limits: Limits) -> None:
        self._citer = citer
        self._limits = limits

    def process(self, value: bytes | None, produced_at: float | None = None) -> Outcome:
        """Cite one record, or raise the `InvalidEventError` that its dead letter will carry."""
        [outcome] = self.process_all([value], [produced_at])
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def process_all(
        self, values: Sequence[bytes | None], produced_at: Sequence[float | None]
    ) -> list[Outcome | Refusal]:
        """Each step is done for all before the next, because citing pushes all other code out of the CPU's caches."""
        events = for_each(self._decode, values)
        return for_each(_outcome, for_each(self._cite, events), produced_at)

    def _decode(self, value: bytes | None) -> AnswerEvent:
        return decode_answer(value, self._limits)

    def _cite(self, event: AnswerEvent) -> tuple[AnswerEvent, CitationEvent, float]:
        started = time.perf_counter()
        return event, self._citer.cite(event), time.perf_counter() - started


def for_each(
    step: Callable[..., Made], items: Sequence[object], *alongside: Sequence[object]
) -> list[Made | Refusal]:
    """Like `map`, but an error takes the place of its result, and passes through any later step."""
    results: list[Made | Refusal] = []
    for arguments in zip(items, *alongside, strict=True):
        try:
            results.append(arguments[0] if isinstance(arguments[0], Refusal) else step(*arguments))
        except (InvalidEventError, JudgeUnavailableError) as error:
            results.append(error.with_traceback(None))
        except Exception as error:
            results.append(internal_error(error))
    return results


def _outcome(cited: tuple[AnswerEvent, CitationEvent, float], produced_at: float | None) -> Outcome:
    event, citation, seconds = cited
    timings = Timings(round(seconds, 6), _age(event, produced_at))
    return Outcome(event, citation, metrics_event(event, citation, timings))


def cite_together(citer: AppCiter, events: list[AnswerEvent]) -> list[CitationEvent | InvalidEventError]:
    """A fault of ours costs only the answer that brings it out."""
    try:
        return citer.cite_many(events)
    except JudgeUnavailableError:
        raise
    except Exception as error:
        if len(events) == 1:
            return [internal_error(error)]
    return [cite_together(citer, [event])[0] for event in events]


def metrics_event(event: AnswerEvent, citation: CitationEvent, timings: Timings) -> MetricsEvent:
    """A document is cited if it has the best evidence of a supported or partial claim, or an ok marker.

    A source that is a bare string has no identity, so it is no document.
    """
    documents = {at: source for at, source in enumerate(event.sources) if isinstance(source, Source)}
    verdicts = {"ok": 0, "weak_support": 0, "missing_source": 0}
    backing, named = set(), set()
    for span in citation.spans:
        if span.citations and span.status in ("supported", "partial"):
            backing.add(span.citations[0].source_index)
        for marker in span.markers:
            verdicts[marker.verdict] += 1
            if marker.verdict == "ok":
                named.add(marker.index)
    cited = [source for at, source in documents.items() if at in backing or citing_index(source, at) in named]
    summary = citation.summary
    return MetricsEvent(
        answer_id=event.answer_id,
        app=event.app,
        model=event.model,
        timings=timings,
        status_counts=StatusCounts(
            summary.supported, summary.partial, summary.unsupported, summary.not_a_claim
        ),
        verdict_counts=VerdictCounts(**verdicts),
        documents_retrieved=list({source.id: None for source in documents.values()}),
        documents_cited=list({source.id: None for source in cited}),
        variant=event.variant,
        finding_counts=FindingCounts(
            summary.backed or 0, summary.contradicted or 0, summary.not_found or 0, summary.undecided or 0
        ),
        decision=summary.decision,
        document_titles={
            source.id: source.title[:MAX_TITLE_CHARS]
            for source in reversed(documents.values())
            if source.title
        },
    )


def _age(event: AnswerEvent, produced_at: float | None) -> float | None:
    """Seconds since `created_at`, or since the record was produced if that is absent or a placeholder."""
    now = time.time()
    for moment in (event.created_at.timestamp() if event.created_at else None, produced_at):
        if moment is not None and _FIRST_REAL_TIME <= moment <= now + _CLOCK_SKEW_SECONDS:
            return round(max(0.0, now - moment), 6)
    return None
