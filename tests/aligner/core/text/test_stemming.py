import pytest

from pincite import align_citations


def status(ours, theirs):
    return align_citations(f"The form names {ours} today.", [f"The form names {theirs} today."])[0].status


@pytest.mark.parametrize(
    "pair",
    [
        "hydrochlorothiazide hydrocodone", "hydralazine hydroxyzine", "prednisone prednisolone",
        "hypertension hyperthermia",
        "chlorpromazine chlorpropamide", "Australia Austria", "interstate interstellar", "transport transplant",
        "electrocardiogram electroencephalogram", "counterclaim counterparty", "methotrexate methadone",
        "cefazolin ceftriaxone",
    ],
)  # fmt: skip
def test_words_that_only_look_alike_do_not_match(pair):
    assert status(*pair.split()) != "supported"
    assert status(*reversed(pair.split())) != "supported"


@pytest.mark.parametrize(
    "pair",
    [
        "confidential confidentiality", "authorisation authorization", "indemnify indemnification",
        "anaemia anemia", "oedema edema",
    ],
)  # fmt: skip
def test_forms_of_one_word_match(pair):
    assert status(*pair.split()) == status(*reversed(pair.split())) == "supported"


@pytest.mark.parametrize("name", ["SEM", "PAS", "Sans"])
def test_a_name_is_no_negation_of_another_language(name):
    source = f"The {name} images show cracks in the weld."
    assert align_citations("The images show cracks in the weld.", [source])[0].status == "supported"
