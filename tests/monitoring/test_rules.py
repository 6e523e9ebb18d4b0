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


@pytest.mark.slow
def test_they_do_so_too_where_targets_have_an_app_and_a_role_label(tmp_path):
    target = {"app": "pincite", "role": "worker"}
    # As text, or a series such as 0x60 would become a number.
    cases = yaml.load(CASES.read_text(), yaml.BaseLoader)
    cases["rule_files"] = [str(CASES.parent / name) for name in cases["rule_files"]]
    for case in cases["tests"]:
        for series in case["input_series"]:
            renamed = re.sub(r"\b(app|role)=", r"exported_\1=", series["series"])
            series["series"] = renamed.replace("{", '{app="pincite",role="worker",')
        for alert in (alert for check in case["alert_rule_test"] for alert in check.get("exp_alerts", [])):
            # An alert about one process has all its target's labels.
            alert["exp_labels"] |= target if "instance" in alert["exp_labels"] else {}
    (tmp_path / "cases.yml").write_text(yaml.safe_dump(cases))

    assert "SUCCESS" in promtool("test", "rules", tmp_path / "cases.yml")


@pytest.mark.parametrize("alert", ALERTS, ids=lambda alert: alert["alert"])
def test_each_alert_has_a_firing_case_a_quiet_case_and_a_runbook_entry(alert):
    name = alert["alert"]
    checks = [
        check for case in yaml.safe_load(CASES.read_text())["tests"] for check in case["alert_rule_test"]
    ]

    assert {bool(check.get("exp_alerts")) for check in checks if check["alertname"] == name} == {True, False}
    assert alert["annotations"]["runbook"] == f"docs/monitoring.md#{name.lower()}"
    assert re.search(rf"^### {name}$", (ROOT / "docs" / "monitoring.md").read_text(), re.MULTILINE)
