import gzip
import json
import sys
from typing import NamedTuple

import pytest
from lxml import html

from pincite import cite
from pincite_schemas import encode
from pincite_streams.cli import main
from tests.support.browser import chromium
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


def labelled(events, truly_bad):
    with open("labels.jsonl", "w") as file:
        for event in events:
            status, stop = "unsupported" if event in truly_bad else "supported", GOOD.index(" Soup")
            labels = [
                {"char_start": 0, "char_end": stop, "status": status},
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
        **dict.fromkeys(["not_found", "undecided", "uncited", "missing_source"], 0),
        "failed": 0.3,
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
    ("now", "status"),
    [(answers(10, 20), 3), (answers(27, 3), 0), (answers(30, 0), 0), (answers(10, 20, first=100), 3)],
    ids=["worse", "within chance", "better", "worse under other ids"],
)
def test_only_a_run_that_is_worse_beyond_chance_fails(report, now, status):
    result = report(cited("now.jsonl", reversed(now)), "--against", cited("before.jsonl", answers(28, 2)))

    assert result.status == status
    assert result.out.splitlines()[-1].startswith("Worse beyond" if status else "Not worse")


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


def test_labels_of_other_texts_or_of_flagged_answers_alone_are_named(report):
    run = cited("run.jsonl", answers(40, 40))

    assert "needs a random sample" in report(run, "--labels", labelled(answers(0, 40, first=40), [])).err
    assert "40 answers are left out" in report(run, "--labels", labelled(answers(80, 0), [])).err
    result = report(run, "--labels", labelled(answers(0, 40), []))
    assert (result.status, result.out) == (1, "") and "no answer in labels.jsonl has" in result.err


def test_events_from_before_findings_have_no_such_rates_and_serve_as_a_baseline(report):
    old = ROOT / "tests/compatibility/v1/citation.json"
    result = report(cited("run.jsonl", answers(3, 1)), "--against", old, "--json")

    assert report(old, "--json").json["rates"].keys() == {
        "unsupported",
        "uncited",
        "weak_support",
        "missing_source",
    }
    assert result.status == 0 and "contradicted" not in result.json["against"]["changes"]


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
        (silent, "has no claims"),
    ):
        result = report(other, "--against", run)
        assert (result.status, result.out) == (1, "") and message in result.err
    assert report(silent, "--json").json["rates"].keys() == {"failed"}


def test_an_input_is_not_overwritten(report, tmp_path):
    assert report(cited("run.json", answers(1, 0)), "-o", tmp_path / "run.json").status == 2


def test_names_stay_text_and_the_page_plots_each_interval_within_a_phone(report, tmp_path):
    name = "[b]<img src=x>\x1b[2J" + "x" * 100
    result = report(cited("run.jsonl", answers(6, 2, variant=name)), "-o", "report.html")
    tree = html.parse(tmp_path / "report.html")

    assert "\x1b" not in result.out and "[b]<img" in result.out
    assert not tree.xpath("//img | //script") and tree.xpath("//th[contains(., '<img src=x>')]")
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 360, "height": 700})
        page.goto((tmp_path / "report.html").as_uri())
        dot, interval = (page.locator(shape).first.bounding_box() for shape in ("circle", ".interval"))
        assert interval["x"] < dot["x"] + dot["width"] / 2 < interval["x"] + interval["width"]
        assert page.evaluate("document.documentElement.scrollWidth") == 360
