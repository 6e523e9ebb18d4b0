"""The page in headless Chromium, served by real processes."""

import json

import pytest
from playwright.sync_api import expect

from pincite import cite
from pincite_schemas import Timings, convert_answer, encode
from pincite_streams.citing.processing import metrics_event as metrics_of
from tests.support.analytics import feedback_event, metrics_event, read, send
from tests.support.browser import chromium
from tests.support.processes import wait_until

pytestmark = pytest.mark.kafka

MARKUP = "<img src=x onerror=\"document.title='run'\"></script>"
RENT = "The tenant pays a rent of 900 euros on the first day of each month"
WRONG_RENT = RENT.replace("900", "950")
UNUSED = [f"archive/scan-{number:02}.pdf" for number in range(10)]


def publish(pair, answer_id, text=f"{WRONG_RENT} [1].", with_answer=True, **fields):
    """As a worker would. The answer has a document of its own, named after it."""
    source = {
        "id": f"docs/{answer_id}",
        "title": f"Lease {answer_id}",
        "text": f"{RENT}.",
        "url": "javascript:1",
    }
    answer = convert_answer({"answer_id": answer_id, "answer": text, "sources": [source]} | fields)
    cited, key = cite(answer), answer_id.encode()
    if with_answer:
        send(pair.kafka, pair.topics.answers, [encode(answer)], key)
    send(pair.kafka, pair.topics.citations, [encode(cited)], key)
    send(pair.kafka, pair.topics.metrics, [encode(metrics_of(answer, cited, Timings(0)))], key)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(pair, browser):
    """Fails its test on any script error, and on anything that the page's own policy blocks."""
    problems = []
    with browser.new_context() as context:
        page = context.new_page()
        expect.set_options(timeout=60_000)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        yield page
    assert problems == []


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def sent(page, pair, topic, answer_id):
    """What is on the topic once the page has nothing more to send."""
    wait_until(lambda: page.evaluate("localStorage['pincite-outbox']") == "[]", "an empty outbox")
    events = [json.loads(record.value) for record in read(pair.kafka, topic)]
    return [event for event in events if event.get("answer_id") == answer_id]


def test_documents_are_paged_and_found_by_title_and_markup_stays_text(pair, page):
    publish(pair, MARKUP, f"{RENT} [1]. The landlord {MARKUP} repaints [4].", question=MARKUP, app=MARKUP)
    send(pair.kafka, pair.topics.citations, [b"not an event"])
    send(pair.kafka, pair.topics.metrics, [metrics_event(f"u{n}", UNUSED) for n in range(3)])
    send(pair.kafka, pair.topics.feedback, [feedback_event("f1", "incorrect", f"docs/{MARKUP}")])
    page.goto(pair.open.url)

    unused = page.locator('[data-list="never-cited"]')
    expect(unused.locator(".pc-title")).to_have_text(UNUSED[:8])
    place = button(unused, "Next").evaluate("(next) => [next.offsetLeft, next.offsetTop]")
    button(unused, "Next").click()
    expect(unused.locator(".pc-title")).to_contain_text(UNUSED[8:])
    assert button(unused, "Next").evaluate("(next) => [next.offsetLeft, next.offsetTop]") == place

    names = [f"Lease {MARKUP}", f"docs/{MARKUP}"]
    expect(page.locator('[data-list="problematic"] bdi')).to_contain_text(names)
    page.get_by_label("Find a document").fill("LEASE onerror")
    expect(page.locator(".found bdi")).to_have_text(names)
    page.get_by_role("link", name=MARKUP).click()
    expect(page.locator(".pc-source h4 bdi")).to_have_text(names)
    expect(page.locator(".pc-text")).to_contain_text(MARKUP)
    assert page.locator("img, a[href^=javascript]").count() == 0


def test_flagged_answers_are_filtered_and_a_corrected_one_leaves(pair, page):
    publish(pair, "fixed", f"## Rent\n\n- {WRONG_RENT} [1].\nAsk us.", app="lettings", question="How much?")
    publish(pair, "unasked", with_answer=False, app="sales")
    page.goto(pair.open.url)

    page.get_by_label("App", exact=True).select_option("sales")
    expect(page.locator(".pc-rows a")).to_have_text([f"{WRONG_RENT} [1]."])
    page.get_by_label("App", exact=True).select_option("lettings")
    page.get_by_role("link", name="How much?").click()
    expect(page.locator(".pc-text h3")).to_have_text("Rent")
    expect(page.locator(".pc-text li br")).to_have_count(1)

    publish(pair, "fixed", f"{RENT} [1].", app="lettings")
    page.get_by_role("link", name="All answers").click()
    button(page, "Refresh").click()
    expect(page.get_by_text("No answer matches these filters.")).to_be_visible()
    assert "fixed" not in [
        answer["answer_id"] for answer in pair.open.request("/flagged-answers").json["answers"]
    ]


