"""How large a model may be. The depths keep every pass within Python's stack."""

MAX_SOURCE_SIZE = 1_000_000  # bytes
MAX_TREE_SIZE = 50_000_000  # bytes of a saved AST
MAX_BRACKETS = 50  # open at once
MAX_DEPTH = 100  # of blocks and expressions together; a run of `+` or of `elif` is one level
MAX_HELPER_DEPTH = 50  # helpers that call helpers
MAX_HELPER_VERSIONS = 2_000  # one for each helper and set of argument types
