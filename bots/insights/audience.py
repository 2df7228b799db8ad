"""Who may see what the insights found."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Audience:
    allowed: frozenset[str] | None
    """The internal sources that it may read; None for the operator, who may read all."""
    internal: frozenset[str] = frozenset()
    """The sources that are internal today."""

    def may_read(self, *sources: str) -> bool:
        return self.allowed is None or self.internal.intersection(sources) <= self.allowed

    def may_overhear(self, internal_sources: Iterable[str]) -> bool:
        """A question asked where internal sources are read may itself give them away."""
        return self.allowed is None or self.allowed.issuperset(internal_sources)


OPERATOR = Audience(None)
