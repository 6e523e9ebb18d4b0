"""Chooses which passages to cite, and where their evidence and highlights start and end."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.base.options import Options
from pincite.core.base.terms import REST_OF_WORD
from pincite.core.compare.difference import Comparison
from pincite.core.judge.checker import Checker
from pincite.core.judge.judgement import Judgement
from pincite.core.pairing.finder import NO_HINTS
from pincite.core.pairing.match import Match
from pincite.core.pairing.origin import lies_in, position_of, sentence_edges
from pincite.core.search.alignment import UNPAIRED
from pincite.core.text import traits
from pincite.core.text.negation import ends_negated

_RUNNER_UP: Final = 0.75  # of the best score, for a passage that adds no words to the best one
_MAX_LEAD_DISTANCE: Final = 2000
_NEAR_IDENTICAL: Final = 0.9


def choose_citations(
    checker: Checker, judgements: list[Judgement], cited: tuple[int, ...], limit: i64
) -> list[Match]:
    """What decided the finding or else the best passage, those that complete it, then other good ones."""
    corpus, options = checker.corpus, checker.options
    leading = [match for judgement in judgements for match in _leading(checker, judgement, cited)]
    others = [match for judgement in judgements for match in _others(judgement, options)]
    chosen: list[Match] = []
    documents: list[str] = []
    for match in leading + others:
        document = corpus.ids[position_of(match, corpus)]
        has_room = len(chosen) < limit and sum(each == document for each in documents) < options.per_source
        if has_room and not _repeats(match, document, chosen, documents):
            place = len(chosen)
            while place > 1 and chosen[place - 1].score < match.score:
                place -= 1
            chosen.insert(place, match)
            documents.insert(place, document)
    return chosen


def _leading(checker: Checker, judgement: Judgement, cited: tuple[int, ...]) -> list[Match]:
    survey = judgement.survey
    if judgement.proof or judgement.refutations or judgement.is_misplaced():
        return [_around(checker, judgement, sentence) for sentence in _deciding(checker, judgement, cited)]
    for match in survey.ranked:
        if lies_in(checker.corpus, checker.index, match.first_sentence, cited):
            return [match]
    return survey.ranked[:1]


def _deciding(checker: Checker, judgement: Judgement, cited: tuple[int, ...]) -> list[int]:
    """The sentences that decided the finding."""
    deciding: list[Comparison] = []
    if judgement.proof:
        deciding = [_preferred(checker, trial.proofs, cited) for trial in judgement.trials if trial.proofs]
    if judgement.refutations:
        deciding.append(_preferred(checker, judgement.refutations, cited))
    if judgement.proof and judgement.dissent is not None:
        deciding.append(judgement.dissent)
    sentences, objection = [int(each.match.first_sentence) for each in deciding], judgement.lookup.objection
    if objection is not None and judgement.is_misplaced():
        sentences.append(checker.index.sentence_at(objection.source_first))
    return sentences


def _preferred(checker: Checker, comparisons: list[Comparison], cited: tuple[int, ...]) -> Comparison:
    for comparison in comparisons:
        if lies_in(checker.corpus, checker.index, comparison.match.first_sentence, cited):
            return comparison
    return comparisons[0]


def _around(checker: Checker, judgement: Judgement, sentence: int) -> Match:
    """The best passage that has this sentence. It may have a neighbour too, where that holds more of the claim."""
    for match in judgement.survey.ranked:
        if match.first_sentence <= sentence <= match.last_sentence:
            return match
    return checker.finder.passage(judgement.survey, sentence, sentence, NO_HINTS)


def _others(judgement: Judgement, options: Options) -> list[Match]:
    support, ranked = judgement.survey.support, judgement.survey.ranked
    offers = ranked[:1]
    for at in range(1, len(support)):
        if _adds_a_part(support[at], ranked[0], options):
            offers.append(support[at])
    for at in range(1, len(ranked)):
        if ranked[at].score >= _RUNNER_UP * ranked[0].score:
            offers.append(ranked[at])
    # A passage with another figure is shown only where that is the verdict.
    return [match for match in offers if not match.rivalries] if judgement.proof else offers


def _adds_a_part(match: Match, best: Match, options: Options) -> bool:
    enough = (
        bits.count(match.covered) >= options.min_matches and match.answer_coverage >= options.min_coverage
    )
    return enough and bits.count(match.covered & ~best.covered) >= 2


def _repeats(match: Match, document: str, chosen: list[Match], documents: list[str]) -> bool:
    """Whether a chosen passage overlaps this one, or says nearly the same in the same document."""
    for number, other in enumerate(chosen):
        if other.overlaps(match) or (documents[number] == document and _are_near_identical(match, other)):
            return True
    return False


def _are_near_identical(one: Match, other: Match) -> bool:
    shortest = min(len(one.source.terms), len(other.source.terms))
    head: i64 = 0
    while head < shortest and one.source.terms[head] == other.source.terms[head]:
        head += 1
    tail: i64 = 0
    while (
        head + tail < shortest
        and one.source.terms[len(one.source.terms) - 1 - tail]
        == other.source.terms[len(other.source.terms) - 1 - tail]
    ):
        tail += 1
    return float(head + tail) >= _NEAR_IDENTICAL * float(max(len(one.source.terms), len(other.source.terms)))


def evidence_edges(match: Match) -> tuple[i64, i64]:
    """The passage's whole sentences, from the "shall not:" above them if there is one."""
    start, end = sentence_edges(match)
    index = match.index
    lead = index.lead_of(match.first_sentence)
    if lead != NONE and ends_negated(index.traits, i64(index.firsts[lead]), i64(index.firsts[lead + 1])):
        lead_start = i64(index.text_at(lead).starts[index.local_sentence(lead)])
        if start - lead_start <= _MAX_LEAD_DISTANCE:
            start = lead_start
    return start, end


def highlight_edges(match: Match, multi_span: bool) -> vec[i64]:
    """The start and end of each run of paired tokens that has a content word, in turn."""
    edges = vec[i64]()
    partners = match.partners
    token: i64 = 0
    while token < len(partners):
        if partners[token] == UNPAIRED:
            token += 1
            continue
        last = _run_end(match, token)
        if _has_content(match, token, last):
            if multi_span or len(edges) == 0:
                edges = append(append(edges, i64(match.source.starts[token])), match.char_end(last))
            else:
                edges[1] = match.char_end(last)
        token = last + 1
    return edges


def _run_end(match: Match, token: i64) -> i64:
    """A run goes on over one unpaired function word, so that a "not" in it stays in view."""
    partners = match.partners
    while token + 1 < len(partners):
        if partners[token + 1] != UNPAIRED or match.source.terms[token + 1] == REST_OF_WORD:
            token += 1
        elif (
            token + 2 < len(partners)
            and partners[token + 2] != UNPAIRED
            and match.source.traits[token + 1] & traits.FUNCTION
        ):
            token += 2
        else:
            break
    return token


def _has_content(match: Match, first: i64, last: i64) -> bool:
    for token in range(first, last + 1):
        if traits.is_content(i64(match.source.traits[token])):
            return True
    return False
