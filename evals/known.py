"""A duplicate that is known to be in a ledger, because a key lists it or because it was planted."""

from dataclasses import dataclass


@dataclass(frozen=True)
class KnownPair:
    """It is found when one reported pair holds a payment from each side."""

    originals: frozenset[int]
    copies: frozenset[int]
    kind: str
    reason: str = ""  # empty where any reason will do
    tier: str = ""  # the lowest tier that is right, where the key says

    @property
    def ids(self) -> frozenset[int]:
        return self.originals | self.copies
