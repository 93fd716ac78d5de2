"""The errors that this package raises. Their text is meant for the user."""

from clismo_cluster.tracks import Leaf


class ClusterError(Exception):
    """A cluster could not be started, reached or kept."""


class ConfigError(ClusterError):
    """An address, token, version or configuration file is wrong."""


class WorkerCrash(ClusterError):
    """A leaf killed its worker again and again. `span` is the part of it that does."""

    def __init__(self, leaf: Leaf, span: range | None) -> None:
        what = leaf.label or getattr(leaf.function, "__name__", "a leaf")
        if span:
            units = f"unit {span[0]}" if len(span) == 1 else f"units {span[0]} to {span[-1]}"
            what = f"{what}, {units},"
        super().__init__(f"{what} crashed its worker again and again")
        self.leaf = leaf
        self.span = span
