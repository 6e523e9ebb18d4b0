"""What counts against a claim."""

from typing import final

from pincite.core.pairing.match import Conflict, Match


@final
class Dispute:
    """A passage, its firm conflicts with the claim, and its other ones. Both lists may be empty."""

    def __init__(self, match: Match, conflicts: list[Conflict], doubts: list[Conflict]) -> None:
        self.match = match
        self.conflicts = conflicts
        self.doubts = doubts

    def is_about_wording(self) -> bool:
        return all(conflict.code == "word_substituted" for conflict in self.conflicts)
