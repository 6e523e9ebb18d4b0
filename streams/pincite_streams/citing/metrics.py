"""The worker's Prometheus metrics. Plain numbers, because prometheus-client locks on every update."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple, get_args

from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily

from pincite.core.report.reasons import REASON_CODES
from pincite_schemas import MetricsEvent, Status, Verdict
from pincite_streams.citing.apps import AppCiter
from pincite_streams.citing.processing import Outcome

UNKNOWN = "unknown"
OTHER = "other"
MAX_LABEL_CHARS = 80

_ALIGN_BUCKETS = (0.00025, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0)
_END_TO_END_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 15.0, 60.0, 300.0)
_FALLBACK_LABEL = re.compile(r"Passage \d+")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


class _Breakdown(NamedTuple):
    name: str
    help: str
    label: str
    values: Iterable[str]


_CLAIMS = _Breakdown("pincite_claims", "Spans of answers, by status.", "status", get_args(Status))
_MARKERS = _Breakdown("pincite_markers", "The answers' own markers.", "verdict", get_args(Verdict))
_REASONS = _Breakdown("pincite_reasons", "Reasons why a span is not supported.", "code", REASON_CODES)
_LINKS = _Breakdown("pincite_links", "References, by their best link.", "kind", ("deep", "plain", "none"))
_LABELS = _Breakdown(
    "pincite_labels", "References, by whether their label names a place.", "kind", ("specific", "fallback")
)
_BREAKDOWNS = (_CLAIMS, _MARKERS, _REASONS, _LINKS, _LABELS)


class AnswerCounts(NamedTuple):
    """What is counted of one answer. It holds no text, so it can wait for the broker's confirmation."""

    metrics: MetricsEvent
    reasons: list[str]
    links: list[str]
    labels: list[str]


def tally(outcome: Outcome) -> AnswerCounts:
    references = outcome.citation.references
    return AnswerCounts(
        outcome.metrics,
        [reason.code for span in outcome.citation.spans for reason in span.reasons],
        [
            "deep"
            if used.deep_link and used.deep_link != used.web_url
            else "plain"
            if used.web_url
            else "none"
            for used in references
        ],
        ["fallback" if _FALLBACK_LABEL.fullmatch(used.label) else "specific" for used in references],
    )


class _Histogram:
    def __init__(self, bounds: tuple[float, ...]) -> None:
        self._bounds = bounds
        self._counts = [0] * (len(bounds) + 1)
        self._sum = 0.0

    def observe(self, seconds: float) -> None:
        self._counts[bisect_left(self._bounds, seconds)] += 1
        self._sum += seconds

    def add_to(self, family: HistogramMetricFamily, labels: tuple[str, str]) -> None:
        names = [*map(str, self._bounds), "+Inf"]
        family.add_metric(labels, list(zip(names, accumulate(self._counts), strict=True)), self._sum)


class _Series:
    """The figures of one app and model."""

    def __init__(self) -> None:
        self.answers = 0
        self.counts = {breakdown.name: dict.fromkeys(breakdown.values, 0) for breakdown in _BREAKDOWNS}
        self.align = _Histogram(_ALIGN_BUCKETS)
        self.end_to_end = _Histogram(_END_TO_END_BUCKETS)

    def add(self, answer: AnswerCounts) -> None:
        metrics = answer.metrics
        self.answers += 1
        for breakdown, given in ((_CLAIMS, metrics.status_counts), (_MARKERS, metrics.verdict_counts)):
            counts = self.counts[breakdown.name]
            for value in counts:
                counts[value] += getattr(given, value)
        for breakdown, values in (
            (_REASONS, answer.reasons),
            (_LINKS, answer.links),
            (_LABELS, answer.labels),
        ):
            counts = self.counts[breakdown.name]
            for value in values:
                counts[value] = counts.get(value, 0) + 1
        self.align.observe(metrics.timings.align_seconds)
        if metrics.timings.end_to_end_seconds is not None:
            self.end_to_end.observe(metrics.timings.end_to_end_seconds)


class WorkerMetrics:
    """A Prometheus collector. The agent's loop writes, and the web thread reads copies."""

    def __init__(self, citer: AppCiter, max_label_pairs: int) -> None:
        self._citer = citer
        self._max_pairs = max_label_pairs
        self._series = {(UNKNOWN, UNKNOWN): _Series()}
        self._apps = {UNKNOWN}

    def count(self, answer: AnswerCounts) -> None:
        pair = (answer.metrics.app or UNKNOWN, answer.metrics.model or UNKNOWN)
        (self._series.get(pair) or self._series_for(*pair)).add(answer)

    def _series_for(self, app: str, model: str) -> _Series:
        """Past the cap a known app keeps its name, so one that invents models spoils only its own."""
        pair = (_as_label(app), _as_label(model))
        if pair not in self._series:
            if len(self._series) > self._max_pairs:
                pair = (pair[0] if pair[0] in self._apps else OTHER, OTHER)
            self._apps.add(pair[0])
        if pair not in self._series:
            self._series[pair] = _Series()
        return self._series[pair]

    def collect(self) -> Iterator[Metric]:
        pair_labels = ["app", "model"]
        all_series = self._series.copy().items()
        answers = CounterMetricFamily("pincite_answers", "Answers cited.", labels=pair_labels)
        align = HistogramMetricFamily("pincite_align_seconds", "Time to cite an answer.", labels=pair_labels)
        end_to_end = HistogramMetricFamily(
            "pincite_end_to_end_seconds", "Age of an answer when it has been cited.", labels=pair_labels
        )
        for pair, series in all_series:
            answers.add_metric(pair, series.answers)
            series.align.add_to(align, pair)
            series.end_to_end.add_to(end_to_end, pair)
        yield from (answers, align, end_to_end)
        for breakdown in _BREAKDOWNS:
            family = CounterMetricFamily(
                breakdown.name, breakdown.help, labels=[*pair_labels, breakdown.label]
            )
            for pair, series in all_series:
                for value, count in series.counts[breakdown.name].copy().items():
                    family.add_metric([*pair, value], count)
            yield family
        citer = self._citer
        yield CounterMetricFamily("pincite_source_cache_hits", "Sources found prepared.", citer.cache_hits)
        yield CounterMetricFamily("pincite_source_cache_misses", "Sources prepared anew.", citer.cache_misses)
        yield GaugeMetricFamily("pincite_source_cache_bytes", "Size of the source cache.", citer.cached_bytes)


def _as_label(name: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", name[:MAX_LABEL_CHARS])
