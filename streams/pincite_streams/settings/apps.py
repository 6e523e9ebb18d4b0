"""The aligner's settings for each application."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from pincite import CitationConfig

_FEW = 4


class AppConfigs(NamedTuple):
    """`[aligner]`, and what each `[apps.NAME]` makes of it."""

    default: CitationConfig
    by_app: Mapping[str, CitationConfig] = {}

    def name_of(self, app: str | None) -> str | None:
        """The name as it is configured, for one that differs only in case."""
        if not app or app in self.by_app:
            return app
        return next((name for name in self.by_app if name.casefold() == app.casefold()), app)

    def of(self, app: str | None) -> CitationConfig:
        return self.by_app.get(self.name_of(app) or "", self.default) if app else self.default

    def all(self) -> list[CitationConfig]:
        """Each distinct set of settings, the default first."""
        return list(dict.fromkeys((self.default, *self.by_app.values())))

    def uses_models(self) -> bool:
        return any(each.embeddings or each.spacy or each.nli or each.llm_url for each in self.all())

    def uses_llm(self) -> bool:
        return any(each.llm_url for each in self.all())

    def in_flight(self) -> int:
        """How many answers to have with the models at once: enough that no open request to an LLM goes unused."""
        return max(_FEW, *(2 * each.llm_concurrency if each.llm_url else 0 for each in self.all()))

    def changed(self, change: Callable[[CitationConfig], CitationConfig]) -> "AppConfigs":
        return AppConfigs(change(self.default), {app: change(config) for app, config in self.by_app.items()})


def core_only(config: CitationConfig) -> CitationConfig:
    """The same settings without a second opinion."""
    return replace(config, nli=False, llm_url=None, llm_model=None)
