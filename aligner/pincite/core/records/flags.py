"""Checks what a claim says of a field that is true, false or null."""

from typing import Final

from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.reading.fields import FALSE, NULL, TRUE
from pincite.core.records.entries import ValueEntry
from pincite.core.records.lookup import Lookup, Objection
from pincite.core.records.mentions import Mentions
from pincite.core.search.claim import Claim
from pincite.core.statements.statement import VERB
from pincite.core.text import traits
from pincite.core.text.language import listed, term_of

_ASSERTED: Final = 0
_DENIED: Final = 1
_UNCLEAR: Final = 2
_FILLERS: Final = listed("key_fillers")  # in a key, after its subject
_DENYING: Final = listed("denying")
_OF_IGNORANCE: Final = listed("of_ignorance")
_OF_EVENTS: Final = listed("keys_of_events")  # `cancelled_at: null` means that it was not cancelled
_PARTICLES: Final = listed("key_particles")
_RATHER: Final[i64] = term_of("rather")
_OR: Final[i64] = term_of("or")
_JOINS: Final = traits.AFTER_PAUSE | traits.COORDINATOR
_MAX_FLAGS: Final = 200


def check_flags(mentions: Mentions, lookup: Lookup) -> None:
    flags = [entry for entry in mentions.entries if entry.field.kind in (TRUE, FALSE, NULL)]
    named = [entry for entry in flags if entry.in_key and _is_named(entry, mentions)]
    if not named:
        return
    claim = mentions.claim

    pointed = [entry for entry in named if _row_words(entry, mentions)][:_MAX_FLAGS]
    for entry in pointed + [entry for entry in named[:_MAX_FLAGS] if not _row_words(entry, mentions)]:
        token = _subject(entry, pointed, named[:_MAX_FLAGS], mentions)
        if token != NONE:
            _check(entry, token, _stance(claim, token), mentions, lookup)


def _check(entry: ValueEntry, token: i64, stance: i64, mentions: Mentions, lookup: Lookup) -> None:
    claim, kind, key = mentions.claim, entry.field.kind, entry.field.key
    if key is None or stance == _UNCLEAR:
        return
    if any(term in _DENYING for term in mentions.index.terms[entry.base + key.first : entry.base + key.last]):
        return  # what `sso_disabled` means depends on words that the claim need not share
    is_ignorant = _OF_IGNORANCE.occur_in(claim.terms)
    if kind == NULL and mentions.index.terms[entry.base + key.last - 1] in _OF_EVENTS:
        kind = FALSE
    if (kind == NULL and is_ignorant) or (kind != NULL and (kind == FALSE) == (stance == _DENIED)):
        lookup.placed |= entry.address(mentions.words)
        lookup.values_placed += 1
        lookup.sentences.append(entry.sentence)
        lookup.denies_rightly = lookup.denies_rightly or stance == _DENIED
        lookup.unchecked += i64(kind == NULL)
    elif is_ignorant or (stance == _ASSERTED and _is_told_elsewhere(entry, mentions)):
        return
    elif kind == NULL:
        lookup.rests_on_null = True
    else:
        is_beside = key.sentence == entry.field.sentence
        first = token
        while (
            first > 0
            and bits.has(entry.in_key, max(0, claim.word_at[first - 1]))
            and claim.word_at[first - 1] != NONE
        ):
            first -= 1
        objection = Objection(
            "negation_mismatch",
            first,
            token,
            entry.base + key.first if is_beside else entry.first,
            entry.last - 1,
        )
        is_specific = bits.count(entry.address(mentions.words)) > 1 or key.key is None
        is_exact = claim.terms[token] in mentions.index.terms[
            entry.base + key.first : entry.base + key.last
        ] or not bits.has(entry.in_key, claim.word_at[token])
        is_said_once = bits.count(entry.in_key) == bits.count(claim.distinct(entry.in_key))
        is_of_another = claim.names & mentions.words & mentions.parts[token] & ~entry.in_record != 0
        is_plain = is_exact and is_said_once and not is_of_another
        lookup.add_objection(objection, is_plain and (is_specific or entry.in_key & claim.common == 0))


def _is_named(entry: ValueEntry, mentions: Mentions) -> bool:
    """The claim has the key's words. It may leave out one of three, or a first word that other keys have too."""
    key, index = entry.field.key, mentions.index
    if key is None:
        return False
    first, last = entry.base + key.first, entry.base + key.last
    words = missing = i64(0)
    for token in range(first, last):
        if traits.is_content(i64(index.traits[token])):
            words += 1
            is_said = index.slots[token] in mentions.claim.slots
            is_filler = token > first and index.terms[token] in _FILLERS
            missing += not (is_said or is_filler or (token == first and _is_prefix(entry, mentions)))
    ends_in_a_particle = (
        index.terms[last - 1] in _PARTICLES and index.slots[last - 1] not in mentions.claim.slots
    )
    is_only_prefix = (
        words > 1
        and bits.count(mentions.claim.distinct(entry.in_key)) == 1
        and index.slots[last - 1] not in mentions.claim.slots
        and index.terms[last - 1] not in _FILLERS
    )
    return (
        missing <= words // 3
        and not ends_in_a_particle
        and not is_only_prefix
        and not _is_part_of_a_name(entry, mentions)
    )


