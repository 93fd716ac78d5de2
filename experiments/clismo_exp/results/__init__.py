"""Reading a result folder, and summarising it."""
