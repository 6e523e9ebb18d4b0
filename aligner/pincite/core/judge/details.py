"""Finer measurements, which say little one by one but which the trees can combine.

The trees of calibration files name them, so a name keeps its meaning for ever.
"""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.conflicts.dispute import Dispute
from pincite.core.conflicts.firmness import FIGURE_CODES, breaks, words_of
from pincite.core.pairing.frames import is_compact
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.survey import Survey
from pincite.core.search.alignment import UNPAIRED
from pincite.core.text import traits

DETAILS: Final = (
    "share_found",
    "share_exact",
    "share_in_support",
    "share_in_one_sentence",
    "share_near_best",
    "share_chained",
    "share_asked",
    "alignment",
    "best_score",
    "rare_words_absent",
    "common_words_absent",
    "names_absent",
    "figures_absent",
    "names_not_near",
    "words_not_in_closest",
    "figures_not_in_closest",
    "names_not_in_closest",
    "supporting_passages",
    "jumps",
    "compact",
    "spliced",
    "function_words_unpaired",
    "source_words_skipped",
    "source_specifics_skipped",
    "negations_dropped",
    "claim_modals",
    "claim_pronouns",
    "claim_clauses",
    "unspaced_script",
    "figure_conflicts",
    "negation_conflicts",
    "opposite_conflicts",
    "party_conflicts",
    "word_conflicts",
    "firm_conflicts",
    "words_unexplained",
    "last_word_absent",
    "list_item",
)
_OF_FIGURES: Final = [*FIGURE_CODES, "unit_mismatch", "currency_mismatch"]
_OF_NEGATION: Final = ["negation_mismatch"]
_OF_OPPOSITES: Final = ["opposite_word", "modal_mismatch"]
_OF_PARTIES: Final = ["name_mismatch", "swapped_parties"]
_OF_WORDS: Final = ["word_substituted"]


def measure_details(survey: Survey, dispute: Dispute) -> vec[float]:
    claim, best, closest = survey.claim, survey.ranked[0], dispute.match
    distinct = claim.all & ~claim.repeats & ~claim.asked
    absent = distinct & ~survey.found
    lacking = closest.lacking() & distinct
    conflicts = dispute.conflicts + dispute.doubts
    disputed: i64 = 0
    for conflict in conflicts:
        disputed |= words_of(closest, conflict)
    return vec[float](
        [
            claim.weight_share(survey.found | claim.asked),
            claim.share(survey.exact),
            claim.weight_share(survey.in_support),
            claim.share(survey.in_sentence),
            claim.weight_share(survey.near_best),
            claim.share(survey.chained),
            claim.share(claim.asked),
            best.alignment,
            best.score,
            _size(absent & ~(claim.common | claim.names | claim.figures)),
            _size(absent & claim.common),
            _size(absent & claim.names),
            _size(absent & claim.figures),
            _size(distinct & claim.names & ~survey.near_support),
            _size(lacking),
            _size(lacking & claim.figures),
            _size(lacking & claim.names),
            float(len(survey.support)),
            float(breaks(best)),
            float(is_compact(best)),
            float(survey.spliced),
            _function_words_unpaired(best),
            float(_skipped(best, traits.FUNCTION | traits.FRAMING, False)),
            float(_skipped(best, traits.NUMBER | traits.DATE | traits.CAPITAL, True)),
            float(0 if claim.has_negation else _skipped(best, traits.NEGATION, True)),
            float(traits.count(claim.traits, traits.MODAL)),
            float(traits.count(claim.traits, traits.PRONOUN)),
            float(traits.count(claim.traits, traits.CLAUSE_START | traits.CONJUNCTION)),
            float(traits.count(claim.traits, traits.FRAGMENT) > 0),
            _among(conflicts, _OF_FIGURES),
            _among(conflicts, _OF_NEGATION),
            _among(conflicts, _OF_OPPOSITES),
            _among(conflicts, _OF_PARTIES),
            _among(conflicts, _OF_WORDS),
            float(len(dispute.conflicts)),
            _size(lacking & ~disputed),
            float(bits.has(absent, claim.word_count() - 1)),
            float(len(claim.lead) > 0),
        ]
    )


def _size(words: i64) -> float:
    return float(bits.count(words))


def _function_words_unpaired(match: Match) -> float:
    unpaired: i64 = 0
    for token in range(len(match.pairs)):
        unpaired += match.pairs[token] == UNPAIRED and match.claim.traits[token] & traits.FUNCTION != 0
    return float(unpaired) / float(len(match.pairs))


def _skipped(match: Match, kinds: i64, having: bool) -> i64:
    """The passage's tokens with or without these traits that the claim leaves out between two that it takes."""
    skipped: i64 = 0
    pending: i64 = 0
    has_begun = False
    for there in range(len(match.partners)):
        if match.partners[there] != UNPAIRED:
            skipped, pending, has_begun = skipped + pending, 0, True
        elif has_begun:
            pending += (i64(match.traits[there]) & kinds != 0) == having
    return skipped


def _among(conflicts: list[Conflict], codes: list[str]) -> float:
    count: i64 = 0
    for conflict in conflicts:
        count += conflict.code in codes
    return float(count)
