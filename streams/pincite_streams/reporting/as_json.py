"""A report for programs."""

import json
from typing import Any

from pincite.evaluation.report.comparison import Comparison
from pincite.evaluation.report.intervals import Rate
from pincite.evaluation.report.summary import Report

_ANSWER_COUNTS = ("claims", "unsupported", "contradicted", "weak_support", "missing_source")


def report_json(report: Report) -> str:
    fields: dict[str, Any] = {
        "answers": report.answers,
        "claims": report.counts.claims,
        "markers": report.counts.markers,
        "rates": _rates(report.rates),
    }
    if correction := report.correction:
        fields["rates"]["corrected_unsupported"] = correction.rate._asdict()
        fields["labels"] = {name: getattr(correction, name) for name in ("answers", "labels", "looks_random")}
    if report.comparison:
        fields["against"] = _comparison(report.comparison)
    fields["by"] = {
        field: [group._asdict() | {"rates": _rates(group.rates)} for group in groups]
        for field, groups in report.groups.items()
    }
    fields["reasons"] = dict(report.reasons)
    fields["worst_documents"] = [document._asdict() for document in report.worst_documents]
    fields["worst_answers"] = [
        {
            "answer_id": answer.answer_id,
            **answer.provenance._asdict(),
            **{name: getattr(answer.counts, name) for name in _ANSWER_COUNTS},
            "worst_claim": answer.quote or None,
        }
        for answer in report.worst_answers
    ]
    return json.dumps(fields, allow_nan=False) + "\n"


def _rates(rates: dict[str, Rate]) -> dict[str, dict[str, float]]:
    return {name: rate._asdict() for name, rate in rates.items()}


def _comparison(comparison: Comparison) -> dict[str, Any]:
    changes = {name: change._asdict() for name, change in comparison.changes.items()}
    return comparison._asdict() | {"changes": changes, "worse": comparison.worse}
