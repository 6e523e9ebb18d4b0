"""All that the search found for one claim."""

from typing import final

from mypy_extensions import i64, mypyc_attr

from pincite.core.base import bits
from pincite.core.pairing.lookup import Lookup
from pincite.core.pairing.match import Match
from pincite.core.search.claim import Claim
from pincite.core.search.prefilter import Prefilter, Scope


@final
@mypyc_attr(acyclic=True)
class Survey:
    """The passages for one claim, and which of its words occur where."""

    def __init__(self, claim: Claim, prefilter: Prefilter, scope: Scope) -> None:
        self.claim = claim
        self.scope = scope
        self.index = prefilter.index
        self.source_tokens: i64 = scope.token_count(prefilter.index)
        self.occurring: i64 = prefilter.found  # anywhere, as the word itself or a related one
        self.found: i64 = prefilter.found  # these, and what a passage has in another form
        self.exact: i64 = prefilter.exact
        self.phrased: i64 = prefilter.phrased
        self.chained: i64 = prefilter.chained
        self.cut_short = False
        self.ranked: list[Match] = []  # best first
        self.support: list[Match] = []  # the best, then those that add words to it
        self.in_sentence: i64 = 0  # the most words that one sentence holds
        self.in_support: i64 = 0
        self.near_best: i64 = 0
        self.near_support: i64 = 0
        self.lookup: Lookup | None = None
        self.twins: list[Match] = []  # two sentences that each lack a word or two which the other has
        self.spliced = False  # one clause is put together from sentences that have nothing in common

    def passages(self) -> list[Match]:
        return [*self.support, *self.ranked]

    def closest(self) -> Match:
        """The passage that lacks the fewest of the claim's words."""
        closest = self.ranked[0]
        for match in self.ranked:
            if bits.count(match.lacking()) < bits.count(closest.lacking()):
                closest = match
        return closest
