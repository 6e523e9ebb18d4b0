"""The aligner's settings for each application."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from pincite import CitationConfig


class AppConfigs(NamedTuple):
    """`[aligner]`, and what each `[apps.NAME]` makes of it."""

    default: CitationConfig
    by_app: Mapping[str, CitationConfig] = {}

    def of(self, app: str | None) -> CitationConfig:
        return self.by_app.get(app, self.default) if app else self.default

    def all(self) -> list[CitationConfig]:
        """Each distinct set of settings, the default first."""
        return list(dict.fromkeys((self.default, *self.by_app.values())))

    def uses_models(self) -> bool:
        return any(each.embeddings or each.spacy or each.nli or each.llm_url for each in self.all())

    def changed(self, change: Callable[[CitationConfig], CitationConfig]) -> "AppConfigs":
        return AppConfigs(change(self.default), {app: change(config) for app, config in self.by_app.items()})
