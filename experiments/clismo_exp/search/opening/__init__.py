"""An island's first generations: a population, bred against a surrogate, finds a good region."""
