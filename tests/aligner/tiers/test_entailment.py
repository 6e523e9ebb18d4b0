"""What the reader is asked and what follows, with a stand-in for the model."""

import numpy as np
import pytest

from pincite import CitationConfig, Citer
from pincite.tiers import entailment
from pincite.tiers.reader.model import ReadingModel

CLASSES = ["neutral", "contradiction", "entailment"]
CATS, KILN = "Cats sleep sixteen hours out of twenty-four.", "The kiln cools overnight."


class Scripted:
    """Gives the class of the first (word of the premise, word of the claim, class) that fits, or neutral."""

    def __init__(self):
        self.script, self.calls = [], []

    def logits(self, pairs):
        self.calls.append(pairs)
        found = [
            next((kind for there, here, kind in self.script if there in premise and here in claim), "neutral")
            for premise, claim in pairs
        ]
        return np.array([[9.0 * (kind == each) for each in CLASSES] for kind in found])


@pytest.fixture
def model():
    return Scripted()


@pytest.fixture
def citer(model, monkeypatch):
    monkeypatch.setattr(entailment, "reading_model", lambda _: ReadingModel(model, CLASSES))
    return Citer(CitationConfig(nli=True))


def event(answer, sources=(CATS, KILN)):
    return {"answer_id": "a", "answer": answer, "sources": list(sources)}


def test_a_copy_is_not_read(citer, model):
    (span,) = citer.cite(event(KILN)).spans
    assert (span.status, span.judged_by, model.calls) == ("supported", None, [])


def test_a_claim_in_other_words_is_backed_with_exact_evidence(citer, model):
    model.script = [("Cats", "Felines", "entailment")]
    (span,) = citer.cite(event("Felines doze a great deal.", [KILN, CATS])).spans
    assert (span.status, span.judged_by, span.citations[0].evidence) == ("supported", "reader", CATS)


def test_a_contradiction_shows_its_passage(citer, model):
    model.script = [("kiln", "kiln", "contradiction")]
    (span,) = citer.cite(event("The kiln keeps glowing fiercely overnight.")).spans
    assert (span.status, span.finding, span.citations[0].evidence) == ("unsupported", "contradicted", KILN)


def test_a_marker_is_read_against_its_own_source(citer, model):
    model.script = [("Cats", "doze", "entailment")]
    right, wrong = citer.cite(event("Cats doze sixteen hours [1]. Cats doze for hours [2].")).spans
    assert right.markers[0].verdict == "ok"
    assert (wrong.markers[0].verdict, wrong.markers[0].suggested_index) == ("weak_support", 1)


def test_the_premise_has_the_title_and_only_what_bears_on_the_claim(citer, model):
    filler = " ".join(f"Crate {number} holds spare valves." for number in range(300))
    source = {"id": "d", "title": "Pottery notes", "text": f"{KILN} {filler} Glaze cracks in frost. {filler}"}
    citer.cite(event("According to the passages, the kiln cools slowly and the glaze cracks.", [source]))
    premise, claim = model.calls[0][0]
    assert claim == "The kiln cools slowly and the glaze cracks."
    assert premise.startswith(f"Pottery notes. {KILN}") and "Glaze cracks" in premise and len(premise) < 800


def test_an_item_is_read_with_its_negated_lead(citer, model):
    citer.cite(event("Tenants must not:\n- keep noisy pets", ["Tenants may not have animals."]))
    assert "Tenants must not: keep noisy pets." in [claim for _, claim in model.calls[0]]


def test_answers_are_read_together_and_no_pair_twice(citer, model):
    events = [event("Felines doze."), event("Ovens chill."), event("Felines doze.")]
    assert citer.cite_many(events) == [citer.cite(each) for each in events]
    assert [len(pairs) for pairs in model.calls] == [2]


def test_a_record_is_put_into_words(citer, model):
    citer.cite(event("Guests can leave cars with a valet.", ['{"name": "Inn", "valet_parking": false}']))
    assert "valet parking: no" in model.calls[0][0][0]


def test_a_false_statement_that_the_sources_are_silent_stays_contradicted(citer, model):
    model.script = [("", "", "entailment")]
    (span,) = citer.cite(event("The sources do not mention the kiln.")).spans
    assert (span.finding, span.reasons[0].code) == ("contradicted", "stated_in_sources")


LONG = "Potters load the brick kiln on Mondays, and lazy cats doze near its warm door."


def claims_read(model):
    return [claim for pairs in model.calls for _, claim in pairs]


def test_a_long_claim_that_the_model_cannot_settle_is_read_clause_by_clause(citer, model):
    model.script = [
        ("", LONG, "neutral"),
        ("Potters", "Potters", "entailment"),
        ("Cats", "cats", "entailment"),
    ]
    sources = ["Potters fill the brick kiln each Monday.", "Cats doze by the warm door."]
    (both,) = citer.cite(event(LONG, sources)).spans
    assert claims_read(model)[1:3] == [
        "Potters load the brick kiln on Mondays.",
        "Lazy cats doze near its warm door.",
    ]
    model.script.pop()
    (one,) = citer.cite(event(LONG, [f"{each} Indeed." for each in sources])).spans
    assert both.score > one.score


@pytest.mark.parametrize("kind", ["entailment", "contradiction"])
def test_a_claim_that_is_settled_whole_is_not_taken_apart(citer, model, kind):
    model.script = [("", "", kind)]
    citer.cite(event(LONG, [KILN]))
    assert claims_read(model) == [LONG]


@pytest.mark.parametrize(
    "claim",
    [
        "Potters must not load the brick kiln at night, open its warm door or move hot clay pots.",
        "Potters load the brick kiln on Mondays if the dry clay pots pass a careful check.",
    ],
)
def test_clauses_under_a_negation_or_a_condition_are_not_read_alone(citer, model, claim):
    citer.cite(event(claim, [KILN]))
    assert claims_read(model) == [claim]


def test_a_sentence_that_the_sources_repeat_is_in_the_premise_once(citer, model):
    citer.cite(event("The kiln chills slowly.", [KILN, f"{CATS} {KILN}"]))
    assert model.calls[0][0][0].count(KILN) == 1


def test_claims_past_the_limit_keep_the_cores_verdict_and_say_so(citer, model, monkeypatch):
    monkeypatch.setattr(entailment, "_MAX_READINGS", 1)
    read, left = citer.cite(event("The kiln chills slowly. Cats doze for hours.")).spans
    assert (read.judged_by, left.judged_by, left.reasons[-1].code) == ("reader", None, "search_limited")
