"""Tells the part of a sentence that asserts something about the world from the rest."""

import re
from typing import Final, final

from mypy_extensions import mypyc_attr

from pincite.core.answer.courtesies import courtesy_end
from pincite.core.answer.refusals import Refusal, find_refusal
from pincite.core.answer.titles import is_statement

_PRESENTS: Final = re.compile(
    r"\b(?:here|below|follow(?:s|ing)?|summary|such as|includ(?:e|es|ing)|steps|ways|options|reasons|things|points"
    r"|folgende[nrs]?|folgt|siguientes?|continuación|suivante?s?|voici)\b"
)
_CITES: Final = re.compile(r"\b(?:based on|according to)\b")
_AMOUNT: Final = re.compile(
    r"[$€£¥]\s?\d|\d\s?[%€]|(?:\d|ty|teen|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve))"
    r"[ -](?:\w+ )?(?:percent|hours?|days?|weeks?|months?|years?|tagen?|monaten?|días|meses|jours|mois)\b"
)
_HAS_AN_OBJECT: Final = re.compile(
    r"(?:\A\W{0,4}|, )(?:the|your|all|each) \w+ \w+s (?:the|an?|its|your|all|no) \w"
)
_LEAVES_OPEN: Final = re.compile(
    r"\b(?:to|for|of|on|in|by|from|with|as|if|when|where|that|either|both|is|are|was|were|be|not|must|may|shall|can|will"
    r"|should|ha(?:s|ve)|they|it)[*_]{0,2}[:：]\Z|\bthere (?:are|is)\b|\b(?:several|factors|differences)\b"
)
_CARRIES_ON: Final = re.compile(
    r"[,;] (?:but|however|although|though|yet|aber|jedoch|pero|aunque|mais)"
    r"\b,?|[;:] |, (?:and |so )?(?=the |your |our )"
    r"| [—–-] |—| \((?=not? )|，(?:但是?|不过)"
)
_AFTER_COURTESY: Final = re.compile(r", |(?<= for) [^,]{1,40}, (?=\w+ \w+ \w)")
_OPENER: Final = re.compile(
    r"[*_]{0,2}(?:(?:the )?(?:short |final )?answer(?: is|:)[*_]{0,2} [*_]{0,2})?"
    r"(?P<word>yes|no|ja|nein|sí|oui|non|correct|not quite|not exactly)[*_]{0,2}"
    r"(?:[ \x01]*+[.!]?[*_ \x01]*+\Z|(?:[,:;]| ?[—–]| -)[*_]{0,2} ?)"
)
# A document is named by its title, which a source need not repeat.
_ATTRIBUTION: Final = re.compile(
    r"(?:according to|based on|as (?:stated|noted|described) in|per) (?:the|your|our) (?:[\w'-]+ ){0,4}"
    r"(?:agreement|contract|lease|policy|handbook|manual|guide|report|memo|e-?mail|documents?|documentation|sources?"
    r"|information)(?: provided)?[ \x01]*+, "
)
_QUESTION_MARKS: Final = "?？؟"
_DRESSING: Final = " \t\r\n*_)\x01"
_MAX_LABEL_WORDS: Final = 4
_MAX_READ: Final = 1000  # a longer sentence is a claim, whatever else it is


@final
@mypyc_attr(acyclic=True)
class Purport:
    """Ranges of a sentence, which may be empty: its claim, and what it says that the sources lack."""

    def __init__(self, claim_start: int, claim_end: int) -> None:
        self.claim_start = claim_start
        self.claim_end = claim_end
        self.lack_start = 0
        self.lack_end = 0
        self.paper = ""  # the document that is said to lack it
        self.reply = ""  # the "yes" or "no" that it opens with


def purport_of(written: str, content_words: int) -> Purport:
    sentence = written.rstrip(_DRESSING)
    lowered = sentence.lower()
    opener = _OPENER.match(lowered, 0, _MAX_READ)
    start = 0 if opener is None else opener.end()
    purport = _purport_after(sentence, lowered.replace("’", "'"), len(written), content_words, start)
    purport.reply = "" if opener is None else opener["word"]
    return purport


def _purport_after(sentence: str, lowered: str, length: int, content_words: int, start: int) -> Purport:
    if not sentence or sentence[-1] in _QUESTION_MARKS:
        return Purport(0, 0)
    if len(lowered) != len(sentence) or len(sentence) > _MAX_READ:
        return Purport(0, length)
    if start == len(lowered):
        return Purport(0, 0)
    attribution = _ATTRIBUTION.match(lowered, start) if lowered[start] in "abp" else None
    start = start if attribution is None else attribution.end()
    if sentence[-1] in ":：" and _is_lead_in(lowered, content_words):
        return Purport(0, 0)
    polite = courtesy_end(lowered, start)
    if polite:
        rest = _AFTER_COURTESY.match(lowered, polite) or _CARRIES_ON.search(lowered, polite)
        if rest is None or courtesy_end(lowered, rest.end()):
            return Purport(0, 0)
        start = rest.end()
    refusal = find_refusal(lowered[start:])
    return Purport(start, length) if refusal is None else _around(refusal, lowered, start)


def _around(refusal: Refusal, sentence: str, start: int) -> Purport:
    """ "I could not find the fee, but the term is two years" claims what follows the "but"."""
    low, high = start + refusal.start, start + refusal.end
    before = list(_CARRIES_ON.finditer(sentence, start, low + len("your ")))
    before = [edge for edge in before if edge.end() <= low + 1]
    after = _CARRIES_ON.search(sentence, high)
    purport = Purport(0, 0)
    if after is not None and _asserts(sentence[after.end() :]):
        purport = Purport(after.end(), len(sentence))
    elif before and _asserts(sentence[start : before[0].start()]) and _is_clause(sentence, start, before[0]):
        purport = Purport(start, before[0].start())
    purport.lack_start = (before[-1].end() if before else start) if refusal.looks_back else low
    if refusal.looks_back or refusal.looks_ahead:
        purport.lack_end = (
            (len(sentence) if after is None else after.start()) if refusal.looks_ahead else high
        )
    purport.paper = refusal.paper
    return purport


def _is_clause(sentence: str, start: int, edge: re.Match[str]) -> bool:
    """Unlike the "As for pets" before ", the sources do not say"."""
    return edge[0] not in (", ", ": ") or is_statement(sentence[start : edge.start()])


def _asserts(clause: str) -> bool:
    return not courtesy_end(clause, 0) and find_refusal(clause.lstrip()) is None


def _is_lead_in(sentence: str, content_words: int) -> bool:
    """Whether a sentence that ends in a colon only announces what follows."""
    presents = _PRESENTS.search(sentence)
    if _AMOUNT.search(sentence):
        return presents is not None and presents[0] in ("here", "summary")
    if presents is not None:
        return True
    is_whole = (is_statement(sentence) or _HAS_AN_OBJECT.search(sentence)) and not _LEAVES_OPEN.search(
        sentence
    )
    return not is_whole and (content_words <= _MAX_LABEL_WORDS or _CITES.search(sentence) is not None)
