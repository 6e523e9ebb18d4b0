"""The README and the library's page say what the code does."""

import re

from pincite.core.features import FEATURES
from pincite.reasons import REASON_CODES
from tests.support.processes import run_pincite
from tests.support.requirements import ROOT


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page(name), re.MULTILINE | re.DOTALL)


def test_the_readme_shows_real_output():
    (shown,) = blocks("README.md", "console")
    printed = run_pincite("align", "examples/answer.json", "--format", "text", cwd=ROOT).stdout
    assert shown.split("\n", 1)[1].split() == printed.split()


def test_the_library_examples_hold():
    examples = blocks("README.md", "python") + blocks("docs/library.md", "python")
    assert len(examples) == 3
    for code in examples:
        exec(code, {})


def test_every_reason_and_feature_is_documented():
    assert [code for code in REASON_CODES if f"`{code}`" not in page("docs/library.md")] == []
    assert [name for name in FEATURES if f"`{name}`" not in page("docs/accuracy.md")] == []


def test_links_between_pages_lead_somewhere():
    broken = []
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page(path), flags=re.DOTALL)
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = path.parent / name if name else path
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((path.name, name, anchor))
    assert broken == []


def anchors(path):
    headings = re.findall(r"^#+ (.*)", page(path), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
