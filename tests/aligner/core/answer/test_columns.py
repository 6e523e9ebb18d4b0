import pytest

from pincite import align_citations

PROSE = "Kestrel has 40 seats. Kestrel costs $900 a day. Heron has 12 seats. Heron costs $300 a day."
TABLE = "| Boat | Seats | Cost |\n|---|---|---|\n| Kestrel | 40 | $900 |\n| Heron | 12 | $300 |"


@pytest.mark.parametrize("source", [PROSE, TABLE])
@pytest.mark.parametrize(
    ("row", "is_supported"),
    [
        ("| Seats | 40 | 12 | [1] |", True),
        ("| Seats | 12 | 40 | [1] |", False),
        ("| **Cost** | $900 [1] | $300 [1] | |", True),
        ("| **Cost** | $900 [1] | $900 [1] | |", False),
    ],
)
def test_a_cell_is_about_the_thing_that_heads_its_column(source, row, is_supported):
    span = align_citations(f"| | Kestrel | Heron | Source |\n|---|---|---|---|\n{row}", [source])[-1]
    assert (span.status == "supported") == is_supported
    assert all(marker.verdict == "ok" for marker in span.markers) == is_supported


def test_the_writers_own_headers_need_no_support():
    answer = "| Boat | Capacity | Hire |\n|---|---|---|\n| Heron | 12 seats | $300 a day |"
    assert align_citations(answer, [PROSE])[-1].status == "supported"
