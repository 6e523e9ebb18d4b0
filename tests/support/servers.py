"""`pincite serve` as a process, and requests to it."""

import http.client
import json
import os
from contextlib import closing
from typing import NamedTuple

from tests.support.processes import Process, reserve_port
from tests.support.workers import RIG, Served


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def error(self):
        return json.loads(self.body)["error"]


class Server(Served):
    """See rig/ for what a `question` can order."""

    def __init__(self, log, *flags, env=None):
        self.port = reserve_port()
        path = os.pathsep.join(filter(None, [str(RIG), os.environ.get("PYTHONPATH")]))
        Process.__init__(
            self, ["serve", "--port", self.port, *flags], log, {"PYTHONPATH": path, **(env or {})}
        )

    def __enter__(self):
        self.wait_for("/healthz")
        return self

    def ask(self, method, path, body=None, headers=None):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())

    def post(self, event, path="/cite", headers=None):
        return self.ask(
            "POST", path, json.dumps(event).encode() if isinstance(event, dict) else event, headers
        )
