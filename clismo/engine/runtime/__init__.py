"""What the rest of the engine is built on: memory, lists, the clock and arithmetic."""
