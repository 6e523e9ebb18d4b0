"""The measurements from which a claim's score is guessed. No finding of `backed` or `contradicted` rests on them."""

import math
from typing import Final

from librt.vecs import append, extend, vec
from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.compare import difference
from pincite.core.judge.judgement import Judgement
from pincite.core.pairing.match import Match
from pincite.core.pairing.survey import Survey
from pincite.core.text import traits

# These have a weight each. The first two shares are weighted by word rarity, and counts enter as log(1 + count).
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
    "source_length",  # long sources get summarised more freely
    "rare_words_not_near",  # not within two sentences of the best passage, nor in the title or question
    "figures_not_near",  # not beside any supporting passage
    "longest_gap",  # words in a row that occur nowhere
    "negations_not_in_evidence",
    "source_is_json",  # 1 or 0: a claim about JSON must bring words of its own
)
# Only trees read the others: the built-in ones, or those in a calibration file of an earlier release.
_OF_WORDS: Final = (
    "share_found",
    "share_exact",
    "share_in_support",
    "share_in_one_sentence",
    "share_near_best",
    "share_chained",
    "share_asked",
    "rare_words_absent",
    "last_word_absent",
    "supporting_passages",
    "claim_modals",
    "claim_pronouns",
    "claim_clauses",
)
_OF_THE_PASSAGE: Final = (
    "alignment",
    "best_score",
    "jumps",
    "function_words_unpaired",
    "source_words_skipped",
    "source_specifics_skipped",
    "negations_dropped",
    "words_not_in_closest",
    "figures_not_in_closest",
    "names_not_in_closest",
)
_OF_DIFFERENCES: Final = (
    "words_unexplained",
    "word_conflicts",
    "changes",
    "senses_dropped",
)
_OF_RECORDS: Final = (
    "passage_is_a_record",
    "sources_have_records",
    "share_placed",
    "values_placed",
    "values_loose",
    "checks_left_open",
    "record_conflicts",
)
MEASUREMENTS: Final = (*FEATURES, *_OF_WORDS, *_OF_THE_PASSAGE, *_OF_DIFFERENCES, *_OF_RECORDS, "list_item")
_SOURCE_TOKENS: Final = (100, 4000)  # beyond these, length says no more


def measure(judgement: Judgement, is_item: bool) -> vec[float]:
    """Of a claim that has at least one passage, in the order of `MEASUREMENTS`."""
    measured = extend(vec[float](capacity=len(MEASUREMENTS)), _features(judgement))
    measured = extend(measured, _of_words(judgement.survey))
    measured = extend(measured, _of_the_passage(judgement.survey))
    measured = extend(measured, _of_differences(judgement))
    measured = extend(measured, _of_records(judgement))
    return append(measured, 1.0 if is_item else 0.0)


def _features(judgement: Judgement) -> vec[float]:
    survey = judgement.survey
    claim, best = survey.claim, survey.ranked[0]
    distinct = claim.all & ~claim.repeats & ~claim.asked
    rare = distinct & ~(claim.common | claim.names | claim.figures)
    source_tokens = max(_SOURCE_TOKENS[0], min(len(survey.index.terms), _SOURCE_TOKENS[1]))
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
            math.log(float(source_tokens) / float(_SOURCE_TOKENS[0])),
            _damped(bits.count(rare & ~survey.near_best)),
            _damped(bits.count(distinct & claim.figures & ~survey.near_support)),
            _damped(bits.longest_run(survey.absent())),
            _damped(unmatched_negations(judgement)),
            float(survey.index.text_at(best.first_sentence).has_json),
        ]
    )


def unmatched_negations(judgement: Judgement) -> i64:
    """The claim's negations, if none of its passages has one."""
    survey = judgement.survey
    for match in survey.support:
        if not survey.claim.has_negation or traits.count(match.source.traits, traits.NEGATION):
            return 0
    return i64(0) if judgement.lookup.denies_rightly else traits.count(survey.claim.traits, traits.NEGATION)


