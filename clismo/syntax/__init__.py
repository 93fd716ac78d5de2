"""Text to AST: the grammar, source positions and diagnostics."""
