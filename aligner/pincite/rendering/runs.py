"""Formatted text that still knows where each of its characters came from."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pincite.rendering.markup import Markup, element


class TracedRun(NamedTuple):
    """What is shown for a range of the original. With another length, as for `&amp;`, it cannot be cut."""

    text: str
    start: int
    end: int
    link: str | None = None

    def cut(self, offsets: Iterable[int]) -> Iterator["TracedRun"]:
        """The pieces between those rising offsets, which lie inside this run."""
        cursor = self.start
        for offset in offsets if len(self.text) == self.end - self.start else ():
            yield TracedRun(self.text[cursor - self.start : offset - self.start], cursor, offset, self.link)
            cursor = offset
        yield TracedRun(self.text[cursor - self.start :], cursor, self.end, self.link)


@dataclass(slots=True)
class Node:
    """An element. A plain string among its children is layout, and stands for nothing in the original."""

    tag: str
    classes: str = ""
    children: list["Node | TracedRun | str"] = field(default_factory=list)
    attributes: dict[str, str | int] = field(default_factory=dict)


Content = Sequence[Node | TracedRun | str]


def runs_of(content: Content) -> Iterator[TracedRun]:
    for child in content:
        if isinstance(child, Node):
            yield from runs_of(child.children)
        elif isinstance(child, TracedRun):
            yield child


def to_html(content: Content, show: Callable[[TracedRun], Iterable[str]]) -> Iterator[str]:
    """The children for `element`. `show` gets the runs in order."""
    for child in content:
        if isinstance(child, TracedRun):
            yield from show(child)
        elif isinstance(child, str):
            yield child
        elif child.tag in ("br", "hr"):
            yield Markup(f"<{child.tag}>")
        else:
            shown = element(child.tag, child.classes, *to_html(child.children, show), **child.attributes)
            yield element("div", "pc-scroll", shown) if child.tag == "table" else shown
