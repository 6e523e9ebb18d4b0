"""A regression set that needs no download. Its labels are a language model's."""

import tomllib
from collections import Counter
from pathlib import Path

import pytest

from pincite import align_citations

# By file: the most false alarms, misses, and faithful sentences called contradicted. Lower them as they fall.
MOST_ERRORS = {
    "contracts": (6, 13, 1),
    "other_domains": (6, 7, 0),
    "drafting": (4, 5, 0),
    "operations": (5, 6, 0),
    "advice": (3, 10, 0),
    "counterparts": (3, 4, 0),
    "held_out": (1, 2, 1),
}


def count_errors(name):
    counts = Counter()
    for case in tomllib.loads((Path(__file__).parent / "written" / f"{name}.toml").read_text("utf-8"))[
        "case"
    ]:
        for sentence in case["faithful"]:
            spans = align_citations(sentence, case["sources"])
            counts["false_alarms"] += any(span.status != "supported" for span in spans)
            counts["accused"] += any(span.finding == "contradicted" for span in spans)
        for sentence in case["wrong"]:
            spans = align_citations(sentence, case["sources"])
            counts["misses"] += all(span.status in ("supported", "not_a_claim") for span in spans)
    return counts["false_alarms"], counts["misses"], counts["accused"]


@pytest.mark.parametrize("name", MOST_ERRORS)
def test_errors_do_not_grow(name):
    errors = count_errors(name)
    assert all(found <= most for found, most in zip(errors, MOST_ERRORS[name], strict=True)), errors
