"""The library's entry points."""
