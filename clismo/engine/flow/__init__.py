"""How clients enter, go from step to step, and leave."""
