"""Kafka apps, the client and the command line."""
