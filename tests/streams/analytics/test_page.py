"""The page in real browsers, served by real processes. Ann and Bo may both see the app `legal`."""

import json
import os
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.analytics import bearer, feedback_event, metrics_event, read, send
from tests.support.archives import RENT, UNRELATED, WRONG_RENT, answer_event, publish, verdict
from tests.support.browser import chromium, firefox
from tests.support.processes import wait_until

pytestmark = pytest.mark.kafka

MARKUP = "<img src=x onerror=\"document.title='run'\"></script>"
UNUSED = [f"archive/scan-{number:02}.pdf" for number in range(10)]
TWO_CLAIMS = f"{RENT} [1]. {WRONG_RENT} [1]."
PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True}


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(pair, browser, request):
    """Opens a browser of its own. Any script error, or anything that the page's policy blocks, fails the test.

    With SCREENSHOTS set to a folder, each page is left there as the test left it.
    """
    problems, pages = [], []
    expect.set_options(timeout=60_000)

    def visit(address="", token=None, **options):
        pages.append(page := stack.enter_context(browser.new_context(**options)).new_page())
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        if token:
            page.add_init_script(f"sessionStorage['pincite-token'] = '{token}'")
        page.goto(f"{(pair.guarded if token else pair.open).url}/#{address}")
        return page

    with ExitStack() as stack:
        yield visit
        for number, page in enumerate(pages if "SCREENSHOTS" in os.environ else ()):
            path = Path(os.environ["SCREENSHOTS"], f"{request.node.name[5:30]}-{number}.png")
            page.screenshot(path=path, full_page=not page.locator(".pc-inspecting").count())
    assert problems == []


def archived(pair, *answers):
    publish(pair.kafka, *answers)
    for answer in answers:
        wait_until(
            lambda each=answer: (
                pair.open.answer(each["answer_id"], each.get("app", ""))["answer"]["answer"] == each["answer"]
            ),
            "this version",
        )


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def marks(page):
    return page.get_by_role("list", name="Marks").locator("li")


def sent(page, pair, topic, answer_id):
    """What is on the topic once the page has nothing more to send."""
    unsent = "Object.entries(localStorage).some(([key, list]) => key.includes('outbox') && list != '[]')"
    wait_until(lambda: not page.evaluate(unsent), "an empty outbox")
    events = [json.loads(record.value) for record in read(pair.kafka, topic)]
    return [event for event in events if event.get("answer_id") == answer_id]


def test_documents_are_paged_and_found_by_title_and_markup_stays_text(pair, visit):
    archived(
        pair,
        answer_event(MARKUP, f"{RENT} [1]. The landlord {MARKUP} repaints [4].", question=MARKUP, app=MARKUP),
    )
    send(pair.kafka, pair.topics.metrics, [metrics_event(f"u{n}", UNUSED) for n in range(3)])
    page = visit()

    unused = page.locator('[data-list="never-cited"]')
    expect(unused.locator(".pc-title")).to_have_text(UNUSED[:8])
    place = button(unused, "Next").evaluate("(next) => [next.offsetLeft, next.offsetTop]")
    button(unused, "Next").click()
    expect(unused.locator(".pc-title")).to_contain_text(UNUSED[8:])
    assert button(unused, "Next").evaluate("(next) => [next.offsetLeft, next.offsetTop]") == place
    page.get_by_label("Find a document").fill("scan")
    button(page.locator(".found"), "Next").click()
    expect(page.locator(".found .pc-title")).to_have_text(UNUSED[8:])

    names = [f"Lease {MARKUP}", f"docs/{MARKUP}"]
    page.get_by_label("Find a document").fill("LEASE onerror")
    expect(page.locator(".found bdi")).to_have_text(names)
    send(pair.kafka, pair.topics.feedback, [feedback_event("f1", "incorrect", f"docs/{MARKUP}")])
    expect(page.locator('[data-list="problematic"] bdi')).to_contain_text(names)
    expect(page.locator(".found td").nth(5)).to_have_text("1")
    page.locator(".pc-rows").get_by_role("link", name=MARKUP).click()
    expect(page.locator(".pc-source h4 bdi")).to_have_text(names)
    expect(page.locator(".pc-text")).to_contain_text(MARKUP)
    assert page.locator("img, a[href^=javascript]").count() == 0


