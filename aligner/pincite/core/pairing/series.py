"""Tells apart the members of a series, as in "30 days for staff and 60 days for managers", by what each is for."""

from typing import Final

from mypy_extensions import i64

from pincite.core.base.indexes import NONE
from pincite.core.pairing.match import Match
from pincite.core.text import traits
from pincite.core.text.language import terms_of

_REACH: Final = 6
_LINKS: Final = terms_of("for in on at per from with by during")
_EDGE: Final = traits.CLAUSE_START | traits.COORDINATOR | traits.CONJUNCTION | traits.AUXILIARY | traits.MODAL


def is_meant(match: Match, member: i64, other: i64) -> bool:
    """Whether the claim names what this member is for, and not what the other is for."""
    link, other_link = _link_after(match, member), _link_after(match, other)
    if (
        link == NONE
        or other_link == NONE
        or link == other_link
        or match.terms[link] != match.terms[other_link]
    ):
        return False
    return _is_named(match, link) and not _is_named(match, other_link)


def shares_link(match: Match, member: i64) -> bool:
    """Whether the claim has the "for" of "60 days for managers" too, and so names them in the same role."""
    link = _link_after(match, member)
    return link != NONE and match.terms[link] in match.claim.terms


def _link_after(match: Match, member: i64) -> i64:
    """The preposition that follows a figure with its unit, or a name; else NONE."""
    for there in range(member + 1, min(len(match.terms), member + 3)):
        kind = i64(match.traits[there])
        if kind & _EDGE:
            break
        if kind & traits.FUNCTION:
            return there if match.terms[there] in _LINKS else i64(NONE)
    return NONE


def _is_named(match: Match, link: i64) -> bool:
    """Whether the claim has all the content words of the phrase that this preposition opens."""
    words: i64 = 0
    for there in range(link + 1, min(len(match.terms), link + _REACH)):
        kind = i64(match.traits[there])
        if kind & _EDGE or (words and not traits.is_content(kind)):
            break
        if traits.is_content(kind):
            if match.slots[there] not in match.claim.slots:
                return False
            words += 1
    return words > 0
