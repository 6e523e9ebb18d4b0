import json
import re

import pytest
from typer.testing import CliRunner

import pincite
from pincite_streams.cli import COMMANDS, build_app
from tests.support.async_records import answer
from tests.support.processes import run_pincite


def test_version_says_which_build_this_is():
    build = "compiled" if pincite.is_compiled() else "interpreted"
    assert run_pincite("--version").stdout == f"pincite {pincite.__version__} {build}\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_and_no_flag_for_a_secret(name):
    result = CliRunner().invoke(build_app([name]), [name, "--help"], env={"COLUMNS": "200"})
    assert result.exit_code == 0
    assert not re.search(r"--[\w-]*(password|token)\s", result.output)


@pytest.mark.parametrize("arguments", [["--help"], ["align", "-"]])
def test_what_needs_no_broker_loads_no_kafka_library(arguments):
    result = run_pincite(*arguments, input=json.dumps(answer("a")), env={"PYTHONPROFILEIMPORTTIME": 1})
    loaded = set(re.findall(r"\| +(\w+)", result.stderr))
    assert result.returncode == 0 and "typer" in loaded
    assert not loaded & {"faust", "aiokafka", "aiohttp", "prometheus_client"}


def test_flags_variables_and_the_file_reach_a_command(tmp_path):
    file = tmp_path / "pincite.toml"
    file.write_text("[limits]\nmax_sources = 1")
    two_sources = json.dumps(answer("a") | {"sources": ["x", "y"]})

    def status(*flags, **variables):
        return run_pincite(
            "align", "-", "--config", file, *flags, input=two_sources, env=variables
        ).returncode

    assert status() == 1
    assert status(PINCITE_MAX_SOURCES=2) == 0
    assert status("--max-sources", 1, PINCITE_MAX_SOURCES=2) == 1
    assert status("--set", "max_sources=2") == 0


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["topics", "--partitions", "many"], 2, "--partitions: 'many' is not valid for partitions"),
        (["align", "-", "--set", "top_kk=1"], 2, "--set: no such setting 'top_kk'; did you mean top_k?"),
        (["align", "-", "--config", "absent.toml"], 2, "cannot read the settings file absent.toml"),
        (["produce", "\x1b[2J\nabsent"], 1, "\ufffd[2J absent: No such file or directory"),
    ],
)
def test_a_failure_is_one_line(arguments, status, message):
    result = run_pincite(*arguments)
    [line] = result.stderr.splitlines()
    assert result.returncode == status
    assert line.startswith(f"pincite: {message}")
