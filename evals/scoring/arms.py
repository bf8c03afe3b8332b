"""The ways of proposing pairs that are compared on the reference corpus."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from reviews.detection import detect
from reviews.detection.baselines import key_pairs, rules_pairs
from reviews.detection.results import Options

BASELINES = {"key": key_pairs, "rules": rules_pairs}


@dataclass(frozen=True)
class Proposal:
    pairs: pl.DataFrame  # `a` and `b`, as ids of the ledger; `reason` and `exposure` where the arm gives them
    removed: Mapping[str, int] = field(default_factory=dict)  # candidates, by veto


# Given a printed file and the payments read from it.
Arm = Callable[[Path, pl.DataFrame], Proposal]


def engine(options: Options) -> Arm:
    def propose(path: Path, ledger: pl.DataFrame) -> Proposal:
        detection = detect(ledger, options)
        return Proposal(detection.pairs, detection.set_aside_counts)

    return propose


def baseline(name: str) -> Arm:
    return lambda path, ledger: Proposal(BASELINES[name](ledger).select("a", "b"))


def named(name: str, options: Options) -> Arm:
    return baseline(name) if name in BASELINES else engine(options)
