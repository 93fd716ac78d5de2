"""Writing a model's own code as LLVM text."""
