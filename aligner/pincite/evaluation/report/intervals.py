"""95% intervals for shares of claims, which come in answers and so are not independent."""

from math import sqrt
from typing import NamedTuple

from pincite.evaluation.report.outlines import WHOLES, Table, columns

Z = 1.959964


class Rate(NamedTuple):
    value: float
    low: float
    high: float


def wilson(share: float, trials: float) -> Rate:
    """Wilson's score interval, for a share of independent trials."""
    pull = Z * Z / trials
    centre = (share + pull / 2) / (1 + pull)
    reach = sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
    return Rate(share, max(0.0, min(share, centre - reach)), min(1.0, max(share, centre + reach)))


def residuals(parts: Table, wholes: Table) -> Table:
    """Each answer's pull on the share. Their squares add up to its variance."""
    total = float(wholes.sum())
    return (parts - float(parts.sum()) / total * wholes) / total


def allowance(answers: int) -> float:
    """Enlarges a variance that few answers gave: Bessel's correction, and Student's t over z to first order."""
    freedom = max(1, answers - 1)
    return (1 + 1 / freedom) * (1 + (Z * Z + 1) / (4 * freedom)) ** 2


def design_effect(parts: Table, wholes: Table) -> float:
    """How many claims tell as much as one independent claim would.

    A few flagged answers say little about how flags bunch, so the worst case, in which whole answers go
    together, counts as one more of them.
    """
    total = float(wholes.sum())
    share = float(parts.sum()) / total
    worst = float(wholes @ wholes) / total
    answers = int((wholes > 0).sum())
    witnesses = min(int((parts > 0).sum()), int((parts < wholes).sum()), answers - 1)
    if not witnesses:
        return worst
    variance = float((residuals(parts, wholes) ** 2).sum()) * allowance(answers)
    seen = variance * total / (share * (1 - share))
    return max(1.0, (witnesses * seen + worst) / (witnesses + 1))


def clustered_rate(parts: Table, wholes: Table) -> Rate:
    """The share over all answers, given each answer's part and whole."""
    total = float(wholes.sum())
    return wilson(float(parts.sum()) / total, total / design_effect(parts, wholes))


def rates_of(table: Table) -> dict[str, Rate]:
    """A rate with nothing to count, such as weak support without markers, is left out."""
    counted = {name: columns(table, name) for name in WHOLES}
    return {name: clustered_rate(parts, wholes) for name, (parts, wholes) in counted.items() if wholes.any()}
