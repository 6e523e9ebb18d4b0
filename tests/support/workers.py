"""Workers as processes, their routes, and numbered answers to feed them."""

import json
import os
import urllib.error
import urllib.request
from contextlib import suppress
from pathlib import Path

import psutil
from prometheus_client.parser import text_string_to_metric_families

from tests.support.processes import Process, kafka_flags, reserve_port, wait_until

# The shortest session that a stock broker allows.
SESSION_SECONDS = 6
DOCUMENTS = 40
# Makes the broker refuse every record that is a millisecond old, with an error that no retry can mend.
REFUSE_SENDS = {"message.timestamp.before.max.ms": 0}
ACCEPT_SENDS = {"message.timestamp.before.max.ms": 2**62}

RIG = Path(__file__).parent / "rig"
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def answer(number, **fields):
    """A (key, value) record. Its one claim stands verbatim in the first of its two documents."""
    claim = f"Shipment {number} left the northern warehouse with {number % 97 + 3} crates of copper wire."
    event = {
        "answer_id": f"answer-{number}",
        "answer": claim.replace(".", " [1]."),
        "sources": [
            {"id": f"log/{number % DOCUMENTS}", "text": f"The gate opened at dawn. {claim}"},
            {
                "id": f"log/{(number * 7 + 1) % (2 * DOCUMENTS)}",
                "text": "Holiday requests go to your manager.",
            },
        ],
        **fields,
    }
    return event["answer_id"].encode(), json.dumps(event).encode()


def answers(numbers, **fields):
    return [answer(number, **fields) for number in numbers]


def long_answer(number, sentences, **fields):
    """A small record whose citation event is large, even when it is compressed."""
    claims = " ".join(
        f"Crate {n * 7919 % 100_003} weighed {n * 104_729 % 9973} kilograms." for n in range(sentences)
    )
    return answer(number, answer=claims, sources=[{"id": "weights", "text": claims}], **fields)


def large_answer(number, size=100_000, **fields):
    """A record that a worker sets aside for its size, and that is quick to cite."""
    return answer(number, padding="x" * size, **fields)


class Served(Process):
    """A running worker or analytics process, with its routes. See rig/ for what a `question` can order."""

    def __init__(self, command, kafka, log, *flags, rigged=True):
        self.port = reserve_port()
        port_flag = "--metrics-port" if command in ("worker", "audit") else "--port"
        quick = ["--session-timeout", SESSION_SECONDS]
        path = os.pathsep.join(filter(None, [str(RIG), os.environ.get("PYTHONPATH")]))
        arguments = [command, *kafka_flags(kafka), port_flag, self.port, *quick, *flags]
        super().__init__(arguments, log, {"PYTHONPATH": path} if rigged else {})

    def get(self, path):
        """The status and the body; a status of None while nothing listens."""
        try:
            with _DIRECT.open(f"http://127.0.0.1:{self.port}{path}", timeout=30) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()
        except OSError:
            return None, ""

    def wait_for(self, path, status=200, timeout=120):
        """The route's body, once it has this status."""

        def body():
            assert self.poll() is None, f"ended with {self.poll()}:\n{self.output}"
            found, text = self.get(path)
            return found == status and text

        return wait_until(body, f"{status} from {path}", timeout)

    def citing_children(self):
        with suppress(psutil.NoSuchProcess):
            return [
                child for child in psutil.Process(self.pid).children() if "spawn_main" in str(child.cmdline())
            ]
        return []

    def samples(self, name):
        families = text_string_to_metric_families(self.get("/metrics")[1])
        return [sample for family in families for sample in family.samples if sample.name == name]

    def metric(self, name, **labels):
        """The sum of the series that have these labels."""
        return sum(sample.value for sample in self.samples(name) if labels.items() <= sample.labels.items())
