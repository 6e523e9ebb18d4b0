"""Whether this copy of the core is compiled."""


def is_compiled() -> bool:
    return type(is_compiled).__name__ != "function"