def test_queues_lead_with_flags_and_a_search_is_of_the_whole_archive(pair, visit):
    archived(pair, answer_event("7", f"{RENT} [1].", app="sales", question="Passed?"))
    later = [answer_event(f"7-{n}", app="sales", question=f"How much is flat {n}?") for n in range(55)]
    gaps = [answer_event(f"gap{n}", f"{UNRELATED}.", app="sales") for n in range(2)]
    unsure, declined, caught = (
        answer_event(name, f"{RENT}.", app="sales", question=f"{name}?")
        for name in ("Unsure", "Pets", "Late")
    )
    send(pair.kafka, pair.topics.answers, [unsure, declined, caught])
    unanswered = verdict(declined)["summary"] | {"unanswered": True}
    send(
        pair.kafka,
        pair.topics.citations,
        [verdict(unsure, "undecided"), verdict(declined, summary=unanswered), verdict(caught, "undecided")],
    )
    send(pair.kafka, pair.topics.audited, [verdict(caught, "contradicted")])
    archived(pair, *later, *gaps)
    wait_until(lambda: "audited" in pair.open.answer("Late", "sales"), "the audit")
    page, phone = visit(token="bo"), visit(token="bo", **PHONE)
    rows = page.locator(".pc-rows a")

    expect(page.locator("#left")).to_have_text("58")
    expect(page.locator('[data-gaps="claims"] td')).to_have_text([f"{UNRELATED}.", "2"])
    expect(page.locator('[data-gaps="questions"] td')).to_have_text(["Pets?", "1"])
    for _ in range(5):
        button(page.locator("#answers"), "Next").first.click()
    expect(page.get_by_text("51–58 of 58")).to_be_visible()
    page.get_by_role("link", name="Undecided").click()
    expect(rows).to_have_text(["Unsure?"])
    page.get_by_label("Search").fill("7")
    expect(rows.first).to_have_text("Passed?")
    page.get_by_label("Finding").select_option("not_found")
    expect(page.get_by_text("No answer matches these filters.")).to_be_visible()
    page.get_by_role("link", name="Clear filters").click()
    page.get_by_role("link", name="To review").click()
    expect(rows).to_have_count(10)
    expect(phone.locator(".pc-rows a")).to_have_count(10)
    assert phone.evaluate("document.documentElement.scrollWidth") <= 375


def test_two_people_at_a_desk_and_on_a_phone_see_each_others_marks_and_the_audit(pair, visit, tmp_path):
    answer = answer_event("shared", app="legal", question="How much is the rent?")
    send(pair.kafka, pair.topics.audited, [verdict(answer, "not_found")])
    archived(pair, answer)
    wait_until(lambda: "audited" in pair.open.answer("shared", "legal"), "the audit")
    ann, bo = visit("app=Legal", "ann"), visit("answer=shared", "bo", **PHONE)
    expect(ann.locator("#left")).to_have_text("1")
    ann.get_by_role("link", name="How much is the rent?").click()
    expect(ann.locator(".pc-chosen .pc-finding")).to_contain_text(["Contradicted", "Not found"])

    ann.get_by_label("Comment").fill(f"It is 900. {MARKUP}")
    button(ann, "Wrong").click()
    bo.locator(".pc-sign").click()
    # Each page knows the server's time only to within a reply's delay, so two marks at once have no sure order.
    expect(marks(bo)).to_have_count(1)
    button(bo, "Right").tap()
    for page in (ann, bo):
        expect(marks(page)).to_have_text([f"Ann: Wrong – It is 900. {MARKUP}", "Bo: Right"])
    assert button(bo, "Right").bounding_box()["height"] >= 44
    expect(ann.locator(".pc-sign")).to_have_attribute("data-reviewed", "Disputed")
    expect(button(ann, "Wrong")).to_have_attribute("aria-pressed", "true")

    with ann.expect_download() as download:
        button(ann, "Save as a page").click()
    download.value.save_as(saved := tmp_path / "saved.html")
    alone = visit()
    alone.goto(saved.as_uri())
    expect(alone.locator(".pc-chosen")).to_contain_text(["Ann marked this wrong"])
    expect(alone.locator(".pc-provenance").first).to_contain_text(verdict(answer)["provenance"]["settings"])

    button(bo, "Right").tap()
    expect(marks(ann)).to_have_text([f"Ann: Wrong – It is 900. {MARKUP}"])
    expect(ann.locator("#left")).to_have_text("0")
    assert sent(bo, pair, pair.topics.feedback, "shared") == []


