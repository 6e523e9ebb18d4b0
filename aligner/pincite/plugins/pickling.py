"""Lets an object that holds compiled parts, locks or models go to another process."""

from functools import partial
from typing import Any


class RebuiltFromArguments:
    """A pickle holds only what `_keep_arguments` was given, so it is small, and outlasts an upgrade."""

    def _keep_arguments(self, *arguments: object, **options: object) -> None:
        self._arguments = (arguments, options)

    def __reduce__(self) -> tuple[Any, ...]:
        arguments, options = self._arguments
        return partial(type(self), **options), arguments
