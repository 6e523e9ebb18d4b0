"""A report for the terminal."""

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from pincite.evaluation.report.summary import Report
from pincite.rendering.text import printable
from pincite_streams.reporting.sections import Cell, headline, sections, verdict

_WIDTH_IN_LOGS = 110


def print_report(report: Report, worst: int) -> None:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = _WIDTH_IN_LOGS
    console.print(Text(headline(report), "bold"))
    for section in sections(report, worst):
        console.print(Text(f"\n{section.title}", "bold"))
        if section.note:
            console.print(Text(section.note, "dim"))
        columns = (Column(header, overflow="fold") for header in section.headers)
        table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="")
        for row in section.rows:
            table.add_row(*map(_text, row))
        console.print(table)
    if report.comparison:
        console.print(
            Text(f"\n{verdict(report.comparison)}", "bold red" if report.comparison.worse else "bold")
        )


def _text(cell: Cell) -> Text:
    if isinstance(cell, str):
        return Text(printable(cell))
    return Text.assemble(cell.text, (f" ({cell.interval_text})" if cell.interval else "", "dim"))
