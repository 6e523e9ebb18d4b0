"""The named measurements from which the support model reckons a claim's score.

Calibration files hold a weight for each name, so a name keeps its meaning for ever.
"""

import math
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.pairing.survey import Survey
from pincite.core.text import traits

# The first two shares are weighted by word rarity. Counts enter as log(1 + count).
FEATURES: Final = (
    "exact_in_best_passage",  # share of the claim's words that the best passage has in the same form
    "found_in_a_phrase",  # share that occurs anywhere beside the same neighbour
    "found_as_related_word",  # share that occurs only as a synonym or another form
    "evidence_used",  # share of the best passage's words that the claim uses
    "claim_words",
    "claim_names",
    "claim_figures",
    "claim_common_words",
    "claim_framing_words",
    "source_length",  # of the sources searched: long ones get summarised more freely
    "rare_words_not_near",  # not within two sentences of the best passage, nor in the title or question
    "figures_not_near",  # not beside any supporting passage
    "longest_gap",  # words in a row that occur nowhere
    "negations_not_in_evidence",
    "source_is_json",  # 1 or 0: a claim about JSON must bring words of its own
)
_SOURCE_TOKENS: Final = (100, 4000)  # beyond these, length says no more


def measure(survey: Survey) -> vec[float]:
    """The features of a claim that has at least one passage, in the order of `FEATURES`."""
    claim, best = survey.claim, survey.ranked[0]
    distinct = claim.all & ~claim.repeats & ~claim.asked
    rare = distinct & ~(claim.common | claim.names | claim.figures)
    source_tokens = max(_SOURCE_TOKENS[0], min(int(survey.source_tokens), _SOURCE_TOKENS[1]))
    return vec[float](
        [
            claim.weight_share(best.exact),
            claim.weight_share(survey.phrased),
            claim.share(survey.found & ~survey.exact),
            best.evidence_coverage,
            _damped(claim.word_count()),
            _damped(bits.count(claim.names)),
            _damped(bits.count(claim.figures)),
            _damped(bits.count(claim.common)),
            _damped(traits.count(claim.traits, traits.FRAMING)),
            math.log(source_tokens / _SOURCE_TOKENS[0]),
            _damped(bits.count(rare & ~survey.near_best)),
            _damped(bits.count(distinct & claim.figures & ~survey.near_support)),
            _damped(bits.longest_run(claim.all & ~survey.found & ~claim.asked)),
            _damped(unmatched_negations(survey)),
            float(best.text().has_json),
        ]
    )


def unmatched_negations(survey: Survey) -> i64:
    """The claim's negations, if none of its passages has one."""
    for match in survey.support:
        if not survey.claim.has_negation or match.implies_negation or match.has_negation():
            return 0
    return traits.count(survey.claim.traits, traits.NEGATION)


def _damped(count: i64) -> float:
    return math.log(1.0 + float(count))