def test_a_double_click_a_repeated_vote_and_a_changed_vote_each_count_once(pair, page):
    publish(pair, "voted", f"{RENT} [1].")
    page.goto(f"{pair.open.url}/#answer=voted")

    page.locator(".pc-marker").dblclick()
    button(page, "Helpful").dblclick()
    page.reload()
    expect(button(page, "Helpful")).to_have_attribute("aria-pressed", "true")
    for vote in ("Helpful", "Incorrect", "Helpful", "Misleading"):
        button(page, vote).click()

    assert len({event["event_id"] for event in sent(page, pair, pair.topics.feedback, "voted")}) == 5
    wait_until(
        lambda: pair.open.request("/documents/docs/voted").json.get("feedback_withdrawn") == 3, "the votes"
    )
    assert pair.open.counters("docs/voted") == (1, 1, 1, 0, 1)


def test_a_vote_whose_reply_is_lost_is_sent_again_and_counts_once(pair, page):
    publish(pair, "lost", f"{RENT} [1].")
    page.goto(f"{pair.open.url}/#answer=lost")

    page.route("**/feedback", lambda route: (route.fetch(), route.abort()), times=1)
    button(page, "Helpful").click()
    expect(page.get_by_role("alert")).to_contain_text("Not confirmed yet")
    expect(button(page, "Helpful")).to_have_attribute("aria-pressed", "true")

    first, again = sent(page, pair, pair.topics.feedback, "lost")
    assert first == again
    expect(page.locator("#sending-problem")).to_be_empty()
    wait_until(lambda: pair.open.counters("docs/lost") == (1, 1, 0, 1, 0), "the vote")


def test_a_bare_source_has_no_votes(pair, page):
    publish(pair, "bare", sources=[f"{RENT}."])
    page.goto(f"{pair.open.url}/#answer=bare")

    expect(page.locator(".pc-source")).to_have_count(1)
    assert button(page, "Helpful").count() == 0


def test_a_reviewer_marks_claims_and_finds_the_later_review_after_a_reload(pair, page):
    publish(pair, "reviewed", f"😀 {WRONG_RENT} [1]. {RENT} [1].", question="Twice?", offset_unit="utf16")
    page.goto(f"{pair.open.url}/#answer=reviewed")

    button(page, "Right").dblclick()
    button(page, "Wrong").click()
    page.get_by_label("Comment").fill("It is 900.")
    page.keyboard.press("Enter")
    sent(page, pair, pair.topics.reviews, "reviewed")
    page.goto(f"{pair.open.url}/#queue=random&q=Twice")
    page.reload()
    expect(page.locator(".pc-rows li")).to_contain_text(["1 reviewed"])
    page.get_by_role("link", name="Twice?").click()
    expect(button(page, "Wrong")).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_label("Comment")).to_have_value("It is 900.")
    button(page, "Next claim").click()
    button(page, "Right").click()

    reviews = sent(page, pair, pair.topics.reviews, "reviewed")
    second = len(f"😀 {WRONG_RENT} [1]. ") + 1
    assert [(each["char_start"], each["status"], each["comment"], each["sampled"]) for each in reviews] == [
        (0, "supported", None, False),
        (0, "unsupported", None, False),
        (0, "unsupported", "It is 900.", False),
        (second, "supported", None, True),
    ]


def test_the_token_comes_from_the_form_or_from_a_link_in_an_open_tab(pair, page):
    problem, content = page.locator("#load-problem"), page.locator("#content")
    page.goto(f"{pair.guarded.url}/#token=100%")
    expect(problem).to_have_text("That token is not the right one.")
    expect(content).to_be_hidden()

    page.goto(f"{pair.guarded.url}/#token={pair.token}")
    expect(content).to_be_visible()
    assert pair.token not in page.url

    page.goto(f"{pair.guarded.url}/#token=wröng")
    expect(content).to_be_hidden()
    page.get_by_label("This server needs its token.").fill(pair.token)
    button(page, "Continue").click()
    expect(content).to_be_visible()
    expect(problem).to_be_empty()


def test_it_says_that_it_is_loading_or_cut_off_and_recovers(pair, page):
    page.route("**/lists/*", lambda route: route.abort())
    page.goto(pair.open.url)
    expect(page.locator("#load-problem")).to_contain_text("The server cannot be reached")
    expect(page.locator("#loading")).to_be_visible()

    page.unroute("**/lists/*")
    expect(page.locator("#content")).to_be_visible()
    expect(page.locator("#loading")).to_be_hidden()
