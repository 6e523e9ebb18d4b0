"""Each tuned primitive against the plain Python that it stands for."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from librt.vecs import vec
from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.byte_search import ByteSearch, next_digit
from pincite.core.base.int_table import ABSENT, IntTable
from pincite.core.base.term_set import TermSet
from pincite.core.base.word_search import WordSearch
from pincite.core.text.chars import narrowed
from pincite.core.text.language import ENGLISH
from pincite.core.text.tokenizer import Scanner
from pincite.core.text.tokens import Tokens
from pincite.core.text.word_list import WordList

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)

terms = st.integers(1, 2**63 - 1) | st.integers(1, 40)
# Long runs of letters, so that whole blocks are skipped.
texts = st.lists(st.just("plain words ") | st.characters(max_codepoint=0x17F), max_size=20).map("".join)


def first_where(wanted, narrow, start, end):
    return next((at for at in range(start, end) if chr(narrow[at]) in wanted), end)


@seeded
@given(texts, st.sampled_from([".!?\n\f", "&<\\$", "\x7f", "\x00"]), st.data())
def test_skipping_by_blocks_stops_at_the_first_wanted_character(text, wanted, data):
    narrow = narrowed(text)
    start, end = sorted(data.draw(st.tuples(*[st.integers(0, len(text))] * 2)))
    assert ByteSearch(wanted).next_in(narrow, start, end) == first_where(wanted, narrow, start, end)
    assert next_digit(narrow, start, end) == first_where("0123456789", narrow, start, end)


@seeded
@given(st.integers(0, 2**63 - 1))
def test_bits_are_counted(mask):
    assert bits.count(mask) == mask.bit_count()


@seeded
@given(st.lists(st.tuples(terms, st.integers(0, 2**62)), max_size=200), st.lists(terms))
def test_a_table_holds_what_a_dict_does(pairs, others):
    table, plain = IntTable(), dict(pairs)
    for key, value in pairs:
        table.put(key, value)
    for key in [*plain, *others]:
        assert table.get(key) == plain.get(key, ABSENT)


@seeded
@given(st.lists(terms), st.lists(terms), st.lists(terms))
def test_a_term_set_holds_what_a_set_does(first, second, others):
    joined, plain = TermSet(vec[i64](first)).joined(TermSet(vec[i64](second))), {*first, *second}
    assert {term for term in [*plain, *others] if term in joined} == plain
    assert joined.occur_in(vec[i64](others)) == (not plain.isdisjoint(others))


@seeded
@given(st.lists(st.sampled_from(["no", "Not", "t", "insufficient", "x", "é", "_", "7", " ", "-", "’", "租"])))
def test_a_word_list_finds_whole_words(pieces):
    text, listed = "".join(pieces), WordList("no not insufficient")
    found = re.search(r"\b(?:no|not|insufficient)\b", text, re.I)
    assert listed.next_end(text, 0) == (found.end() if found else -1)


def test_a_word_list_refuses_a_word_that_it_could_never_find():
    with pytest.raises(ValueError, match="'größe' is not a word of up to 12 ASCII letters"):
        WordList("shall größe")


@seeded
@given(st.text("aS§ \U0001f600", max_size=4), st.text("aS§ \U0001f600", max_size=20), st.integers(0, 22))
def test_a_word_search_finds_what_str_find_finds(word, text, start):
    search = WordSearch(word)
    assert search.find(text, start) == text.find(word, start)
    assert search.places(text) == [at for at in range(len(text) + 1) if text.startswith(word, at)]


def scanned(text, padding):
    tokens = Tokens(0, ENGLISH)
    Scanner(ENGLISH, True, True, True, None).scan(
        text + padding, narrowed(text + padding), 0, len(text), tokens
    )
    tokens.trim()
    return list(zip(tokens.terms, tokens.traits, tokens.starts, tokens.ends, strict=True))


@settings(seeded, max_examples=3000)
@given(
    st.lists(
        st.sampled_from(
            ["a", "I", "US", "May", "not", "cannot", "non", "Billions", "ABCDEFGH", "s", "Z", "5", "é"]
        )
        | st.sampled_from(" -.,:;'’)(/_|@`{[\n"),
        max_size=8,
    )
)
def test_words_read_by_the_block_are_those_read_by_the_letter(pieces):
    # A text of under two blocks is read by the letter, and padding lets the same one be read by the block.
    text = "".join(pieces)[:15]
    assert scanned(text, " " * 16) == scanned(text, "")
