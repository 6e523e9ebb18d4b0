"""Kafka without Faust: connecting, the topics, one sender and one reader."""
