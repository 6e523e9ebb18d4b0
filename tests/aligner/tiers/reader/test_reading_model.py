"""The real model."""

import pytest

from pincite import CitationConfig, align_citations
from pincite.tiers.reader import backends
from pincite.tiers.reader.model import reading_model
from tests.support.processes import run_pincite

pytestmark = pytest.mark.extras
READER = CitationConfig(nli=True)


def test_it_moves_claims_both_ways():
    answer = (
        "The tenant has to get the owner's go-ahead to repaint."
        " The festival went ahead in the square after the storm."
    )
    sources = [
        "Before repainting, the tenant must obtain consent from the owner.",
        "After the storm, the festival in the square was called off.",
    ]
    right, wrong = align_citations(answer, sources, config=READER)
    assert (right.finding, wrong.finding) == ("backed", "contradicted")
    assert right.judged_by == wrong.judged_by == "reader"


def test_it_cites_the_passage_that_entails_the_claim():
    claim = "Visitors can borrow bicycles from the hotel."
    sources = [
        "Visitors often ask whether they can borrow bicycles.",
        "The hotel lends bicycles to its visitors on request.",
    ]
    best = align_citations(claim, sources, config=READER)[0].citations[0]
    assert best.source_index == 1
    assert best.components.entailment > 0.5


def test_it_is_converted_only_once(monkeypatch):
    reading_model(READER.nli_model)
    monkeypatch.setattr(backends, "TorchClassifier", None)
    assert isinstance(backends.fastest_classifier(READER.nli_model), backends.OnnxClassifier)


def test_a_model_that_is_no_entailment_model_is_refused():
    with pytest.raises(ValueError, match=r"nli_model: .* no classes named entailment"):
        reading_model("cross-encoder/ms-marco-MiniLM-L6-v2")


def test_without_the_hub_the_error_says_what_to_do(tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    result = run_pincite("align", "-", "--nli", input="", env=offline)
    assert result.returncode == 1
    assert "give its folder" in result.stderr
