"""Finds where a sentence says that the writer or the sources cannot answer, and what it says is lacking."""

import re
from typing import Final, final

from pincite.core.text.word_list import WordList

_SUPPLIED: Final = r"""(?: provided | supplied | given | retrieved | available | attached | shared | uploaded | cited
    | above | search | reviewed | source )"""
_ARTICLE: Final = r"""(?: the | these | those | this | your | my | both | all\ the | any\ of\ the | other
    | the\ other )"""
_COUNT: Final = r"(?: (?: two | three | four | five | other | remaining ) \ )?"
_TRAILER: Final = rf"""(?: \ {_SUPPLIED} | (?: \ that )? \ (?: you | i ) (?: 've | \ have | \ was )? \ \w+
    | \ at\ hand )?
    (?: \ to\ me | \ here )? (?: \ ?\x01++ | \ \d{{1,3}} (?: (?: , | ,?\ and ) \ \d{{1,3}} ){{0,9}} )?"""
# These always mean what was retrieved. The second kind may as well be things in the world, unless "provided".
_RETRIEVED: Final = r"""(?: passages? | sources? | documents? | documentation | context | texts? | articles?
    | excerpts?
    | extracts? | snippets? | knowledge\ base )"""
_AMBIGUOUS: Final = r"""(?: materials? | results | files? | records | data | information | content | sections
    | clauses )"""
_SOURCES: Final = rf"""(?: (?: {_ARTICLE}\ | \A[\W_]{{0,4}} | (?<=,\ ) ) {_COUNT}
    (?: {_SUPPLIED}\ ){{0,2}} {_RETRIEVED}
    | (?: {_ARTICLE}\ )? (?: (?: {_SUPPLIED}\ ){{1,2}} {_AMBIGUOUS} | {_AMBIGUOUS}\ {_SUPPLIED} )
    | passages? ) \b {_TRAILER}"""
_PAPER_NOUN: Final = r"""(?: agreement | contract | lease | policy | handbook | manual | guide | report | memo
    | e-?mail | letter | filing | opinion | judgment | transcript | nda | msa | dpa | terms | materials
    | records | files? | minutes | notes | faq )"""
_PAPER: Final = rf"{_ARTICLE}\ (?: [\w-]+\ ){{0,2}}? (?P<paper> {_PAPER_NOUN} ) \b {_TRAILER}"
_DO_NOT: Final = r"""(?: \ also | \ \w+ly )? \ (?: (?: do(?:es)? | did ) (?: \ not | n't ) | fails?\ to | never )
    \ (?: (?: appear | seem ) \ to\ )? (?: \w+ly\ )?"""
_TELL: Final = r"""(?: mention | specif | say | state | address | discuss | indicat | explain | describ | answer
    | detail
    | clarif | defin | identif | tell | refer | talk | touch | speak | set\ out | spell ) \w{0,5} \b"""
_HOLD: Final = (
    r"(?: provid | contain | includ | cover | giv | offer | have | has | list | show | nam ) \w{0,3} \b"
)
_NEWS: Final = r"""(?: [\w,]+\ ){0,3}? (?: information | details? | mention | answer | references? | guidance
    | indication
    | instructions | anything | specifics ) \b"""
_SAYS_NOTHING: Final = rf"""(?: {_DO_NOT} (?: {_TELL} | {_HOLD}\ {_NEWS} ) | \ (?: is | are | remains? ) \ silent
    | \ {_TELL}\ (?: nothing | no | neither ) \b | \ (?: (?: {_HOLD} | makes? ) \ no | lacks? ) \ {_NEWS} )"""
_CANNOT: Final = r"""(?: \ am | 'm | \ was | \ are | 're | \ were )? (?: \ afraid\ i )? \ (?: \w+ly\ )?
    (?: (?: do | did | could | can | have ) (?: \ not | n't ) | cannot | can't | not
        | (?: unable | not\ able | (?: wasn't | weren't | haven't\ been ) \ able ) \ to ) \ (?: \w+ly\ )?"""
