"""The page in headless Chromium, served by real processes."""

import pytest
from playwright.sync_api import expect

from pincite import cite
from pincite_schemas import convert_answer, encode
from tests.support.analytics import feedback_event, metrics_event, send
from tests.support.browser import chromium
from tests.support.processes import wait_until

pytestmark = pytest.mark.kafka

MARKUP = "<img src=x onerror=\"document.title='run'\"></script>"
LEASE = f"matters/lease {MARKUP}"
RENT = "The tenant pays a rent of 900 euros on the first day of each month"
UNUSED = [f"archive/scan-{number:02}.pdf" for number in range(10)]


def citation_event(answer_id, answer):
    source = {
        "id": LEASE,
        "title": MARKUP,
        "text": f"{RENT}. Pets are {MARKUP} not allowed.",
        "url": "javascript:1",
    }
    return encode(cite(convert_answer({"answer_id": answer_id, "answer": answer, "sources": [source]})))


@pytest.fixture(scope="module")
def seeded(pair):
    kafka, topics = pair.kafka, pair.topics
    events = [
        citation_event("sound", f"{RENT} [1]."),
        citation_event(f"flagged {MARKUP}", f"{RENT} [1]. The landlord {MARKUP} repaints every spring [4]."),
    ]
    send(kafka, topics.citations, [*events, events[1], b"not an event"])
    send(kafka, topics.metrics, [metrics_event("a1", [LEASE, "policy", *UNUSED], [LEASE, "policy"])])
    send(kafka, topics.feedback, [feedback_event("f1", "incorrect", "policy")])
    wait_until(lambda: pair.open.counters("policy") == (1, 1, 0, 0, 1), "the first counts")
    return pair


@pytest.fixture
def page(seeded):
    """Fails its test on any script error, and on anything that the page's own policy blocks."""
    problems = []
    with chromium() as browser:
        page = browser.new_page()
        expect.set_options(timeout=60_000)
        page.on("pageerror", problems.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        yield page
    assert problems == []


def listed(page, name):
    return page.locator(f'[data-list="{name}"] tbody td:first-child')


def test_a_reader_pages_the_lists_and_their_clicks_and_votes_are_counted(seeded, page):
    page.goto(seeded.open.url)

    expect(listed(page, "problematic")).to_have_text(["policy"])
    expect(listed(page, "never-cited")).to_have_text(UNUSED[:8])
    page.get_by_role("button", name="Next").click()
    expect(listed(page, "never-cited")).to_have_text(UNUSED[8:])
    page.get_by_role("button", name="Previous").click()
    expect(listed(page, "never-cited")).to_have_text(UNUSED[:8])

    expect(page.locator("article")).to_have_count(1)
    expect(page.locator("article .pc-text")).to_contain_text(MARKUP)
    page.locator(".pc-marker").first.click()
    page.get_by_role("button", name="Helpful").click()
    expect(listed(page, "high-value")).to_have_text([LEASE])

    for vote in ("Incorrect", "Helpful", "Misleading"):
        with page.expect_response("**/feedback"):
            page.get_by_role("button", name=vote, exact=True).click()
    wait_until(
        lambda: (
            seeded.open.metric("pincite_feedback_total") + seeded.guarded.metric("pincite_feedback_total")
            == 6
        ),
        "the votes",
    )
    wait_until(lambda: seeded.open.counters(LEASE) == (1, 1, 1, 1, 2), "one click and each vote once")
    assert page.locator("img, a[href^=javascript]").count() == 0
    assert page.title() == "pincite analytics"


def test_the_page_asks_for_the_token_and_owns_up_to_a_vote_that_failed(seeded, page):
    page.goto(seeded.guarded.url)

    for token in ("wröng", seeded.token):
        expect(page.locator("#content")).to_be_hidden()
        page.get_by_label("This server needs its token.").fill(token)
        page.get_by_role("button", name="Continue").click()
        expect(page.get_by_role("status")).to_have_text(
            "" if token == seeded.token else "That token is not the right one."
        )
    expect(page.locator("article")).to_have_count(1)

    helpful = page.get_by_role("button", name="Helpful")
    page.route("**/feedback", lambda route: route.abort())
    helpful.click()
    expect(page.get_by_role("alert")).to_contain_text("Your feedback was not recorded")
    expect(helpful).to_have_attribute("aria-pressed", "false")

    page.unroute("**/feedback")
    with page.expect_response("**/feedback") as posted:
        helpful.click()
    assert posted.value.status == 202

    linked = page.context.browser.new_page()
    linked.goto(f"{seeded.guarded.url}/#token={seeded.token}")
    expect(linked.locator("article")).to_have_count(1)
    assert seeded.token not in linked.url
