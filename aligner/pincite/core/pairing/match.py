"""A claim laid against one passage: which token stands for which, and how good a citation that makes."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.base.options import Options
from pincite.core.base.terms import REST_OF_WORD
from pincite.core.search.alignment import UNPAIRED
from pincite.core.search.claim import Claim
from pincite.core.search.index import SourceIndex
from pincite.core.search.prefilter import RELATED_CREDIT
from pincite.core.statements.quantity import Quantity
from pincite.core.statements.statement import Statement
from pincite.core.text import traits

_SENTENCE_COST: Final = 0.06  # for each sentence of a passage after the first


@final
@mypyc_attr(acyclic=True)
class Rivalry:
    """A quantity of the claim, and the unequal one that stands in its place. `affinity` says how surely it does."""

    def __init__(self, ours: Quantity, theirs: Quantity, relation: i64, affinity: float) -> None:
        self.ours = ours
        self.theirs = theirs
        self.relation = relation
        self.affinity = affinity


@final
@mypyc_attr(acyclic=True)
class Match:
    """`source` has the tokens of the sentences `first_sentence` to `last_sentence`, perhaps after their lead-in."""

    def __init__(self, claim: Claim, source: Statement, index: SourceIndex, first: i64, last: i64) -> None:
        self.claim = claim
        self.source = source
        self.index = index
        self.first_sentence = first
        self.last_sentence = last
        self.pairs = vec[i64]([UNPAIRED] * claim.length())  # by claim token
        self.partners = vec[i64]([UNPAIRED] * source.length())  # by source token
        self.rivalries: list[Rivalry] = []
        self.covered: i64 = 0
        self.exact: i64 = 0
        self.context: i64 = 0  # words that the title or a lead-in holds
        self.aliased: i64 = 0  # those of them that a defined term stands for
        self.alignment = 0.0
        self.answer_coverage = 0.0
        self.evidence_coverage = 0.0
        self.idf_overlap = 0.0
        self.similarity = -1.0  # from an embedder, if there is one
        self.score = 0.0

    def copy(self) -> "Match":
        """Its pairs, without its rating or its context."""
        twin = Match(self.claim, self.source, self.index, self.first_sentence, self.last_sentence)
        twin.pairs, twin.partners, twin.rivalries = self.pairs[:], self.partners[:], self.rivalries
        twin.covered, twin.exact, twin.context = self.covered, self.exact, self.aliased
        return twin

    def char_end(self, there: i64) -> i64:
        while self.source.term_at(there + 1) == REST_OF_WORD:
            there += 1
        return i64(self.source.ends[there])

    def spelling(self, first: i64, last: i64) -> str:
        return self.source.text[i64(self.source.starts[first]) : self.char_end(last)]

    def is_paired(self, token: i64) -> bool:
        return self.pairs[token] != UNPAIRED

    def is_taken(self, there: i64) -> bool:
        return self.partners[there] != UNPAIRED

    def pair(self, token: i64, there: i64) -> None:
        self.pairs[token] = there
        self.partners[there] = token
        word = self.claim.word_at[token]
        if word != NONE:
            self.covered |= bits.bit(word)
            if self.claim.terms[token] == self.source.terms[there]:
                self.exact |= bits.bit(word)

    def unpair(self, token: i64) -> None:
        if self.is_paired(token):
            self.partners[self.pairs[token]] = UNPAIRED
            self.pairs[token] = UNPAIRED
        word = self.claim.word_at[token]
        if word != NONE:
            self.covered &= ~bits.bit(word)
            self.exact &= ~bits.bit(word)

    def lacking(self) -> i64:
        """The claim's words that neither the passage nor its context holds."""
        return self.claim.all & ~self.covered & ~self.context

    def overlaps(self, other: "Match") -> bool:
        return self.first_sentence <= other.last_sentence and other.first_sentence <= self.last_sentence


def rate(match: Match, options: Options) -> None:
    """Fill in the citation's score and its parts."""
    claim = match.claim
    covered = match.covered | match.context
    related = match.covered & ~match.exact
    match.answer_coverage = claim.share(covered) - (1.0 - RELATED_CREDIT) * claim.share(related)
    match.idf_overlap = claim.weight_share(covered) - (1.0 - RELATED_CREDIT) * claim.weight_share(related)
    words = traits.count_content(match.source.traits, 0, match.source.length())
    match.evidence_coverage = min(1.0, float(bits.count(match.covered)) / float(max(1, words)))
    match.score = (
        options.alignment_weight * match.alignment
        + options.answer_coverage_weight * match.answer_coverage
        + options.evidence_coverage_weight * match.evidence_coverage
        + options.idf_overlap_weight * match.idf_overlap
    )
    match.score *= 1.0 - _SENTENCE_COST * float(match.last_sentence - match.first_sentence)
    if match.similarity >= 0.0:
        match.score += options.embedding_weight * (match.similarity - match.score)
