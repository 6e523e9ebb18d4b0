import gzip
import json
import re
import sys
from contextlib import closing
from typing import NamedTuple

import pytest
from lxml import html

from pincite import cite
from pincite.rendering import html_entry
from pincite_schemas import Provenance, Reason, Usage, encode
from pincite_streams.archive.database import Database, file_url
from pincite_streams.cli import main
from tests.support.archives import Fed
from tests.support.browser import chromium, firefox
from tests.support.requirements import ROOT

RENT = "The tenant pays a rent of 900 euros on the first day of each month"
SOURCES = [
    {"id": "lease", "title": "The lease", "text": f"{RENT}."},
    {"id": "menu", "text": "Soup is served with bread at noon."},
]
GOOD = f"{RENT} [1]. Soup is served with bread at noon [2]."
BAD = GOOD.replace("900", "700")


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def report(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def report(*arguments):
        monkeypatch.setattr(sys, "argv", ["pincite", "report", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return Result(ended.value.code, *capsys.readouterr())

    return report


def answers(good, bad, first=0, **fields):
    texts = [GOOD] * good + [BAD] * bad
    return [
        {"answer_id": f"a{number}", "answer": text, "sources": SOURCES, **fields}
        for number, text in enumerate(texts, first)
    ]


def cited(name, events):
    with open(name, "wb") as file:
        file.writelines(encode(cite(event)) + b"\n" for event in events)
    return name


def labelled(events, truly_bad, **first_label):
    with open("labels.jsonl", "w") as file:
        for event in events:
            status, stop = "unsupported" if event in truly_bad else "supported", GOOD.index(" Soup")
            labels = [
                {"char_start": 0, "char_end": stop, "status": status, **first_label},
                {"char_start": stop + 1, "char_end": len(GOOD), "status": "supported"},
            ]
            print(json.dumps(event | {"labels": labels}), file=file)
    return file.name


def test_the_figures_are_the_planted_ones(report):
    events = answers(12, 0, app="legal", model="m1") + answers(2, 6, first=12, app="legal", model="m2")
    result = report(cited("run.jsonl", events), "--json", "--worst", 2)
    figures = result.json

    assert (result.status, result.err, figures["answers"]) == (0, "", 20)
    assert {name: rate["value"] for name, rate in figures["rates"].items()} == {
        **dict.fromkeys(["unsupported", "contradicted", "weak_support"], 0.15),
        **dict.fromkeys(["not_found", "undecided", "uncited", "missing_source", "unanswered"], 0),
        **dict.fromkeys(["flagged", "failed"], 0.3),
        "backed": 0.85,
    }
    assert all(0 <= rate["low"] <= rate["value"] < rate["high"] <= 1 for rate in figures["rates"].values())
    assert figures["by"].keys() == {"app", "model"}
    by_model = [(each["name"], each["rates"]["contradicted"]["value"]) for each in figures["by"]["model"]]
    assert by_model == [("m1", 0), ("m2", 0.375)]
    assert figures["reasons"] == {"number_mismatch": 6}
    assert figures["worst_documents"] == [
        {"document_id": "lease", "title": "The lease", "answers": 20, "flagged": 6}
    ]
    assert [each["answer_id"] for each in figures["worst_answers"]] == ["a14", "a15"]
    assert "15.0% (" in report("run.jsonl").out


@pytest.mark.parametrize(
    ("now", "status", "words"),
    [
        (answers(0, 30), 3, "is worse than"),
        (answers(19, 11), 0, "does not differ from"),
        (answers(30, 0), 0, "is better than"),
        (answers(0, 30, first=100), 3, "is worse than"),
    ],
    ids=["worse", "within chance", "better", "worse under other ids"],
)
def test_only_a_run_that_is_worse_beyond_chance_fails(report, now, status, words):
    result = report(cited("now.jsonl", reversed(now)), "--against", cited("before.jsonl", answers(20, 10)))

    assert result.status == status
    assert result.out.splitlines()[-1].startswith(f"This run (now.jsonl) {words} the baseline (before.jsonl)")


def test_the_baselines_reasons_stand_beside_the_runs(report):
    files = cited("now.jsonl", answers(30, 0)), "--against", cited("before.jsonl", answers(20, 10))

    assert re.search(r"different number\. +0 of 60 +10 of 60", report(*files).out)
    assert report(*files, "--json").json["against"]["baseline_reasons"] == {"number_mismatch": 10}


def test_undecided_claims_are_no_flags_and_fail_no_gate(report, tmp_path):
    events = [cite(each) for each in answers(30, 0)]
    for span in (span for event in events for span in event.spans):
        span.status, span.finding, span.reasons = "unsupported", "undecided", [Reason("misquote", "Unlike.")]
    (tmp_path / "now.jsonl").write_bytes(b"\n".join(map(encode, events)))
    result = report("now.jsonl", "--against", cited("before.jsonl", answers(30, 0)), "--json")

    assert (result.status, result.json["rates"]["flagged"]["value"]) == (0, 0)
    assert not any(result.json[name] for name in ("reasons", "worst_documents", "worst_answers"))
    assert "could neither prove nor rule out 100% of the claims" in report("now.jsonl").out


def test_the_worse_variant_is_named_with_the_fault_that_sets_it_apart(report):
    # Both have the commonest fault, which therefore explains nothing.
    stray = " Penguins juggle flaming torches daily."
    events = answers(20, 0, variant="v1") + answers(5, 15, variant="v2")
    events = [{**each, "answer": each["answer"] + stray} for each in events]
    result = report(cited("run.jsonl", events))

    assert result.status == 0 and result.out.splitlines()[-1].startswith(
        "Variant v2 is worse than variant v1: 25% of its claims contradict their sources, against 0%, "
        "mainly because the source gives a different number."
    )
    assert (
        re.search(r"different number\. +15 of 60 +0 of 60", result.out)
        and "number_mismatch" not in result.out
    )


def test_a_conclusion_from_very_few_answers_says_so(report):
    events = answers(60, 0, variant="v1") + answers(0, 2, first=60, variant="v2")
    conclusion = report(cited("run.jsonl", events)).out.splitlines()[-1]

    assert conclusion.startswith("Variant v2 is worse") and conclusion.endswith("has only 2 answers.")


def test_variants_are_compared_only_within_an_app(report):
    events = answers(20, 0, app="desk", variant="v1") + answers(0, 20, app="legal", variant="v2")
    events += answers(20, 0, app="legal", variant="v2", model="m2") + answers(20, 0, app="desk", variant="v3")
    found = report(cited("run.jsonl", events), "--json").json["comparisons"]

    assert [(each["app"], each["name"], each["baseline"], bool(each["worse"])) for each in found] == [
        ("legal", "the unnamed model", "model m2", True),
        ("desk", "variant v3", "variant v1", False),
    ]


def test_an_id_is_paired_within_its_app(report):
    events = answers(3, 0, app="desk") + answers(3, 0, app="legal")
    files = cited("now.jsonl", events), "--against", cited("before.jsonl", events)

    assert report(*files, "--json").json["against"]["paired"] == 6


def test_runs_that_were_checked_differently_draw_a_warning(report, tmp_path):
    for name in ("now", "before"):
        event = cite(answers(1, 0)[0])
        event.provenance = Provenance("1.0", name, "same")
        (tmp_path / name).write_bytes(encode(event))

    assert "different versions or settings" in report("now", "--against", "before").err
    assert report("now", "--against", "now").err == ""


def test_tokens_are_averaged_over_all_answers(report, tmp_path):
    events = [cite(each) for each in answers(4, 0)]
    events[0].usage = Usage(prompt_tokens=4_800, completion_tokens=200)
    (tmp_path / "run.jsonl").write_bytes(b"\n".join(map(encode, events)))
    figures = report("run.jsonl", "--json").json

    assert (figures["prompt_tokens_an_answer"], figures["completion_tokens_an_answer"]) == (1_200, 50)
    assert "1,200 prompt and 50 completion tokens an answer" in report("run.jsonl").out
    assert "tokens" not in report(cited("core.jsonl", answers(1, 0)), "--json").out


def test_worst_answers_have_their_variant_and_plain_words_in_the_viewers_order(report):
    texts = [
        GOOD + " Penguins juggle torches.",
        GOOD.replace("[2]", "[9]"),
        BAD.replace("700", "**700**") * 2,
    ]
    events = [
        answers(1, 0, answer=text.replace(".T", ". T"), variant=f"v{at}")[0] for at, text in enumerate(texts)
    ]
    worst = report(cited("run.jsonl", events), "--json").json["worst_answers"]
    entries = (html.fromstring(html_entry(each, cite(each))).get("data-entry") for each in events)
    rows = sorted(map(json.loads, entries), key=lambda row: row["severity"])

    assert [each["variant"] for each in worst] == [row["variant"] for row in rows][::-1] == ["v2", "v1", "v0"]
    assert worst[0]["worst_claim"].startswith("The tenant pays a rent of 700 euros")
    assert "variant v2" in report("run.jsonl").out.partition("Worst answers")[2]


def test_further_questions_in_one_run_alone_are_left_out(report):
    files = cited("now.jsonl", answers(10, 20)), "--against", cited("before.jsonl", answers(10, 0))
    against = report(*files, "--json").json["against"]

    assert (against["paired"], against["left_out"], against["worse"]) == (10, 20, [])


def test_labels_correct_the_rate(report):
    events = answers(40, 40)
    labels = labelled(events[::2], truly_bad=events[60:])
    result = report(cited("run.jsonl", events), "--labels", labels, "--json")
    rates = result.json["rates"]

    assert (result.status, result.err) == (0, "")
    assert (rates["unsupported"]["value"], rates["corrected_unsupported"]["value"]) == (0.25, 0.125)


def test_it_says_whose_the_labels_are(report):
    events = answers(2, 2)
    result = report(cited("run.jsonl", events), "--labels", labelled(events, [], labelled_by="model"))

    assert "The labels on 4 answers are 4 by people and 4 by a model." in result.out


def test_labels_of_other_texts_or_of_flagged_answers_alone_are_named(report):
    run = cited("run.jsonl", answers(40, 40))

    assert "needs a random sample" in report(run, "--labels", labelled(answers(0, 40, first=40), [])).err
    assert "40 answers are left out" in report(run, "--labels", labelled(answers(80, 0), [])).err
    result = report(run, "--labels", labelled(answers(0, 40), []))
    assert (result.status, result.out) == (1, "") and "no answer in labels.jsonl has" in result.err


def test_events_from_before_findings_serve_as_a_baseline(report):
    old = ROOT / "tests/compatibility/v1/citation.json"
    result = report(cited("run.jsonl", answers(3, 1)), "--against", old, "--json")

    assert result.status == 0 and "not_found" in result.json["against"]["changes"]


def test_a_file_saved_another_way_or_delivered_twice_gives_the_same_report(report, tmp_path):
    expected = report(cited("run.jsonl", answers(3, 2)), "--json").out
    lines = (tmp_path / "run.jsonl").read_text().splitlines()
    forms = {
        "array": json.dumps([json.loads(line) for line in lines], indent=2).encode(),
        "windows": "\r\n\r\n".join(lines).encode("utf-16"),
        "twice": gzip.compress("\n".join(lines * 2).encode()),
    }
    for name, data in forms.items():
        (tmp_path / name).write_bytes(data)
        assert report(name, "--json")[:2] == (0, expected), name
    assert "5 events are left out" in report("twice").err


def test_a_bad_record_is_named_and_its_status_comes_before_the_gates(report):
    with open(cited("now.jsonl", answers(0, 20)), "a") as file:
        file.write("{broken\n")
    result = report("now.jsonl", "--against", cited("before.jsonl", answers(20, 0)), "--json")

    assert (result.status, result.json["answers"]) == (1, 20) and "now.jsonl, line 21" in result.err


def test_the_gate_does_not_pass_on_nothing(report):
    run, silent = cited("run.jsonl", answers(2, 0)), cited("silent.jsonl", answers(2, 0, answer="Thanks!"))
    for other, message in (
        (cited("empty.jsonl", []), "holds no citation event"),
        (labelled(answers(2, 0), []), "`pincite align` makes them"),
        (silent, "one has no claims"),
    ):
        result = report(other, "--against", run)
        assert (result.status, result.out) == (1, "") and message in result.err
    assert report(silent, "--json").json["rates"].keys() == {"flagged", "failed", "unanswered"}


def test_the_archive_gives_the_report_that_a_file_of_its_events_would(report, tmp_path):
    legal, day = answers(3, 2, app="legal"), 86_400_000
    with closing(Database(file_url(tmp_path / "archive.sqlite"))) as database:
        Fed(database).cited(*legal, at=day)
        Fed(database).cited(*answers(4, 0, app="desk"), at=3 * day)
    archive, expected = (
        ("--database", "archive.sqlite", "--json"),
        report(cited("run.jsonl", legal), "--json"),
    )

    assert report(*archive).json["answers"] == 9
    assert report(*archive, "--app", "legal") == report(*archive, "--until", "1970-01-03") == expected
    assert report(*archive, "--since", "1970-01-03", "--against", "run.jsonl").json["against"]["paired"] == 4
    assert "holds no such answer" in report(*archive, "--app", "other").err
    for wrong in (
        (),
        ("run.jsonl", *archive),
        ("run.jsonl", "--app", "legal"),
        (*archive, "-o", "archive.sqlite"),
    ):
        assert report(*wrong).status == 2


def test_an_input_is_not_overwritten(report, tmp_path):
    assert report(cited("run.json", answers(1, 0)), "-o", tmp_path / "run.json").status == 2


def test_names_stay_text_and_the_page_fits_every_width(report, tmp_path):
    name = "[/b]<img src=x>\x1b[2J" + "x" * 100
    events = answers(2, 12, variant=name, app="legal") + answers(14, 0, variant="v1", app="legal")
    result = report(cited("run.jsonl", events), "-o", "report.html")
    tree, address = html.parse(tmp_path / "report.html"), (tmp_path / "report.html").as_uri()
    overflows = (
        "[...document.querySelectorAll('html, section')].some((box) => box.scrollWidth > box.clientWidth)"
        " || [...document.querySelectorAll('table')].some((box) => box.offsetWidth >= box.parentNode.clientWidth)"
    )

    assert "\x1b" not in result.out and "[/b]<img" in result.out
    assert not tree.xpath("//img | //script") and tree.xpath("//th[contains(., '<img src=x>')]")
    titles = tree.xpath("//h2/text()")
    assert titles[0].endswith("against variant v1") and "By variant" in titles and "By app" not in titles
    with chromium() as browser:
        page = browser.new_page()
        page.goto(address)
        for width in (360, 800, 900, 1024, 1280):
            page.set_viewport_size({"width": width, "height": 700})
            dot, interval = (page.locator(shape).first.bounding_box() for shape in ("circle", ".interval"))
            assert interval["x"] < dot["x"] + dot["width"] / 2 < interval["x"] + interval["width"]
            assert not page.evaluate(overflows), width
            bars = page.locator("section", has_text="Why claims are flagged in each").locator("svg").all()
            assert len({round(bar.bounding_box()["width"]) for bar in bars}) == 1
    with firefox() as driver:
        driver.get(address)
        for width in (500, 920, 1280):
            driver.set_window_size(width, 700)
            assert not driver.execute_script(f"return {overflows}"), width
