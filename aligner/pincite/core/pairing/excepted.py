"""Whether a claim is about the very thing that its passage excepts: "the battery" of "all parts except the battery"."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from pincite.core.base.indexes import NONE
from pincite.core.pairing.match import Match
from pincite.core.search.alignment import UNPAIRED
from pincite.core.search.claim import Claim
from pincite.core.text import traits
from pincite.core.text.language import term_of, terms_of
from pincite.core.text.wordings import Wordings

_OPENERS: Final = Wordings("except, except for, exception of, other than, apart from, save for")
_WHOLES: Final = terms_of(
    "all every any each no everyone everything anyone anything nobody nothing none daily always"
)
_CASES: Final = terms_of("as that when where if to with by upon under")  # these open a condition, not a thing
_ASIDES: Final = terms_of("which who whose where but although though while whereas")
_HELPING_VERB: Final = traits.AUXILIARY | traits.MODAL
_END: Final = traits.CLAUSE_START | traits.CONJUNCTION | _HELPING_VERB
_MAX_PHRASE: Final = 6  # tokens
_MAX_LEAD: Final = 3  # tokens, as in "except for the"
_MAX_WHOLE: Final = 2  # words
_ADDING: Final = terms_of("also too")
_EXCEPT: Final[i64] = term_of("except")


@final
class Excepted:
    """The passage's tokens `opener` to `last` except the thing from the statement `start:end`."""

    def __init__(self, opener: i64, last: i64, start: i64, end: i64) -> None:
        self.opener = opener
        self.last = last
        self.start = start
        self.end = end


def find_excepted(match: Match) -> Excepted | None:
    for there in range(len(match.terms) - 1):
        length = _OPENERS.length_at(match.terms, there)
        if length and match.partners[there] == UNPAIRED:
            excepted = _read(match, there, there + length)
            if excepted is not None:
                return excepted
    return None


def is_excepted(match: Match, there: i64) -> bool:
    """Whether the passage's token follows an "except" that the claim lacks. "Not except on notice" excepts nothing."""
    start, _ = match.tokens_of(match.sentence_of(there))
    for opener in range(max(start, there - _MAX_LEAD), there):
        length = _OPENERS.length_at(match.terms, opener)
        if length and opener + length <= there and match.terms[opener + length] not in _CASES:
            is_negated = traits.count(match.traits[start:opener], traits.NEGATION) > 0
            return not is_negated and not _OPENERS.occur_in(match.claim.terms)
    return False


def _read(match: Match, opener: i64, first: i64) -> Excepted | None:
    claim, sentence = match.claim, match.sentence_of(opener)
    start, end = match.tokens_of(sentence)
    if first >= end or match.terms[first] in _CASES or not _is_one_plain_clause(claim):
        return None
    is_a_question = match.index.sentence_text(sentence).endswith("?")
    if is_a_question or not _excepts(match.terms[start:end], match.terms[opener]):
        return None
    named = _named_member(match, first, start, end)
    if named == NONE:
        return None
    end = _statement_end(match, named, end)
    for token in claim.words:
        if match.pairs[token] != UNPAIRED and not start <= match.pairs[token] < end:
            return None
    return Excepted(opener, named + i64(_is_word(match, named + 1, end)), start, end)


def _is_one_plain_clause(claim: Claim) -> bool:
    has_its_own = traits.count(claim.traits, traits.EXCEPTION) > 0 or _OPENERS.occur_in(claim.terms)
    return claim.is_one_clause() and not has_its_own


def _excepts(sentence: vec[i64], opener: i64) -> bool:
    """ "Apart from" and "other than" may also mean "besides"."""
    return opener == _EXCEPT or (_WHOLES.occur_in(sentence) and not _ADDING.occur_in(sentence))


def said_of_the_rest(match: Match, excepted: Excepted) -> list[int]:
    """The statement's words, without those for the whole ("all EU countries") and for what is excepted.

    Once it has said something, the words after the exception are only details: "covers all but tyres for a year".
    """
    words: list[int] = []
    for there in range(
        excepted.opener if _is_in_the_subject(match, excepted) else excepted.start, excepted.end
    ):
        is_another_member = there == excepted.last + 2 and match.traits[there - 1] & traits.COORDINATOR != 0
        is_left_out = excepted.opener <= there <= excepted.last or is_another_member
        is_content = traits.is_content(i64(match.traits[there])) and match.terms[there] not in _WHOLES
        if there == excepted.opener and words:
            break
        if is_content and not is_left_out and not _names_the_whole(match, there, excepted):
            words.append(there)
    return words


def _is_in_the_subject(match: Match, excepted: Excepted) -> bool:
    """As in "every part of the hall, except the roof, is let": the statement opens with the whole, and goes on."""
    before = match.traits[excepted.start : excepted.opener]
    if match.terms[excepted.start] not in _WHOLES or traits.count(before, _HELPING_VERB):
        return False
    after = excepted.last + 1
    if after >= excepted.end:
        return False
    kind = i64(match.traits[after])
    return kind & _HELPING_VERB != 0 or (traits.is_content(kind) and kind & traits.AFTER_PAUSE != 0)


def _named_member(match: Match, first: i64, start: i64, end: i64) -> i64:
    """The word that sets an excepted thing apart, if the claim has it: "setup" in "fees except the setup fee"."""
    is_wanted = True
    for there in range(first, min(end, first + _MAX_PHRASE)):
        if there > first and match.traits[there] & _END:
            break
        is_wanted = is_wanted or match.traits[there] & traits.COORDINATOR != 0
        if is_wanted and _is_word(match, there, end) and match.terms[there] not in match.terms[start:first]:
            if _is_named_in_full(match, there, end):
                return there
            is_wanted = False
    return NONE


def _is_named_in_full(match: Match, there: i64, end: i64) -> bool:
    """A battery is no battery charger, and a thing that is named again has a statement of its own."""
    if match.partners[there] == UNPAIRED or match.terms[there] in match.terms[there + 1 : end]:
        return False
    return not _is_word(match, there + 1, end) or match.terms[there + 1] in match.claim.terms


def _statement_end(match: Match, named: i64, end: i64) -> i64:
    for there in range(named + 1, end):
        kind = i64(match.traits[there])
        joins_another = kind & traits.COORDINATOR != 0 and kind & traits.AFTER_PAUSE != 0
        if joins_another or kind & traits.AFTER_BREAK or match.terms[there] in _ASIDES:
            return there
    return end


def _names_the_whole(match: Match, there: i64, excepted: Excepted) -> bool:
    """The word after the "all", or any between it and an "except" that follows closely."""
    reach = _MAX_WHOLE if there < excepted.opener <= there + _MAX_WHOLE else 1
    is_verb_phrase = reach > 1 and traits.count(match.traits[there : excepted.opener], traits.FUNCTION) > 0
    return _WHOLES.occur_in(
        match.terms[max(excepted.start, there - (1 if is_verb_phrase else reach)) : there]
    )


def _is_word(match: Match, there: i64, end: i64) -> bool:
    return (
        there < end
        and traits.is_content(i64(match.traits[there]))
        and not (match.traits[there] & traits.CLAUSE_START)
    )
