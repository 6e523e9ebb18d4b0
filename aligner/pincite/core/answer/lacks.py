"""What an answer says that its sources lack, and what a passage must have to prove that wrong."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from pincite.core.text import traits
from pincite.core.text.language import term_of, terms_of
from pincite.core.text.tokens import Tokens

MENTION: Final = 0  # the topic's words are enough
PARTICULAR: Final = 1  # with a figure or a name
AMOUNT: Final = 2
TIME: Final = 3

_REFUSING: Final = terms_of(
    """document documentation source extract snippet material result file record knowledge base search provide supply
    retrieve available attach share upload cite review information detail reference guidance indication anything
    specifics say state address discuss indicate explain describe answer clarify define identify tell refer talk touch
    speak contain include cover give offer list show make lack silent fail appear seem find locate see know able unable
    confirm verify determine possible impossible unclear clear explicit direct regard regarding concerning relate
    relevant question anywhere agreement contract clause provision right policy requirement rule term topic exist apply
    specify specific exact precise name"""
)
_EXACTING: Final = terms_of(
    "specify specific exact precise state define identify name list who which where what"
)
_OF_TIME: Final = terms_of(
    "long length duration period deadline date time timeframe timeline when soon quickly"
)
_OF_AMOUNT: Final = terms_of("much many amount size number value figure level percentage")
_MEASURES: Final = terms_of(
    "fee price cost rate salary charge rent deposit limit cap penalty budget revenue dose"
)
# Words in one sentence do not show that it says how or why, or what else.
_UNPROVABLE: Final = terms_of(
    "why other further additional else beyond besides apart except full complete all enough"
)
_HOW: Final[i64] = term_of("how")
_OR: Final[i64] = term_of("or")
_LINKS: Final = terms_of("of for to in with from by whether if")


@final
class Lack:
    """Each of `topics` is a range of tokens, whose only content words are those to look for."""

    def __init__(self, topics: list[tuple[int, int]], needs: int, paper: str) -> None:
        self.topics = topics
        self.needs = needs
        self.paper = paper


def read_lack(tokens: Tokens, first: i64, last: i64, paper: str) -> Lack:
    """Read a refusal with its topic, and mark the words that only refuse as framing."""
    terms = tokens.terms[first:last]
    needs = _needs(terms)
    if _UNPROVABLE.occur_in(terms) or (_HOW in terms and needs < AMOUNT):
        return Lack([], needs, paper)
    for token in range(first, last):
        term = tokens.terms[token]
        is_paper = paper != "" and term == term_of(paper)
        if is_paper or term in _REFUSING or term in _OF_TIME or term in _OF_AMOUNT:
            tokens.traits[token] |= i32(traits.FRAMING)
        if is_paper and tokens.content_words(first, token) <= 2:
            first = token
    while first < last and not traits.is_content(i64(tokens.traits[first])):
        first += 1
    while first < last and not traits.is_content(i64(tokens.traits[last - 1])):
        last -= 1
    return Lack(_alternatives(tokens, first, last) if first < last else [], needs, paper)


def _needs(terms: vec[i64]) -> int:
    if _OF_TIME.occur_in(terms):
        return TIME
    if _OF_AMOUNT.occur_in(terms):
        return AMOUNT
    if not _EXACTING.occur_in(terms):
        return MENTION
    return AMOUNT if _MEASURES.occur_in(terms) else PARTICULAR


def _alternatives(tokens: Tokens, first: i64, last: i64) -> list[tuple[int, int]]:
    """ "Pets or parking" are two topics. In "pet or parking fees" and "fees for pets or parking" a word is shared."""
    terms = [int(term) for term in tokens.terms[first:last]]
    if terms.count(_OR) != 1 or _LINKS.occur_in(tokens.terms[first:last]):
        return [(first, last)]
    middle = first + terms.index(_OR)
    if tokens.content_words(first, middle) == 1 and tokens.content_words(middle, last) > 1:
        return [(middle + 1, last)]
    return [(first, middle), (middle + 1, last)]
