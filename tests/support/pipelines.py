"""One answer and one vote through the client, a worker and analytics."""

import asyncio
import json
import urllib.request

from pincite_streams import Client
from pincite_streams.settings import as_variables
from tests.support.async_records import answer
from tests.support.processes import reserve_port, wait_until
from tests.support.secured_broker import KEY_PASSWORD, PASSWORD


def figures(port, document):
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/documents/{document}", timeout=10) as reply:
            return json.load(reply)
    except OSError:
        return {}


async def run_pipeline(spawn, tmp_path, application, worker, analytics):
    """An answer and a vote go through both apps, and no secret reaches their logs."""
    port, debug = reserve_port(), {"PINCITE_LOG_LEVEL": "debug"}
    apps = [
        spawn("worker", "--metrics-port", reserve_port(), env=as_variables(worker) | debug),
        spawn(
            "analytics", "--port", port, "--data-dir", tmp_path / "data", env=as_variables(analytics) | debug
        ),
    ]
    async with Client(application) as client, asyncio.timeout(120):
        await client.send_answer(answer("a", {"id": "lease", "text": "The notice period is 90 days."}))
        await client.send_feedback({"event_id": "e", "type": "helpful", "document_id": "lease"})
        cited = await anext(client.citations(group=f"{application.topic_prefix}.application"))
    assert cited.spans[0].status == "supported"

    def counted():
        assert [app.poll() for app in apps] == [None, None]
        found = figures(port, "lease")
        return found.get("cited_count") == found.get("feedback_positive") == 1

    wait_until(counted, "the document's figures")
    for app in apps:
        assert worker.broker in app.output
        assert PASSWORD not in app.output and KEY_PASSWORD not in app.output
    return apps
