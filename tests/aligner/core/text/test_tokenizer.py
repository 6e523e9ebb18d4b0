import pytest

from pincite import StandardTokenizer


def forms(text, **options):
    return [token.form for token in StandardTokenizer(**options).tokenize(text)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("$5.2B", "5.2 billion dollars"),
        ("34%", "34 percent"),
        ("1,200", "1200.00"),
        ("12,50,000", "1.25 million"),
        ("1'200", "twelve hundred"),
        ("½", "0.5"),
        ("21st", "twenty-first"),
        ("state-of-the-art", "State of the Art"),
        ("company’s", "companies"),
        ("don't", "do not"),
        ("won’t", "will not"),
        ("U.S.A.", "USA"),
        ("ＳＴＲＡẞＥ", "strasse"),
        ("co-operates", "cooperating"),
        ("filed", "files"),
        ("planned", "planning"),
        ("terminations", "terminated"),
        ("indemnifications", "indemnification"),
        ("paid", "payments"),
    ],
)
def test_spellings_of_one_thing_give_the_same_forms(one, other):
    assert sorted(forms(one)) == sorted(forms(other))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("filed", "filled"),
        ("note", "not"),
        ("2,5", "25"),
        ("5m", "5M"),
        ("1,2,3", "123"),
        ("काम", "कम"),
        ("1234567890123456789", "1234567890123456788"),
    ],
)
def test_different_things_stay_different(one, other):
    assert forms(one) != forms(other)


def test_tokens_keep_their_place():
    text = "The oﬃce can't pay €1,200.50."
    spelled = [text[token.start : token.end] for token in StandardTokenizer().tokenize(text)]
    assert spelled == ["The", "oﬃce", "ca", "n't", "pay", "€", "1,200.50"]


def test_each_normalisation_can_be_switched_off():
    assert forms("invoices", stem=False) == ["invoices"] != forms("invoices")
    assert forms("café", fold_diacritics=False) == ["café"] != forms("café")
    assert forms("1,200", normalize_numbers=False) == ["1", "200"] != forms("1,200")
