"""Scoring against labelled answers, and fitting the support model to them. Private: use the commands."""
