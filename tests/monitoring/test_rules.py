"""The shipped Prometheus files, checked by promtool."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support.requirements import ROOT, require

PROMETHEUS = ROOT / "deploy" / "prometheus"
CASES = Path(__file__).with_name("alert_cases.yml")
ALERTS = [
    rule
    for group in yaml.safe_load((PROMETHEUS / "alerts.rules.yml").read_text())["groups"]
    for rule in group["rules"]
]


def promtool(*arguments):
    program = require(shutil.which("promtool"), "promtool")
    result = subprocess.run([program, *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_configuration_and_its_rules_are_valid():
    assert promtool("check", "config", PROMETHEUS / "prometheus.yml").count("rules found") == 2


def test_alerts_fire_and_stay_quiet_as_the_cases_say():
    assert "SUCCESS" in promtool("test", "rules", CASES)


@pytest.mark.parametrize("alert", ALERTS, ids=lambda alert: alert["alert"])
def test_each_alert_has_a_firing_case_a_quiet_case_and_a_runbook_entry(alert):
    name = alert["alert"]
    checks = [
        check for case in yaml.safe_load(CASES.read_text())["tests"] for check in case["alert_rule_test"]
    ]

    assert {bool(check.get("exp_alerts")) for check in checks if check["alertname"] == name} == {True, False}
    assert alert["annotations"]["runbook"] == f"docs/monitoring.md#{name.lower()}"
    assert re.search(rf"^### {name}$", (ROOT / "docs" / "monitoring.md").read_text(), re.MULTILINE)
