"""Runs an answer through the core's steps, with the parts and weights that its settings choose."""
