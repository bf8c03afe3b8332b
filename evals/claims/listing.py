"""The list of claims. It says where each figure stands in the docs; the figure itself is only there."""

import os
import tomllib
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ledger.errors import InputError

CLAIMS_FILE = Path(__file__).with_name("claims.toml")
# A wheel carries its own copy of the pages that hold figures.
PACKAGED_DOCS = Path(__file__).with_name("published")


@dataclass(frozen=True)
class Need:
    what: str
    variable: str = ""  # must be set in the environment
    module: str = ""  # must be installed

    @property
    def met(self) -> bool:
        has_variable = not self.variable or bool(os.environ.get(self.variable))
        return has_variable and (not self.module or find_spec(self.module) is not None)


@dataclass(frozen=True)
class Measurement:
    run: str  # prints JSON
    needs: list[str] = field(default_factory=list)
    timeout: float = 300  # seconds


@dataclass(frozen=True)
class Claim:
    measurement: str
    text: str  # as it stands in the page, with {a.path.in.the.json} in place of each figure
    page: str = "docs/measurements.md"
    within: float = 0  # in the figure's own unit, which is points for a percentage
    within_percent: float = 0  # of the figure


@dataclass(frozen=True)
class Listing:
    needs: dict[str, Need]
    measurements: dict[str, Measurement]
    claims: list[Claim]
    watched: dict[str, str]  # page -> "numbers" or "percentages": what may not stand there unclaimed
    not_measured: list[str]  # phrases whose numbers are dates, versions or sizes that were chosen


def docs_root() -> Path:
    return PACKAGED_DOCS if PACKAGED_DOCS.is_dir() else Path(__file__).parents[2]


def read_listing(path: Path = CLAIMS_FILE) -> Listing:
    try:
        data = tomllib.loads(path.read_text(encoding="utf-8"))
        measurements = data.get("measurement", {})
        claims = [claim for name, each in measurements.items() for claim in _claims(name, each.pop("claims"))]
        listing = Listing(
            needs={name: Need(**need) for name, need in data.get("need", {}).items()},
            measurements={name: Measurement(**each) for name, each in measurements.items()},
            claims=claims,
            watched=data.get("watched", {}),
            not_measured=data.get("not_measured", []),
        )
    except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
        raise InputError(f"{path} is not a list of claims: {error}. Model it on {CLAIMS_FILE}.") from error
    unknown = {need for each in listing.measurements.values() for need in each.needs} - listing.needs.keys()
    if unknown:
        raise InputError(
            f"{path} uses {', '.join(sorted(unknown))} without defining it. Add it, or mend the name."
        )
    return listing


def _claims(measurement: str, groups: list[dict[str, Any]]) -> list[Claim]:
    """The texts of a group share a page and a tolerance."""
    return [Claim(measurement, text, **group) for group in groups for text in group.pop("texts")]