def test_a_mark_made_offline_keeps_its_time_and_the_text_that_was_seen(pair, visit):
    archived(pair, answer_event("offline", app="legal"), answer_event("offline", app="hr"))
    ann, bo = (visit("answer=offline", token) for token in ("ann", "bo"))
    expect(button(ann, "Right")).to_be_visible()

    ann.context.set_offline(True)
    button(ann, "Right").click()
    expect(ann.get_by_text("Not saved yet.")).to_be_visible()
    expect(ann.locator(".about-answer")).to_contain_text("0 of 1 reviewed")
    button(bo, "Wrong").click()
    expect(marks(bo)).to_have_count(1)
    archived(pair, answer_event("offline", f"Well now. {RENT} [1].", app="legal"))
    ann.context.set_offline(False)

    expect(marks(bo)).to_have_text(["Ann: Right", "Bo: Wrong"])
    expect(ann.get_by_text("This answer has been corrected since.")).to_be_visible()
    ann.get_by_label("Version").select_option(index=1)
    expect(ann.locator(".pc-text")).to_contain_text("Well now.")
    assert (
        pair.open.answer("offline", "legal")["reviews"] == pair.open.answer("offline", "hr")["reviews"] == []
    )
    expect(visit("answer=offline").locator(".pc-rows a")).to_have_count(2)


def test_a_comment_is_kept_and_a_refused_mark_shows_as_not_saved(pair, visit):
    archived(pair, answer_event("noted", f"😀 {TWO_CLAIMS}", offset_unit="utf16"))
    page = visit("answer=noted")
    comment = page.get_by_label("Comment")

    comment.fill("It is 900.")
    button(page, "Previous claim").click()
    expect(comment).to_have_value("")
    page.reload()
    expect(comment).to_have_value("It is 900.")

    refusal = {"error": {"message": "reviews cannot be written"}}
    page.route("**/reviews", lambda route: route.fulfill(status=403, json=refusal), times=1)
    button(page, "Wrong").click()
    expect(page.get_by_text("Not saved: reviews cannot be written")).to_be_visible()
    expect(page.locator(".review")).to_contain_text("0 of 2 reviewed")
    expect(button(page, "Wrong")).to_have_attribute("aria-pressed", "false")

    button(page, "Wrong").dblclick()
    comment.fill("It is 900, not 950.")
    button(page, "Wrong").click()
    start = len(f"😀 {RENT} [1]. ") + 1
    assert [
        (e["char_start"], e["comment"], e["withdrawn"])
        for e in sent(page, pair, pair.topics.reviews, "noted")
    ] == [
        (start, "It is 900.", False),
        (start, "It is 900, not 950.", False),
    ]


