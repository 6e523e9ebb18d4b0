"""The Prometheus metrics of cited answers."""

import re
from collections import Counter as Multiset
from collections.abc import Iterator
from typing import NamedTuple, Protocol, get_args

from prometheus_client import Counter, Histogram, Metric, disable_created_metrics
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from pincite.core.report.reasons import REASON_CODES
from pincite.tiers.llm.endpoint import TOKENS_USED
from pincite_schemas import Decision, Finding, MetricsEvent, Reference, Status, Verdict
from pincite_streams.citing.processing import Outcome

UNKNOWN = "unknown"
OTHER = "other"
MAX_LABEL_CHARS = 80

_LABELS = ("app", "model", "variant")
_ALIGN_BUCKETS = (0.00025, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0)
_END_TO_END_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 2.5, 5.0, 15.0, 60.0, 300.0)
_FALLBACK_LABEL = re.compile(r"Passage \d+")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_CLAIM_STATUSES = tuple(status for status in get_args(Status) if status != "not_a_claim")

# For each counter: its help, its own label, and that label's values, whose series start at zero.
_BREAKDOWNS = {
    "claims": ("Spans of answers, by status.", "status", get_args(Status)),
    "uncited_claims": ("Claims without a marker, by status.", "status", _CLAIM_STATUSES),
    "findings": ("Claims, by finding.", "finding", get_args(Finding)),
    "decisions": ("Answers, by decision.", "decision", get_args(Decision)),
    "markers": ("The answers' own markers.", "verdict", get_args(Verdict)),
    "reasons": ("Reasons why a span is not supported.", "code", REASON_CODES),
    "links": ("References, by their best link.", "kind", ("deep", "plain", "none")),
    "labels": ("References, by whether their label names a place.", "kind", ("specific", "fallback")),
}

_Names = tuple[str, str, str]


class SourceCache(Protocol):
    @property
    def cache_hits(self) -> int: ...

    @property
    def cache_misses(self) -> int: ...

    @property
    def cached_bytes(self) -> int: ...


class AnswerCounts(NamedTuple):
    """What is counted of one answer. It holds no text, so it can wait for the broker's confirmation."""

    metrics: MetricsEvent
    # By the counter's name and its label's value.
    counts: dict[tuple[str, str], int]


def tally(outcome: Outcome) -> AnswerCounts:
    cited = outcome.citation
    seen: list[tuple[str, str]] = [("decisions", cited.summary.decision)] if cited.summary.decision else []
    for span in cited.spans:
        seen.append(("claims", span.status))
        if span.finding:
            seen.append(("findings", span.finding))
        if span.status != "not_a_claim" and not span.markers:
            seen.append(("uncited_claims", span.status))
        seen += [("markers", marker.verdict) for marker in span.markers]
        seen += [("reasons", reason.code) for reason in span.reasons]
    for used in cited.references:
        seen.append(("links", _best_link(used)))
        seen.append(("labels", "fallback" if _FALLBACK_LABEL.fullmatch(used.label) else "specific"))
    return AnswerCounts(outcome.metrics, dict(Multiset(seen)))


def _best_link(used: Reference) -> str:
    if used.deep_link and used.deep_link != used.web_url:
        return "deep"
    return "plain" if used.web_url else "none"


class WorkerMetrics:
    """A Prometheus collector, whose number of series no sender can raise past a bound."""

    def __init__(self, citer: SourceCache, max_label_pairs: int) -> None:
        # They would double the number of series.
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self._citer = citer
        self._max_names = max_label_pairs
        self._answers = Counter("pincite_answers", "Answers cited.", _LABELS, registry=None)
        self._align = Histogram(
            "pincite_align_seconds", "Time to cite an answer.", _LABELS, buckets=_ALIGN_BUCKETS, registry=None
        )
        self._end_to_end = Histogram(
            "pincite_end_to_end_seconds",
            "Age of an answer when it has been cited.",
            _LABELS,
            buckets=_END_TO_END_BUCKETS,
            registry=None,
        )
        self._breakdowns = {
            name: Counter(f"pincite_{name}", text, (*_LABELS, label), registry=None)
            for name, (text, label, _) in _BREAKDOWNS.items()
        }
        self._counters: dict[_Names, dict[tuple[str, str], Counter]] = {}
        self._open((UNKNOWN, UNKNOWN, ""))

    def count(self, answer: AnswerCounts) -> None:
        metrics = answer.metrics
        names = (metrics.app or UNKNOWN, metrics.model or UNKNOWN, metrics.variant or "")
        if names not in self._counters:
            names = self._admit(*map(_as_label, names))
        self._answers.labels(*names).inc()
        self._align.labels(*names).observe(metrics.timings.align_seconds)
        if metrics.timings.end_to_end_seconds is not None:
            self._end_to_end.labels(*names).observe(metrics.timings.end_to_end_seconds)
        counters = self._counters[names]
        for (name, value), times in answer.counts.items():
            (counters.get((name, value)) or self._breakdowns[name].labels(*names, value)).inc(times)

    def _admit(self, app: str, model: str, variant: str) -> _Names:
        """Past the cap a known app and model keep their names, so one that invents names spoils only its own."""
        known = self._counters
        if (app, model, variant) not in known and len(known) > self._max_names:
            if any(names[:2] == (app, model) for names in known):
                variant = variant and OTHER
            else:
                app, model, variant = app if any(names[0] == app for names in known) else OTHER, OTHER, ""
        if (app, model, variant) not in known:
            self._open((app, model, variant))
        return app, model, variant

    def _open(self, names: _Names) -> None:
        for metric in (self._answers, self._align, self._end_to_end):
            metric.labels(*names)
        self._counters[names] = {
            (name, value): self._breakdowns[name].labels(*names, value)
            for name, (_, _, values) in _BREAKDOWNS.items()
            for value in values
        }

    def collect(self) -> Iterator[Metric]:
        for metric in (self._answers, self._align, self._end_to_end, *self._breakdowns.values()):
            for family in metric.collect():
                for sample in family.samples:
                    # To Prometheus an empty label is none; this makes it so for readers of the text too.
                    if not sample.labels["variant"]:
                        del sample.labels["variant"]
                yield family
        citer = self._citer
        yield CounterMetricFamily("pincite_source_cache_hits", "Sources found prepared.", citer.cache_hits)
        yield CounterMetricFamily("pincite_source_cache_misses", "Sources prepared anew.", citer.cache_misses)
        yield GaugeMetricFamily("pincite_source_cache_bytes", "Size of the source cache.", citer.cached_bytes)


class LlmMetrics:
    def collect(self) -> Iterator[Metric]:
        tokens = CounterMetricFamily(
            "pincite_llm_tokens", "Tokens, as the endpoint counts them.", labels=["kind"]
        )
        for kind, used in TOKENS_USED.items():
            tokens.add_metric([kind], used)
        yield tokens


def _as_label(name: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", name[:MAX_LABEL_CHARS])
