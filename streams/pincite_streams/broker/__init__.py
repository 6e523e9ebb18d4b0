"""Apache Kafka on loopback, without Docker."""

from pincite_streams.broker.node import LocalBroker as LocalBroker
