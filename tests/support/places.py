"""Asks for the place of a quotation, without the aligner."""

from pincite.locating.locator import Locator
from pincite.sources.forms import as_sources
from pincite.sources.stretches import join_sources
from pincite_schemas import Source


def source(text, **fields):
    return Source(**{"id": "doc", "text": text, **fields})


def locator_of(sources, profile=None, files=()):
    sources = as_sources(sources)
    return Locator(sources, join_sources(sources), profile, tuple(map(str, files)))


def place_of(quotation, sources, profile=None, files=()):
    """Label, location and link of the last copy of the quotation in the first source that holds it."""
    sources = as_sources(sources if isinstance(sources, list) else [sources])
    position = next(position for position, source in enumerate(sources) if quotation in source.text)
    for number, stretch in enumerate(join_sources(sources)):
        for member in stretch.members:
            if member.position == position:
                start = member.start + sources[position].text.rindex(quotation)
                return locator_of(sources, profile, files).place(
                    position, number, start, start + len(quotation)
                )
