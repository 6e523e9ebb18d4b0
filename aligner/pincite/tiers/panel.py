"""The models that revise the core's verdicts: first the reader, then the LLM."""

from collections.abc import Sequence

from pincite.config import CitationConfig
from pincite.tiers.case import Case
from pincite_schemas import Usage


class Panel:
    """A judge is imported only if it is on."""

    def __init__(self, config: CitationConfig) -> None:
        self._reader = self._llm = None
        if config.nli:
            from pincite.tiers.reader.judge import Reader

            self._reader = Reader(config)
        if config.llm_url is not None:
            from pincite.tiers.llm.judge import LlmJudge

            self._llm = LlmJudge(config)

    def review(self, cases: Sequence[Case]) -> Sequence[Usage | None]:
        """Revises the cases in place, and gives the LLM's tokens for each."""
        if self._reader:
            self._reader.review(cases)
        return self._llm.review(cases) if self._llm else [None] * len(cases)

    async def areview(self, case: Case, fallback_after: float | None) -> Usage | None:
        from asyncio import to_thread  # Not at the top, where it would slow every `import pincite`.

        if self._reader:
            await to_thread(self._reader.review, [case])
        return await self._llm.areview(case, fallback_after) if self._llm else None
