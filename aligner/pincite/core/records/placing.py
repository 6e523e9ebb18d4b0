"""Checks that each value of a claim stands in the row and column that the claim says.

The words that point to a value are its address. A mention is misplaced when another value has all of its
address and more: "Basic costs 40" points to Basic's 12 by two words, and to Team's 40 by one.
"""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.reading.fields import KEY, TEXT, WORDY, SourceRecord
from pincite.core.records.entries import WORDS, ValueEntry
from pincite.core.records.lookup import Lookup, Objection
from pincite.core.records.mentions import Mention, Mentions
from pincite.core.records.vagueness import is_unsure, says_more
from pincite.core.search.claim import Claim
from pincite.core.search.prefilter import Prefilter
from pincite.core.statements.quantity import AMOUNT, DAY, EXACT, TIME
from pincite.core.text import traits
from pincite.core.text.language import term_of

_BY: Final[i64] = term_of("by")
_VALUE: Final[i64] = term_of("value")
_MAX_WORDS: Final = 13  # in a longer claim it is seldom clear which values belong together
_SHORT_PART: Final = 2
_RESPECTIVELY: Final[i64] = term_of("respectively")
_RANGE: Final[i64] = term_of("range")
_MAX_ROWS: Final = 2  # a name in more rows than this picks none of them
_CODES: Final = {
    AMOUNT: "number_mismatch",
    DAY: "date_mismatch",
    TIME: "time_mismatch",
    WORDS: "name_mismatch",
}
_MAX_COMPARED: Final = 32  # different addresses of one mention


@final
@mypyc_attr(acyclic=True)
class _Placing:
    """Where one mention stands, and the value that the claim points to better, if there is one."""

    def __init__(self, mention: Mention, near: i64) -> None:
        self.mention = mention
        self.near = near  # the other words of its part of the claim
        self.holder: ValueEntry | None = None
        self.addresses = vec[i64]()  # of all that hold it
        self.own: i64 = 0  # the claim's other words in those values, such as a unit
        self.rival: ValueEntry | None = None
        self.is_tied = False  # between rivals that differ


def check_values(mentions: Mentions, prefilter: Prefilter, lookup: Lookup) -> None:
    placings = [
        _place(each, mentions, prefilter) for each in mentions.all if not each.words & lookup.worked_out
    ]
    # A wrong pair is better reported at its figure than at its name.
    for placing in [each for each in placings if each.mention.sort != WORDS] + [
        each for each in reversed(placings) if each.mention.sort == WORDS
    ]:
        if mentions.is_negated(placing.mention.first):
            lookup.unchecked += 1
        elif placing.mention.bound != EXACT:
            _check_bound(placing, mentions, lookup)
        elif _is_in_a_phrase(placing):
            _confirm(
                placing,
                placing.mention.holders[0] if placing.holder is None else placing.holder,
                mentions,
                lookup,
            )
        elif placing.rival is not None and _stands(placing, placing.rival, placings, mentions):
            _object(placing, placing.rival, mentions, lookup)
        elif placing.holder is not None:
            _confirm(placing, placing.holder, mentions, lookup)
    _check_opposites(mentions, lookup)
    _place_abbreviated(mentions, lookup)


def _place(mention: Mention, mentions: Mentions, prefilter: Prefilter) -> _Placing:
    placing = _Placing(mention, mentions.parts[mention.first] & ~mention.words)
    best: i64 = -1
    for entry in mention.holders:
        address = entry.address(mentions.words) & ~mention.words
        if _rank(address, placing.near, entry) > best:
            best, placing.holder = _rank(address, placing.near, entry), entry
        if entry.field.kind == TEXT:  # "Basic, 5 seats" in one cell is its own address
            address |= entry.held & ~mention.words
            placing.own |= entry.held & ~mention.words
        _note(placing, address)
    for sentence in prefilter.touched:
        words = prefilter.masks[sentence]
        if words & mention.words == mention.words and _is_prose(mentions, mention, sentence):
            _note(placing, (words | prefilter.context_of(sentence)) & ~mention.words)
    _find_rival(placing, mentions)
    return placing


def _is_in_a_phrase(placing: _Placing) -> bool:
    """The 3 of "Iron Man 3" and the 432 of "432 Haley Street" stand for nothing on their own."""
    words = placing.mention.words
    beside = (words << 1 | words >> 1) & ~words
    return placing.mention.sort == AMOUNT and any(
        each.held & beside and each.field.kind == TEXT and min(each.size, bits.count(each.held)) > 2
        for each in placing.mention.holders
    )


