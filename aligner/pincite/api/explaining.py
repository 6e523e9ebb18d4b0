"""Shows how the core came to each finding: the passages, the differences, and the row of its table."""

from collections.abc import Iterator
from typing import NamedTuple

from pincite.api.citer import Citer
from pincite.core.base.indexes import NONE
from pincite.core.compare.difference import Comparison, Difference
from pincite.core.judge.checker import Checker
from pincite.core.judge.judgement import Judgement
from pincite.core.pairing.match import Match
from pincite.core.pairing.origin import position_of
from pincite.core.statements.run import Run
from pincite_schemas import AnswerEvent, Finding

_SHOWN_CHARS = 300
_OVERRULED = "But the score is on the other side of the threshold."


class Explanation(NamedTuple):
    claim: str
    finding: Finding
    score: float
    row: str
    says: str
    steps: list[str]  # indented by their depth


def explain(citer: Citer, event: AnswerEvent) -> Iterator[Explanation]:
    verdicts = citer._pipeline.judge(event.answer, citer._prepare(event), event.offset_unit, ())
    for grade in filter(None, verdicts.grades):
        for judgement, row in zip(grade.judgements, grade.rows, strict=True):
            finding = row.finding if grade.finding != "undecided" or len(grade.rows) > 1 else "undecided"
            says = row.says if finding == row.finding else f"{row.says} {_OVERRULED}"
            steps = list(_steps(verdicts.checker, judgement))
            yield Explanation(_whole(judgement.survey.claim), finding, judgement.score, row.id, says, steps)


def _steps(checker: Checker, judgement: Judgement) -> Iterator[str]:
    for match in judgement.survey.ranked:
        yield f"passage {_placed(checker, match)} (match {match.score:.2f})"
    if judgement.survey.ranked and not any(trial.comparisons for trial in judgement.trials):
        yield "no sentence is close enough to prove the claim or to rule it out"
    for trial in judgement.trials:
        for number, comparison in enumerate(trial.comparisons):
            if number == 0:
                yield f"comparing {_quoted(_whole(comparison.claim))}"
            yield f"  with {_placed(checker, comparison.match)}"
            yield from (f"    {_described(comparison, each)}" for each in comparison.differences)
            if not comparison.differences:
                yield "    no difference"
            for charge in judgement.charges:
                if charge.comparison is comparison and charge.doubt is not None:
                    yield f"    no contradiction: {charge.doubt}"
    if judgement.revision is not None:
        yield f"perhaps taken back by {_placed(checker, judgement.revision)}"
    if judgement.told is not None:
        yield f"the user said {_quoted(_whole(judgement.told.source))}"
    lookup, derivation = judgement.lookup, judgement.derivation
    if lookup.has_records:
        left_open = lookup.values_loose + lookup.unchecked + lookup.doubts
        yield f"records: {lookup.values_placed} values in place, {left_open} open"
    if (objection := lookup.objection) is not None:
        first, last = objection.source_first, objection.source_last
        value = checker.index.run_of(checker.index.sentence_at(first), first, last + 1)
        ours = judgement.survey.claim.spelling(objection.first, objection.last)
        yield f"  {objection.code}: {_quoted(ours)} for {_quoted(_whole(value))}"
    for working in filter(None, [*derivation.workings, derivation.wrong_working]):
        yield f"working: {working.written()}"


def _described(comparison: Comparison, difference: Difference) -> str:
    ours, theirs = difference.words, ""
    if difference.first != NONE:
        ours = comparison.claim.spelling(difference.first, difference.last)
    if difference.their_first != NONE:
        theirs = comparison.match.spelling(difference.their_first, difference.their_last)
    sides = " for ".join(_quoted(words) for words in (ours, theirs) if words)
    return f"{difference.kind.replace('_', ' ')}: {sides}"


def _placed(checker: Checker, match: Match) -> str:
    number = checker.corpus.indexes[position_of(match, checker.corpus)]
    return f"[{number}] {_quoted(match.spelling(0, match.source.length() - 1))}"


def _whole(run: Run) -> str:
    return run.spelling(0, run.length() - 1)


def _quoted(words: str) -> str:
    words = " ".join(words.split())
    return f"“{words[:_SHOWN_CHARS]}{'…' * (len(words) > _SHOWN_CHARS)}”"
