"""`pincite broker`."""

from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from pincite_streams.broker import LocalBroker
from pincite_streams.broker.install import KAFKA_VERSION, find_java, find_maven, is_installed
from pincite_streams.cli.output import warn
from pincite_streams.settings.local_broker import LocalBrokerSettings
from pincite_streams.system.processes import interrupt_on_termination


def command(local: LocalBrokerSettings) -> None:
    """Run one Apache Kafka node on loopback until Ctrl-C. Needs Java 17 or later, and at first Maven."""
    interrupt_on_termination()
    announce_download()
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        data_dir = local.data_dir or stack.enter_context(TemporaryDirectory(prefix="pincite-broker-"))
        broker = stack.enter_context(LocalBroker(Path(data_dir).expanduser(), local.port))
        kept = (
            f"data in {data_dir}" if local.data_dir else "data is deleted on exit (keep it with --data-dir)"
        )
        print(
            f"Apache Kafka {KAFKA_VERSION} is ready on {broker.address}; {kept}. Ctrl-C stops it.", flush=True
        )
        broker.serve_forever()


def announce_download() -> None:
    """Say so before the one slow start, unless Java or Maven is missing anyway."""
    find_java()
    if not is_installed():
        find_maven()
        warn(f"fetching Apache Kafka {KAFKA_VERSION} with Maven; this happens once")
