"""A span's verdict, from the judgements on its claims."""

from typing import final

from mypy_extensions import mypyc_attr

from pincite.core.answer.layout import Span
from pincite.core.judge.absences import disprove
from pincite.core.judge.checker import Checker
from pincite.core.judge.judgement import Judgement
from pincite.core.judge.table import decide, worst_finding
from pincite_schemas import Finding


@final
@mypyc_attr(acyclic=True)
class Grade:
    """It has no judgements if no work was left for them."""

    def __init__(self, judgements: list[Judgement], threshold: float) -> None:
        self.judgements = judgements
        self.rows = [decide(each) for each in judgements]
        self.score = judgements[0].score if judgements else 0.0
        for each in judgements:
            self.score = min(self.score, each.score)
        self.is_accepted = self.score >= threshold
        finding = worst_finding([row.finding for row in self.rows]) or "undecided"
        # A finding never goes against the two-way verdict, wherever a calibration has put that.
        agrees = finding == "undecided" or self.is_accepted == (finding == "backed")
        self.finding: Finding = finding if agrees else "undecided"

    def excuse(self, has_no_text: bool) -> None:
        """An excerpt can contradict a claim, but cannot show that its source lacks one."""
        if not self.is_accepted and (has_no_text or self.finding != "contradicted"):
            for judgement in self.judgements:
                judgement.obstacle = "source_without_text"
            self.rows, self.finding = [decide(each) for each in self.judgements], "undecided"

    def is_changed(self) -> bool:
        return self.finding == "contradicted" or any(each.is_suspect() for each in self.judgements)


def grade_span(checker: Checker, span: Span) -> Grade | None:
    """None for a span that makes no claim, or says rightly that the sources lack something."""
    disproof = None if span.lack is None else disprove(checker, span, span.lack)
    if disproof is not None:
        return Grade([disproof], checker.options.threshold)
    return Grade(checker.judge(span), checker.options.threshold) if span.first < span.last else None
