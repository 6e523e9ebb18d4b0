"""Greetings, offers of help, disclaimers and advice to ask someone else: words about the talk, not the world."""

import re
from typing import Final

_ADVISER: Final = r"""(?: lawyer | attorney | counsel | solicitor | advis[eo]r | accountant | professional | doctor
    | physician | pharmacist | provider | expert | specialist | legal\ (?: advice | team ) | hr | original
    | full\ (?: text | agreement | contract | document | policy ) ) s? \b"""
_COURTESY: Final = re.compile(
    rf"""
    [\W_]{{0,4}} (?: (?: sure | certainly | of\ course | okay | ok | yes | hello | hi | hey | however | as\ always
        | (?: please\ )? (?: note | remember | keep\ in\ mind ) (?: \ that )? | disclaimer | important )
        (?: \ there | \ thing )? [*_]{{0,2}} [,!.:]? [*_]{{0,2}} \ )?
    (?: (?: that's\ | that\ is\ | what\ )? (?: an?\ )? (?: great | good | excellent | interesting ) \ question
    | (?: i\ )? hope\ (?: this | that | it | these | you )
    | (?: please\ | just\ )? (?: let\ (?:me|us)\ know
        | (?: feel\ free | (?: don't | do\ not ) \ hesitate ) (?= \W*\Z
            | \ to\ (?: ask | reach | contact | let | get | share ) ) )
    | (?: if | should ) \ you (?: 'd\ like | \ have | \ need | \ would\ like | \ want | \ like | \ can | \ share )
        (?: \ [\w']+ ){{0,12}} ,\ (?: please\ )? (?: let | feel | just | don't | do\ not | i ) \b
    | (?: i (?: 'm | \ am | 'd\ be | \ would\ be ) \ )? (?: happy | glad ) \ to\ \w+
    | i\ can\ (?: \w+ly\ | also\ )? (?: help | draft | summari[sz]e | look | walk | explain | put\ together )
    | thanks? (?: \ you )? \ for | you (?: 're | \ are ) \ welcome
    | (?: good | great | bad ) \ news (?! \ \w )
    | good\ (?: morning | afternoon | evening | luck ) | have\ a\ (?: great | nice | good ) | (?:best|kind)\ regards
    | (?: of\ course | no\ problem | absolutely | i (?: 'm | \ am ) \ sorry | i\ apologi[sz]e ) (?= \ for | \W*\Z )
    | (?: (?: first | now | next ) ,?\ )? (?: i'll | i\ will | i\ need\ to | i'm\ going\ to | let\ me | let's )
        \ (?: first\ | now\ | also\ | quickly\ )?
        (?: search | look | check | fetch | query | retrieve | find | read | pull\ up
        | run\ an? | use\ the | call\ the | start\ by ) \b [^;:]{{0,200}}
    | let (?: \ me | 's ) \ (?: check | look | explain | summari[sz]e | break | walk | go\ through | take\ a\ look )
    | here (?: 's | \ is | \ are ) \ (?: what | how | an?\ (?: \w+\ )?
        (?: summary | overview | answer | list | breakdown )
        | the\ (?: \w+\ )? (?: summary | answer | steps | details | breakdown ) )

    | (?: this | the\ above | my\ answer | nothing\ here ) (?: \ (?: answer | response | summary | information
        | overview ) )?
        \ (?: is | does | should | isn't | doesn't ) \b [^.;]{{0,90}}?
        (?: (?: legal | medical | financial | tax | investment | professional ) \ advice
            | (?: information(?:al)? | educational ) \ (?: purposes | only ) ) [^;]{{0,120}}
    | not\ (?: legal | medical | financial ) \ advice
    | i (?: 'm | \ am ) \ (?: not\ an?\ (?: \w+\ )? {_ADVISER} | an\ ai ) [^;]{{0,120}} | as\ an\ ai
        (?: \ \w+ ){{0,2}}
    | (?: for\ [^,]{{1,60}},\ )? (?: please\ | always\ | consider\ | (?<=advice,\ ) | (?<=guidance,\ )
        | you\ (?: may | might ) \ (?: want
        | wish ) \ to\ (?: have\ )?
        | i (?: 'd | \ would )? \ (?: \w+ly\ )? (?: recommend | suggest ) \ (?: that\ )? (?: you\ )? (?: having\ )?
        | it (?: 's | \ is | \ may\ be | \ would\ be ) \ (?: always\ )?
            (?: best\ to | advisable\ to | wise\ to | worth ) \ )
        (?: (?: consult | check | confirm | verif | speak | talk | seek | ask | contact | review
            | refer ) \w*\ (?: \w+\ ){{0,6}}?
            | an?\ | your\ )? {_ADVISER} [^;]{{0,120}}
    | please\ (?: verify | confirm | double-check ) \ (?: this | these | the\ above ) \b [^;]{{0,120}}
    | consult\ (?: with\ )? (?: an? | your ) \ (?: \w+\ ){{0,2}} {_ADVISER} \ for\ [^;]{{0,40}}
        (?: advice | guidance ) [^;]{{0,80}}

    | gerne?\ (?: helfe | geschehen | beantworte | stehe ) | ich\ (?: hoffe | helfe ) (?: ,\ [^,;]{{1,60}} )?
        | vielen\ dank
    | gute\ frage | guten\ (?: tag | morgen ) | (?: hallo | gerne? | natürlich | hola | claro | bonjour
        | bien\ sûr ) (?= \W*\Z )
    | (?: bei | wenn\ sie | falls\ sie | sollten\ sie ) \ (?: \w+\ ){{0,2}} (?: rück )? fragen [^;]{{0,80}}
    | lassen\ sie\ (?: es\ )? mich\ wissen [^;]{{0,80}} | d(?:ie|a)s\ (?: ist | stellt
        | ersetzt ) \ keine\ \w*beratung
    | espero\ (?: que | haber ) | gracias\ por | buena\ pregunta | no\ dudes?\ en | con\ (?: mucho\ )? gusto
        | por\ supuesto (?= \W*\Z )
    | si\ (?: tienes? | necesitas? ) \ (?: más | alguna | otra | cualquier ) \ (?: \w+\ )?
        (?: pregunta | duda | ayuda | informaci ) [^;]{{0,80}}
    | esto\ no\ (?: es | constituye ) \ (?: un\ )? aseso
    | j'espère | merci\ (?: pour | de\ votre ) | (?: bonne | excellente ) \ question | n'hésitez?\ pas | je\ reste\ à
    | si\ vous\ avez\ (?: d'autres | des ) \ questions [^;]{{0,80}}
        | ce(?:ci|la)\ ne\ constitue\ pas\ un\ (?: avis | conseil )
    )
    """,
    re.VERBOSE,
)
# With one of these it says something: "Let us know within 14 days."
_TERMS: Final = re.compile(
    r"[$€£] ?\d|\d ?[%€]|(?:\d|\bwithin \w+) (?:\w+ )?(?:hours?|days?|weeks?|months?|years?)\b"
)
_CLAUSE_END: Final = re.compile(r"[;:]|, | [—–-] |—|\Z")


def courtesy_end(sentence: str, start: int) -> int:
    """Where the courteous words that start here end, or 0. The sentence is in lower case."""
    # Many sentences open with "the", and are spared the long pattern.
    is_plain = sentence[start : start + 4] == "the " and sentence[start + 4 : start + 9] != "above"
    found = None if is_plain else _COURTESY.match(sentence, start)
    if found is None:
        return 0
    clause = _CLAUSE_END.search(sentence, found.end())
    has_terms = clause is not None and _TERMS.search(sentence, start, clause.start()) is not None
    return 0 if has_terms else found.end()
