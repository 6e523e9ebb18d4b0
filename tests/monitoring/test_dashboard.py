"""The dashboard's queries, in a real Prometheus that scrapes a real worker and analytics."""

import json
import math
import re
import runpy
import shutil
import subprocess
import time
from contextlib import contextmanager
from itertools import count
from urllib.parse import urlencode

import pytest
import yaml

from pincite_streams.system.processes import start_child, stop_child
from tests.support.analytics import Analytics, feedback_event, http, send
from tests.support.processes import free_port, wait_until
from tests.support.requirements import ROOT, require
from tests.support.workers import Served

GRAFANA, PROMETHEUS = ROOT / "deploy" / "grafana", ROOT / "deploy" / "prometheus"
DASHBOARD = json.loads((GRAFANA / "dashboards" / "pincite.json").read_text())
PANELS = {panel["title"]: panel for panel in DASHBOARD["panels"] if panel["type"] != "row"}

TRUE = "The tenant pays the rent on the first day of each month"
FALSE = "Penguins migrate across frozen oceans during winter"
SOURCES = [
    {"id": "lease", "text": f"{TRUE}.", "url": "https://files.example/lease.pdf", "metadata": {"page": 2}},
    {"id": "menu", "text": "Soup is served with bread at noon."},
]
# Every answer of a model has the same shares, so they hold over any stretch of time.
PLANTED = {
    "careless": {
        "answer": f"{TRUE} [1]. {TRUE} [2]. {FALSE} [1]. {TRUE} [9]. {TRUE} [1].",
        "Weak-support rate": 0.4,
        "Unsupported rate": 0.2,
        "Missing-source rate": 0.2,
    },
    "careful": {
        "answer": f"{TRUE} [1].",
        "Weak-support rate": 0,
        "Unsupported rate": 0,
        "Missing-source rate": 0,
    },
}


# The newer model needs a later Grafana than the classic one does.
@pytest.mark.filterwarnings("ignore:Prefer using dashboardv2")
def test_the_dashboard_is_what_its_generator_writes():
    generator = runpy.run_path(str(GRAFANA / "generate.py"))

    assert generator["OUTPUT"].read_text() == generator["render"](), "run `python deploy/grafana/generate.py`"


def test_the_dashboard_uses_the_provisioned_data_source():
    [source] = yaml.safe_load((GRAFANA / "provisioning/datasources/prometheus.yml").read_text())[
        "datasources"
    ]

    for user in [*PANELS.values(), *DASHBOARD["templating"]["list"]]:
        assert user["datasource"] == {"type": source["type"], "uid": source["uid"]}


class Prometheus:
    def __init__(self, url):
        self.url = url

    def api(self, path, **parameters):
        reply = http(f"{self.url}/api/v1/{path}?{urlencode(parameters)}")
        assert reply.status == 200, reply.text
        return reply.json["data"]

    def query(self, expression, app=".*", model=".*"):
        """Each series' labels and value, with the variables filled in as Grafana does it."""
        filled = expression.replace("$app", app).replace("$model", model).replace("$__rate_interval", "1m")
        return [(s["metric"], float(s["value"][1])) for s in self.api("query", query=filled)["result"]]

    def shows(self, expression):
        series = self.query(expression)
        return series and all(math.isfinite(value) for _, value in series)


@contextmanager
def prometheus_scraping(ports, directory):
    """The shipped configuration, but quicker, and with loopback ports in place of DNS."""
    config = yaml.safe_load((PROMETHEUS / "prometheus.yml").read_text())
    config["global"] = {"scrape_interval": "500ms", "evaluation_interval": "1s"}
    config["rule_files"] = [str(PROMETHEUS / name) for name in config["rule_files"]]
    for job in config["scrape_configs"]:
        [service] = job.pop("dns_sd_configs")[0]["names"]
        job["static_configs"] = [{"targets": [f"127.0.0.1:{ports[service]}"]}]
    (directory / "prometheus.yml").write_text(yaml.safe_dump(config))
    address = f"127.0.0.1:{free_port()}"
    flags = {"config.file": directory / "prometheus.yml", "storage.tsdb.path": directory / "tsdb"}
    command = ["prometheus", f"--web.listen-address={address}", *(f"--{k}={v}" for k, v in flags.items())]
    process = start_child(command, directory / "prometheus.log")
    try:
        wait_until(lambda: "ready to receive" in (directory / "prometheus.log").read_text(), "Prometheus")
        yield Prometheus(f"http://{address}")
    finally:
        stop_child(process, 30)


