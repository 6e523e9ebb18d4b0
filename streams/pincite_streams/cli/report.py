"""`pincite report`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from pincite.evaluation.report.summary import Report, Run
from pincite_schemas import Limits
from pincite_streams.cli.labelled import LabelledFile
from pincite_streams.cli.output import warn
from pincite_streams.errors import SettingsError, StreamsError
from pincite_streams.files import Problem
from pincite_streams.files.citations import read_citations
from pincite_streams.reporting.as_json import report_json
from pincite_streams.reporting.as_page import report_page
from pincite_streams.reporting.as_text import print_report

_EXIT_WORSE = 3
_PROBLEMS_SHOWN = 10

_FileArgument = Annotated[
    str, typer.Argument(metavar="FILE", help="Citation events, as `align` writes them; - for standard input.")
]
_AgainstOption = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="A baseline run. Exit status 3 if FILE is worse beyond chance."),
]
_LabelsOption = Annotated[
    str | None,
    typer.Option(
        metavar="FILE", help="A random sample of the answers with `labels`, for the corrected rate."
    ),
]
_OutputOption = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", help="Also write a page with plots, or JSON to a .json file."
    ),
]


def command(
    limits: Limits,
    file: _FileArgument,
    against: _AgainstOption = None,
    labels: _LabelsOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    output: _OutputOption = None,
    worst: Annotated[
        int, typer.Option(min=0, metavar="N", help="Reasons, documents and answers to list.")
    ] = 10,
) -> None:
    """Sum up citation events, with error bars, and compare them with an earlier run.

    A bad record is named on standard error, the rest go on, and the exit status is 1.
    """
    _check_paths([path for path in (file, against, labels) if path is not None], output)
    labelled = None if labels is None else LabelledFile(labels, limits)
    run, baseline = Run(labelled or ()), Run()
    refused = _read(file, run) + (0 if against is None else _read(against, baseline))
    report = run.report(worst, None if against is None else baseline)
    if labels is not None:
        _check_labels(labels, run, report)
    if report.comparison and "unsupported" not in report.comparison.changes:
        raise StreamsError(f"{file} and {against} cannot be compared, because one of them has no claims")
    if output:
        is_json = output.suffix.lower() == ".json"
        name = "standard input" if file == "-" else Path(file).name
        output.write_text(
            report_json(report) if is_json else report_page(report, name, worst), encoding="utf-8"
        )
    if as_json:
        print(report_json(report), end="")
    else:
        print_report(report, worst)
    if labelled:
        labelled.exit_if_any_refused()
    if refused:
        raise typer.Exit(1)
    if report.comparison and report.comparison.worse:
        raise typer.Exit(_EXIT_WORSE)


def _check_paths(inputs: list[str], output: Path | None) -> None:
    if inputs.count("-") > 1:
        raise SettingsError("only one of the files can be standard input")
    if output and output.is_file() and any(path != "-" and os.path.samefile(path, output) for path in inputs):
        raise SettingsError(f"--output {output} is an input, which it would erase")


def _read(path: str, run: Run) -> int:
    """Add the file's events to the run, and count the refused records."""
    name, added, refused = "standard input" if path == "-" else path, 0, 0
    for item in read_citations(path):
        if isinstance(item, Problem):
            refused += 1
            if refused <= _PROBLEMS_SHOWN:
                warn(str(item))
        else:
            run.add(item)
            added += 1
    if refused > _PROBLEMS_SHOWN:
        warn(f"{name}: {refused - _PROBLEMS_SHOWN:,} more records are refused")
    if not added:
        raise StreamsError(f"{name} holds no citation event; `pincite align` makes them from answers")
    if run.repeats:
        warn(f"{name}: {run.repeats:,} events are left out, because a later one has the same answer_id")
    return refused


def _check_labels(path: str, run: Run, report: Report) -> None:
    fit = "the answer_id, text and offset unit of an event, and a label with a status"
    if not report.correction:
        raise StreamsError(f"no answer in {path} has {fit}")
    if run.unused_labelled_answers:
        warn(f"{path}: {run.unused_labelled_answers:,} answers are left out; each needs {fit}")
    if not report.correction.looks_random:
        warn(f"{path}: these answers are flagged unlike the others; the corrected rate needs a random sample")