_IN_SOURCES: Final = rf"(?: in | by | within | from | among | on | with ) \ (?: {_SOURCES} )"
_ABOUT_WHAT_FOLLOWS: Final = re.compile(
    rf"""
    (?: \b (?= \w ) | \A ) (?:  # one test turns away the places inside and between words
    \b i {_CANNOT} (?: know | find | found | answer | sure | certain | determine | say | tell | confirm | verify
        | locate
        | see | help | assist | (?: have | provide | give | offer ) \ (?: [\w,]+\ ){{0,4}}
        (?: information | answer | response | details | context | access | data | instructions | advice ) ) \b
    | \b we {_CANNOT} (?: (?: find | have ) \ {_NEWS} | answer | \w+ (?= .{{0,120}}? \ {_IN_SOURCES} ) )
    | \b i\ (?: found | see | have | could\ find | can\ find ) \ (?: no | nothing ) \b
    | \b (?: none\ of | neither\ of | nothing\ in | nowhere\ in ) \ {_SOURCES}
        (?: \ \w+ly )? \ (?: {_TELL} | {_HOLD} )
    | \b (?: no | neither ) \ (?: passage | source | document ) \ {_TELL}
    | {_SOURCES} (?: {_SAYS_NOTHING} | {_DO_NOT} {_HOLD} | \ {_HOLD}\ (?: nothing | no ) \b )
    | {_PAPER} {_SAYS_NOTHING}
    | (?: \A\W{{0,4}} unable | \b (?: unable | not\ possible | impossible )
        (?= \ to\ (?: answer | provide\ an?\ (?: \w+\ )? answer ) ) ) \ to\ \w+
    | \b (?: not\ possible | impossible | unclear | not\ clear | no\ way ) (?: \ to\ \w+ )?
        (?= .{{0,160}}? \ {_IN_SOURCES} )
    | (?: \b there (?: 's | \ is | \ was | \ are ) \ | \A\W{{0,4}} | (?<=,\ ) )
        (?: no | not\ enough | insufficient ) \ (?: \w+\ )?
        (?: mention | information (?= (?: \ is | \ was )? (?: \ provided | \ given | \ available | \ found )?
                (?: \ (?: about | on | regarding | to\ (?: answer | determine | say | tell ) ) \b | \W*\Z ) )
            | (?: information | details? | references? | answer | indication ) (?= .{{0,120}}? \ {_IN_SOURCES} ) )
    | \b i\ (?: looked | searched | checked | read ) \b .{{0,80}}? \ (?: found\ no(?:thing)?
        | could(?: \ not | n't ) \ find ) \b
    | \b something\ {_SOURCES}\ (?: {_TELL} | {_HOLD} ) | \b (?: outside | beyond ) \ the\ scope\ of\ {_SOURCES}
    | \b there (?: 's | \ is ) \ nothing (?= .{{0,120}}? \ {_IN_SOURCES} )
    )""",
    re.VERBOSE,
)
_ABOUT_WHAT_PRECEDES: Final = re.compile(
    rf"""(?: \b not | n't | \b cannot\ be ) \ (?: \w+ly\ )? (?: be\ )?
        (?: mentioned | specified | stated | provided | given
        | found | covered | addressed | discussed | available | included | listed | answered | determined | appear )
        (?: \ anywhere | \ based )? \ {_IN_SOURCES}""",
    re.VERBOSE,
)
_ENGLISH_HINTS: Final = WordList(
    """no not none nothing nowhere cannot never neither unable fail fails lack lacks outside beyond insufficient
    impossible silent unclear"""
)
# Every English refusal has one of these too. Few negated claims do, which spares them the long patterns.
_NOUNS: Final = re.findall(r"\b[a-z]{3,12}\b", f"{_RETRIEVED} {_AMBIGUOUS} {_PAPER_NOUN}")
_SINGULARS: Final = [each.removesuffix("s") for each in _NOUNS]
_SUBJECT_HINTS: Final = WordList(
    " ".join(["i we unable possible impossible mention email", *_NOUNS, *_SINGULARS])
)

# Word order is freer in these languages, so each pattern asks only that its parts be in one sentence.
_PAPERS: Final = r"""\b (?: dokument(?:e|en|ation)? | quellen? | unterlagen | kontext | texte?[ns]? | vertrag |
    (?: vorliegenden
    | bereitgestellten ) \ \w+ | document[oi]?s? | documentación | fuentes? | fontes? | context[oe] | textos?
        | contrato?
    | pasajes? | sources? | extraits? | passages? | \w+\ (?: proporcionad | fourni | facilitad ) \w* ) \b"""