def _is_prose(mentions: Mentions, mention: Mention, sentence: i64) -> bool:
    index = mentions.index
    if not index.is_table_row(sentence):
        return True
    first, end = i64(index.firsts[sentence]), i64(index.firsts[sentence + 1])
    holders = mention.holders[:_MAX_COMPARED]
    return any(each.field.kind == WORDY and each.first < end and first < each.last for each in holders)


def _note(placing: _Placing, address: i64) -> None:
    if len(placing.addresses) < _MAX_COMPARED and address not in placing.addresses:
        placing.addresses = append(placing.addresses, address)


def _rank(address: i64, near: i64, entry: ValueEntry) -> i64:
    return 256 * bits.count(address & near) + 2 * bits.count(address) + i64(not entry.is_partly_named)


def _find_rival(placing: _Placing, mentions: Mentions) -> None:
    mention = placing.mention
    best: i64 = 0
    for entry in mentions.entries:
        address = entry.address(mentions.words) & ~mention.words
        if (
            address == 0
            or entry.held & mention.words == mention.words
            or not _is_alike(placing, entry, mentions)
        ):
            continue
        rank = 2 * _rank(address, placing.near, entry) + i64(_has_same_key(entry, placing.holder, mentions))
        if rank >= best and _outdoes(placing, entry, address | (entry.held & placing.own)):
            rival = placing.rival
            if rank > best or rival is None:
                best, placing.rival, placing.is_tied = rank, entry, False
            elif not _is_same_value(mentions, rival, entry):
                placing.is_tied = True


def _has_same_key(entry: ValueEntry, holder: ValueEntry | None, mentions: Mentions) -> bool:
    one, other = entry.field.key, None if holder is None else holder.field.key
    if holder is None or one is None or other is None or one.first == one.last or other.first == other.last:
        return False
    return (
        mentions.index.terms[entry.base + one.last - 1] == mentions.index.terms[holder.base + other.last - 1]
    )


def _is_alike(placing: _Placing, entry: ValueEntry, mentions: Mentions) -> bool:
    mention, holder = placing.mention, placing.holder
    if entry.field.kind != TEXT:
        return False
    if mention.sort != WORDS:
        stated, amount = mention.stated, entry.amount
        if stated is not None and amount is not None:
            is_year = stated.is_year != amount.is_year and (
                stated.is_year or (stated.unit != 0 and not stated.is_money)
            )
            return stated.is_like(amount) and not is_year
        return entry.sort == mention.sort
    if holder is None:
        return False
    if entry.shares_column(holder):
        return True
    is_name = mention.words & mentions.claim.names != 0 and entry.field.record is holder.field.record
    if not is_name or not mentions.index.traits[entry.first] & traits.CAPITAL:
        return False
    role = entry.in_path if _has_same_key(entry, holder, mentions) else entry.in_key
    has_figure = traits.count(mentions.index.traits[entry.first : entry.last], traits.FIGURE) > 0
    return not has_figure and _is_given_role(mentions.claim, mention, role)


def _is_given_role(claim: Claim, mention: Mention, role: i64) -> bool:
    """As in "the broker is Ashby", "directed by Ashby" or "Ashby is the broker", and not "the Bergen flight"."""
    for step in (-1, 1):
        token, is_linked = (mention.first if step < 0 else mention.last) + step, False
        while 0 <= token < claim.length() and claim.word_at[token] == NONE:
            is_linked = is_linked or claim.traits[token] & traits.AUXILIARY != 0 or claim.terms[token] == _BY
            token += step
        is_linked = is_linked and (step < 0 or claim.traits[token - 1] & traits.DETERMINER != 0)
        if is_linked and 0 <= token < claim.length() and bits.has(role, claim.word_at[token]):
            return True
    return False


def _outdoes(placing: _Placing, entry: ValueEntry, address: i64) -> bool:
    near, holder = placing.near, placing.holder
    for own in placing.addresses:
        if own & near & ~address:
            return False
        if address & near == own & near and (own & ~address or own == address):
            # "Revenue" is the whole of one label and only part of "Cost of revenue".
            is_exact = holder is not None and holder.is_partly_named and not entry.is_partly_named
            if not (is_exact and own == address and entry.in_label):
                return False
    return True


def _is_same_value(mentions: Mentions, one: ValueEntry, other: ValueEntry) -> bool:
    terms = mentions.index.terms
    if one.last - one.first != other.last - other.first:
        return False
    return all(terms[one.first + at] == terms[other.first + at] for at in range(one.last - one.first))


