"""Apache Kafka on loopback, without Docker."""

from pincite_streams.broker.install import KAFKA_VERSION, find_java, find_maven, install_kafka, is_installed
from pincite_streams.broker.node import LocalBroker, new_cluster_id

__all__ = [
    "KAFKA_VERSION",
    "LocalBroker",
    "find_java",
    "find_maven",
    "install_kafka",
    "is_installed",
    "new_cluster_id",
]
