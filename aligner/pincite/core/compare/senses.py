"""Each "not", "if", "must" or "all" of the one side needs its like in the same place of the other."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from pincite.core.base.indexes import NONE
from pincite.core.base.term_set import TermSet
from pincite.core.compare import difference
from pincite.core.compare.difference import ADDED_SENSE, DROPPED_SENSE, OPPOSITE, Comparison
from pincite.core.statements.quantity import PERCENT
from pincite.core.statements.senses import (
    CONDITION,
    LINK,
    MODAL,
    NOT,
    PERSON,
    SCOPE,
    TAKEN,
    family_of,
    sense_named,
)
from pincite.core.statements.sorts import is_narrative
from pincite.core.statements.statement import EDGE, Statement
from pincite.core.text import traits
from pincite.core.text.language import LISTS, listed, term_of


def _senses(name: str) -> TermSet:
    return TermSet(vec[i64]([sense_named(each) for each in LISTS["lists"][name].split()]))


_ADDABLE: Final = _senses("addable_senses")
_DROPPABLE: Final = _senses("droppable_senses")
_CIRCUMSTANCES: Final = _senses("circumstances")
_OF_RULES: Final = _senses("senses_that_bind_a_rule")
_OPPOSED: Final = {
    (sense_named(one), sense_named(other))
    for pair in LISTS["lists"]["opposed_senses"].split(",")
    for one, other in (pair.split(), pair.split()[::-1])
}
_MUST: Final[i64] = sense_named("must")
_MAY: Final[i64] = sense_named("may")
_WILL: Final[i64] = sense_named("will")
_SHOULD: Final[i64] = sense_named("should")
_WOULD: Final[i64] = sense_named("would")
_EVERY: Final[i64] = term_of("every")
_EITHER: Final[i64] = term_of("either")
_ONLY: Final[i64] = sense_named("only")
_OR: Final[i64] = sense_named("or")
_WITHOUT: Final[i64] = sense_named("without")
_PARTICLES: Final = listed("particles")
_POSSESSIVES: Final = listed("possessives")
_MARGINS: Final = listed("margins")
_TURNS: Final = traits.NEGATION | traits.IMPLIES_NOT | traits.EXCEPTION
_REACH: Final = 8  # tokens from the word that places a sense
_MATCHED: Final = 2  # in `Comparison.settled`


def match_senses(comparison: Comparison) -> None:
    claim = comparison.claim
    for token in range(claim.length()):
        if claim.sense(token) > TAKEN:
            _match_one(comparison, token, claim.sense(token))


def _match_one(comparison: Comparison, token: i64, sense: i64) -> None:
    source, rival = comparison.source, i64(NONE)
    for there in _places(comparison, token):
        other = source.sense(there)
        if other > TAKEN and comparison.settled[there] != _MATCHED:
            if _agree(comparison, token, there):
                comparison.settled[there] = _MATCHED
                return
            rival = there if rival == NONE and family_of(other) == family_of(sense) else rival
    if rival != NONE and _are_opposed(comparison, token, rival):
        kind, code = (
            (difference.MODAL, "modal_mismatch") if family_of(sense) == MODAL else (OPPOSITE, "opposite_word")
        )
        found = comparison.add(
            kind, code, token, _end_of(comparison.claim, token), rival, _end_of(source, rival)
        )
        found.is_framed = _is_between_anchors(comparison, token, rival)
        comparison.settled[rival] = _MATCHED
    elif sense == NOT:
        _add_negation(comparison, token)
    elif not _may_be_added(comparison, token, rival):
        code = "restriction_added" if sense == _ONLY else "words_not_found"
        comparison.add(ADDED_SENSE, code, token, _end_of(comparison.claim, token), NONE, NONE)


def _places(comparison: Comparison, token: i64) -> vec[i64]:
    """The source's tokens before the partner of the next paired word, and after that of the last one."""
    places = vec[i64](capacity=2 * _REACH)
    for step in range(i64(1), -2, -2):
        anchor = comparison.anchor_from(token, step)
        there = comparison.match.pairs[anchor] - step if anchor != NONE else i64(NONE)
        for _ in range(i64(_REACH)):
            if not 0 <= there < comparison.source.length() or comparison.is_used(there):
                break
            places = append(places, there)
            if comparison.source.ends_before(there if step > 0 else there + 1):
                break
            there -= step
    return places


