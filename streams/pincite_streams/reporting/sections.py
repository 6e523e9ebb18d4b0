"""A report as tables, which the terminal and the page both show."""

from collections.abc import Iterator
from typing import NamedTuple

from pincite.evaluation.report.comparison import Change, Comparison
from pincite.evaluation.report.intervals import Rate
from pincite.evaluation.report.outlines import WHOLES, AnswerOutline
from pincite.evaluation.report.summary import GroupRates, Report

_NAMES = {
    "unsupported": "Not supported",
    "contradicted": "Contradicted",
    "not_found": "Not found",
    "undecided": "Undecided",
    "uncited": "Without a marker",
    "weak_support": "Weak support",
    "missing_source": "Missing source",
    "failed": "Decision: fail",
}
_UNITS = {"claims": "claims", "findings": "claims", "markers": "markers", "decisions": "answers"}
_GROUP_RATES = ("unsupported", "contradicted", "weak_support")
_GROUPS_SHOWN = 30
_NOTHING = "–"


class Plotted(NamedTuple):
    """A number that the page plots. One without an interval is a bar."""

    text: str
    value: float
    interval: tuple[float, float] | None = None
    interval_text: str = ""


Cell = str | Plotted


class Section(NamedTuple):
    title: str
    note: str
    headers: list[str]
    rows: list[list[Cell]]


def headline(report: Report) -> str:
    counts = {"answer": report.answers, "claim": report.counts.claims, "marker": report.counts.markers}
    return ", ".join(f"{count:,} {unit}{'' if count == 1 else 's'}" for unit, count in counts.items())


def verdict(comparison: Comparison) -> str:
    if not comparison.worse:
        return "Not worse beyond chance."
    return f"Worse beyond chance: {', '.join(_NAMES[name].lower() for name in comparison.worse)}."


def sections(report: Report, worst: int) -> list[Section]:
    """Those that have something to show."""
    return [section for section in _sections(report, worst) if section.rows]


def _sections(report: Report, worst: int) -> Iterator[Section]:
    yield _rates(report)
    if report.comparison:
        yield _changes(report.comparison)
    for field, groups in report.groups.items():
        yield _groups(field, groups)
    yield Section(
        "Commonest reasons",
        "",
        ["Reason", "Claims"],
        [[code, Plotted(f"{count:,}", count)] for code, count in report.reasons[:worst]],
    )
    yield Section(
        "Worst documents",
        "Answers with a flagged claim or marker that rests on the document, of all that use it.",
        ["Document", "Title", "Flagged answers"],
        [
            [name, title or "", Plotted(f"{flagged:,} of {answers:,}", flagged / answers)]
            for name, title, answers, flagged in report.worst_documents
        ],
    )
    yield Section(
        "Worst answers",
        "",
        ["Answer", "Flags", "Worst claim"],
        [_answer(each) for each in report.worst_answers],
    )


def _figure(rate: Rate | Change, form: str = ".1f", unit: str = "%") -> Plotted:
    value, low, high = (format(100 * share, form) for share in (rate.value, rate.low, rate.high))
    return Plotted(value + unit, rate.value, (rate.low, rate.high), f"{low} to {high}")


def _rates(report: Report) -> Section:
    counts = report.counts._asdict()
    rows: list[list[Cell]] = [
        [_NAMES[name], _figure(rate), f"{counts[name]:,} of {counts[WHOLES[name]]:,} {_UNITS[WHOLES[name]]}"]
        for name, rate in report.rates.items()
    ]
    note = "With 95% intervals."
    if correction := report.correction:
        basis = f"{correction.labels:,} labels on {correction.answers:,} answers"
        rows.insert(1, ["Not supported, corrected", _figure(correction.rate), basis])
    else:
        note += " These are flags, and some flags are false alarms: --labels gives the corrected rate."
    if counts["findings"] < counts["claims"]:
        note += f" {counts['claims'] - counts['findings']:,} claims come from a release without findings."
    return Section("Rates", note, ["Rate", "Share", "Count"], rows)


def _changes(comparison: Comparison) -> Section:
    note = f"{comparison.paired:,} answers are paired by id, and {comparison.unpaired:,} are not."
    if comparison.left_out:
        note += f" {comparison.left_out:,} have nothing to be compared with, and are left out."
    rows: list[list[Cell]] = [
        [
            _NAMES[name],
            f"{change.before:.1%}",
            f"{change.after:.1%}",
            _figure(change, "+.1f", ""),
            "worse" if change.worse else "not gated" if change.p_value is None else "passes",
        ]
        for name, change in comparison.changes.items()
    ]
    return Section("Against the baseline", note, ["Rate", "Before", "Now", "Change in points", "Gate"], rows)


def _groups(field: str, groups: list[GroupRates]) -> Section:
    names = [name for name in _GROUP_RATES if any(name in group.rates for group in groups)]
    rows: list[list[Cell]] = [
        [
            group.name or "(none)",
            f"{group.answers:,}",
            *(_figure(group.rates[name]) if name in group.rates else _NOTHING for name in names),
        ]
        for group in groups[:_GROUPS_SHOWN]
    ]
    note = f"The largest {len(rows)} of {len(groups):,}; --json has all." if len(groups) > len(rows) else ""
    return Section(
        f"By {field}", note, [field.capitalize(), "Answers", *map(_NAMES.__getitem__, names)], rows
    )


def _answer(answer: AnswerOutline) -> list[Cell]:
    counts = answer.counts._asdict()
    flags = [f"{counts['unsupported']} of {counts['claims']} not supported"]
    flags += [
        f"{counts[name]} {_NAMES[name].lower()}"
        for name in ("contradicted", "weak_support", "missing_source")
        if counts[name]
    ]
    return [answer.answer_id, ", ".join(flags), f"“{answer.quote}” {answer.why}" if answer.quote else ""]
