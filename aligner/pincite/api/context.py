"""The part of a prompt that shows the sources and says how to cite them."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from pincite.locating.locations import describe_location, one_line, place_line
from pincite.locating.locator import Locator
from pincite.sources.forms import SourceLike, as_sources
from pincite.sources.stretches import join_sources
from pincite_schemas import Location, OffsetUnit, Source

_INSTRUCTION = (
    "Answer from the sources below and from nothing else. "
    "End every sentence that states a fact with the {name} of the source that supports it, "
    "in square brackets, like {example}. Cite only the {name}s that stand in square brackets above a source. "
    "If the sources do not answer the question, say so."
)


class Context(Struct, frozen=True):
    """What goes into the prompt, and the numbered sources that then go into the answer event."""

    instruction: str
    block: str
    sources: list[Source]

    @property
    def prompt(self) -> str:
        """The instruction and the block together; add the question after it."""
        return f"{self.instruction}\n\n{self.block}"


def build_context(
    sources: Sequence[SourceLike],
    *,
    cite_by: Literal["number", "label"] = "number",
    label_profile: str | None = None,
    label_profile_files: Sequence[str] = (),
    offset_unit: OffsetUnit = "codepoint",
) -> Context:
    """Number the retrieved sources from 1, in the order given, and write them out under their labels."""
    if cite_by not in ("number", "label"):
        raise ValueError(f"cite_by must be number or label, not {cite_by!r}")
    numbered = [replace(source, index=number) for number, source in enumerate(as_sources(sources), 1)]
    files = tuple(map(str, label_profile_files))
    locator = Locator(numbered, join_sources(numbered, offset_unit), label_profile, files)
    markers, entries = [], []
    for position, source in enumerate(numbered):
        label, location, _ = locator.place_source(position)
        by_label = cite_by == "label" and _reads_back(label, position, locator)
        markers.append(f"[{label if by_label else source.index}]")
        entries.append(
            f"{markers[-1]} {_caption(source, label, location, by_label)}".rstrip() + f"\n{source.text}"
        )
    instruction = _INSTRUCTION.format(name=cite_by, example=markers[0] if markers else "[1]")
    return Context(instruction, "\n\n".join(entries), numbered)


def _reads_back(label: str, position: int, locator: Locator) -> bool:
    """A label that an answer could not cite, such as one with brackets, gives way to the number."""
    found = locator.label_markers(f"[{label}]")
    return len(found) == 1 and found[0].start == 0 and position in found[0].positions


def _caption(source: Source, label: str, location: Location, by_label: bool) -> str:
    title, where = one_line(source.title or ""), describe_location(location)
    if by_label:
        return place_line(label, "" if title in label else title, where)
    return " · ".join(filter(None, (title, place_line(title, label, where))))
