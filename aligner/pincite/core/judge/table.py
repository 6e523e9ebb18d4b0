"""The one table that gives a claim its finding. The first row that applies decides, and `explain` names it."""

from collections.abc import Callable
from typing import Final, final

from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.compare.difference import OTHER_WORDS
from pincite.core.judge.judgement import Judgement
from pincite.core.pairing.survey import Survey
from pincite.core.statements.senses import SCOPE
from pincite.core.text import traits
from pincite_schemas import Finding

_FOREIGN_BELOW: Final = 0.33  # score
_MIN_FOREIGN_WORDS: Final = 3
_FOR_A_MARKER: Final = 3
_WORST_FIRST: Final[tuple[Finding, ...]] = ("contradicted", "not_found", "undecided", "backed")


@final
class DecidingRow:
    def __init__(self, id: str, finding: Finding, applies: Callable[[Judgement], bool], says: str) -> None:
        self.id = id
        self.finding = finding
        self.applies = applies
        self.says = says


def _is_unreadable(judgement: Judgement) -> bool:
    return judgement.obstacle is not None


def _denies_having(judgement: Judgement) -> bool:
    return judgement.disproof is not None


def _sources_disagree(judgement: Judgement) -> bool:
    return (judgement.dissent is not None or judgement.revision is not None) and len(judgement.proof) > 0


def _is_open_reply(judgement: Judgement) -> bool:
    return judgement.is_open_reply and not judgement.refutations


def _is_stated(judgement: Judgement) -> bool:
    return len(judgement.proof) > 0 and judgement.lookup.objection is None


def _is_changed(judgement: Judgement) -> bool:
    lookup = judgement.lookup
    return len(judgement.refutations) > 0 and not (lookup.has_records and judgement.is_recorded())


def _is_misplaced(judgement: Judgement) -> bool:
    return judgement.is_misplaced()


def _is_miscalculated(judgement: Judgement) -> bool:
    return judgement.derivation.wrong is not None


def _is_recorded(judgement: Judgement) -> bool:
    return judgement.is_recorded()


def _is_worked_out(judgement: Judgement) -> bool:
    return judgement.is_worked_out()


def _is_told(judgement: Judgement) -> bool:
    return judgement.told is not None


def _is_cut_short(judgement: Judgement) -> bool:
    return judgement.survey.cut_short


def _has_unknown_specifics(judgement: Judgement) -> bool:
    """A figure may be worked out from any other, and "not Acme" or "every firm" can be true of an unknown name."""
    survey, claim = judgement.survey, judgement.survey.claim
    unknown = survey.absent() & ~judgement.derivation.reachable
    if (
        claim.has_negation
        or unknown & (claim.names | claim.figures) == 0
        or judgement.score >= _FOREIGN_BELOW
    ):
        return False
    passages = [match.source for match in survey.support + survey.ranked]
    passages += [each.source for trial in judgement.trials for each in trial.comparisons]
    is_general = any(each.has_family(0, each.length(), SCOPE) for each in passages)
    if not is_general and any(_is_unknown_name(survey, token, unknown) for token in claim.words):
        return True
    closest = judgement.closest
    if closest is not None and closest.strays() == 1 and closest.has(OTHER_WORDS):
        return False  # "Phase 3" for "Phase III"
    has_operands = (
        judgement.derivation.told
        or judgement.lookup.has_records
        or any(each.quantities() for each in passages)
    )
    in_digits = [
        at for at in claim.words if not claim.has(at, traits.SPELLED | traits.DATE)
    ]  # "all three" may be a count
    is_unknown = any(bits.has(unknown & claim.figures, claim.word_at[at]) for at in in_digits)
    return is_unknown and len(passages) > 0 and not has_operands


def _is_unknown_name(survey: Survey, token: i64, unknown: i64) -> bool:
    """Capitals alone, as in "EPS", may be short for known words, and the rest of a known name may be left out."""
    claim = survey.claim
    if not bits.has(unknown & claim.names, claim.word_at[token]) or claim.spelling(token, token).isupper():
        return False
    beside = [
        at
        for at in (token - 1, token + 1)
        if claim.has(at, traits.CAPITAL) and claim.following(min(at, token))
    ]
    return not any(claim.words_between(at, at + 1) & survey.found for at in beside)


def _is_foreign(judgement: Judgement) -> bool:
    """A paraphrase has new words too. It is more likely one if it cites a source that has some of the others."""
    survey, claim = judgement.survey, judgement.survey.claim
    figures = claim.figures  # which may be worked out, and so may those in words, such as "twice"
    for each in claim.quantities():
        figures |= claim.words_between(each.first, each.last + 1) if each.number == NONE else i64(0)
    foreign = bits.count(survey.absent() & ~(claim.common | claim.repeats | figures))
    needed = _MIN_FOREIGN_WORDS
    if any(survey.cites(match.first_sentence) for match in survey.ranked):
        needed += _FOR_A_MARKER
    elif survey.found & ~claim.common == 0 and not claim.has_negation and not survey.index.has_records:
        needed = (
            1 if survey.found | claim.asked | claim.figures == 0 else 2 + (survey.found != 0 != claim.figures)
        )
    return judgement.score < _FOREIGN_BELOW and foreign >= needed


def _always(judgement: Judgement) -> bool:
    return True


ROWS: Final = [
    DecidingRow(
        "unreadable",
        "undecided",
        _is_unreadable,
        "The source lacks its full text, or is in another language.",
    ),
    DecidingRow(
        "stated_in_sources",
        "contradicted",
        _denies_having,
        "The answer says that the sources lack what one has.",
    ),
    DecidingRow(
        "sources_disagree",
        "undecided",
        _sources_disagree,
        "One statement says this, and another says otherwise or may take it back.",
    ),
    DecidingRow("open_reply", "undecided", _is_open_reply, "Nothing shows its yes or no."),
    DecidingRow(
        "stated", "backed", _is_stated, "The claim, or each of its clauses, lines up with a statement."
    ),
    DecidingRow(
        "changed", "contradicted", _is_changed, "A source has the same statement with one thing changed."
    ),
    DecidingRow(
        "misplaced",
        "contradicted",
        _is_misplaced,
        "A record has another value in the place that the claim names.",
    ),
    DecidingRow(
        "miscalculated",
        "contradicted",
        _is_miscalculated,
        "The claim spells out a sum, and its result is wrong.",
    ),
    DecidingRow("recorded", "backed", _is_recorded, "Each value stands in a record where the claim says."),
    DecidingRow(
        "worked_out", "backed", _is_worked_out, "The working that the claim calls for gives its figure."
    ),
    DecidingRow("told", "backed", _is_told, "The claim repeats what the user said, and no source differs."),
    DecidingRow("cut_short", "undecided", _is_cut_short, "The event is too large for a full search."),
    DecidingRow(
        "unknown_specifics", "not_found", _has_unknown_specifics, "A name or a figure comes from nowhere."
    ),
    DecidingRow("foreign", "not_found", _is_foreign, "The sources have next to none of the claim's words."),
    DecidingRow("unproved", "undecided", _always, "Words alone show it neither right nor wrong."),
]


def decide(judgement: Judgement) -> DecidingRow:
    for row in ROWS:
        if row.applies(judgement):
            return row
    return ROWS[-1]


def worst_finding(findings: list[Finding | None]) -> Finding | None:
    for finding in _WORST_FIRST:
        if any(each is not None and each == finding for each in findings):
            return finding
    return None