@pytest.fixture
def processes(kafka, topics, tmp_path):
    require(shutil.which("prometheus") and shutil.which("promtool"), "prometheus and promtool")
    with Served("worker", kafka, tmp_path / "worker.log") as worker, Analytics(kafka, tmp_path) as analytics:
        worker.wait_for("/readyz")
        yield worker, analytics.ready()


@pytest.mark.kafka
def test_every_panel_and_rule_has_data_and_the_rates_are_the_planted_ones(kafka, topics, processes, tmp_path):
    worker, analytics = processes
    rounds = count()

    def send_round():
        number = next(rounds)
        events = [
            {"answer_id": f"{model}-{number}", "app": "legal", "model": model, "answer": planted["answer"]}
            for model, planted in PLANTED.items()
        ]
        send(kafka, topics.answers, [{**event, "sources": SOURCES} for event in events] + [b"not JSON"])
        send(kafka, topics.feedback, [feedback_event(f"f{number}", "helpful", "lease")])

    rules = yaml.safe_load((PROMETHEUS / "recording.rules.yml").read_text())["groups"][0]["rules"]
    waiting = [target["expr"] for panel in PANELS.values() for target in panel["targets"]]
    waiting += [rule["record"] for rule in rules] + ['ALERTS{alertname="PinciteDeadLetters"}']
    # Before the first scrape, so that every series has the same samples to take a rate from.
    send_round()
    wait_until(lambda: worker.metric("pincite_answers_total") == len(PLANTED), "the first answers")

    with prometheus_scraping({"worker": worker.port, "analytics": analytics.port}, tmp_path) as prometheus:
        deadline = time.monotonic() + 120
        while waiting := [expression for expression in waiting if not prometheus.shows(expression)]:
            assert time.monotonic() < deadline, f"no data for {waiting}"
            send_round()
            time.sleep(0.3)

        assert_planted_rates(prometheus)
        assert_variables(prometheus)
        assert_rules_name_real_metrics(prometheus)
    assert_metrics_are_valid_and_documented([process.wait_for("/metrics") for process in processes])


def assert_planted_rates(prometheus):
    for title in ("Weak-support rate", "Unsupported rate", "Missing-source rate"):
        [target] = PANELS[title]["targets"]
        for model, planted in PLANTED.items():
            expected = [({"app": "legal", "model": model}, pytest.approx(planted[title]))]
            assert prometheus.query(target["expr"], app="legal", model=model) == expected, title
        assert prometheus.query(target["expr"], app="another") == []
    [(_, recorded)] = prometheus.query('app_model:pincite_weak_support:ratio_rate5m{model="careless"}')
    assert recorded == pytest.approx(PLANTED["careless"]["Weak-support rate"])


def assert_variables(prometheus):
    choices = {}
    for variable in DASHBOARD["templating"]["list"]:
        selector, label = re.fullmatch(r"label_values\((.+), (\w+)\)", variable["query"]).groups()
        choices[variable["name"]] = {labels[label] for labels, _ in prometheus.query(selector, app="legal")}
    assert choices == {"app": {"legal", "unknown"}, "model": set(PLANTED)}


def assert_rules_name_real_metrics(prometheus):
    """The rules' own cases use made-up series, which would hide a wrong name."""
    expressions = [rule["query"] for group in prometheus.api("rules")["groups"] for rule in group["rules"]]
    selectors = {
        found for text in expressions for found in re.findall(r"(?<!:)\bpincite_\w+(?:{.*?})?", text)
    }
    assert selectors
    assert [selector for selector in selectors if not prometheus.query(selector)] == []


def assert_metrics_are_valid_and_documented(outputs):
    for output in outputs:
        check = subprocess.run(["promtool", "check", "metrics"], input=output, capture_output=True, text=True)
        assert check.returncode == 0, check.stdout + check.stderr
    exported = {
        name for output in outputs for name in re.findall(r"^# TYPE (pincite_\w+)", output, re.MULTILINE)
    }
    assert set(re.findall(r"`(pincite_\w+)`", (ROOT / "docs" / "monitoring.md").read_text())) == exported
