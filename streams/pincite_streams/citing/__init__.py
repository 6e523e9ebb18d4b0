"""One answer in, its events and metrics out. No Kafka and no Faust."""
