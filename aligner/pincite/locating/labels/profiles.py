"""Reads label profiles from TOML: the built-in ones, and those that the configuration lists."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from pincite.core.text.word_list import WordList
from pincite.locating.labels.rules import ClauseForms, Ignored, Profile, Rule, RuleSet, Template
from pincite_schemas import InvalidEventError

DEFAULT_PROFILE = "default"
_BUILT_IN = (DEFAULT_PROFILE, "vedic")


class _RuleTable(Struct, forbid_unknown_fields=True):
    pattern: Annotated[str, Meta(min_length=1)]
    requires: tuple[str, ...] = ()
    starts_at_required: bool = False
    opens_sentence: bool = False
    not_after: str | None = None
    reference: str = ""
    title: str = ""
    verse: str = ""


class _ClausesTable(Struct, forbid_unknown_fields=True):
    opening: str
    not_after: str
    wording: str
    ending: str
    wording_requires: str = ""


class _ProfileFile(Struct, forbid_unknown_fields=True):
    format: Literal[1] = 1
    name: str | None = None
    extends: tuple[str, ...] = ()
    verses: str | None = None
    ignore: str | None = None
    ignore_requires: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    parts: dict[str, str] = {}
    headers: tuple[_RuleTable, ...] = ()
    markers: tuple[_RuleTable, ...] = ()
    clauses: _ClausesTable | None = None


@lru_cache(maxsize=64)
def load_profile(name: str | None, files: tuple[str, ...] = ()) -> Profile:
    """The profile of that name. An event chooses the name, so it is never treated as a path."""
    name = name or DEFAULT_PROFILE
    own = _own_profiles(files)
    if name in own:
        return own[name]
    if name in _BUILT_IN:
        return _built_in(name)
    known = ", ".join(sorted({*_BUILT_IN, *own}))
    raise InvalidEventError(
        "invalid_field", f"names no known profile; expected one of {known}", "label_profile"
    )


@lru_cache
def _built_in(name: str) -> Profile:
    return _compile(_read(Path(__file__).with_name(f"{name}.toml")), [])


@lru_cache(maxsize=16)
def _own_profiles(files: tuple[str, ...]) -> dict[str, Profile]:
    """A file with the name of an earlier or built-in profile adds to it."""
    profiles: dict[str, Profile] = {}
    for path in map(Path, files):
        try:
            file = _read(path)
            name = file.name or path.stem
            bases = (name, *file.extends) if name in profiles or name in _BUILT_IN else file.extends
            profiles[name] = _compile(file, [_base(base, profiles) for base in dict.fromkeys(bases)])
        except OSError as error:
            raise ValueError(f"label profile {path}: {error.strerror}") from None
        except ValueError as error:
            raise ValueError(f"label profile {path}: {error}") from None
    return profiles


def _base(name: str, earlier: dict[str, Profile]) -> Profile:
    if name not in earlier and name not in _BUILT_IN:
        raise ValueError(f"extends {name!r}, which is neither built in nor in an earlier file")
    return earlier.get(name) or _built_in(name)


def _read(path: Path) -> _ProfileFile:
    import tomllib

    return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), _ProfileFile)


def _compile(file: _ProfileFile, bases: list[Profile]) -> Profile:
    """A file's own rules come first, and so win where two match at one place."""
    headers = [_rule(table, file, f"headers[{number}]") for number, table in enumerate(file.headers)]
    markers = [_rule(table, file, f"markers[{number}]") for number, table in enumerate(file.markers)]
    verses = _pattern(file.verses, file, "verses") if file.verses else None
    ignore = Ignored(_pattern(file.ignore, file, "ignore"), file.ignore_requires) if file.ignore else None
    if verses and "number" not in verses.groupindex:
        raise ValueError("verses: the pattern needs a group named number")
    clauses = _clause_forms(file.clauses, file) if file.clauses else None
    for base in bases:
        headers += base.headers.rules
        markers += base.markers.rules
        verses, ignore = verses or base.verses, ignore or base.ignore
        clauses = clauses or base.clauses
    return Profile(RuleSet(headers), RuleSet(markers), verses, ignore, clauses)


def _clause_forms(table: _ClausesTable, file: _ProfileFile) -> ClauseForms:
    opening, not_after, wording, ending = (
        _pattern(getattr(table, key), file, f"clauses.{key}")
        for key in ("opening", "not_after", "wording", "ending")
    )
    try:
        required = WordList(table.wording_requires) if table.wording_requires else None
    except ValueError as error:
        raise ValueError(f"clauses.wording_requires: {error}") from None
    forms = ClauseForms(opening, not_after, wording, ending, required)
    if not {"number", "title"} <= set(forms.opening.groupindex) or "title" not in forms.ending.groupindex:
        raise ValueError("clauses: opening needs the groups number and title, and ending the group title")
    return forms


def _rule(table: _RuleTable, file: _ProfileFile, key: str) -> Rule:
    pattern = _pattern(table.pattern, file, f"{key}.pattern")
    not_after = _pattern(table.not_after, file, f"{key}.not_after") if table.not_after else None
    if not table.reference and not table.title:
        raise ValueError(f"{key}: needs a reference or a title")
    if table.starts_at_required and not table.requires:
        raise ValueError(f"{key}: starts_at_required needs requires")
    try:
        templates = [
            Template(text, pattern, file.numbers) for text in (table.reference, table.title, table.verse)
        ]
    except ValueError as error:
        raise ValueError(f"{key}: {error}") from None
    return Rule(
        pattern, table.requires, table.starts_at_required, table.opens_sentence, not_after, *templates
    )


def _pattern(text: str, file: _ProfileFile, key: str) -> re.Pattern[str]:
    """`<name>` stands for that entry of `[parts]`. A part may use the parts above it."""
    for name, part in reversed(file.parts.items()):
        text = re.sub(rf"(?<!\(\?P)<{re.escape(name)}>", f"(?:{part})".replace("\\", "\\\\"), text)
    try:
        pattern = re.compile(text, re.MULTILINE)
    except re.error as error:
        raise ValueError(f"{key}: not a valid regular expression: {error.msg}") from None
    if pattern.match(""):
        raise ValueError(f"{key}: the pattern matches empty text")
    return pattern