def _of_words(survey: Survey) -> vec[float]:
    claim = survey.claim
    absent = survey.absent() & ~claim.repeats
    return vec[float](
        [
            claim.weight_share(survey.found | claim.asked),
            claim.share(survey.exact),
            claim.weight_share(survey.in_support),
            claim.share(survey.in_sentence),
            claim.weight_share(survey.near_best),
            claim.share(survey.chained),
            claim.share(claim.asked),
            _size(absent & ~(claim.common | claim.names | claim.figures)),
            float(bits.has(absent, claim.word_count() - 1)),
            float(len(survey.support)),
            float(traits.count(claim.traits, traits.MODAL)),
            float(traits.count(claim.traits, traits.PRONOUN)),
            float(traits.count(claim.traits, traits.CLAUSE_START | traits.CONJUNCTION)),
        ]
    )


def _of_the_passage(survey: Survey) -> vec[float]:
    claim, best = survey.claim, survey.ranked[0]
    lacking = _lacking(survey)
    return vec[float](
        [
            best.alignment,
            best.score,
            float(_jumps(best)),
            _function_words_unpaired(best),
            float(_skipped(best, traits.FUNCTION | traits.FRAMING, False)),
            float(_skipped(best, traits.NUMBER | traits.DATE | traits.CAPITAL, True)),
            0.0 if claim.has_negation else float(_skipped(best, traits.NEGATION, True)),
            _size(lacking),
            _size(lacking & claim.figures),
            _size(lacking & claim.names),
        ]
    )


def _lacking(survey: Survey) -> i64:
    return survey.closest().lacking() & ~survey.claim.repeats & ~survey.claim.asked


def _of_differences(judgement: Judgement) -> vec[float]:
    replaced = changes = dropped = i64(0)
    if judgement.closest is not None:
        for each in judgement.closest.differences:
            replaced += each.kind == difference.OTHER_WORDS and each.is_framed
            changes += each.is_change
            dropped += each.kind == difference.DROPPED_SENSE
    return vec[float](
        [
            max(0.0, _size(_lacking(judgement.survey)) - float(replaced)),
            float(replaced),
            float(changes),
            float(dropped),
        ]
    )


def _of_records(judgement: Judgement) -> vec[float]:
    survey, lookup = judgement.survey, judgement.lookup
    return vec[float](
        [
            float(survey.index.is_table_row(survey.ranked[0].first_sentence)),
            float(lookup.has_records),
            survey.claim.share(lookup.placed),
            float(lookup.values_placed),
            float(lookup.values_loose),
            float(lookup.unchecked),
            float(lookup.doubts),
        ]
    )


def _damped(count: i64) -> float:
    return math.log(1.0 + float(count))


def _size(words: i64) -> float:
    return float(bits.count(words))


def _jumps(match: Match) -> i64:
    """How often the paired tokens jump, by more than a substitution would make them."""
    jumps: i64 = 0
    previous: i64 = NONE
    for token in range(len(match.pairs)):
        if match.is_paired(token):
            if previous != NONE:
                jumps += not -1 <= match.pairs[token] - match.pairs[previous] - (token - previous) <= 1
            previous = token
    return jumps


def _function_words_unpaired(match: Match) -> float:
    unpaired: i64 = 0
    for token in range(len(match.pairs)):
        unpaired += not match.is_paired(token) and match.claim.has(token, traits.FUNCTION)
    return float(unpaired) / float(len(match.pairs))


def _skipped(match: Match, kinds: i64, having: bool) -> i64:
    """The passage's tokens with or without these traits that the claim leaves out between two that it takes."""
    skipped: i64 = 0
    pending: i64 = 0
    has_begun = False
    for there in range(len(match.partners)):
        if match.is_taken(there):
            skipped, pending, has_begun = skipped + pending, 0, True
        elif has_begun:
            pending += match.source.has(there, kinds) == having
    return skipped
