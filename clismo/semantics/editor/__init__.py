"""What an editor asks about a model, which may be half typed. See `clismo.frontend.analyse`."""
