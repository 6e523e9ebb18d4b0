"""A file of many answers, in a real browser."""

from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from pincite import cite
from pincite.rendering import html_entry, html_page_end, html_page_start

FEE = "The yearly fee is due within thirty days of the invoice"
AWKWARD = "a/b &c=100% #</noscript><b>"


def answer(answer_id, text, **fields):
    return {"answer_id": answer_id, "answer": f"{text} [1].", "sources": [f"{FEE}."], **fields}


@pytest.fixture(scope="module")
def html():
    answers = [
        *(answer(f"sound-{number}", FEE, app="desk", model="stable") for number in range(30)),
        answer(AWKWARD, "Penguins juggle flaming torches daily", app="desk", variant="v2"),
        answer(
            "wrong",
            FEE.replace("thirty", "sixty"),
            question="When?",
            app="legal",
            created_at="2026-03-04T05:06Z",
        ),
    ]
    return html_page_start() + "".join(html_entry(each, cite(each)) for each in answers) + html_page_end()


def ids(page):
    return page.locator(".pc-rows .pc-facts bdi:first-child")


def test_it_opens_with_a_summary_worst_first_and_builds_no_answer(show, html):
    page = show(html)
    assert page.locator(".pc-tile strong").all_text_contents() == ["32", "1", "1", "30"]
    assert ids(page).all_text_contents()[:3] == ["wrong", AWKWARD, "sound-0"]
    assert page.locator(".pc-facts").first.locator("bdi").all_text_contents() == [
        "wrong",
        "legal",
        "2026-03-04 05:06 UTC",
    ]
    assert (ids(page).count(), page.locator("article, b").count()) == (25, 0)


def test_each_filter_and_the_search_narrow_the_list(show, html):
    page = show(html)
    for label, value, first, count in [
        ("Decision", "review", AWKWARD, 1),
        ("Finding", "contradicted", "wrong", 1),
        ("Reason", "number_mismatch", "wrong", 1),
        ("App", "legal", "wrong", 1),
        ("Model", "stable", "sound-0", 25),
        ("Variant", "v2", AWKWARD, 1),
    ]:
        page.get_by_label(label, exact=True).select_option(value)
        assert (ids(page).first.text_content(), ids(page).count()) == (first, count)
        page.get_by_label(label, exact=True).select_option("")
    for words, found in (("TORCHES penguins", AWKWARD), ("sound-17", "sound-17")):
        page.get_by_role("searchbox").fill(words)
        assert ids(page).all_text_contents() == [found]


@pytest.mark.parametrize("width", [360, 1280])
def test_next_stays_where_it_is_and_back_returns_to_the_row(show, html, width):
    page = show(html, viewport={"width": width, "height": 640})
    page.get_by_role("link", name="When?").press("Enter")
    later = page.get_by_role("button", name="Next", exact=True)
    expect(page.locator("article")).to_be_visible()
    place = later.bounding_box()
    later.click()
    page.keyboard.press("j")
    expect(page.locator("h2")).to_have_text("Answer sound-0")
    assert later.bounding_box() == place
    page.get_by_role("link", name="All answers").click()
    expect(page.locator("li:focus-within bdi").first).to_have_text("sound-0")
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_each_answer_has_a_link(show, html):
    page = show(html)
    page.goto(f"{page.url}#answer={quote(AWKWARD, safe='')}")
    page.reload()
    expect(page.locator("h2")).to_have_text(f"Answer {AWKWARD}")
    page.goto(page.url.split("#")[0] + "#answer=%")
    expect(page.get_by_role("alert")).to_have_text("This file has no answer with that id.")


def test_without_scripts_every_answer_is_shown(show, html):
    assert show(html, java_script_enabled=False).locator("article").count() == 32
