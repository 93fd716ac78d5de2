"""From a log to the lines of a model: distributions for durations, and a table for arrivals."""