_TOLD: Final = r"""\b (?: erwähn | genannt | nenn | angegeben | angaben? \b | informationen | hinweis | aussage
    | hervor
    | entnehmen | nichts | menciona | especifica | indica[n ] | dicen?\b | informaci | informaç | informazion | detall
    | aborda | mentionn | précis | indiqu | informations? \b | rien
        | permet(?:tent)?\ pas\ de\ (?: répondre | savoir ) )"""
_IN_OTHER_LANGUAGES: Final = re.compile(
    rf"""
    \A (?= .{{0,300}}? {_PAPERS} ) (?= .{{0,300}}? {_TOLD} )
    | \b ich\ (?: \w+\ ){{0,8}}? (?: keine\ (?: \w+\ )? (?: informationen | angaben | antwort ) | nichts
        | nicht\ (?: beantworten | finden | sagen ) ) | \b wei(?:ß|ss)\ (?: ich\ | es\ )? nicht
    | \b (?: kann | konnte | habe | finde ) \ ich\ (?: \w+\ ){{0,8}}? (?: keine | nicht )
    | \b liegen\ (?: \w+\ ){{0,3}}? keine\ (?: informationen | angaben )
    | \b no\ (?: lo\ sé | sé | puedo | pude | tengo | dispongo | encuentro | encontré | he\ (?: encontrado | podido )
        | hay\ (?: suficiente\ )? información ) \b
    | \b je\ (?: ne\ (?: sais | peux | trouve | dispose | suis\ pas\ en\ mesure )
        | n'ai\ (?: pas | trouvé | aucune ) )
    | \b não\ (?: sei | encontrei | tenho ) | \b non\ (?: lo\ so | ho\ trovato )
    """,
    re.VERBOSE,
)
_OTHER_HINT: Final = re.compile(r"\b(?:nichts?|keine\w{0,4}|ne|n(?=')|aucune?|ningun[oa]|não|non(?= ))\b"
                                r"|\bno (?:se|sé|lo|hay|he|\w+(?:an?|en?|o|é))\b")  # fmt: skip
_IN_OTHER_SCRIPTS: Final = re.compile(
    r"(?:资料|資料|文档|文檔|上下文|来源|文中|材料中).{0,12}(?:没有|沒有|未|并未|不包含).{0,30}(?:信息|資訊|提及|提到|说明|内容|答案)"
    r"|[无無]法回答|我不知道|(?:没有|未)找到相关|(?:情報|記載)[はが].{0,6}(?:ありません|見つかりません|いません)"
    r"|お答えできません|정보[가는를] (?:없|찾을 수 없)|답변할 수 없|нет информации|не могу ответить"
)
_OTHER_NEGATIONS: Final = WordList(
    "nicht nichts keine keinen keiner keinem keines keinerlei ne n aucun aucune ninguno ninguna non no"
)
_ENGLISH_WORDS: Final = WordList("the is are of and to with that")


@final
class Refusal:
    """`start:end` refuses. What is lacking stands after it, before it, or on either side."""

    def __init__(self, start: int, end: int, looks_back: bool, looks_ahead: bool) -> None:
        self.start = start
        self.end = end
        self.looks_back = looks_back
        self.looks_ahead = looks_ahead
        self.paper = ""  # "lease", if it speaks of one document, whose chunks may never name it


def find_refusal(sentence: str) -> Refusal | None:
    """The sentence is in lower case."""
    if (_ENGLISH_HINTS.occur_in(sentence) or "n't" in sentence) and _names_a_subject(sentence):
        found = _ABOUT_WHAT_FOLLOWS.search(sentence)
        if found is not None:
            refusal = Refusal(found.start(), found.end(), False, True)
            refusal.paper = found["paper"] or ""
            return refusal
        found = _ABOUT_WHAT_PRECEDES.search(sentence)
        if found is not None:
            return Refusal(found.start(), found.end(), True, False)
    if _ENGLISH_WORDS.occur_in(sentence) or (sentence.isascii() and not _OTHER_NEGATIONS.occur_in(sentence)):
        return None
    negation = _OTHER_HINT.search(sentence)
    if negation is not None and _IN_OTHER_LANGUAGES.search(sentence):
        return Refusal(negation.start(), negation.end(), True, True)
    found = None if sentence.isascii() else _IN_OTHER_SCRIPTS.search(sentence)
    return None if found is None else Refusal(found.start(), found.end(), False, False)


def _names_a_subject(sentence: str) -> bool:
    return _SUBJECT_HINTS.occur_in(sentence) or "documentation" in sentence  # too long for the list
