"""What came of looking up a claim's values and redoing its arithmetic."""

from typing import final

from mypy_extensions import i64

from pincite.core.pairing.match import Conflict, Match


@final
class Objection:
    """A conflict whose passage is yet to be matched. Source tokens are numbered as in the index; ends included."""

    def __init__(self, code: str, first: i64, last: i64, source_first: i64, source_last: i64) -> None:
        self.code = code
        self.rule = ""
        self.first = first
        self.last = last
        self.source_first = source_first
        self.source_last = source_last

    def within(self, match: Match) -> Conflict:
        last = min(self.source_last - match.origin, len(match.terms) - 1)
        conflict = Conflict(self.code, self.first, self.last, self.source_first - match.origin, last)
        conflict.rule, conflict.firm, conflict.is_looked_up = self.rule, True, True
        return conflict


@final
class Lookup:
    """The masks are sets of the claim's words."""

    def __init__(self) -> None:
        self.has_records = False
        self.has_json = False
        self.objection: Objection | None = None
        self.doubts: i64 = 0
        self.contested: Match | None = None  # the passage of the objection, with it as its conflict
        self.placed: i64 = 0  # values that stand where the claim says, and the words that say where
        self.reference: i64 = 0  # the words of a clause number that is right
        self.derived: i64 = 0  # figures that follow from the sources' own, and the words that say how
        self.sentences: list[int] = []  # that hold those values, or what they follow from
        self.values_placed: i64 = 0
        self.values_loose: i64 = 0  # in a record, but nothing ties them to the rest of the claim
        self.columns_checked: i64 = 0  # totals, counts and comparisons that are right
        self.unchecked: i64 = 0  # comparisons, counts and negations that could not be tested
        self.denies_rightly = False  # its negation is a record's "false"
        self.rests_on_null = False  # it asserts or denies what a record leaves open

    def settled(self) -> i64:
        """The words that are right although their passage has others in their place."""
        return self.derived | self.reference

    def add_objection(self, rule: str, objection: Objection, is_clear: bool) -> None:
        """Only a clear one is an accusation. The others are counted, for the scorer."""
        objection.rule = rule
        self.doubts += not is_clear
        if is_clear and self.objection is None:
            self.objection = objection
