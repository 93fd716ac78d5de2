"""Writing a result folder: its journal, its parts and its manifest."""
