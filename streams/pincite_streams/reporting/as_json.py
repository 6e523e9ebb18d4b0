"""A report for programs."""

import json
from typing import Any

from pincite.api.flags import FLAGS
from pincite.evaluation.labels import whose
from pincite.evaluation.report.contrasts import Contrast, Side
from pincite.evaluation.report.intervals import Rate
from pincite.evaluation.report.summary import Report
from pincite.rendering.prose import plain_words
from pincite_streams.reporting.sentences import conclusion, reasons_of

_ANSWER_COUNTS = ("claims", "unsupported", *FLAGS, "undecided")


def report_json(report: Report) -> str:
    fields: dict[str, Any] = {
        "answers": report.counts.answers,
        "claims": report.counts.claims,
        "markers": report.counts.markers,
        "rates": _rates(report.rates),
    }
    fields |= {f"{kind}_tokens_an_answer": tokens for kind, tokens in report.tokens_an_answer.items()}
    if correction := report.correction:
        fields["rates"]["corrected_unsupported"] = correction.rate._asdict()
        fields["labels"] = {name: getattr(correction, name) for name in ("answers", "labels", "looks_random")}
        fields["labels"]["whose"] = whose(report.labels)
    if report.baseline:
        fields["against"] = _contrast(report.baseline)
    fields["comparisons"] = [_contrast(contrast) for contrast in report.rivalries]
    fields["by"] = {
        field: [group._asdict() | {"rates": _rates(group.rates)} for group in groups]
        for field, groups in report.groups.items()
    }
    fields["reasons"] = _reasons(report.whole)
    fields["worst_documents"] = [document._asdict() for document in report.worst_documents]
    fields["worst_answers"] = [
        {
            "answer_id": answer.answer_id,
            **answer.origin._asdict(),
            **{name: getattr(answer.counts, name) for name in _ANSWER_COUNTS},
            "worst_claim": plain_words(answer.quote),
        }
        for answer in report.worst_answers
    ]
    return json.dumps(fields, allow_nan=False) + "\n"


def _rates(rates: dict[str, Rate]) -> dict[str, dict[str, float]]:
    return {name: rate._asdict() for name, rate in rates.items()}


def _reasons(side: Side) -> dict[str, int]:
    return {code: count for code, (_, count) in reasons_of(side.faults).items()}


def _contrast(contrast: Contrast) -> dict[str, Any]:
    side, other, comparison, app = contrast
    lead, grounds, _ = conclusion(contrast)
    return comparison._asdict() | {
        "changes": {name: change._asdict() for name, change in comparison.changes.items()},
        "worse": comparison.worse,
        "better": comparison.better,
        "conclusion": lead + grounds,
        "app": app,
        "name": side.name,
        "reasons": _reasons(side),
        "baseline": other.name,
        "baseline_reasons": _reasons(other),
    }