def _stands(placing: _Placing, rival: ValueEntry, placings: list[_Placing], mentions: Mentions) -> bool:
    """A rival that the claim states too is none, unless that statement is misplaced as well: a swap."""
    for other in placings:
        if other is not placing and rival in other.mention.holders:
            is_swap = (
                other.rival is not None
                and other.near | other.mention.words != placing.near | placing.mention.words
            )
            return is_swap and placing.holder is not None and _RESPECTIVELY not in mentions.claim.terms
    return True


def _object(placing: _Placing, rival: ValueEntry, mentions: Mentions, lookup: Lookup) -> None:
    mention, holder = placing.mention, placing.holder
    address = rival.address(mentions.words) & ~mention.words
    stated = mention.stated
    first, last = (mention.first, mention.last) if stated is None else (stated.first, stated.last)
    own = mentions.claim.words_between(first, last + 1)
    unexplained = mentions.unexplained(mention.first, own | address | rival.held)
    if holder is None and (placing.is_tied or not _is_at_hand(address, placing, mentions)):
        return
    is_from_another_row = mention.sort == AMOUNT and holder is not None and rival.shares_column(holder)
    is_explained = unexplained <= 1 + i64(is_from_another_row)
    names_other_rows = holder is None and mentions.words & placing.near & ~address & ~rival.held != 0
    is_clear = (
        not placing.is_tied
        and is_explained
        and not names_other_rows
        and mentions.claim.word_count() <= _MAX_WORDS
    )
    objection = Objection(_CODES[mention.sort], first, last, rival.first, rival.last - 1)
    lookup.add_objection(objection, is_clear and _is_in_its_place(placing, rival, mentions))


def _is_in_its_place(placing: _Placing, rival: ValueEntry, mentions: Mentions) -> bool:
    """Whether the mention is a whole value, and the rival is just what the claim puts it in place of."""
    mention, holder, claim = placing.mention, placing.holder, mentions.claim
    if mention.stated is not None:
        is_count = claim.traits[mention.first] & traits.SPELLED != 0 and (
            rival.amount is None or rival.amount.unit == 0
        )
        is_alike = rival.amount is not None and rival.amount.bound == mention.stated.bound
        is_band = mention.stated.bound != mention.bound or (
            rival.amount is not None and rival.amount.bound != EXACT
        )
        if is_count or (is_band and not is_alike) or not rival.is_plain_amount() or _RANGE in claim.terms:
            return False
    if holder is None:
        is_meant = _is_named(rival, mentions) or _is_implied(mention, rival, mentions)
        return is_meant and len(placing.addresses) == 0
    if rival.shares_column(holder):
        is_beside = _is_at_hand(rival.address(mentions.words) & ~mention.words, placing, mentions)
        is_rare = mention.words & ~claim.common != 0 and len(mention.holders) <= _MAX_ROWS
        is_name = is_beside and (mention.sort != WORDS or is_rare)
        return (
            is_name
            and 2 * bits.count(mention.words) >= holder.size - bits.count(placing.own)
            and not _is_in_a_pair(holder, mentions)
        )
    if mention.sort == WORDS:
        return mentions.strays(mention.first, 0) == 0 and rival.in_path & placing.near != 0
    telling = (rival.in_path | rival.in_label) & ~rival.held & ~holder.address(mentions.words)
    return (
        holder.sort == mention.sort and _is_named(rival, mentions) and _is_at_hand(telling, placing, mentions)
    )


def _is_implied(mention: Mention, rival: ValueEntry, mentions: Mentions) -> bool:
    """In "Transport: £14,200" the row and the unit leave no doubt about the column."""
    stated, amount = mention.stated, rival.amount
    if stated is None or amount is None or rival.in_label == 0 or amount.unit == 0:
        return False
    others = (
        mentions.claim.all & ~mentions.known & ~mentions.claim.words_between(stated.first, stated.last + 1)
    )
    return stated.unit == amount.unit and others == 0


def _is_at_hand(words: i64, placing: _Placing, mentions: Mentions) -> bool:
    """Whether one of these words is in the mention's part, or in one as short as "In 2024,"."""
    return any(
        part & words and (part & placing.mention.words or bits.count(part) <= _SHORT_PART)
        for part in mentions.parts
    )


def _is_in_a_pair(entry: ValueEntry, mentions: Mentions) -> bool:
    """In a list of such as `{"name": "Weight", "value": "169 g"}`, the values of a column are not alike."""
    fields, field = mentions.index.texts[entry.source].fields, entry.field
    keys = fields[max(0, field.number - 1) : field.number + 2]
    return any(
        each.first < each.last and mentions.index.terms[entry.base + each.first] == _VALUE
        for each in keys
        if each.kind == KEY
    )


