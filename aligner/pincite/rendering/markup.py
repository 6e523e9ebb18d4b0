"""HTML elements whose text and attributes are always escaped."""

from html import escape

from pincite.rendering.text import visible


class Markup(str):
    """HTML that we built. Any other string is text."""

    __slots__ = ()


def element(tag: str, classes: str, *children: str | None, **attributes: str | int | None) -> Markup:
    """`data_start=3` becomes `data-start="3"`. Children and attributes that are None are left out."""
    opening = tag + (f' class="{_escaped(classes)}"' if classes else "")
    for name, value in attributes.items():
        if value is not None:
            opening += f' {name.replace("_", "-")}="{_escaped(str(value))}"'
    content = "".join(child if isinstance(child, Markup) else _escaped(child) for child in children if child)
    return Markup(f"<{opening}>{content}</{tag}>")


def _escaped(text: str) -> str:
    return escape(visible(text))
