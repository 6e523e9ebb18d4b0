"""Lets what was looked up in records, or worked out, bear on a claim's survey and on its measurements."""

from typing import Final

from librt.vecs import vec

from pincite.core.base import bits
from pincite.core.conflicts.firmness import words_of
from pincite.core.pairing.lookup import Lookup
from pincite.core.pairing.survey import Survey

# The trees of calibration files name these, so a name keeps its meaning for ever.
RECORD_DETAILS: Final = (
    "passage_is_a_record",
    "sources_have_records",
    "share_placed",
    "values_placed",
    "values_loose",
    "columns_checked",
    "checks_left_open",
    "figures_derived",
    "record_conflicts",
)
_SHORT_CLAIM: Final = 3
_WORDS_FOR_A_STRAY: Final = 3


def credit(survey: Survey, lookup: Lookup) -> None:
    """Count the words that were placed or worked out as found, and withdraw the conflicts over them."""
    words = lookup.derived if lookup.objection is not None else lookup.placed | lookup.derived
    words |= lookup.reference
    survey.found |= words
    survey.exact |= words
    survey.phrased |= words
    survey.in_support |= words
    survey.near_best |= words
    survey.near_support |= words
    survey.spliced = survey.spliced and words == 0
    for match in survey.passages() + survey.twins:
        match.context |= words
        match.implies_negation = match.implies_negation or lookup.denies_rightly
        match.conflicts = [each for each in match.conflicts if not words_of(match, each) & lookup.settled()]


def is_borne_out(survey: Survey) -> bool:
    """Whether values or sums that were checked make up the claim, but for a word such as the verb."""
    claim, lookup = survey.claim, survey.lookup
    if lookup is None or lookup.doubts or lookup.unchecked:
        return False
    checked = lookup.placed | lookup.derived
    if checked == 0 or claim.figures & ~checked & ~survey.in_support:
        return False
    strays = claim.all & ~survey.found & ~claim.asked
    cost = 2 * bits.count(strays & ~claim.common) + bits.count(strays & claim.common)
    return (
        _WORDS_FOR_A_STRAY * cost <= 2 * max(_WORDS_FOR_A_STRAY, bits.count(checked))
        and 2 * bits.count(checked | survey.in_support) > claim.word_count()
    )


def is_free_description(survey: Survey) -> bool:
    """JSON has no sentences to copy. A longer claim about it brings words of its own, whose absence says little."""
    claim, lookup = survey.claim, survey.lookup
    if lookup is None or not lookup.has_json or lookup.rests_on_null or claim.word_count() <= _SHORT_CLAIM:
        return False
    return (claim.names | claim.figures) & ~survey.found & ~claim.asked == 0


def measure_records(survey: Survey) -> vec[float]:
    lookup = survey.lookup
    if lookup is None:
        return vec[float]([0.0] * len(RECORD_DETAILS))
    return vec[float](
        [
            float(survey.index.is_table_row(survey.ranked[0].first_sentence)),
            float(lookup.has_records),
            survey.claim.share(lookup.placed),
            float(lookup.values_placed),
            float(lookup.values_loose),
            float(lookup.columns_checked),
            float(lookup.unchecked),
            float(bits.count(lookup.derived & survey.claim.figures)),
            float(lookup.doubts),
        ]
    )
