"""Check a RAG answer against its sources. The names below are the public ones."""

from pincite.citer import Citer, cite
from pincite.config import CitationConfig
from pincite.core.build import is_compiled
from pincite.sources import SourceChunk, SourceDocument

__version__ = "0.1.0"

__all__ = ["CitationConfig", "Citer", "SourceChunk", "SourceDocument", "__version__", "cite", "is_compiled"]
