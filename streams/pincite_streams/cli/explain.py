"""`pincite explain`."""

from typing import Annotated

import typer

from pincite import Citer
from pincite.api.explaining import explain
from pincite.rendering.text import printable, visible
from pincite_schemas import AnswerEvent, InvalidEventError, Limits
from pincite_streams.citing.apps import AppCiter
from pincite_streams.cli.output import warn
from pincite_streams.errors import StreamsError
from pincite_streams.files import Problem, read_answers
from pincite_streams.settings.apps import AppConfigs, core_only


def command(
    configs: AppConfigs,
    limits: Limits,
    file: Annotated[str, typer.Argument(metavar="FILE", help="Answers, as `align` takes them.")],
    answer_id: Annotated[str | None, typer.Option("--id", metavar="ID", help="Only this answer.")] = None,
) -> None:
    """Show how the core judges each claim: the passages, the differences, and the row that decides.

    No reader and no LLM is asked. A bad record is named on standard error, and the exit status is 1.
    """
    citer = AppCiter(configs.changed(core_only))
    shown = refused = 0
    for item in read_answers(file, limits):
        if isinstance(item, Problem):
            problem = item
        elif answer_id not in (None, item.event.answer_id):
            continue
        else:
            try:
                _show(citer.of(item.event.app), item.event)
                shown += 1
                continue
            except InvalidEventError as error:
                problem = item.problem(error)
        warn(str(problem))
        refused += 1
    if answer_id is not None and not shown:
        raise StreamsError(f"--id: {file} has no answer {answer_id!r}")
    if refused:
        raise typer.Exit(1)


def _show(citer: Citer, event: AnswerEvent) -> None:
    lines = [f"answer {printable(event.answer_id)}"]
    for each in explain(citer, event):
        lines += ["", f"  claim “{printable(each.claim)}”", *(f"    {visible(step)}" for step in each.steps)]
        lines += [f"    {each.finding} by the row `{each.row}`, score {each.score:.2f}", f"    {each.says}"]
    print(*lines, "", sep="\n")
