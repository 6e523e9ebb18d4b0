"""What every comparer gives: a place where a claim and a statement part ways."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64, mypyc_attr

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.pairing.match import Match
from pincite.core.search.claim import Claim
from pincite.core.statements.statement import Statement
from pincite.core.text import traits

# Changes: the statement has something in this place that cannot be true beside the claim's.
QUANTITY: Final = "quantity"
NEGATION: Final = "negation"
OPPOSITE: Final = "opposite"
MODAL: Final = "modal"
NAME: Final = "name"
PARTIES: Final = "parties"
CHANGES: Final = (QUANTITY, NEGATION, OPPOSITE, MODAL, NAME, PARTIES)

# The others only stand in the way of a proof.
LOOSE_QUANTITY: Final = "loose_quantity"
OTHER_WORDS: Final = "other_words"
ADDED_WORDS: Final = "added_words"
ADDED_SENSE: Final = "added_sense"
DROPPED_SENSE: Final = "dropped_sense"
DROPPED_WORDS: Final = "dropped_words"
LABEL: Final = "label"
QUOTATION: Final = "quotation"

NEAR_MISS: Final = 3  # shared words for each stray one
_SKIPPED: Final = 2  # of the source's words, between two that count as neighbours


@final
@mypyc_attr(acyclic=True)
class Difference:
    """Token ranges include both ends, and are NONE on a side that has nothing there. `code` is its reason's."""

    def __init__(
        self, kind: str, code: str, first: i64, last: i64, their_first: i64, their_last: i64
    ) -> None:
        self.kind = kind
        self.code = code
        self.first = first
        self.last = last
        self.their_first = their_first
        self.their_last = their_last
        self.is_change = kind in CHANGES
        self.is_framed = True  # the words on both sides of it are the same in both
        self.affinity = 0.0  # of two quantities
        self.words = ""  # the answer's, where they lie outside the claim


@final
@mypyc_attr(acyclic=True)
class Setting:
    """What the answer has around a claim."""

    def __init__(self, earlier: vec[i32]) -> None:
        self.label: Statement | None = None  # as in "**Deadline:** ..."
        self.headings: list[Statement] = []  # the heading above it, and the line that announces its list
        self.earlier = earlier  # the slots of the words before it, for which a pronoun may stand
        self.subjects = vec[i32]()  # for a later clause: the slots of the words that may be its subject
        self.years = vec[i64]()  # anywhere in the sentence or its labels
        self.rivals = vec[i64]()  # the other sentences that have much of the claim
        self.needs_subject = False  # it has no verb that is sure to be one
        self.may_be_a_phrase = False  # so only a whole sentence can show that it is a clause
        self.is_by_user = False  # the statement is the user's, whose "we" is the answer's "you"

    def note_years(self, statement: Statement) -> None:
        for quantity in statement.quantities():
            if quantity.year:
                self.years = append(self.years, quantity.year)


@final
@mypyc_attr(acyclic=True)
class Comparison:
    """A claim, or one of its clauses, against one sentence. With no difference, that sentence proves it."""

    def __init__(self, match: Match, setting: Setting) -> None:
        self.match = match
        self.claim: Claim = match.claim
        self.source = match.source
        self.setting = setting
        self.differences: list[Difference] = []
        self.settled = vec[i32]([0] * match.source.length())  # by source token: 1 once it is accounted for
        self.explained: i64 = 0  # the claim's unpaired words that need no partner
        self.moved: i64 = 0  # those that the source has, but in another order
        for there in range(self.source.length()):
            if self.source.traits[there] & traits.NUMBER:
                self.settled[there] = i32(self.source.is_item_number(there))

    def add(
        self, kind: str, code: str, first: i64, last: i64, their_first: i64, their_last: i64
    ) -> Difference:
        difference = Difference(kind, code, first, last, their_first, their_last)
        self.differences.append(difference)
        self.settle(their_first, their_last + 1)
        return difference

    def drop(self, code: str, first: i64, end: i64) -> None:
        """Note that the claim may not leave out these tokens of the source."""
        low, high = self.source.word_from(first, 1), self.source.word_from(end - 1, -1)
        if low == NONE or low > high:
            low, high = first, max(first, end - 1)
        self.add(DROPPED_WORDS, code, NONE, NONE, low, high)

    def settle(self, first: i64, end: i64) -> None:
        for there in range(max(first, 0), end):
            self.settled[there] = 1

    def is_anchor(self, token: i64) -> bool:
        return self.match.is_paired(token) and self.claim.is_word(token)

    def anchor_from(self, token: i64, step: i64) -> i64:
        """The claim's nearest paired word at or beyond a token, going back or on by `step`; else NONE."""
        while 0 <= token < self.claim.length():
            if self.is_anchor(token):
                return token
            token += step
        return NONE

    def is_used(self, there: i64) -> bool:
        return self.match.is_taken(there) and self.source.is_word(there)

    def used_from(self, there: i64, step: i64) -> i64:
        """The same among the source's tokens."""
        while 0 <= there < self.source.length():
            if self.is_used(there):
                return there
            there += step
        return NONE

    def is_free(self, there: i64) -> bool:
        """Whether this is a word of the source that nothing accounts for yet."""
        return self.source.is_word(there) and not self.match.is_taken(there) and self.settled[there] == 0

    def first_free(self, first: i64, end: i64) -> i64:
        for there in range(first, end):
            if self.is_free(there):
                return there
        return NONE

    def change(self) -> Difference | None:
        """The first change. Two negations or opposites may cancel out, so then there is none."""
        first: Difference | None = None
        for each in self.differences:
            if each.is_change and first is None:
                first = each
            elif each.is_change and first is not None and (_is_a_turn(first) or _is_a_turn(each)):
                return None
        return first

    def strays(self) -> i64:
        """How many of the claim's words are unexplained, those of changes aside."""
        words: i64 = 0
        for each in self.differences:
            if not each.is_change and each.first != NONE:
                words |= self.claim.words_between(each.first, each.last + 1)
        return bits.count(words)

    def frame_of(self, change: Difference) -> i64:
        """How many words in a row, on both sides of a change, the claim and the source have alike."""
        total: i64 = 0
        for step in range(i64(-1), 2, 2):
            token = self.claim.word_from((change.first if step < 0 else change.last) + step, step)
            there = change.their_first if step < 0 else change.their_last
            while token != NONE and self.match.is_paired(token):
                following = self.match.pairs[token]
                if (
                    step * (following - there) < 0
                    or self.source.words_in(min(there, following) + 1, max(there, following)) > _SKIPPED
                ):
                    break
                total, token, there = total + 1, self.claim.word_from(token + step, step), following
        return total

    def shared(self) -> i64:
        return bits.count(self.match.covered)

    def has(self, kind: str) -> bool:
        for each in self.differences:
            if each.kind == kind:
                return True
        return False


def is_near_miss(shared: i64, strays: i64) -> bool:
    """Whether so few words are unexplained that the other differences are worth knowing."""
    return strays <= 1 or shared >= NEAR_MISS * strays


def _is_a_turn(change: Difference) -> bool:
    return change.kind != QUANTITY and change.kind != NAME
