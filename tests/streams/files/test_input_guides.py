"""The examples in the pages on events, files and other languages."""

import re
import shutil
import subprocess

import pytest

from pincite_schemas import REASON_CODES, Limits, decode_answer, lenient
from tests.support.processes import run_pincite
from tests.support.requirements import ROOT, require


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(name, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", page(name), re.DOTALL | re.MULTILINE)
    assert found
    return found


@pytest.mark.parametrize("name", ["events.md", pytest.param("input.md", marks=pytest.mark.extras)])
def test_the_python_examples_run(name):
    for block in blocks(name, "python"):
        exec(block, {})


def test_the_example_event_is_valid():
    assert decode_answer(blocks("events.md", "json")[0]).sources[0].doc_char_start == 1200


def test_every_reason_limit_and_spelling_is_documented():
    tables = (lenient._ANSWER_SPELLINGS, lenient._SOURCE_SPELLINGS, lenient._FEEDBACK_SPELLINGS)
    spellings = [
        name.removeprefix("metadata.") for table in tables for names in table.values() for name in names
    ]
    names = [*REASON_CODES, *Limits.__struct_fields__, *spellings]
    assert [name for name in names if f"`{name}`" not in page("events.md")] == []


def test_the_node_example_prints_what_the_page_shows(tmp_path):
    node = require(shutil.which("node"), "Node.js")
    for block in blocks("other-languages.md", "js"):
        if named := re.match(r"// (\w+\.mjs)", block):
            (tmp_path / named[1]).write_text(block, encoding="utf-8")
    answers = subprocess.check_output([node, "produce.mjs"], cwd=tmp_path)
    citations = run_pincite("align", "-", input=answers).stdout
    printed = subprocess.check_output([node, "consume.mjs"], cwd=tmp_path, input=citations)
    assert printed.decode().splitlines() == blocks("other-languages.md", "console")[0].splitlines()[1:]
