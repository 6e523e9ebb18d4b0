"""The aligner's settings."""

from typing import Literal

from msgspec import Struct


class CitationConfig(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Settings of the aligner. Unknown names and values out of range are refused."""

    preset: Literal["strict", "balanced", "permissive"] = "balanced"
    calibration: str | None = None
    granularity: Literal["sentence", "clause", "paragraph"] = "sentence"
    top_k: int = 3
    weak_support_threshold: float = 0.5
    label_profile: str | None = None
    label_profile_files: tuple[str, ...] = ()
    embeddings: bool = False
    nli: bool = False
    spacy: bool = False
    fuzzy: bool = False