def _end_of(statement: Statement, token: i64) -> i64:
    while (
        token + 1 < statement.length()
        and statement.sense(token + 1) == TAKEN
        and statement.quantity_at(token + 1) is None
    ):
        token += 1
    return token


def _agree(comparison: Comparison, token: i64, there: i64) -> bool:
    ours, theirs = comparison.claim.sense(token), comparison.source.sense(there)
    if family_of(ours) == PERSON == family_of(theirs) and comparison.setting.is_by_user:
        return ours != theirs
    if _is_waived(comparison.claim, token) != _is_waived(comparison.source, there):
        return False
    if family_of(ours) == MODAL == family_of(theirs) and ours != theirs:
        # A contract's "shall" and "will" are one, and "cannot" is "may not" and "shall not".
        is_forbidden = _is_negated(comparison.claim, token) and _is_negated(comparison.source, there)
        firm = (_MUST, _WILL, _MAY) if is_forbidden else (_MUST, _WILL)
        return (ours in firm or ours == _SHOULD or ours == _WOULD) and theirs in firm
    return ours == theirs


def _is_waived(statement: Statement, token: i64) -> bool:
    """ "Is not required to" forbids nothing, and nor does the German "muss nicht"."""
    if statement.sense(token) != _MUST:
        return False
    if statement.has(token, traits.MODAL):
        return statement.language.verb_last and _is_negated(statement, token)
    return statement.has(token - 1, traits.NEGATION)


def _is_negated(statement: Statement, modal: i64) -> bool:
    return statement.any_has(statement.clause_start(modal), modal + 3, traits.NEGATION)


def _are_opposed(comparison: Comparison, token: i64, there: i64) -> bool:
    claim, source = comparison.claim, comparison.source
    if _is_negated(claim, token) or _is_negated(source, there):
        return False
    return (claim.sense(token), source.sense(there)) in _OPPOSED or (
        family_of(claim.sense(token)) == LINK
        and claim.language.are_opposite(claim.terms[token], source.terms[there])
    )


def _is_between_anchors(comparison: Comparison, token: i64, there: i64) -> bool:
    """Whether the same word comes next on both sides, or else last before."""
    claim, source, pairs = comparison.claim, comparison.source, comparison.match.pairs
    before, after = claim.word_from(token, -1), claim.word_from(token, 1)
    is_same_before = before == NONE or pairs[before] == source.word_from(there, -1) != NONE
    if family_of(claim.sense(token)) == CONDITION:
        return is_same_before and before != NONE
    return is_same_before and after != NONE and pairs[after] == source.word_from(there, 1) != NONE


def _may_be_added(comparison: Comparison, token: i64, rival: i64) -> bool:
    claim, source, sense = comparison.claim, comparison.source, comparison.claim.sense(token)
    if family_of(sense) == PERSON and (rival != NONE or _is_anothers(comparison, token)):
        return False
    if sense == _WILL:
        return not is_narrative(source)
    if claim.terms[token] == _EVERY and claim.quantity_at(token + 1) is not None:  # for "quarterly"
        theirs = source.quantity_at(comparison.match.pairs[token + 1])
        return theirs is not None and source.spelling(theirs.first, theirs.last).endswith("ly")
    if (
        family_of(sense) == LINK
        and not claim.has(token + 1, traits.ATTACHED)
        and _is_particle(comparison, sense)
    ):
        return True
    if sense == _MUST or sense == _SHOULD:  # "You must give notice" for "Give notice"
        anchor = comparison.anchor_from(token, 1)
        there = comparison.match.pairs[anchor] if anchor != NONE else i64(NONE)
        return source.has(there, traits.CLAUSE_START) and comparison.anchor_from(token, -1) == NONE
    return sense in _ADDABLE and not (sense == _MAY and _is_negated(claim, token))


