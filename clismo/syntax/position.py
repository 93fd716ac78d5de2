"""The former name of `Span`."""

from clismo.syntax.span import Span

Position = Span
