"""Tells words that only name something, as headings and references do, from words that state something."""

import re
from typing import Final

from pincite.core.answer.directory import FILE_ENDING

_VERB: Final = re.compile(
    r"\b(?:is|are|was|were|has|have|had|must|shall|will|may|can|cannot|do|does|did|\w{2,6}n['’]t"
    r"|ist|sind|muss|darf|beträgt|es|son|debe|est|sont|doit)\b"
)
_OPENS_A_TOPIC: Final = re.compile(
    r"[\W\d_]{0,12}(?:what|how|why|when|where|who|which|if|things|here|was|wie|qué|cómo|ce qu)", re.I
)
_AMOUNT: Final = re.compile(r"[$€£¥]\s?\d|\d\s?(?:[%€]|(?:percent|days?|weeks?|months?|years?|hours?)\b)")
# "Tenant pays repairs", "Court dismissed the appeal"
_INFLECTED_VERB: Final = re.compile(
    r"\w (?!(?:vs|versus|as|its|this)\b)[a-z]{2,20}(?:[^s\W]s|ed) (?!(?:and|or|of|for|in|on)\b)\w"
)
_LINK_OR_FILE: Final = re.compile(rf"https?://|{FILE_ENDING}\b")
_WORD: Final = re.compile(r"[^\W\d_]{4,}")
_MAX_HEADING_WORDS: Final = 6
_MAX_READ: Final = 300


def is_statement(words: str) -> bool:
    """Whether the words surely have a verb of their own, unlike "What you must know"."""
    return _VERB.search(words, 0, _MAX_READ) is not None and _OPENS_A_TOPIC.match(words) is None


def is_heading(words: str) -> bool:
    return len(words.split()) <= _MAX_HEADING_WORDS and not _may_state(words)


def is_reference(words: str) -> bool:
    """Whether what follows a line's opening marker names a source."""
    words = words[:_MAX_READ]
    if _may_state(words) and not _is_capitalised(words):
        return False
    return words[-1] not in ".!。" or _is_capitalised(words) or _LINK_OR_FILE.search(words) is not None


def _may_state(words: str) -> bool:
    has_verb = _INFLECTED_VERB.search(words) is not None and _OPENS_A_TOPIC.match(words) is None
    return has_verb or is_statement(words) or _AMOUNT.search(words) is not None


def _is_capitalised(words: str) -> bool:
    capitals = [word[0].isupper() for word in _WORD.findall(words)]
    return sum(capitals) > 1 and 3 * sum(capitals) >= 2 * len(capitals) and not is_statement(words)
