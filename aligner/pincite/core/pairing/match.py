"""A claim laid against one passage: which token stands for which, and how good a citation that makes."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64, mypyc_attr

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.base.options import Options
from pincite.core.base.terms import REST_OF_WORD
from pincite.core.reading.prepared import PreparedText
from pincite.core.search.alignment import UNPAIRED
from pincite.core.search.claim import Claim
from pincite.core.search.index import SourceIndex
from pincite.core.search.prefilter import RELATED_CREDIT
from pincite.core.text import traits

_SENTENCE_COST: Final = 0.06  # for each sentence of a passage after the first


@final
class Conflict:
    """Words of the claim that the passage contradicts. Token ranges include both ends.

    A firm conflict decides the verdict; any other only counts against the claim.
    """

    def __init__(
        self, code: str, first: i64, last: i64, source_first: i64, source_last: i64, is_a_guess: bool = False
    ) -> None:
        self.code = code
        self.rule = ""  # its id in the table of rules
        self.firm = False
        self.is_looked_up = False  # it is framed by keys and rows, not by the words around it
        self.in_any_order = False  # its rule does not need the passage to have the claim's order
        self.is_a_guess = is_a_guess  # its rule is sure enough to flag a claim, but not to accuse it
        self.first = first
        self.last = last
        self.source_first = source_first
        self.source_last = source_last


@final
@mypyc_attr(acyclic=True)
class Match:
    """Source tokens are numbered from the passage's start here."""

    def __init__(self, claim: Claim, index: SourceIndex, first: i64, last: i64) -> None:
        self.claim = claim
        self.language = claim.language
        self.index = index
        self.first_sentence = first
        self.last_sentence = last
        self.origin: i64 = i64(index.firsts[first])
        end = i64(index.firsts[last + 1])
        self.terms = index.terms[self.origin : end]
        self.traits = index.traits[self.origin : end]
        self.slots = index.slots[self.origin : end]
        self.pairs = vec[i64]()  # by claim token
        self.partners = vec[i64]([UNPAIRED] * (end - self.origin))  # by source token
        self.covered: i64 = 0
        self.exact: i64 = 0
        self.context: i64 = 0  # words that the title or a lead-in holds
        self.conflicts: list[Conflict] = []
        self.claim_polarity = vec[i32]()  # by token, once the rules have needed it
        self.passage_polarity = vec[i32]()
        self.implies_negation = False  # it has the opposite of a word that the claim negates
        self.alignment = 0.0
        self.answer_coverage = 0.0
        self.evidence_coverage = 0.0
        self.idf_overlap = 0.0
        self.similarity = -1.0  # from an embedder, if there is one
        self.entailment = -1.0  # from a cross-encoder, if it read this passage
        self.score = 0.0

    def text(self) -> PreparedText:
        return self.index.text_at(self.first_sentence)

    def char_start(self, token: i64) -> i64:
        return i64(self.text().tokens.starts[self._in_text(token)])

    def char_end(self, token: i64) -> i64:
        while token + 1 < len(self.terms) and self.terms[token + 1] == REST_OF_WORD:
            token += 1
        return i64(self.text().tokens.ends[self._in_text(token)])

    def char_ranges(self) -> tuple[vec[i32], vec[i32]]:
        """The start and the end of each token."""
        tokens, first = self.text().tokens, self._in_text(0)
        return tokens.starts[first : first + len(self.terms)], tokens.ends[first : first + len(self.terms)]

    def spelling(self, first: i64, last: i64) -> str:
        return self.text().text[self.char_start(first) : self.char_end(last)]

    def sentence_of(self, token: i64) -> i64:
        sentence = self.first_sentence
        while i64(self.index.firsts[sentence + 1]) <= self.origin + token:
            sentence += 1
        return sentence

    def tokens_of(self, sentence: i64) -> tuple[i64, i64]:
        firsts = self.index.firsts
        return i64(firsts[sentence]) - self.origin, i64(firsts[sentence + 1]) - self.origin

    def pair(self, token: i64, there: i64) -> None:
        self.pairs[token] = there
        self.partners[there] = token
        word = self.claim.word_at[token]
        if word != NONE:
            self.covered |= bits.bit(word)
            if self.claim.terms[token] == self.terms[there]:
                self.exact |= bits.bit(word)

    def paired_words(self) -> list[int]:
        """The passage's tokens that the claim's words are paired with, in the claim's order."""
        return [int(self.pairs[token]) for token in self.claim.words if self.pairs[token] != UNPAIRED]

    def has_negation(self) -> bool:
        return traits.count(self.traits, traits.NEGATION) > 0

    def is_contradicted(self) -> bool:
        return any(conflict.firm for conflict in self.conflicts)

    def lacking(self) -> i64:
        """The claim's words that neither the passage nor its context holds."""
        return self.claim.all & ~self.covered & ~self.context

    def overlaps(self, other: "Match") -> bool:
        return self.first_sentence <= other.last_sentence and other.first_sentence <= self.last_sentence

    def _in_text(self, token: i64) -> i64:
        return self.origin + token - self.index.token_offset(self.first_sentence)


def rate(match: Match, options: Options) -> None:
    """Fill in the citation's score and its parts."""
    claim = match.claim
    covered = match.covered | match.context
    related = match.covered & ~match.exact
    match.answer_coverage = claim.share(covered) - (1.0 - RELATED_CREDIT) * claim.share(related)
    match.idf_overlap = claim.weight_share(covered) - (1.0 - RELATED_CREDIT) * claim.weight_share(related)
    words = traits.count_content(match.traits, 0, len(match.traits))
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
