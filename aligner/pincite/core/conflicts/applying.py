"""Runs the rules, and picks from all that they find what counts against the claim."""

from typing import Final

from pincite.core.base import bits
from pincite.core.conflicts.dispute import Dispute
from pincite.core.conflicts.firmness import FLIPS, mark_firm, words_of
from pincite.core.conflicts.polarity import claim_polarity, passage_polarity
from pincite.core.conflicts.rules import CLOSE, DOUBT, LOOSE, PassageRule, claim_rules, passage_rules
from pincite.core.pairing.excepted import find_excepted
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.survey import Survey
from pincite.core.reading.fields import TEXT, WORDY

# The share of the claim's other words that must be paired before a difference counts as a conflict.
_LOOSE_FRAME: Final = 0.4
_CLOSE_FRAME: Final = 0.5
_OF_MEANING: Final = ("negation_mismatch", "opposite_word", "modal_mismatch")
_LOOSE_RULES: Final = passage_rules(LOOSE)
_CLOSE_RULES: Final = passage_rules(CLOSE)
_DOUBT_RULES: Final = passage_rules(DOUBT)
_CLAIM_RULES: Final = claim_rules()


def find_conflicts(match: Match, survey: Survey) -> None:
    """Fill in `match.conflicts` by the rules that look at one passage."""
    claim = match.claim
    frame = float(bits.count(match.covered | match.context)) / float(max(1, claim.word_count() - 1))
    if frame >= _LOOSE_FRAME:
        _apply(_LOOSE_RULES, match, survey)
        if frame >= _CLOSE_FRAME or match.alignment >= _CLOSE_FRAME:
            match.claim_polarity, match.passage_polarity = claim_polarity(match), passage_polarity(match)
            _apply(_CLOSE_RULES, match, survey)
        if match.conflicts:
            _excuse_flips(match)
            mark_firm(match, survey.occurring, survey.phrased)
    _apply(_DOUBT_RULES, match, survey)


def _excuse_flips(match: Match) -> None:
    """What holds for all the others is turned round for the one that is excepted."""
    others = [conflict for conflict in match.conflicts if conflict.code not in FLIPS]
    if len(others) + 1 == len(match.conflicts) and find_excepted(match) is not None:
        match.conflicts, match.implies_negation = others, True


def _apply(rules: list[PassageRule], match: Match, survey: Survey) -> None:
    for rule in rules:
        for conflict in rule.find(match, survey):
            conflict.rule = rule.id
            if _is_in_prose(match, conflict):
                match.conflicts.append(conflict)


def _is_in_prose(match: Match, conflict: Conflict) -> bool:
    """The order of a record's words says nothing, so its values are left to the lookup. A value's own words count."""
    index = match.index
    if not index.is_table_row(match.first_sentence):
        return True
    field = match.text().field_at(
        match.origin + conflict.source_last - index.token_offset(match.first_sentence)
    )
    if field is None or field.kind != TEXT:
        return field is not None and field.kind == WORDY
    return field.last - field.first > 1 and conflict.code in _OF_MEANING


def find_dispute(survey: Survey, whole_claim: bool) -> Dispute:
    """With the closest passage, or else by the first of the rules that look at all passages."""
    dispute = _with_closest_passage(survey)
    lookup = survey.lookup
    contested = None if lookup is None else lookup.contested
    if contested is not None:
        return Dispute(contested, contested.conflicts, [])
    if lookup is not None and lookup.derived:
        return dispute
    if dispute.is_about_wording():
        for rule in _CLAIM_RULES:
            found = rule.find(survey) if whole_claim or rule.for_clauses else None
            if found is not None and all(_is_in_prose(found.match, each) for each in found.conflicts):
                for conflict in found.conflicts:
                    conflict.rule, conflict.in_any_order = rule.id, rule.in_any_order
                return found
    return dispute


def _with_closest_passage(survey: Survey) -> Dispute:
    closest = survey.closest()
    dispute = Dispute(closest, [], [])
    for conflict in closest.conflicts:
        if not _is_settled(survey, closest, conflict):
            (dispute.conflicts if conflict.firm else dispute.doubts).append(conflict)
    return dispute


def _is_settled(survey: Survey, contested: Match, conflict: Conflict) -> bool:
    """Whether another passage, with no conflict of its own, has the disputed words as the claim does."""
    words = words_of(contested, conflict)
    disputed = words | (contested.lacking() & (contested.claim.names | contested.claim.figures))
    beside = (disputed << 1 | disputed >> 1) & ~disputed
    for match in survey.passages():
        if match.is_contradicted() or match.covered & words != words:
            continue
        if contested.covered & words == words:  # the same words, differently put: it must match as fully
            if bits.count(match.covered) >= bits.count(contested.covered):
                return True
        elif match.covered & beside:
            return True
    return False
