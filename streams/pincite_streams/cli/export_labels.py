"""`pincite export-labels`."""

import asyncio
import sys
from collections.abc import Callable
from contextlib import aclosing
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from pincite_schemas import Limits
from pincite_streams.cli.output import warn
from pincite_streams.kafka.reader import Follower, StoredRecord
from pincite_streams.kafka.topics import topic_names
from pincite_streams.reviews.labels import LabelJoin
from pincite_streams.settings import KafkaSettings


def command(
    kafka: KafkaSettings,
    limits: Limits,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Where to write; by default standard output."),
    ] = None,
    random_only: Annotated[
        bool, typer.Option("--random-only", help="Only answers from the random queue, for `report --labels`.")
    ] = False,
) -> None:
    """Join reviews with their answers, as the JSON Lines that `eval` and `calibrate` read."""
    join = LabelJoin(limits, warn)
    asyncio.run(_read_topics(kafka, join, random_only))
    answers = list(join.labelled_answers())
    lines = msgspec.json.Encoder().encode_lines(answers)
    if output is None or str(output) == "-":
        sys.stdout.buffer.write(lines)
    else:
        output.write_bytes(lines)
    warn(f"answers exported: {len(answers):,}; labels: {sum(len(answer['labels']) for answer in answers):,}")


async def _read_topics(kafka: KafkaSettings, join: LabelJoin, random_only: bool) -> None:
    topics = topic_names(kafka)
    async with Follower(kafka, topics.answers, on_demand=True) as answers:
        async with Follower(kafka, topics.reviews) as reviews:
            if not reviews.found_topic:
                answers.require_topic()
                warn(f"there is no topic {topics.reviews} yet, or this user may not see it")
            await _read(reviews, join.add_review)
        if random_only:
            join.keep_random_sample()
        if join.has_reviews:
            await _read(answers, join.add_answer)


async def _read(follower: Follower, take: Callable[[StoredRecord], None]) -> None:
    async with aclosing(follower.read_to_end()) as records:
        async for record in records:
            take(record)
