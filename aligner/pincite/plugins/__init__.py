"""The parts that a caller can replace, their defaults, and the loading of optional libraries."""
