"""Chooses which passages to cite, and where their evidence and highlights start and end."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.base.options import Options
from pincite.core.base.terms import REST_OF_WORD
from pincite.core.conflicts.polarity import is_under_negated_lead
from pincite.core.judge.judgement import Judgement
from pincite.core.pairing.match import Match
from pincite.core.pairing.origin import position_of, sentence_edges
from pincite.core.search.alignment import UNPAIRED
from pincite.core.search.corpus import Corpus
from pincite.core.text import traits

_RUNNER_UP: Final = 0.75  # of the best score, for a passage that adds no words to the best one
_MAX_LEAD_DISTANCE: Final = 2000
_NEAR_IDENTICAL: Final = 0.9


def choose_citations(
    judgements: list[Judgement], corpus: Corpus, options: Options, limit: i64
) -> list[Match]:
    """The best passage, those that complete it, then other good ones; best first."""
    chosen: list[Match] = []
    documents: list[str] = []
    for match in _offers(judgements, options):
        if len(chosen) == limit:
            break
        document = corpus.sources[position_of(match, corpus)].id
        if documents.count(document) < options.per_source and not _repeats(
            match, document, chosen, documents
        ):
            place = len(chosen)
            while place > 0 and chosen[place - 1].score < match.score:
                place -= 1
            chosen.insert(place, match)
            documents.insert(place, document)
    return chosen


def _offers(judgements: list[Judgement], options: Options) -> list[Match]:
    offers = [judgement.survey.ranked[0] for judgement in judgements if judgement.survey.ranked]
    for judgement in judgements:
        survey = judgement.survey
        if not survey.ranked:
            continue
        if judgement.counter_evidence is not None:
            offers.append(judgement.counter_evidence)
        # A passage that contradicts a claim is shown only where that is the verdict.
        for match in survey.support[1:]:
            if not match.is_contradicted() and _adds_a_part(match, survey.ranked[0], options):
                offers.append(match)
        for match in survey.ranked[1:]:
            if match.score >= _RUNNER_UP * survey.ranked[0].score and (
                judgement.has_conflict() or not match.is_contradicted()
            ):
                offers.append(match)
    return offers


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
    shortest = min(len(one.terms), len(other.terms))
    head: i64 = 0
    while head < shortest and one.terms[head] == other.terms[head]:
        head += 1
    tail: i64 = 0
    while (
        head + tail < shortest
        and one.terms[len(one.terms) - 1 - tail] == other.terms[len(other.terms) - 1 - tail]
    ):
        tail += 1
    return float(head + tail) >= _NEAR_IDENTICAL * float(max(len(one.terms), len(other.terms)))


def evidence_edges(match: Match) -> tuple[i64, i64]:
    """The passage's whole sentences, from the "shall not:" above them if there is one."""
    start, end = sentence_edges(match)
    index = match.index
    lead = index.lead_of(match.first_sentence)
    if lead != NONE and is_under_negated_lead(match, match.first_sentence):
        lead_start = i64(match.text().starts[index.local_sentence(lead)])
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
                edges = append(append(edges, match.char_start(token)), match.char_end(last))
            else:
                edges[1] = match.char_end(last)
        token = last + 1
    return edges


def _run_end(match: Match, token: i64) -> i64:
    """A run goes on over one unpaired function word, so that a "not" in it stays in view."""
    partners = match.partners
    while token + 1 < len(partners):
        if partners[token + 1] != UNPAIRED or match.terms[token + 1] == REST_OF_WORD:
            token += 1
        elif (
            token + 2 < len(partners)
            and partners[token + 2] != UNPAIRED
            and match.traits[token + 1] & traits.FUNCTION
        ):
            token += 2
        else:
            break
    return token


def _has_content(match: Match, first: i64, last: i64) -> bool:
    for token in range(first, last + 1):
        if traits.is_content(i64(match.traits[token])):
            return True
    return False