def _is_prefix(entry: ValueEntry, mentions: Mentions) -> bool:
    key, terms = entry.field.key, mentions.index.terms
    for field in mentions.index.texts[entry.source].fields[:_MAX_FLAGS]:
        other = field.key
        if key is None or other is None or other.column == key.column or other.first == other.last:
            continue
        if terms[entry.base + other.first] == terms[entry.base + key.first]:
            return True
    return False


def _is_part_of_a_name(entry: ValueEntry, mentions: Mentions) -> bool:
    """The `street` of parking is not that of "12 State Street"."""
    key = entry.field.key
    in_lower_case = key is not None and not mentions.index.traits[entry.base + key.first] & traits.CAPITAL
    return in_lower_case and bits.count(entry.in_key) == 1 and entry.in_key & mentions.claim.names != 0


def _row_words(entry: ValueEntry, mentions: Mentions) -> i64:
    return entry.address(mentions.words) & ~entry.in_path


def _subject(
    entry: ValueEntry, pointed: list[ValueEntry], named: list[ValueEntry], mentions: Mentions
) -> i64:
    """The claim's token at which it speaks of this field, or NONE if it may mean another row's."""
    claim, row = mentions.claim, _row_words(entry, mentions)
    key_token = _head_token(entry, mentions)
    has_other_row = has_other_key = False
    for other in pointed if row else named:
        if other is not entry and (other.shares_column(entry) or other.in_key == entry.in_key):
            theirs = _row_words(other, mentions) | other.in_path
            if (row | entry.in_path) & ~theirs == 0 and (
                row == 0 or theirs != row | entry.in_path or other.field.kind != entry.field.kind
            ):
                return NONE
            has_other_row = True
        elif other is not entry and other.field.record is entry.field.record:
            has_other_key = True
    row_token = _last_token(claim, row)
    if row_token == NONE or mentions.parts[row_token] == mentions.parts[key_token]:
        return (
            max(key_token, row_token)
            if has_other_row or entry.field.key is None or entry.field.key.sentence != entry.field.sentence
            else key_token
        )
    if has_other_row and has_other_key:
        return NONE
    return row_token if has_other_row else key_token


def _head_token(entry: ValueEntry, mentions: Mentions) -> i64:
    """The claim's token for the last word that it has of the key."""
    claim, key = mentions.claim, entry.field.key
    first, last = (
        (entry.first, entry.first) if key is None else (entry.base + key.first, entry.base + key.last)
    )
    for there in range(last - 1, first - 1, -1):
        found = [token for token in claim.words if claim.slots[token] == mentions.index.slots[there]]
        for token in found:  # the seating of "outdoor seating", and not that of "indoor seating"
            if there > first and token > 0 and claim.slots[token - 1] == mentions.index.slots[there - 1]:
                return token
        if found:
            return found[0]
    return _last_token(claim, entry.in_key)


def _last_token(claim: Claim, words: i64) -> i64:
    """Of the first run of these words."""
    for word in range(claim.word_count()):
        if bits.has(words, word) and not bits.has(words, word + 1):
            return claim.words[word]
    return NONE


def _stance(claim: Claim, token: i64) -> i64:
    """A denial in the word's own part settles it, as does one over a list with "or". Over other lists it is unclear."""
    is_same_part = True
    for later in range(token + 1, claim.length()):
        if claim.has(later, traits.CONJUNCTION) or claim.opens_clause(later):
            break
        is_same_part = is_same_part and not claim.has(later, _JOINS)
        if _denies(claim, later) and _is_predicate(claim, later):
            return _DENIED if is_same_part else _UNCLEAR
    is_same_part = True
    for earlier in range(token - 1, -1, -1):
        if claim.has(earlier + 1, traits.CONJUNCTION) or claim.opens_clause(earlier + 1):
            return _ASSERTED
        is_same_part = is_same_part and not claim.has(earlier + 1, _JOINS)
        if _denies(claim, earlier) and not claim.has(earlier + 1, traits.BOUND):
            return _DENIED if is_same_part or _is_a_choice(claim, earlier, token) else _UNCLEAR
    return _DENIED if claim.under_negated_lead else _ASSERTED


def _is_a_choice(claim: Claim, denial: i64, token: i64) -> bool:
    links = [claim.terms[at] for at in range(denial, claim.length()) if claim.has(at, traits.COORDINATOR)]
    return links[:1] == [_OR] and not claim.any_has(denial + 2, token, VERB)


def _denies(claim: Claim, token: i64) -> bool:
    return (
        claim.traits[token] & traits.NEGATION != 0
        or claim.terms[token] in _DENYING
        or claim.terms[token] == _RATHER
    )


def _is_predicate(claim: Claim, token: i64) -> bool:
    """As in "parking is not offered" or "Parking: no", and not in "parking at no cost"."""
    return (
        traits.count(claim.traits[max(0, token - 2) : token], traits.AUXILIARY | traits.MODAL) > 0
        or claim.has_mark(token, ":")
        or token == claim.length() - 1
    )


def _is_told_elsewhere(entry: ValueEntry, mentions: Mentions) -> bool:
    """A review in the same record may well speak of the music that a field leaves open."""
    return any(other.held & entry.in_key == entry.in_key for other in mentions.entries)
