"""An island's later generations: its leader, varied and crossed until nothing is better."""
