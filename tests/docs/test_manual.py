import re
import runpy
import shlex
import subprocess
import sys

import pytest

from pincite_streams.cli import COMMANDS
from pincite_streams.settings import Settings, as_variables
from pincite_streams.settings.fields import fields_of
from pincite_streams.settings.loader import SECTIONS
from tests.support.commands import accepted
from tests.support.processes import clean_environment, free_port
from tests.support.requirements import ROOT


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def examples(name, language):
    return re.findall(rf"```{language}\n(.*?)```", page(name), re.S)


def test_every_command_and_setting_is_listed():
    generated = runpy.run_path(str(ROOT / "docs/generate_settings.py"))["page_text"]()
    assert page("cli.md") == generated, "run `python docs/generate_settings.py`"
    assert set(re.findall(r"^\| `pincite (\w+)", generated, re.M)) == set(COMMANDS)


def test_every_setting_is_described():
    fields = [field for section in SECTIONS.values() for field in fields_of(section).values()]
    assert [field.name for field in fields if not field.description] == []


@pytest.mark.parametrize("name", ["cli.md", "security.md"])
def test_the_settings_files_are_accepted(name, tmp_path):
    [text] = examples(name, "toml")
    (tmp_path / "pincite.toml").write_text(text)
    settings = Settings(file=tmp_path / "pincite.toml", variables={})
    assert as_variables(*map(settings.section, SECTIONS.values()))


def test_the_commands_are_accepted():
    lines = re.findall(r"^pincite ([^>#\n]+)", "".join(examples("kafka.md", "sh")), re.M)
    assert len(lines) > 5
    for line in lines:
        assert accepted(shlex.split(line))


@pytest.mark.kafka
def test_the_clients_example_runs(kafka, spawn):
    [program] = examples("kafka.md", "python")
    spawn("worker", "--metrics-port", free_port(), env=as_variables(kafka))
    variables = clean_environment(as_variables(kafka))
    result = subprocess.run([sys.executable, "-c", program], env=variables, capture_output=True, timeout=120)
    assert (result.stdout, result.stderr) == (b"supported\n", b"")
