import os
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from pincite_streams import KafkaSettings
from pincite_streams.broker.install import install_kafka, is_installed
from pincite_streams.errors import LocalBrokerError
from tests.support.async_records import read_records, write_records
from tests.support.brokers import require_local_broker
from tests.support.processes import has_ended, reserve_port, run_pincite, wait_until

JAVA_17 = """echo 'openjdk version "17.0.9"' >&2"""
# Stands in for Maven: notes each run, writes one jar, and exits with $STATUS.
MAVEN = """
for argument; do case "$argument" in -DoutputDirectory=*) jars="${argument#*=}";; esac; done
echo run >> "$PINCITE_CACHE_DIR/runs"; mkdir -p "$jars"; echo jar > "$jars/kafka-$STATUS.jar"; exit $STATUS
"""


@pytest.fixture
def programs(tmp_path):
    """Writes scripts, and gives an environment in which they are the only programs."""

    def write(**scripts):
        for name, script in scripts.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / name).chmod(0o755)
        return {"PATH": str(tmp_path), "JAVA_HOME": "", "PINCITE_CACHE_DIR": str(tmp_path / "cache")}

    return write


@pytest.mark.parametrize(
    ("scripts", "message"),
    [
        ({}, "needs Java 17 or later; install it"),
        ({"java": """echo 'java version "1.8.0_402"' >&2"""}, "java is Java 8)"),
        (
            {"java": "echo 'Unable to locate a Java Runtime.' >&2; exit 1"},
            "needs Java 17 or later; install it",
        ),
        ({"java": JAVA_17}, "needs Maven"),
    ],
)
def test_a_missing_program_is_named(programs, scripts, message):
    result = run_pincite("broker", "--port", reserve_port(), env=programs(**scripts))
    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and message in line


def test_a_broken_download_is_not_used_and_concurrent_ones_fetch_once(programs, monkeypatch, tmp_path):
    for name, value in (
        programs(mvn=MAVEN) | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    ).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("STATUS", "1")
    with pytest.raises(LocalBrokerError, match="Maven could not fetch"):
        install_kafka()
    assert not is_installed()

    monkeypatch.setenv("STATUS", "0")
    with ThreadPoolExecutor(4) as threads:
        [jars] = set(threads.map(lambda _: install_kafka(), range(4)))
    assert [jar.name for jar in jars.iterdir()] == ["kafka-0.jar"]
    assert (tmp_path / "cache/runs").read_text().count("run") == 2


@pytest.mark.kafka
def test_a_port_in_use_is_named():
    require_local_broker()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run_pincite("broker", "--port", port)
    assert result.returncode == 1 and f"port {port} is in use" in result.stderr


@pytest.mark.kafka
@pytest.mark.slow
async def test_it_keeps_its_data_and_takes_its_jvm_along(spawn, tmp_path):
    require_local_broker()
    port = reserve_port()
    kafka, flags = KafkaSettings(broker=f"127.0.0.1:{port}"), ["--data-dir", tmp_path / "my dätä 📁"]

    def start():
        broker = spawn("broker", "--port", port, *flags)
        broker.wait_for_output("is ready")
        [jvm] = psutil.Process(broker.pid).children()
        return broker, jvm

    broker, jvm = start()
    listening = {found.laddr.ip for found in jvm.net_connections() if found.status == psutil.CONN_LISTEN}
    assert {address.removeprefix("::ffff:") for address in listening} == {"127.0.0.1"}
    await write_records(kafka, "kept", b"record")
    second = run_pincite("broker", "--port", reserve_port(), *flags)
    assert second.returncode == 1 and "another broker" in second.stderr
    assert broker.stop() == 0 and has_ended(jvm)

    broker, jvm = start()
    assert [record.value for record in await read_records(kafka, "kept")] == [b"record"]
    broker.send_signal(signal.SIGKILL if sys.platform == "linux" else signal.SIGINT)
    wait_until(lambda: has_ended(jvm), "the JVM to end")
