"""Says from the words alone whether comparing a claim with a sentence could decide anything. Most could not."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.compare.difference import is_near_miss
from pincite.core.compare.quotations import may_quote
from pincite.core.compare.words import has_opposite_in
from pincite.core.search.claim import Claim
from pincite.core.search.index import SourceIndex
from pincite.core.search.prefilter import Prefilter
from pincite.core.text import traits
from pincite.core.text.language import listed

_FRAME: Final = 4  # words in a row, with gaps of one
_RIVAL: Final = 0.8  # of the weight of the best sentence
# A proof may have these, though no source does.
_EXCUSABLE: Final = (
    listed("fillers").joined(listed("papers")).joined(listed("telling")).joined(listed("writers"))
)


def worth_comparing(claim: Claim, wanted: i64, sentences: vec[i64], prefilter: Prefilter) -> vec[i64]:
    """Of the sentences with most of the wanted words, best first. One that may decide brings its rivals along."""
    has_quantity = wanted & claim.figures != 0 or len(claim.quantities()) > 0
    worth, best, may_decide = vec[i64](capacity=len(sentences)), 0.0, False
    for sentence in sentences:
        held = (prefilter.masks[sentence] | prefilter.context_of(sentence)) & wanted
        missing = wanted & ~held & ~(claim.names if prefilter.index.definitions() else i64(0))  # or an alias
        best = max(best, claim.weight_share(held))
        is_alike = (
            _has_most(wanted, missing) or bits.longest_run(held | ((held << 1) & (held >> 1))) >= _FRAME
        )
        if has_quantity or (is_alike and claim.weight_share(held) >= _RIVAL * best):
            worth = append(worth, sentence)
            may_decide = (
                may_decide
                or is_near_miss(bits.count(held), bits.count(missing))
                or (_has_most(wanted, missing) and _may_be_explained(claim, missing, prefilter))
                or _may_show_a_change(claim, wanted, missing, prefilter.index, sentence, is_alike)
            )
    return worth if may_decide or (len(worth) > 0 and may_quote(claim)) else vec[i64]()


def _has_most(wanted: i64, missing: i64) -> bool:
    return bits.count(missing) <= max(1, 2 * bits.count(wanted) // 5)


def _may_be_explained(claim: Claim, missing: i64, prefilter: Prefilter) -> bool:
    """A word that no source has rules a proof out, unless it may be put another way or needs no partner."""
    unknown = missing & ~(prefilter.found | claim.asked | claim.figures | claim.names | claim.roles)
    for word in range(claim.word_count()):
        token = claim.words[word]
        is_word = bits.has(unknown, word) and claim.is_word(token) and claim.quantity_at(token) is None
        if is_word and claim.terms[token] not in _EXCUSABLE:
            return False
    return True


def _may_show_a_change(
    claim: Claim, wanted: i64, missing: i64, index: SourceIndex, sentence: i64, is_alike: bool
) -> bool:
    """Each kind of change needs its own kind of word. A bare value is for the lookup to judge."""
    if index.is_table_row(sentence) and not index.has_a_phrase(sentence):
        return False
    source = index.with_lead(sentence)
    for ours in claim.quantities():
        words = claim.words_between(ours.first, ours.last + 1)
        if words & wanted and (is_alike or words & missing) and source.quantities():
            return True
    if not is_alike:
        return False
    if claim.has_negation or source.any_has(0, source.length(), traits.NEGATION):
        return True
    if missing & (claim.names | claim.roles) or (claim.is_rule() and source.is_rule()):
        return True
    return any(
        bits.has(missing, claim.word_at[at]) and has_opposite_in(claim, at, source) for at in claim.words
    )
