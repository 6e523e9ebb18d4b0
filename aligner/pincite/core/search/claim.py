"""A claim: a run of the answer's tokens that is checked as one."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64, mypyc_attr

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.base.int_table import IntTable
from pincite.core.base.term_set import TermSet
from pincite.core.base.terms import root_of
from pincite.core.reading.prepared import MAX_SENTENCE_TOKENS, clause_edge
from pincite.core.search.index import Slots, SourceIndex
from pincite.core.statements.run import Run
from pincite.core.statements.statement import Statement
from pincite.core.text import traits
from pincite.core.text.language import listed
from pincite.core.text.tokens import Tokens

_COMMON_WEIGHT: Final = 0.6
_SPECIFIC_WEIGHT: Final = 1.3  # names and figures
_REPEAT_WEIGHT: Final = 0.3
_CONTENT_REWARD: Final = 3
_FUNCTION_REWARD: Final = 1
# "The Lease" has a capital, but is the source itself, whose chunks seldom say so.
_PAPERS: Final = listed("papers")


@final
@mypyc_attr(acyclic=True)
class Claim(Statement):
    """Its content words are numbered, so that a set of them is a bit mask."""

    def __init__(
        self, answer: str, tokens: Tokens, first: i64, last: i64, slots: Slots, lead: Run | None
    ) -> None:
        super().__init__(answer, tokens, first, last)
        self.slots = slots.by_token[first:last]
        if lead is not None:
            self.continue_from(lead)
        length = len(self.terms)
        self.first = first  # among the answer's tokens
        self.word_at = vec[i64]([NONE] * length)  # by token: its word's number, or NONE
        self.rewards = vec[i32]([_FUNCTION_REWARD] * length)  # by token: for aligning it
        self.words = vec[i64](capacity=length)  # by word: its token
        self.weights = vec[float]()  # by word: how much finding it says
        self.total_weight = 0.0
        self.all: i64 = 0
        self.names: i64 = 0
        self.roles: i64 = 0  # such as "tenant"
        self.figures: i64 = 0
        self.common: i64 = 0
        self.repeats: i64 = 0
        self.asked: i64 = 0  # words that the user gave
        self.has_negation = False
        self.under_negated_lead = False
        for token in range(length):
            self._add_token(token)

    def full_reward(self) -> i64:
        return _FUNCTION_REWARD * len(self.terms) + (_CONTENT_REWARD - _FUNCTION_REWARD) * len(self.words)

    def word_count(self) -> i64:
        return len(self.words)

    def weigh(self, index: SourceIndex, asked: IntTable) -> None:
        """`asked` has the roots of the user's words."""
        self.weights = vec[float]([0.0] * len(self.words))
        for word in range(len(self.words)):
            token = self.words[word]
            weight = index.rarity(i64(self.slots[token]))
            if bits.has(self.names | self.figures, word):
                weight *= _SPECIFIC_WEIGHT
            if bits.has(self.common, word):
                weight *= _COMMON_WEIGHT
            if self._first_use(word) < word:
                self.repeats |= bits.bit(word)
                weight *= _REPEAT_WEIGHT
            self.weights[word] = weight
            self.total_weight += weight
            # A figure in the question is what is being asked about, so it backs nothing.
            if not bits.has(self.figures, word) and asked.has(root_of(self.terms[token])):
                self.asked |= bits.bit(word)

    def weight_share(self, mask: i64) -> float:
        weight = 0.0
        word: i64 = 0
        while mask:
            weight += self.weights[word] * float(mask & 1)
            mask >>= 1
            word += 1
        return weight / self.total_weight

    def share(self, mask: i64) -> float:
        return float(bits.count(mask)) / float(len(self.words))

    def words_between(self, first: i64, end: i64) -> i64:
        """The words among a range of tokens."""
        mask: i64 = 0
        for token in range(first, end):
            if self.word_at[token] != NONE:
                mask |= bits.bit(self.word_at[token])
        return mask

    def among(self, terms: TermSet) -> i64:
        mask: i64 = 0
        for word in range(len(self.words)):
            mask |= i64(self.terms[self.words[word]] in terms) << word
        return mask

    def having_opposites(self) -> i64:
        mask: i64 = 0
        for word in range(len(self.words)):
            mask |= i64(self.language.has_opposite(self.terms[self.words[word]])) << word
        return mask

    def distinct(self, mask: i64) -> i64:
        """The words of a set, with each repeat standing as its first use."""
        if mask & self.repeats:
            for word in range(len(self.words)):
                if bits.has(mask & self.repeats, word):
                    mask |= bits.bit(self._first_use(word))
        return mask & ~self.repeats

    def is_one_clause(self) -> bool:
        for token in range(1, len(self.traits)):
            if self.traits[token] & (traits.CLAUSE_START | traits.CONJUNCTION | traits.COORDINATOR):
                return False
        return True

    def _add_token(self, token: i64) -> None:
        kind = i64(self.traits[token])
        self.has_negation = self.has_negation or kind & traits.NEGATION != 0
        if not traits.is_content(kind):
            return
        word = bits.bit(len(self.words))
        self.word_at[token], self.rewards[token] = len(self.words), _CONTENT_REWARD
        self.words = append(self.words, token)
        self.all |= word
        if self.language.parties.has(self.terms[token]):
            self.roles |= word
        if kind & traits.VAGUE:
            self.common |= word
        elif kind & (traits.NUMBER | traits.DATE):
            self.figures |= word
        elif traits.is_name(kind) and self.terms[token] not in _PAPERS:
            self.names |= word
        elif kind & traits.COMMON:
            self.common |= word

    def _first_use(self, word: i64) -> i64:
        slot = self.slots[self.words[word]]
        for earlier in range(word):
            if self.slots[self.words[earlier]] == slot:
                return earlier
        return word


def split_claims(answer: str, tokens: Tokens, first: i64, last: i64, slots: Slots) -> list[Claim]:
    """The tokens as one claim, or as several where they have more words than a mask has bits."""
    claims: list[Claim] = []
    while first < last:
        end = first
        words: i64 = 0
        while end < last and end - first < MAX_SENTENCE_TOKENS and words < bits.MAX_WORDS:
            words += traits.is_content(i64(tokens.traits[end]))
            end += 1
        if end < last:
            # Leave the next piece enough to stand on.
            end = clause_edge(tokens, first + (end - first) // 3, max(first + 1, min(end, last - 12)))
        claim = Claim(answer, tokens, first, end, slots, None)
        if claim.word_count():
            claims.append(claim)
        first = end
    return claims