def _is_anothers(comparison: Comparison, token: i64) -> bool:
    """What the user calls "their invoice" is not "your invoice"."""
    terms = comparison.source.terms
    return comparison.setting.is_by_user and any(
        terms[at] in _POSSESSIVES for at in _places(comparison, token)
    )


def _is_particle(comparison: Comparison, sense: i64) -> bool:
    """The "off" of "turn off the heat" may stand after the heat."""
    source = comparison.source
    for there in range(source.length() if sense in _PARTICLES else 0):
        if source.sense(there) == sense and comparison.settled[there] != _MATCHED:
            comparison.settled[there] = _MATCHED
            return True
    return False


def _add_negation(comparison: Comparison, token: i64) -> None:
    claim, source = comparison.claim, comparison.source
    head = claim.word_from(token, 1)
    head = claim.word_from(token, -1) if head == NONE else head
    there = comparison.match.pairs[head] if head != NONE else i64(NONE)
    if there == NONE or not _is_lone_negation(claim, token, source):
        comparison.add(ADDED_SENSE, "negation_mismatch", token, token, NONE, NONE)
        return
    first, their_first = _with_verb(claim, min(token, head)), _with_verb(source, there)
    found = comparison.add(
        difference.NEGATION, "negation_mismatch", first, max(token, head), their_first, there
    )
    before = claim.word_from(min(token, head) - 1, -1)
    found.is_framed = before == NONE or comparison.match.pairs[before] == source.word_from(there - 1, -1)


def _with_verb(statement: Statement, token: i64) -> i64:
    return token - i64(statement.has(token - 1, traits.AUXILIARY | traits.MODAL))


def _is_lone_negation(negated: Statement, token: i64, other: Statement) -> bool:
    """With an "unless", a "few" or a second "not" on either side, the two may agree after all."""
    if negated.has(token + 1, traits.BOUND):
        return False
    own = i64(negated.has(token, _TURNS))
    if traits.count(negated.traits, traits.EXCEPTION | traits.NEGATION) > own or traits.count(
        other.traits, traits.EXCEPTION | traits.NEGATION
    ):
        return False
    has_same_conditions = negated.has_family(0, negated.length(), CONDITION) == other.has_family(
        0, other.length(), CONDITION
    )
    return has_same_conditions and traits.count(negated.traits, _TURNS) - own == traits.count(
        other.traits, _TURNS
    )


def compare_dropped_senses(comparison: Comparison) -> None:
    """Those of the source's senses that nothing has matched, and that bear on the words which the claim takes."""
    source = comparison.source
    first, last = comparison.used_from(0, 1), comparison.used_from(source.length() - 1, -1)
    for there in range(source.length() if first != NONE else 0):
        sense = source.sense(there)
        if (
            sense > TAKEN
            and comparison.settled[there] != _MATCHED
            and _bears_on(comparison, there, first, last)
        ):
            _add_dropped(comparison, there, sense)


def _bears_on(comparison: Comparison, there: i64, first: i64, last: i64) -> bool:
    source, sense = comparison.source, comparison.source.sense(there)
    head = source.word_from(there, 1)
    governs = head != NONE and comparison.is_used(head)
    if family_of(sense) == PERSON and first < there and source.has_mark(there, ":"):
        return True  # "Agent: You promised"
    if sense in _DROPPABLE or (sense == _ONLY and governs):
        return False
    if sense == _OR:
        return _is_a_choice(comparison, there)
    if sense == _MAY and source.has(_end_of(source, there) + 1, traits.FIGURE | traits.DETERMINER):
        return False  # whoever is entitled to a thing gets it
    if sense == _WILL or sense == _MUST:
        return governs and is_narrative(comparison.claim)
    is_inside = source.clause_start(first) <= there < last and comparison.settled[there] == 0
    if family_of(sense) == CONDITION or (sense in _OF_RULES and source.is_rule()):
        return (
            governs or _is_condition_of(comparison, there, first, last) or (is_inside and sense != _WITHOUT)
        )
    if family_of(sense) == LINK or family_of(sense) == SCOPE:
        before = source.word_from(there, -1)
        is_between = governs and (
            comparison.used_from(there, -1) == before or source.clause_start(there) > before
        )
        return is_between or (there == last + 1 and (head == NONE or _is_a_margin(source, there)))
    is_value = sense == NOT and there == last + 1 and head == NONE  # "Pets allowed: no"
    return (
        is_inside
        or is_value
        or (there > last and not source.any_has(last + 1, there + 1, EDGE) and _is_closing(source, there))
    )


