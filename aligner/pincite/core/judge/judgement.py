"""All that is known of one claim. The table in `table.py` turns it into a finding."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from pincite.core.base import bits
from pincite.core.compare.difference import NAME, PARTIES, QUOTATION, Comparison, Difference
from pincite.core.judge.charges import Charge
from pincite.core.judge.refutations import CLEARING, ELSEWHERE, doubt_about
from pincite.core.judge.trials import Trial
from pincite.core.pairing.match import Match
from pincite.core.pairing.survey import Survey
from pincite.core.records.lookup import Lookup
from pincite.core.records.mentions import parts_of
from pincite.core.statements.senses import CONDITION, LINK, NOT, PERSON, TAKEN, family_of
from pincite.core.text import traits
from pincite.core.text.language import listed
from pincite.core.working.derivation import Derivation

_LINKING: Final = listed("linking")
_DENYING: Final = listed("denying")


@final
@mypyc_attr(acyclic=True)
class Judgement:
    def __init__(self, survey: Survey, lookup: Lookup, derivation: Derivation) -> None:
        self.survey = survey
        self.lookup = lookup
        self.derivation = derivation
        self.trials: list[Trial] = []  # the whole claim's, then its clauses'
        self.proof: list[Comparison] = []  # one for the whole claim, or one for each clause
        self.charges: list[Charge] = []
        self.refutations: list[Comparison] = []  # of the charges that are in no doubt
        self.suspicion: Comparison | None = None  # of the first whose doubt does not clear the claim
        self.closest: Comparison | None = None  # came nearest to a proof, where there is none
        self.dissent: Comparison | None = None  # says otherwise than the proof
        self.revision: Match | None = None  # may take the proof back
        self.told: Comparison | None = None  # a statement of the user's that the claim repeats
        self.obstacle: str | None = None  # the code of the reason why the claim cannot be judged
        self.is_open_reply = False  # it comes with a "yes" or "no" that nothing shows
        self.disproof: Difference | None = (
            None  # the answer says that the sources lack what its best passage has
        )
        self.measurements = vec[float]()
        self.low = 0.0  # the range into which the score was mapped
        self.high = 0.0
        self.score = 0.0

    def hear(self, trials: list[Trial]) -> None:
        self.trials, self.closest = trials, _closest(trials)
        if trials[0].proofs:
            self.proof = trials[0].proofs[:1]
        elif len(trials) > 1 and all(trial.proofs for trial in trials[1:]):
            self.proof = [trial.proofs[0] for trial in trials[1:]]
        for trial in trials:
            for comparison in trial.comparisons:
                if trial.proofs:
                    self._hear_dissent(comparison)
                elif not self.proof:
                    self._hear_change(comparison, trial)

    def _hear_dissent(self, comparison: Comparison) -> None:
        change = comparison.change()
        if change is None or self.dissent is not None or change.kind in (NAME, PARTIES):
            return
        if change.is_framed and len(comparison.differences) == 1 and comparison.shared() > 0:
            self.dissent = comparison

    def _hear_change(self, comparison: Comparison, trial: Trial) -> None:
        change = comparison.change()
        if change is None:
            return
        charge = Charge(comparison, change, self.survey)
        is_proved = any(each.proofs and each.words & charge.words for each in self.trials)
        charge.doubt = ELSEWHERE if is_proved else doubt_about(charge, trial, self.survey, self.derivation)
        self.charges.append(charge)
        if charge.doubt is None:
            self.refutations.append(comparison)
        elif charge.doubt not in CLEARING and self.suspicion is None:
            self.suspicion = comparison

    def is_recorded(self) -> bool:
        """Whether each value stands in a record where the claim says, and nothing else is said."""
        lookup, claim = self.lookup, self.survey.claim
        checked = lookup.placed | lookup.worked_out
        if checked == 0 or lookup.objection is not None or lookup.rests_on_null:
            return False
        if (
            lookup.doubts
            or lookup.unchecked
            or lookup.values_loose
            or (claim.figures | claim.names) & ~lookup.named & ~checked
        ):
            return False
        named = lookup.named & ~claim.figures & ~lookup.in_keys
        has_link = any(
            claim.sense(at) > TAKEN and family_of(claim.sense(at)) == LINK for at in range(claim.length())
        )
        return (
            not has_link
            and self._strays(checked | named, lookup.denies_rightly) & ~claim.among(_LINKING) == 0
        )

    def is_misplaced(self) -> bool:
        """Whether a record has another value in the very place that the claim's words name."""
        lookup, survey, objection = self.lookup, self.survey, self.lookup.objection
        if objection is None or self.proof or not survey.index.is_table_row(survey.ranked[0].first_sentence):
            return False
        claim, derivation = survey.claim, self.derivation
        words = claim.words_between(objection.first, objection.last + 1)
        if words & (derivation.told | derivation.reachable) or claim.has(objection.first - 1, traits.HEDGE):
            return False
        strays = claim.all & ~(lookup.named | lookup.placed | words)
        if any(claim.words_between(each.first, each.last + 1) & strays for each in claim.quantities()):
            return False  # "a year of it costs"
        if objection.code == "negation_mismatch":
            # "Missing", "removes" or "except" may turn the claim round.
            part = parts_of(claim)[objection.last]
            turns = strays & part & (claim.having_opposites() | claim.among(_DENYING))
            return turns == 0 and not claim.has_family(0, claim.length(), CONDITION) and not claim.is_rule()
        return lookup.unchecked == 0 and strays & ~claim.common == 0 and bits.count(strays) <= 1

    def is_suspect(self) -> bool:
        return self.suspicion is not None or self.lookup.objection is not None

    def is_worked_out(self) -> bool:
        """Whether its figures come out right, and its other words are those of the statements that they come from."""
        derivation, claim = self.derivation, self.survey.claim
        if derivation.shown == 0 or self.is_suspect():
            return False
        for match in self.survey.support:
            if match.source.is_rule() or traits.count(match.source.traits, traits.NEGATION):
                return False
        strays = self._strays(
            derivation.shown | derivation.told | derivation.around | self.lookup.placed, False
        )
        return (
            strays & ~claim.common == 0 and bits.count(strays) <= 1 and strays & claim.having_opposites() == 0
        )

    def _strays(self, explained: i64, may_negate: bool) -> i64:
        """The claim's other words. A condition, a modal or the like leaves none of them explained."""
        claim = self.survey.claim
        for token in range(claim.length()):
            sense = claim.sense(token)
            if sense > TAKEN and family_of(sense) not in (LINK, PERSON) and not (sense == NOT and may_negate):
                return claim.all
        return claim.all & ~explained


def _closest(trials: list[Trial]) -> Comparison | None:
    whole = trials[0].comparisons
    if whole and whole[0].has(QUOTATION):  # it may reach over several clauses
        return whole[0]
    closest: Comparison | None = None
    for at in range(min(1, len(trials) - 1), len(trials)):
        if not trials[at].proofs:
            for each in trials[at].comparisons:
                if closest is None or _cost(each) < _cost(closest):
                    closest = each
    return closest


def _cost(comparison: Comparison) -> i64:
    return 4 * comparison.strays() + len(comparison.differences) - comparison.shared()
