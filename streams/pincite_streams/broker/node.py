"""One Kafka node, both broker and controller, as a child process."""

import fcntl
import re
import secrets
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from pincite_schemas import Limits
from pincite_streams.broker.install import find_java, install_kafka
from pincite_streams.errors import LocalBrokerError
from pincite_streams.kafka.topics import max_record_bytes
from pincite_streams.settings import KafkaSettings
from pincite_streams.system.processes import LOOPBACK, check_port, reserve_port, start_child, stop_child

_JAVA_OPTIONS = (
    "-Xmx768m",
    # The quick compiler and the simplest collector start sooner and leave the cores to the workers.
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    # A killed JVM would leave its statistics file behind.
    "-XX:-UsePerfData",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info",
)
# The brokers in containers, of the tests and of Compose, follow these too.
SINGLE_NODE = {
    "node.id": 1,
    "process.roles": "broker,controller",
    "controller.listener.names": "CONTROLLER",
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 2,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 2,
    "group.initial.rebalance.delay.ms": 0,
    "log.cleaner.dedupe.buffer.size": 16 * 1024 * 1024,
    # A topic that a client creates by writing to it is as good as one from `pincite topics`.
    "num.partitions": KafkaSettings().partitions,
    "message.max.bytes": max_record_bytes(Limits()),
}
_STARTED = "Kafka Server started"
_START_SECONDS = 180
_STOP_SECONDS = 30


def new_cluster_id() -> str:
    """22 characters of base64, which never start with the dash that Kafka's tools take for a flag."""
    return "p" + secrets.token_urlsafe(16)[1:]


class LocalBroker:
    """Apache Kafka on loopback. It can be stopped and started again on the same data and port.

    `properties` override the server's configuration, and `format_options` go to its storage tool.
    `plugins` are jars or folders of classes, such as a topic policy.
    """

    def __init__(
        self,
        data_dir: Path,
        port: int | None = None,
        *,
        properties: Mapping[str, object] | None = None,
        cluster_id: str | None = None,
        format_options: Sequence[str] = (),
        plugins: Sequence[Path] = (),
    ) -> None:
        self._plugins = plugins
        self.data_dir = data_dir.absolute()
        self.port = port or reserve_port()
        self.address = f"{LOOPBACK}:{self.port}"
        self._controller = f"{LOOPBACK}:{reserve_port()}"
        self.log = self.data_dir / "kafka.log"
        self._properties = properties or {}
        self._format_options = ["--cluster-id", cluster_id or new_cluster_id(), *format_options]
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        """Return once the broker serves requests, or raise `LocalBrokerError`."""
        try:
            self.launch()
            self.wait_until_ready()
        except BaseException:
            self.kill()
            raise

    def launch(self) -> None:
        """Start without waiting, as the nodes of a cluster must."""
        java = find_java()
        check_port(self.port)
        command = [java, *_JAVA_OPTIONS, "-cp", ":".join(map(str, [install_kafka() / "*", *self._plugins]))]
        self.data_dir.mkdir(parents=True, exist_ok=True)
        self._check_unused()
        configuration = self._write_configuration()
        if not (self.data_dir / "topics" / "meta.properties").exists():
            tool = ["kafka.tools.StorageTool", "format", "--config", str(configuration)]
            self._process = start_child([*command, *tool, *self._format_options], self.log)
            if self._process.wait() != 0:
                raise self._failure(f"could not format {self.data_dir}")
        self._process = start_child([*command, "kafka.Kafka", configuration], self.log)

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while _STARTED not in self.log.read_text(errors="replace"):
            if self._process is None or self._process.poll() is not None:
                raise self._failure("did not start")
            if time.monotonic() > deadline:
                raise self._failure(f"was not ready after {_START_SECONDS} s")
            time.sleep(0.1)

    def serve_forever(self) -> None:
        """Block while the broker runs. Its ending unasked is an error."""
        status = self._process.wait() if self._process else None
        raise self._failure(f"ended with status {status}")

    def stop(self) -> None:
        """Shut down in good order."""
        if self._process is not None:
            stop_child(self._process, _STOP_SECONDS)

    def kill(self) -> None:
        """End at once, as in a crash."""
        if self._process is not None:
            self._process.kill()
            self._process.wait()

    def _check_unused(self) -> None:
        """Kafka locks its directory too, but only after we would have overwritten the other's files."""
        with suppress(FileNotFoundError), (self.data_dir / "topics" / ".lock").open("r+") as lock:
            try:
                fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:
                raise LocalBrokerError(f"another broker is using {self.data_dir}") from None

    def _write_configuration(self) -> Path:
        properties = {
            **SINGLE_NODE,
            "listeners": f"PLAINTEXT://{self.address},CONTROLLER://{self._controller}",
            "controller.quorum.voters": f"1@{self._controller}",
            "log.dirs": self.data_dir / "topics",
            **self._properties,
        }
        path = self.data_dir / "server.properties"
        path.write_text("".join(f"{name}={_escape(str(value))}\n" for name, value in properties.items()))
        return path

    def _failure(self, what: str) -> LocalBrokerError:
        causes = re.findall(r"^\S.*?(?:Exception|Error): (.+)$", self.log.read_text(errors="replace"), re.M)
        cause = f": {causes[-1].rstrip('.')}" if causes else ""
        return LocalBrokerError(f"the local broker {what}{cause} (its log is {self.log})")


def _escape(value: str) -> str:
    """Java reads a properties file as Latin-1, with escapes for UTF-16 code units."""

    def units(match: re.Match[str]) -> str:
        return "\\u" + match[0].encode("utf-16-be").hex(" ", 2).replace(" ", "\\u")

    return re.sub(r"[^ -~]|\\", units, value)
