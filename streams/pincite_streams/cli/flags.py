"""Gives a command the flags of the settings sections that it asks for."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer
from msgspec import Struct

from pincite import CitationConfig
from pincite_streams.cli.output import warn
from pincite_streams.settings.apps import AppConfigs
from pincite_streams.settings.fields import Field, fields_of
from pincite_streams.settings.loader import SECTION_NAMES, Given, Layer, Settings

# The aligner has too many settings for one page of help; `--set` reaches the others.
_ALIGNER_FLAGS = {
    "preset",
    "calibration",
    "granularity",
    "top_k",
    "label_profile",
    "label_profile_files",
    "embeddings",
    "nli",
    "nli_model",
    "llm_url",
    "llm_model",
    "spacy",
    "fuzzy",
}
_METAVARS = {"IntType": "N", "FloatType": "X"}

_FileOption = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="A TOML file of settings.", rich_help_panel="Settings"),
]
_SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="NAME=VALUE", help="Any setting; may be repeated.", rich_help_panel="Settings"
    ),
]


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer should see it: flags in place of each parameter that is a section.

    A parameter of type `Settings` gets the loader itself. One of type `AppConfigs` has the aligner's flags.
    """
    parameters = inspect.signature(command, eval_str=True).parameters.values()
    loaded = {
        p.name: p.annotation for p in parameters if p.annotation in (Settings, AppConfigs, *SECTION_NAMES)
    }
    if not loaded:
        return command
    sections = [
        CitationConfig if kind is AppConfigs else kind for kind in loaded.values() if kind is not Settings
    ]
    flags = {f"{SECTION_NAMES[kind]}__{f.name}": (kind, f) for kind in sections for f in _flag_fields(kind)}

    @functools.wraps(command)
    def run(settings_file: Path | None, assignments: list[str] | None, **arguments: Any) -> None:
        layer: Layer = {
            (SECTION_NAMES[kind], field.name): Given(value, _flag(field))
            for name, (kind, field) in flags.items()
            if (value := arguments.pop(name)) not in (None, [])
        }
        settings = Settings(layer, assignments or (), settings_file)
        for variable in settings.ignored_variables:
            warn(f"{variable} is no setting, and is ignored")
        for name, kind in loaded.items():
            arguments[name] = _load(settings, kind)
        command(**arguments)

    added = {name: _option(*flag) for name, flag in flags.items()}
    added |= {"settings_file": _FileOption, "assignments": _SetOption}
    keyword = inspect.Parameter.KEYWORD_ONLY
    shown = [p.replace(kind=keyword) for p in parameters if p.name not in loaded]
    shown += [inspect.Parameter(name, keyword, default=None, annotation=kind) for name, kind in added.items()]
    run.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in shown}
    return run


def _load(settings: Settings, kind: Any) -> object:
    if kind is Settings:
        return settings
    return settings.apps() if kind is AppConfigs else settings.section(kind)


def _flag_fields(section: type[Struct]) -> list[Field]:
    # A secret has no flag, because other users of the machine can read a command line.
    fields = [field for field in fields_of(section).values() if not field.secret]
    return [field for field in fields if section is not CitationConfig or field.name in _ALIGNER_FLAGS]


def _flag(field: Field) -> str:
    return "--" + field.name.replace("_", "-")


def _option(section: type[Struct], field: Field) -> Any:
    """Values arrive as text, so that flags and variables are checked by the same code."""
    flag = _flag(field)
    kind: Any = bool if field.is_switch else list[str] if field.is_list else str
    choices = f" One of {', '.join(map(str, field.choices))}." if field.choices else ""
    option = typer.Option(
        f"{flag}/--no-{flag[2:]}" if field.is_switch else flag,
        metavar=None if field.is_switch else _METAVARS.get(type(field.shape).__name__, "TEXT"),
        help=(field.description + choices).strip(),
        show_default=False if field.is_switch or field.default in (None, ()) else str(field.default),
        rich_help_panel=SECTION_NAMES[section].replace("_", " ").capitalize(),
    )
    return Annotated[kind | None, option]
