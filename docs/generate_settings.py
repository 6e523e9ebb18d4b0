"""Rewrites the tables of settings at the end of cli.md from the sections' own descriptions."""

from pathlib import Path

from pincite_streams.settings.fields import Field, fields_of
from pincite_streams.settings.loader import SECTIONS

PAGE = Path(__file__).with_name("cli.md")
MARK = "<!-- Written by docs/generate_settings.py from here on. -->\n"


def page_text() -> str:
    written_by_hand = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    tables = [
        f"\n### `[{name}]`\n\n| Setting | Default | Meaning |\n|---|---|---|\n"
        + "".join(map(_row, fields_of(section).values()))
        for name, section in SECTIONS.items()
    ]
    return written_by_hand + MARK + "".join(tables)


def _row(field: Field) -> str:
    default = str(field.default).lower() if field.is_switch else field.default
    shown = "" if field.default in (None, ()) else f"`{default}`"
    choices = f" One of {', '.join(f'`{choice}`' for choice in field.choices)}." if field.choices else ""
    return f"| `{field.name}` | {shown} | {field.description}{choices} |\n"


if __name__ == "__main__":
    PAGE.write_text(page_text(), encoding="utf-8")
