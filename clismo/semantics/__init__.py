"""Names, types and the signatures of the built-ins."""
