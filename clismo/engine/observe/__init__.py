"""What a run records: statistics, the trace and the client log."""
