"""`pincite eval`."""

import json
from itertools import islice
from typing import Annotated

import typer

from pincite.evaluation.scoring import Mistake, Scorecard
from pincite.rendering.text import printable
from pincite_schemas import InvalidEventError, Limits, Usage
from pincite_streams.citing.apps import AppCiter
from pincite_streams.cli.labelled import LabelledFile, LabelsArgument
from pincite_streams.errors import StreamsError
from pincite_streams.settings.apps import AppConfigs

_QUOTE_CHARS = 240
_ANSWERS_TOGETHER = 64


def command(
    configs: AppConfigs,
    limits: Limits,
    labels: LabelsArgument,
    worst: Annotated[int, typer.Option(min=0, metavar="N", help="Errors of each kind to show.")] = 5,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score the verdicts against labelled answers, and show the worst errors."""
    citer, scorecard, answers = AppCiter(configs), Scorecard(), LabelledFile(labels, limits)
    remaining, used = iter(answers), list[Usage]()
    while batch := list(islice(remaining, _ANSWERS_TOGETHER)):
        for labelled, cited in zip(batch, citer.cite_many([each.event for each in batch]), strict=True):
            if isinstance(cited, InvalidEventError):
                raise cited
            scorecard.add(labelled, cited)
            used += [cited.usage] if cited.usage else []
    figures = {"answers": scorecard.answers, **scorecard.figures()}
    if len(figures) == 1:
        raise StreamsError(f"{labels} has no label with a status, evidence or markers")
    for kind in ("prompt_tokens", "completion_tokens") if used else ():
        figures[f"{kind}_an_answer"] = round(sum(getattr(each, kind) for each in used) / scorecard.answers)
    errors = dict(zip(("worst_false_alarms", "worst_misses"), scorecard.worst(worst), strict=True))
    if as_json:
        listed = {kind: [each._asdict() for each in found] for kind, found in errors.items()}
        print(json.dumps(figures | listed))
    else:
        _show(figures, errors)
    answers.exit_if_any_refused()


def _show(figures: dict[str, float], errors: dict[str, list[Mistake]]) -> None:
    for name, value in figures.items():
        print(f"{name:28}{value:>7}")
    for kind, found in errors.items():
        if found:
            print(f"\n{kind.replace('_', ' ').capitalize()}")
        for each in found:
            reasons = f" ({', '.join(each.reasons)})" if each.reasons else ""
            verdict = f"judged {each.status} at {each.score:.2f}{reasons}"
            print(f"  {_quote(each.answer_id)}: labelled {each.label}, {verdict}")
            print(f"    claim:    {_quote(each.text)}")
            print(f"    evidence: {_quote(each.evidence or '(none)')}")


def _quote(text: str) -> str:
    line = printable(" ".join(text.split()))
    return line if len(line) <= _QUOTE_CHARS else line[: _QUOTE_CHARS - 1] + "…"
