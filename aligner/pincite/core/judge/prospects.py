"""Says from the words alone whether comparing a claim with a sentence could decide anything. Most could not."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.compare.words import LOOK_BACK, may_be_opposed
from pincite.core.search.claim import Claim
from pincite.core.search.index import SourceIndex
from pincite.core.search.prefilter import Prefilter
from pincite.core.statements.quantity import OTHER, SAME, relate
from pincite.core.statements.statement import Statement
from pincite.core.text import traits
from pincite.core.text.language import listed

_FRAME: Final = 4  # words in a row, with gaps of one
_RIVAL: Final = 0.8  # of the weight of the best sentence
_MIN_OF_A_COPY: Final = 3  # words, beside one that is swapped
# A proof may have these, though no source does.
_EXCUSABLE: Final = (
    listed("fillers").joined(listed("papers")).joined(listed("telling")).joined(listed("writers"))
)


def candidates(claim: Claim, wanted: i64, sentences: vec[i64], prefilter: Prefilter) -> vec[i64]:
    """A proof needs most of the words, and a change needs a long run of them or a figure. The best comes first."""
    if wanted & claim.figures or claim.quantities():
        return sentences
    kept, best = vec[i64](capacity=len(sentences)), 0.0
    for sentence in sentences:
        held = _held(wanted, sentence, prefilter)
        best = max(best, claim.weight_share(held))
        is_alike = _is_alike(wanted, held, _missing(claim, wanted, held, prefilter))
        if is_alike and claim.weight_share(held) >= _RIVAL * best:
            kept = append(kept, sentence)
    return kept


def may_decide(claim: Claim, wanted: i64, sentence: i64, prefilter: Prefilter) -> bool:
    """Whether the sentence may prove these words, differ from them in just one, or show a change."""
    held, index = _held(wanted, sentence, prefilter), prefilter.index
    missing = _missing(claim, wanted, held, prefilter)
    restated = _quantities_that(SAME, claim, missing, index, sentence)
    held, missing = held | restated, missing & ~restated
    if missing == 0:
        return True
    foreign = missing & ~prefilter.near(sentence, sentence, LOOK_BACK)
    if _has_most(wanted, missing) and _may_be_explained(claim, foreign):
        return True
    if index.is_table_row(sentence) and not index.has_a_phrase(sentence):
        return False  # a bare value is for the lookup to judge
    if bits.count(missing) == 1 and bits.count(held) >= _MIN_OF_A_COPY:
        return True
    is_alike = _is_alike(wanted, held, missing)
    if _quantities_that(OTHER, claim, wanted if is_alike else missing | restated, index, sentence):
        return True
    return is_alike and _may_be_turned(claim, wanted, missing, index.with_lead(sentence))


def _held(wanted: i64, sentence: i64, prefilter: Prefilter) -> i64:
    return (prefilter.masks[sentence] | prefilter.context_of(sentence)) & wanted


def _missing(claim: Claim, wanted: i64, held: i64, prefilter: Prefilter) -> i64:
    """Where the sources define terms, a name may be there under another."""
    return wanted & ~held & ~(claim.names if prefilter.index.definitions() else i64(0))


def _has_most(wanted: i64, missing: i64) -> bool:
    return bits.count(missing) <= max(1, 2 * bits.count(wanted) // 5)


def _is_alike(wanted: i64, held: i64, missing: i64) -> bool:
    return _has_most(wanted, missing) or bits.longest_run(held | ((held << 1) & (held >> 1))) >= _FRAME


def _may_be_explained(claim: Claim, foreign: i64) -> bool:
    """A word that is nowhere near rules a proof out, unless it may be put another way or needs no partner."""
    foreign &= ~(claim.asked | claim.figures | claim.names | claim.roles)
    for word in range(claim.word_count()):
        token = claim.words[word]
        is_word = bits.has(foreign, word) and claim.is_word(token) and claim.quantity_at(token) is None
        if is_word and claim.terms[token] not in _EXCUSABLE:
            return False
    return True


def _quantities_that(relation: i64, claim: Claim, words: i64, index: SourceIndex, sentence: i64) -> i64:
    """Those of these words that stand in a quantity which may have this relation to one of the sentence's."""
    related: i64 = 0
    for ours in claim.quantities():
        own = claim.words_between(ours.opening, ours.last + 1) & words
        if own:
            for theirs in index.with_lead(sentence).quantities():
                # A rule's figures are exact, so fewer of them are the same and more are others.
                if relate(ours, theirs, relation == OTHER) == relation:
                    related |= own
    return related


def _may_be_turned(claim: Claim, wanted: i64, missing: i64, source: Statement) -> bool:
    """Whether the two have the kinds of word that any other change needs."""
    if source.any_has(0, source.length(), traits.NEGATION) != claim.has_negation:
        return True
    if claim.has_negation and wanted != claim.all & ~claim.repeats:
        return True  # it may be another clause's
    named = missing & claim.names
    if named and (named == missing or bits.longest_run((wanted & ~missing) | named) > _FRAME):
        return True
    if missing & claim.roles or (claim.is_rule() and source.is_rule()):
        return True
    return may_be_opposed(claim, missing, source)
