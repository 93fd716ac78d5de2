"""How large a model may be. The depths keep every pass within Python's stack."""

MAX_SOURCE_SIZE = 1_000_000  # bytes
MAX_TREE_SIZE = 50_000_000  # bytes of a saved AST
MAX_DEPTH = 64  # of brackets, and of blocks and expressions; a run of `+` or `elif` is one level
MAX_CALL_DEPTH = 128  # the same levels, counted on through the helpers that are called
MAX_HELPER_VERSIONS = 5_000  # a helper has one for each set of argument types

TOO_DEEP = f"this is nested too deeply: the limit is {MAX_DEPTH} levels"
FLATTEN = "name some of the parts, with variables or helpers"
