"""Asks the model about each answer, and applies what it proves."""

import asyncio
import logging
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, wait

from pincite.config import CitationConfig
from pincite.tiers.case import Case
from pincite.tiers.llm.endpoint import endpoint_for
from pincite.tiers.llm.prompt import INSTRUCTIONS, Prompt, build_prompts
from pincite.tiers.llm.proofs import ProofChecker, reason
from pincite.tiers.llm.protocol import Completion, address_of, headers_for
from pincite.tiers.llm.reply import read_reply
from pincite.tiers.opinions import JudgeSettingsError, JudgeUnavailableError
from pincite.tiers.rulings import decision_of
from pincite_schemas import Usage

_log = logging.getLogger(__name__)


class LlmJudge:
    def __init__(self, config: CitationConfig) -> None:
        self._config = config
        headers_for(address_of(config.llm_url or ""))  # a malformed key or address should stop the start

    def review(self, cases: Sequence[Case]) -> list[Usage | None]:
        """Revises the cases, and gives the tokens that each took."""
        prompts = [self._prompts(case) for case in cases]
        asked = [self._ask(each or []) for each in prompts]
        pending = [future for futures in asked for future in futures]
        try:
            for future in wait(pending, return_when=FIRST_EXCEPTION).done:
                future.result()
        finally:  # after an outage or an interrupt, nothing more is paid for
            for future in pending:
                future.cancel()
        return [
            _apply(case, each, [future.result() for future in futures])
            for case, each, futures in zip(cases, prompts, asked, strict=True)
        ]

    async def areview(self, case: Case, fallback_after: float | None) -> Usage | None:
        prompts = await asyncio.to_thread(self._prompts, case)
        pending = [asyncio.wrap_future(future) for future in self._ask(prompts or [])]
        try:
            async with asyncio.timeout(fallback_after):
                replies = await asyncio.gather(*pending)
        except (JudgeUnavailableError, TimeoutError) as error:
            if fallback_after is None or isinstance(error, JudgeSettingsError):
                raise
            _log.warning("An answer gets no second opinion: %s", str(error) or "the deadline has passed")
            replies = [None] * len(pending)
        finally:
            for future in pending:
                future.cancel()
        return await asyncio.to_thread(_apply, case, prompts, replies)

    def _prompts(self, case: Case) -> list[Prompt] | None:
        """None if the model is not to be asked."""
        if self._config.llm_only_open and decision_of(case.spans) != "review":
            return None
        return list(build_prompts(case, self._config.llm_prompt_chars))

    def _ask(self, prompts: list[Prompt]) -> list[Future[Completion | None]]:
        return [endpoint_for(self._config).ask(INSTRUCTIONS, prompt.data) for prompt in prompts]


def _apply(case: Case, prompts: list[Prompt] | None, replies: Sequence[Completion | None]) -> Usage | None:
    if prompts is None:
        return None
    unheard = {claim.number: claim for claim in case.assertions()}
    for prompt, reply in zip(prompts, replies, strict=True):
        if reply is not None:
            checker, said = ProofChecker(case, prompt), read_reply(reply.text)
            for name, part in prompt.parts.items():
                if name in said:
                    checker.enter(part, said[name])
                    unheard.pop(part.number, None)
    for claim in unheard.values():
        claim.result.reasons.append(reason("second_opinion_failed"))
    if unheard and all(replies):  # a failed request has been logged with its cause
        _log.warning(
            "The reply has no readable ruling for %d of an answer's claims, or they were too long to send",
            len(unheard),
        )
    used = [reply.usage for reply in replies if reply and reply.usage]
    if not used:
        return None
    return Usage(sum(each.prompt_tokens for each in used), sum(each.completion_tokens for each in used))
