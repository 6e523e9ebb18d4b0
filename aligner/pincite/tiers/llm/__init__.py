"""The LLM judge: any OpenAI-compatible endpoint rules on each claim, and must quote the sources."""
