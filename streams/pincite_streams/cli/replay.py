"""`pincite replay`."""

import asyncio
from collections import Counter
from typing import Annotated

import typer

from pincite.rendering.text import printable
from pincite_schemas import Limits
from pincite_streams.cli.output import warn
from pincite_streams.kafka.replay import Fate, Replayer
from pincite_streams.settings import KafkaSettings


def command(
    kafka: KafkaSettings,
    limits: Limits,
    reason: Annotated[
        list[str] | None,
        typer.Option("--reason", metavar="CODE", help="Only letters with this reason; may be repeated."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count the letters, and send nothing.")] = False,
    again: Annotated[
        bool, typer.Option("--again", help="Include records that failed after a replay.")
    ] = False,
    drop_unreadable: Annotated[
        bool,
        typer.Option(
            "--drop-unreadable", help="Resend answers without the optional fields that cannot be read."
        ),
    ] = False,
) -> None:
    """Resend dead letters to the topics that they came from. No letter is resent twice."""
    reasons = [code.strip() for codes in reason or () for code in codes.split(",")]
    replayer = Replayer(kafka, limits, dry_run=dry_run, again=again, drop_unreadable=drop_unreadable)
    counts = asyncio.run(_replay(replayer, reasons))
    words = {fate: fate.value for fate in Fate} | ({Fate.RESENT: "would be resent"} if dry_run else {})
    for code in sorted({code for code, _ in counts}):
        parts = [f"{counts[code, fate]} {words[fate]}" for fate in Fate if counts[code, fate]]
        print(f"{printable(code)}: {', '.join(parts)}")
    if not counts:
        print("No dead letters" + (f" with the reason {printable(' or '.join(reasons))}" if reasons else ""))
    if any(fate is Fate.NOT_RESENDABLE for _, fate in counts):
        raise typer.Exit(1)


async def _replay(replayer: Replayer, reasons: list[str]) -> Counter[tuple[str, Fate]]:
    counts: Counter[tuple[str, Fate]] = Counter()
    async with replayer:
        async for result in replayer.replay(reasons):
            counts[result.reason, result.fate] += 1
            if result.fate is Fate.NOT_RESENDABLE:
                warn(f"cannot resend {result.detail}")
    return counts
