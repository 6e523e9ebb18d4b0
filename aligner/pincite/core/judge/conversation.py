"""What the user and the system said before the answer. An assistant's turn backs nothing, so it is not here."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from pincite.core.answer.layout import AnswerLayout, Span
from pincite.core.base.indexes import NONE
from pincite.core.base.int_table import IntTable
from pincite.core.base.options import Options
from pincite.core.base.terms import root_of
from pincite.core.compare.difference import Comparison
from pincite.core.judge.trials import Court
from pincite.core.pairing.finder import Finder
from pincite.core.reading.prepared import PreparedText
from pincite.core.search.claim import Claim
from pincite.core.search.index import Slots, SourceIndex
from pincite.core.search.joined import JoinedTexts
from pincite.core.search.prefilter import Prefilter, Scope
from pincite.core.statements.quantity import Quantity
from pincite.core.text import traits

_MAX_QUANTITIES: Final = 40  # the latest
_MAX_RECALLED: Final = 60  # of the question's tokens
_VISITS: Final = 200


@final
class Conversation:
    """`turns` end with the question."""

    def __init__(
        self, turns: list[PreparedText], layout: AnswerLayout, slots: Slots, options: Options
    ) -> None:
        self.roots = IntTable()
        self.slots = vec[i32]()  # of the question's words that the answer has too
        self._layout = layout
        self._numbering = slots
        self._options = options
        self._turns = turns
        self._index: SourceIndex | None = None
        self._quantities: list[Quantity] | None = None
        for turn in turns:
            for term in turn.tokens.terms:
                self.roots.put(root_of(term), 0)
        for turn in turns[-1:]:
            for term in turn.tokens.terms[-_MAX_RECALLED:]:
                self.slots = append(self.slots, i32(slots.of(term)))

    def quantities(self) -> list[Quantity]:
        if self._quantities is None:
            self._quantities = []
            for number, turn in enumerate(self._turns):
                if traits.count(turn.tokens.traits, traits.NUMBER | traits.DATE):
                    index = self._indexed()
                    for at in range(index.sentence_base[number], index.sentence_base[number + 1]):
                        self._quantities += index.statement(at, at).quantities()
            self._quantities = self._quantities[::-1][:_MAX_QUANTITIES]
        return self._quantities

    def proof_of(self, claim: Claim, span: Span) -> Comparison | None:
        """A statement of the user's that the claim repeats."""
        if claim.all & ~claim.asked & ~claim.figures or not self._turns:
            return None
        index = self._indexed()
        finder = Finder(Prefilter(index, self._options), self._options, _VISITS)
        finder.gather(claim, Scope(vec[i64]([0, index.citable]), True))
        proofs = Court(self._layout, self._numbering, finder, True).try_whole(claim, span, self.slots).proofs
        return proofs[0] if proofs else None

    def _indexed(self) -> SourceIndex:
        if self._index is None:
            count = len(self._turns)
            self._index = SourceIndex(
                JoinedTexts(self._turns), [NONE] * count, [0] * count, self._numbering, []
            )
        return self._index