def test_the_random_sample_asks_for_every_claim(pair, visit):
    archived(pair, answer_event("drawn", TWO_CLAIMS, app="lottery", question="Drawn?"))
    page = visit("queue=random&app=lottery")
    page.get_by_role("link", name="Drawn?").click()

    expect(page.get_by_text("Claim 1 of 2")).to_be_visible()
    button(page, "Right").click()
    expect(page.get_by_text("Mark every claim: only then does it join the sample. 1 of 2")).to_be_visible()
    button(page.locator(".review"), "Next claim to mark").click()
    button(page, "Wrong").click()

    assert [each["sampled"] for each in sent(page, pair, pair.topics.reviews, "drawn")] == [False, True]
    page.get_by_role("link", name="All answers").click()
    expect(page.locator(".pc-rows li")).to_contain_text(["2 of 2 reviewed by Reviewer"])


def test_only_an_opened_source_is_a_click_and_each_vote_counts_once(pair, visit):
    source = {"id": "docs/voted", "text": f"{RENT}.", "url": f"{pair.open.url}/healthz"}
    archived(pair, answer_event("voted", f"{RENT} [1].", sources=[source, "A bare source."]))
    page = visit("answer=voted")

    page.locator(".pc-marker").click()
    page.locator(".pc-open").click()
    page.route("**/feedback", lambda route: (route.fetch(), route.abort()), times=1)
    button(page, "Helpful").dblclick()
    expect(page.get_by_role("alert")).to_contain_text("Not confirmed yet")
    page.reload()
    expect(button(page, "Helpful")).to_have_attribute("aria-pressed", "true")
    for vote in ("Helpful", "Incorrect", "Helpful", "Misleading"):
        button(page, vote).click()

    events = sent(page, pair, pair.topics.feedback, "voted")
    assert len(events) > len({event["event_id"] for event in events}) == 5
    wait_until(
        lambda: pair.open.request("/documents/docs/voted").json.get("feedback_withdrawn") == 3, "the votes"
    )
    assert pair.open.counters("docs/voted") == (1, 1, 1, 0, 1)


def test_the_token_comes_from_the_form_or_from_a_link_in_an_open_tab(pair, visit):
    page = visit()
    problem, content = page.locator("#load-problem"), page.locator("#content")
    page.goto(f"{pair.guarded.url}/#token=100%")
    expect(problem).to_have_text("That token is not the right one.")
    expect(content).to_be_hidden()

    page.goto(f"{pair.guarded.url}/#token={pair.token}")
    expect(content).to_be_visible()
    assert pair.token not in page.url

    page.goto(f"{pair.guarded.url}/#token=wröng")
    expect(content).to_be_hidden()
    page.get_by_label("This server needs its token.").fill("hal")
    button(page, "Continue").click()
    expect(page.get_by_label("Reviewing as")).to_have_value("Hal")
    expect(problem).to_be_empty()


def test_it_says_that_it_is_loading_or_cut_off_and_recovers(visit):
    page = visit()
    page.route("**/page/*", lambda route: route.abort())
    page.reload()
    expect(page.locator("#load-problem")).to_contain_text("The server cannot be reached")
    expect(page.locator("#loading")).to_be_visible()

    page.unroute("**/page/*")
    expect(page.locator("#content")).to_be_visible()
    expect(page.locator("#loading")).to_be_hidden()


def test_in_firefox_an_answer_is_searched_for_and_marked(pair):
    archived(pair, answer_event("fox", app="legal", question="Vulpine?"))
    with firefox() as driver:
        driver.get(f"{pair.guarded.url}/#token=ann")
        driver.find_element("css selector", "#answers [name=q]").send_keys("vulpine")
        driver.find_element("xpath", "//ol[count(li)=1]//a[.='Vulpine?']").click()
        driver.find_element("css selector", ".review input").send_keys("It is 900.")
        driver.find_element("css selector", ".review [value=unsupported]").click()
        assert driver.find_element("css selector", ".review li").text == "Ann: Wrong – It is 900."

    [mark] = pair.guarded.answer("fox", headers=bearer("ann"))["reviews"]
    assert (mark["status"], mark["comment"]) == ("unsupported", "It is 900.")
