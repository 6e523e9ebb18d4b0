"""Tells sentences that assert nothing about the world from those that do. The patterns are English only."""

import re
from typing import Final

_SOURCES: Final = r"""(?: passages? | sources? | documents? | documentation | context | texts? | articles? | information
    | excerpts? | materials? | results )"""
_TELL: Final = r"""(?: mention | provid | contain | specif | includ | say | state | address | cover | discuss | give
    | offer | indicat | explain | describ | have | answer | list | detail )"""
_REFUSAL: Final = re.compile(
    rf"""
    \b (?: i | we ) (?: \ am | 'm | \ was | \ are | 're )? \ (?: \w+ly\ )?
        (?: do\ not | don't | did\ not | didn't | cannot | can't | can\ not | could\ not | couldn't
            | (?: unable | not\ able | wasn't\ able ) \ to | not ) \ (?: \w+ly\ )?
        (?: know | find | answer | sure | certain | determine | say | tell | confirm | verify | locate | see | help
            | assist | (?: have | provide | give ) \ (?: [\w,]+\ ){{0,4}}
            (?: information | answer | response | details | context | access | data | instructions | advice ) )
    | \b {_SOURCES} (?: \ \w+ ){{0,3}}? \ (?: do(?:es)?\ not | do(?:es)?n't | did\ not | didn't | fails?\ to )
        \ (?: \w+ly\ )? {_TELL}
    | \b (?: none | neither ) \ of\ the\ (?: \w+\ ){{0,2}} {_SOURCES} (?: \ \w+ ){{0,2}}? \ {_TELL}
    | \b (?: unable | not\ possible | impossible ) \ to
        \ (?: answer | determine | provide\ (?:an?|the)\ (?: \w+\ )? answer )
    | \b (?: no | not\ enough | insufficient ) \ (?: \w+\ )? (?: information | mention | details? ) (?: \ is | \ was )?
        \ (?: about | on | regarding | of | in | to | provided | given | available | found ) \b
    | \b not\ (?: \w+ly\ )? (?: mentioned | specified | stated | provided | given | found | covered | addressed
        | available ) \ (?: in | by | within ) \ (?: any\ of\ )? (?: the | these ) \ (?: \w+\ ){{0,2}}
        (?: passages? | sources | documents | context | excerpts? )
    """,
    re.VERBOSE,
)
_REFUSAL_HINT: Final = ("no", "n't", "unable", "neither", "fail", "insufficient", "impossible")
_COURTESY: Final = re.compile(
    r"""
    [\W_]{0,4} (?: (?: sure | certainly | of\ course | okay | ok | yes | hello | hi | hey )
        (?: \ there | \ thing )? [,!.]? \ )?
    (?: (?: that's\ | that\ is\ | what\ )? (?: an?\ )? (?: great | good | excellent | interesting ) \ question
    | (?: i\ )? hope\ (?: this | that | it | these | you )
    | (?: please\ )? (?: let\ (?:me|us)\ know | feel\ free | (?: don't | do\ not ) \ hesitate )
    | if\ you\ (?: have | need | would\ like | want ) \ (?: any\ )?
        (?: more | other | further | additional | anything | questions ) (?: \ \w+ ){0,5}
        ,\ (?: please\ )? (?: let | feel | just | don't | do\ not | i ) \b
    | (?: i (?: 'm | \ am | 'd\ be | \ would\ be ) \ )? (?: happy | glad ) \ to\ (?: help | assist )
    | i\ can\ (?: \w+ly\ )? help | thanks? (?: \ you )? \ for | you (?: 're | \ are ) \ welcome
    | (?: good | great | bad ) \ news
    | good\ (?: morning | afternoon | evening | luck ) | have\ a\ (?: great | nice | good ) | (?:best|kind)\ regards
    | (?: of\ course | no\ problem | absolutely | i (?: 'm | \ am ) \ sorry | i\ apologi[sz]e ) (?= \ for | \W*\Z )
    | let\ me\ (?: check | look | explain | summari[sz]e )
    | here (?: 's | \ is | \ are ) \ (?: what | how | an?\ (?: \w+\ )? (?: summary | overview | answer | list )
        | the\ (?: \w+\ )? (?: summary | answer | steps | details ) )
    )
    """,
    re.VERBOSE,
)
_PRESENTS: Final = re.compile(
    r"\b(?:here|below|follow(?:s|ing)?|steps|ways|based on|according to|summary|such as|includ(?:e|es|ing))\b"
)
_CARRIES_ON: Final = re.compile(
    r"[,;] (?:but|however|although|though|yet)\b,?|[;:] |, (?:and |so )?(?=the |your |our )| [—–-] |—"
)
_AFTER_COURTESY: Final = re.compile(r", |(?<= for) [^,]{1,40}, (?=\w+ \w+ \w)")
# A document is named by its title, which a source need not repeat.
_ATTRIBUTION: Final = re.compile(
    r"(?:according to|based on|as (?:stated|noted|described) in|per) (?:the|your|our) (?:[\w'-]+ ){0,4}"
    r"(?:agreement|contract|lease|policy|handbook|manual|guide|report|memo|e-?mail|documents?|documentation|sources?"
    r"|information)(?: provided)?[ \x01]*+, "
)
_QUESTION_MARKS: Final = "?？؟"
_DRESSING: Final = " \t\r\n*_)\x01"
_MAX_LABEL_WORDS: Final = 4


def claim_range(text: str, start: int, end: int, content_words: int, has_figure: bool) -> tuple[int, int]:
    """The part of a sentence that is a claim; it is empty if the sentence makes none."""
    sentence = text[start:end].rstrip(_DRESSING)
    if content_words == 0 or sentence[-1] in _QUESTION_MARKS:
        return start, start
    lowered = sentence.lower().replace("’", "'")
    if len(lowered) != len(sentence):
        return start, end
    if sentence[-1] in ":：" and _is_lead_in(lowered, content_words, has_figure):
        return start, start
    found = _COURTESY.match(lowered) or _find_refusal(lowered)
    if found is None:
        attribution = _ATTRIBUTION.match(lowered)
        return (start if attribution is None else start + attribution.end()), end
    # "I could not find the fee, but the term is two years" claims what follows the "but".
    rest = _AFTER_COURTESY.match(lowered, found.end()) or _CARRIES_ON.search(lowered, found.end())
    if (
        rest is not None
        and _COURTESY.match(lowered, rest.end()) is None
        and _find_refusal(lowered[rest.end() :]) is None
    ):
        return start + rest.end(), end
    before = _CARRIES_ON.search(lowered, 0, found.start())
    if before is not None and _COURTESY.match(lowered[: before.start()]) is None:
        return start, start + before.start()
    return start, start


def _find_refusal(sentence: str) -> re.Match[str] | None:
    for hint in _REFUSAL_HINT:
        if hint in sentence:
            return _REFUSAL.search(sentence)
    return None


def _is_lead_in(sentence: str, content_words: int, has_figure: bool) -> bool:
    if has_figure:
        return "here" in sentence or "summary" in sentence or content_words <= 2
    return content_words <= _MAX_LABEL_WORDS or _PRESENTS.search(sentence) is not None
