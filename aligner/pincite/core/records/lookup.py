"""What came of looking up a claim's values."""

from typing import final

from mypy_extensions import i64, mypyc_attr


@final
@mypyc_attr(acyclic=True)
class Objection:
    """The claim's tokens, and the value that rules them out. Source tokens are numbered as in the index."""

    def __init__(self, code: str, first: i64, last: i64, source_first: i64, source_last: i64) -> None:
        self.code = code
        self.first = first
        self.last = last
        self.source_first = source_first
        self.source_last = source_last


@final
@mypyc_attr(acyclic=True)
class Lookup:
    """The masks are sets of the claim's words."""

    def __init__(self) -> None:
        self.has_records = False
        self.objection: Objection | None = None
        self.doubts: i64 = 0
        self.placed: i64 = 0  # values that stand where the claim says, and the words that say where
        self.worked_out: i64 = 0  # totals and counts that are right
        self.named: i64 = 0  # in a key, a value or a heading
        self.in_keys: i64 = 0  # those of them that only a key has
        self.working = ""
        self.sentences: list[int] = []  # that hold those values
        self.values_placed: i64 = 0
        self.values_loose: i64 = 0  # in a record, but nothing ties them to the rest of the claim
        self.unchecked: i64 = 0  # comparisons, counts and negations that could not be tested
        self.denies_rightly = False  # its negation is a record's "false"
        self.rests_on_null = False  # it asserts or denies what a record leaves open

    def add_objection(self, objection: Objection, is_clear: bool) -> None:
        """Only a clear one can be an accusation. The others are counted, for the scorer."""
        self.doubts += not is_clear
        if is_clear and self.objection is None:
            self.objection = objection
