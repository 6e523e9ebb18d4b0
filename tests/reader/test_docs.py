"""Runs the examples in the reader's pages. A comment after `print` is what it must print."""

import os
import re
import shlex
from pathlib import Path

import pytest

from tests.support.browser import chromium
from tests.support.processes import run_pincite
from tests.support.requirements import ROOT


@pytest.fixture
def run_page(tmp_path, monkeypatch, capsys):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)

    def run_page(name):
        page, names = (ROOT / "docs" / name).read_text(encoding="utf-8"), {}
        for language, code in re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
            if language == "toml":
                Path(code.split()[1]).write_text(code, encoding="utf-8")
            elif language == "sh":
                for line in code.splitlines():
                    run_command(line)
            else:
                exec(code, names)
        return capsys.readouterr().out.splitlines(), re.findall(r"^print\(.*\)  # (.*)", page, re.MULTILINE)

    return run_page


def run_command(line):
    _, *arguments, _, output = shlex.split(line)
    done = run_pincite(*arguments)
    assert (done.returncode, done.stderr) == (0, "") and done.stdout
    Path(output).write_text(done.stdout, encoding="utf-8")


@pytest.mark.parametrize("name", ["pdf-guide.md", "chunking.md", "labels.md", "links.md", "viewer.md"])
def test_the_examples_print_what_they_say(run_page, name):
    printed, promised = run_page(name)
    assert promised and printed == promised


def test_the_guide_ends_in_a_clicked_citation(run_page, tmp_path):
    """With UPDATE_SCREENSHOT=1 this also retakes the picture in the README."""
    run_page("pdf-guide.md")
    assert Path("answer.html").read_bytes() == Path("answers.html").read_bytes()
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1080, "height": 400}, device_scale_factor=1.5)
        page.goto((tmp_path / "answer.html").as_uri())
        page.locator(".pc-marker").first.click()
        evidence = "".join(page.locator("mark.pc-active").all_text_contents())
        assert evidence == "Payment is due within 30 days of the invoice date."
        link = page.locator(".pc-source.pc-active").get_by_role("link", name="Open in PDF viewer")
        assert link.get_attribute("href") == "https://example.com/contracts/services-agreement.pdf#page=2"
        if os.environ.get("UPDATE_SCREENSHOT"):
            page.locator("h2").click()
            page.screenshot(path=ROOT / "docs/images/viewer.png", full_page=True)
