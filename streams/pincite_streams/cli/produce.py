"""`pincite produce`."""

import asyncio
from typing import Annotated

import typer

from pincite_schemas import InvalidEventError, Limits
from pincite_streams.cli.output import warn
from pincite_streams.client import Client
from pincite_streams.errors import BrokerError
from pincite_streams.files.answers import Answer, AnswerFile, Problem, read_answer
from pincite_streams.kafka.topics import topic_names
from pincite_streams.settings import KafkaSettings
from pincite_streams.traces.files import with_traces_joined


def command(
    kafka: KafkaSettings,
    limits: Limits,
    file: Annotated[str, typer.Argument(metavar="FILE", help="Answer events; - is standard input.")],
) -> None:
    """Send answer events to Kafka. A bad record is named, the rest go on, and the exit status is 1."""
    client = Client(kafka, limits=limits)
    sent = refused = 0
    # The loop runs only while a batch is being sent, so reading may block on a pipe.
    with AnswerFile(file, limits) as answers, asyncio.Runner() as runner:
        runner.run(client.start())
        try:
            for batch in with_traces_joined(answers.batches(), warn):
                items = [read_answer(raw, answers.name, limits, answers.unique_id) for raw in batch]
                problems = runner.run(_send_all(client, items))
                for problem in problems:
                    warn(str(problem))
                sent, refused = sent + len(items) - len(problems), refused + len(problems)
        finally:
            runner.run(client.stop())
    summary = f"Sent {sent:,} answer{'' if sent == 1 else 's'} to {topic_names(kafka).answers}"
    print(f"{summary}; refused {refused:,}" if refused else summary)
    if refused:
        raise typer.Exit(1)


async def _send_all(client: Client, items: list[Answer | Problem]) -> list[Problem]:
    outcomes = await asyncio.gather(*(_send(client, item) for item in items), return_exceptions=True)
    for item, outcome in zip(items, outcomes, strict=True):
        if isinstance(outcome, BrokerError):
            raise BrokerError(f"stopped at {item.file_name}, line {item.line}: {outcome}")
        if isinstance(outcome, BaseException):
            raise outcome
    return [outcome for outcome in outcomes if isinstance(outcome, Problem)]


async def _send(client: Client, item: Answer | Problem) -> Problem | None:
    if isinstance(item, Problem):
        return item
    try:
        await client.send_answer(item.event)
    except InvalidEventError as error:
        return item.problem(error)
    return None