def _is_named(entry: ValueEntry, mentions: Mentions) -> bool:
    """Whether the claim says which field it means, and not just which record."""
    key = entry.field.key
    if key is None:
        return False
    size = traits.count_content(mentions.index.traits, entry.base + key.first, entry.base + key.last)
    return entry.in_key != 0 and (
        2 * bits.count(entry.in_key) >= size or entry.in_key & mentions.claim.figures != 0
    )


def _confirm(placing: _Placing, holder: ValueEntry, mentions: Mentions, lookup: Lookup) -> None:
    mention = placing.mention
    address = holder.address(mentions.words) & ~mention.words
    words = mention.words
    stated = mention.stated
    if stated is not None:
        code = _unit_mismatch(placing, holder, mentions)
        if code:
            objection = Objection(code, stated.first, stated.last, holder.first, holder.last - 1)
            lookup.add_objection(objection, address != 0 and len(mention.holders) == 1)
            return
        words = mentions.claim.words_between(stated.first, stated.last + 1)
    if address:
        lookup.unchecked += i64(
            holder.field.kind != TEXT
            or says_more(mention, holder, mentions)
            or is_unsure(mention, holder, mentions)
        )
        lookup.placed |= words | address
        lookup.values_placed += 1
        lookup.sentences.append(holder.sentence)
    else:
        lookup.values_loose += 1


def _unit_mismatch(placing: _Placing, holder: ValueEntry, mentions: Mentions) -> str:
    stated, theirs = placing.mention.stated, holder.amount
    if stated is None or theirs is None or stated.unit == 0 or stated.value != theirs.value:
        return ""
    if stated.is_money:
        currency = theirs.unit if theirs.is_money else _currency_of(holder.field.record)
        return "currency_mismatch" if currency and currency != stated.unit else ""
    return "unit_mismatch" if theirs.unit and theirs.unit != stated.unit and not theirs.is_money else ""


def _currency_of(record: SourceRecord | None) -> i64:
    while record is not None and record.currency == 0:
        record = record.parent
    return i64(0) if record is None else record.currency


def _check_bound(placing: _Placing, mentions: Mentions, lookup: Lookup) -> None:
    """ "More than 100 goals" holds if the value that the claim points to is above 100."""
    mention, rival, stated = placing.mention, placing.rival, placing.mention.stated
    amount = None if rival is None else rival.amount
    if rival is None or amount is None or stated is None or placing.is_tied:
        lookup.unchecked += 1
        return
    excess = amount.in_unit_of(stated) - stated.value
    if excess * float(mention.bound) >= 0.0:
        _confirm(placing, rival, mentions, lookup)
    elif traits.count(mentions.claim.traits, traits.CONJUNCTION):  # "where more than 5" only picks rows
        lookup.doubts += 1
    else:
        _object(placing, rival, mentions, lookup)


def _check_opposites(mentions: Mentions, lookup: Lookup) -> None:
    """ "Low priority", where the only priority that the claim can mean is high."""
    claim, terms = mentions.claim, mentions.index.terms
    for token in claim.words:
        if bits.has(mentions.known, claim.word_at[token]) or not claim.language.has_opposite(
            claim.terms[token]
        ):
            continue
        for entry in mentions.entries:
            is_meant = entry.in_key & mentions.parts[token] != 0 and entry.last == entry.first + 1
            if is_meant and claim.language.are_opposite(claim.terms[token], terms[entry.first]):
                is_alone = sum([entry.shares_column(other) for other in mentions.entries]) == 1
                is_clear = (is_alone or entry.in_label != 0) and not mentions.is_negated(token)
                lookup.add_objection(
                    Objection("opposite_word", token, token, entry.first, entry.first),
                    is_clear,
                )
                return


def _place_abbreviated(mentions: Mentions, lookup: Lookup) -> None:
    """A record's code, such as CA, backs a name that starts with its first letter and has the others in order."""
    claim, index = mentions.claim, mentions.index
    for word in range(claim.word_count()):
        if bits.has(claim.names & ~mentions.known, word):
            name = claim.spelling(claim.words[word], claim.words[word]).upper()
            for entry in mentions.entries:
                field = entry.field
                if (
                    entry.in_record
                    and field.end - field.start == 2
                    and index.traits[entry.first] & traits.ALL_CAPS
                ):
                    code = index.texts[entry.source].text[field.start : field.end]
                    lookup.placed |= bits.bit(word) if code[0] == name[0] and code[1] in name[1:] else i64(0)
