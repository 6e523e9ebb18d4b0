"""The one statement of a passage that a claim draws on most: a sentence, or a part that could stand alone."""

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.pairing.match import Match
from pincite.core.search.alignment import UNPAIRED
from pincite.core.text import traits
from pincite.core.text.language import terms_of

_CONTRASTING: Final = terms_of("but although though while whereas however")
_OPENS_A_SUBJECT: Final = traits.DETERMINER | traits.PRONOUN | traits.CAPITAL


@final
@mypyc_attr(acyclic=True)
class Statement:
    """The passage's tokens `start:end`, and the claim's words that they hold."""

    def __init__(self, match: Match, start: i64, end: i64) -> None:
        self.match = match
        self.start = start
        self.end = end
        self.words = self.words_in(start, end)

    def words_in(self, start: i64, end: i64) -> i64:
        """The claim's words that are paired with some tokens of the passage."""
        match = self.match
        words: i64 = 0
        for there in range(start, end):
            token = match.partners[there]
            if token != UNPAIRED and match.claim.word_at[token] != NONE:
                words |= bits.bit(match.claim.word_at[token])
        return words

    def spread(self) -> i64:
        """How many tokens lie from the first of the claim's words to the last."""
        first, end = self.start, self.end
        while first < end and not self.words_in(first, first + 1):
            first += 1
        while first < end and not self.words_in(end - 1, end):
            end -= 1
        return end - first


def main_statement(match: Match, wanted: i64) -> Statement:
    """The first that holds the most of the wanted words."""
    best = Statement(match, 0, 0)
    start: i64 = 0
    for end in range(1, len(match.terms) + 1):
        if end == len(match.terms) or _opens_a_statement(match, end):
            statement = Statement(match, start, end)
            if bits.count(statement.words & wanted) > bits.count(best.words & wanted):
                best = statement
            start = end + (end < len(match.terms) and not match.traits[end] & traits.AFTER_BREAK)
    return best


def _opens_a_statement(match: Match, there: i64) -> bool:
    kind = i64(match.traits[there])
    if kind & traits.AFTER_BREAK:
        return True
    if not kind & (traits.COORDINATOR | traits.CONJUNCTION) or there + 1 == len(match.terms):
        return False
    joins = kind & traits.COORDINATOR != 0 or match.terms[there] in _CONTRASTING
    return joins and kind & traits.AFTER_PAUSE != 0 and match.traits[there + 1] & _OPENS_A_SUBJECT != 0
