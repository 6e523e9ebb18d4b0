"""Documents and emails cut into sources that know their place. Private: `pincite` exports the functions."""

from pincite.chunking.api import chunk_document, chunk_email

__all__ = ["chunk_document", "chunk_email"]
