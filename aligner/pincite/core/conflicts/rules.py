"""The table of conflict rules. `python -m benchmarks.accuracy` prints how often each fires and is right."""

from collections.abc import Callable
from typing import Final, final

from pincite.core.conflicts.additions import added_negation
from pincite.core.conflicts.agents import wrong_party
from pincite.core.conflicts.assertion import unasserted
from pincite.core.conflicts.changes import outdated_figure
from pincite.core.conflicts.conditions import dropped_condition
from pincite.core.conflicts.connectives import other_connective
from pincite.core.conflicts.crossings import crossed_opposites
from pincite.core.conflicts.dispute import Dispute
from pincite.core.conflicts.exceptions import ignored_exception
from pincite.core.conflicts.lone_words import distant_opposite, look_alike
from pincite.core.conflicts.parallels import crossed_parallels
from pincite.core.conflicts.parties import swap_conflicts
from pincite.core.conflicts.phrases import phrase_dispute
from pincite.core.conflicts.polarity import negation_conflicts
from pincite.core.conflicts.quantities import figure_conflicts
from pincite.core.conflicts.quotations import misquote
from pincite.core.conflicts.reports import reported_as_fact
from pincite.core.conflicts.respective import crossed_respectively
from pincite.core.conflicts.twins import crossed_twins
from pincite.core.conflicts.words import loose_opposite, word_conflicts
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.survey import Survey

# How much of the claim a passage must hold before a rule is tried on it.
LOOSE: Final = 0
CLOSE: Final = 1
DOUBT: Final = 2  # any passage will do, but what the rule finds never settles a verdict


@final
class PassageRule:
    """Tried on every passage, so that one which contradicts the claim ranks lower."""

    def __init__(self, id: str, find: Callable[[Match, Survey], list[Conflict]], frame: int) -> None:
        self.id = id
        self.find = find
        self.frame = frame


@final
class ClaimRule:
    """Tried once, with all passages in view, if the closest one has no conflict. The first to fire wins."""

    def __init__(
        self,
        id: str,
        find: Callable[[Survey], Dispute | None],
        for_clauses: bool = False,
        in_any_order: bool = False,
    ) -> None:
        self.id = id
        self.find = find
        self.for_clauses = for_clauses
        self.in_any_order = in_any_order


RULES: Final[list[PassageRule | ClaimRule]] = [
    PassageRule("figure", figure_conflicts, LOOSE),
    PassageRule("word", word_conflicts, CLOSE),
    PassageRule("negation", negation_conflicts, CLOSE),
    PassageRule("swap", swap_conflicts, CLOSE),
    PassageRule("loose_opposite", loose_opposite, DOUBT),
    ClaimRule("wrong_party", wrong_party, for_clauses=True, in_any_order=True),
    ClaimRule("ignored_exception", ignored_exception, in_any_order=True),
    ClaimRule("outdated_figure", outdated_figure),
    ClaimRule("crossed_respectively", crossed_respectively),
    ClaimRule("crossed_opposites", crossed_opposites),
    ClaimRule("crossed_twins", crossed_twins, for_clauses=True),
    ClaimRule("crossed_parallels", crossed_parallels),
    ClaimRule("other_connective", other_connective),
    ClaimRule("look_alike", look_alike),
    ClaimRule("distant_opposite", distant_opposite),
    ClaimRule("copied_phrase", phrase_dispute),
    ClaimRule("added_negation", added_negation),
    ClaimRule("unasserted", unasserted),
    ClaimRule("misquote", misquote),
    ClaimRule("reported_as_fact", reported_as_fact),
    ClaimRule("dropped_condition", dropped_condition),
]


def passage_rules(frame: int) -> list[PassageRule]:
    return [rule for rule in RULES if isinstance(rule, PassageRule) and rule.frame == frame]


def claim_rules() -> list[ClaimRule]:
    return [rule for rule in RULES if isinstance(rule, ClaimRule)]
