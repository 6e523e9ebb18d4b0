"""Word's DOCX as Markdown."""