def _is_a_margin(source: Statement, there: i64) -> bool:
    """ "2% above base rate" is not 2%."""
    before = source.quantity_at(there - 1)
    return (
        before is not None and (before.is_money or before.unit == PERCENT) and source.terms[there] in _MARGINS
    )


def _is_a_choice(comparison: Comparison, there: i64) -> bool:
    """ "May do A or B" and "not A or B" hold for each. "Must do A or B" holds for neither, and not for both."""
    source = comparison.source
    before, after = source.word_from(there, -1), source.word_from(there, 1)
    takes = i64(before != NONE and comparison.is_used(before)) + i64(
        after != NONE and comparison.is_used(after)
    )
    senses = vec[i64]([source.sense(at) for at in range(source.clause_start(there), there)])
    if NOT in senses or (_MAY in senses and _EITHER not in source.terms):
        return False
    return takes == 2 or (takes == 1 and _MUST in senses)


def _is_closing(source: Statement, there: i64) -> bool:
    """A "not" after the last word taken still negates it, in German and in "dogs are not"."""
    return source.sense(there) == NOT and (source.language.verb_last or source.following(there) == 0)


def _is_condition_of(comparison: Comparison, there: i64, first: i64, last: i64) -> bool:
    """A condition holds for its own clause. One that opens the sentence or follows a comma holds for the others too."""
    source, sense = comparison.source, comparison.source.sense(there)
    if (sense in _CIRCUMSTANCES and is_narrative(source) and is_narrative(comparison.claim)) or (
        sense == _WITHOUT and not source.any_has(0, last, traits.NEGATION)
    ):
        return False
    if sense == _ONLY and there > last and source.is_word(min(there + 1, source.length() - 1)):
        return False  # "only one type"
    low, high = (there, first) if there < first else (last, there - 1)
    is_shared = (
        source.words_in(0, there) <= i64(source.is_item_number(0))
        or there < source.own
        or (there > last and source.has(there, traits.CLAUSE_START))
    )
    return not any(
        source.ends_before(at) or (not is_shared and source.opens_clause(at))
        for at in range(low + 1, high + 1)
    )


def _add_dropped(comparison: Comparison, there: i64, sense: i64) -> None:
    claim, source = comparison.claim, comparison.source
    head = source.word_from(there, 1)
    head = source.word_from(there, -1) if head == NONE or _is_closing(source, there) else head
    token = comparison.match.partners[head] if head != NONE else i64(NONE)
    is_anothers = head < there and source.following(there) != 0 and source.is_word(there + 1)
    is_anothers = is_anothers or (
        there + 1 < source.length()
        and _is_waived(source, there + 1)
        and comparison.settled[there + 1] != _MATCHED
    )
    if sense == NOT and token != NONE and not is_anothers and _is_lone_negation(source, there, claim):
        their_first = _with_verb(source, min(there, head))
        found = comparison.add(
            difference.NEGATION,
            "negation_mismatch",
            _with_verb(claim, token),
            token,
            their_first,
            max(there, head),
        )
        before = claim.word_from(token - 1, -1)
        found.is_framed = before == NONE or comparison.match.pairs[before] == source.word_from(
            min(there, head) - 1, -1
        )
        return
    code = (
        "negation_mismatch"
        if sense == NOT
        else "not_asserted"
        if family_of(sense) == MODAL
        else "condition_dropped"
    )
    end = _end_of(source, there)
    while (
        family_of(sense) == CONDITION
        and end + 1 < source.length()
        and not source.has(end + 1, traits.CLAUSE_START)
        and not comparison.is_used(end + 1)
    ):
        end += 1
    comparison.differences.append(difference.Difference(DROPPED_SENSE, code, NONE, NONE, there, end))
