import pytest

from pincite import align_citations

TABLE = """| Item | 2024 | 2023 |
|---|---|---|
| Freight costs | 410 | 385 |
| Storage costs | 120 | 164 |"""


@pytest.mark.parametrize("claim", ["Freight costs rose in 2024.", "Storage costs fell from 2023 to 2024."])
def test_a_change_in_the_direction_of_the_table_is_supported(claim):
    (span,) = align_citations(claim, [TABLE])
    assert span.status == "supported"


@pytest.mark.parametrize("claim", ["Freight costs fell in 2024.", "Storage costs rose from 2023 to 2024."])
def test_a_change_in_the_other_direction_is_contradicted(claim):
    (span,) = align_citations(claim, [TABLE])
    assert (span.finding, span.reasons[0].code) == ("contradicted", "opposite_word")
