"""A replication from start to end: its set-up, its event loop and its watchdog."""
