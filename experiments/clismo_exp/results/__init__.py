"""The result folder: writing it as a journal, summarising it, and reading it."""
