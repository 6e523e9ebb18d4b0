"""Wraps the Prometheus rules in a PrometheusRule. Run `python deploy/kubernetes/generate.py` after changing them."""

from pathlib import Path
from textwrap import indent

HERE = Path(__file__).parent
OUTPUT = HERE / "components" / "monitoring" / "rules.yaml"
HEAD = """\
# Written by deploy/kubernetes/generate.py from the files in deploy/prometheus.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: pincite
  labels: {app.kubernetes.io/name: pincite}
spec:
  groups:
"""


def render() -> str:
    files = (HERE.parent / "prometheus" / f"{name}.rules.yml" for name in ("recording", "alerts"))
    return HEAD + "".join(indent(file.read_text().partition("groups:\n")[2], "  ") for file in files)


if __name__ == "__main__":
    OUTPUT.write_text(render())
