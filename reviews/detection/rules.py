"""The form that reasons, vetoes and evidence share: conditions on a pair's facts, each with its words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from string import Formatter

import polars as pl


@dataclass(frozen=True, eq=False)
class Case:
    """`says` may name facts and phrases in braces. `points` are natural-log odds, used by evidence."""

    when: pl.Expr
    says: str
    points: pl.Expr | float = 0.0

    @cached_property
    def sentence(self) -> pl.Expr:
        pieces = []
        for text, name, _, _ in Formatter().parse(self.says):
            pieces += [pl.lit(text), pl.col(name)] if name else [pl.lit(text)]
        return pl.concat_str(pieces)


@dataclass(frozen=True, eq=False)
class Rule:
    code: str
    label: str  # a few plain words
    meaning: str  # one sentence
    cases: Sequence[Case]


def cases_of(rules: Iterable[Rule]) -> list[Case]:
    return [case for rule in rules for case in rule.cases]


def first_case(rules: Iterable[Rule], without: Iterable[str] = ()) -> pl.Expr:
    """The position in `cases_of(rules)` of the first case that holds, or null. An unknown fact holds nothing."""
    conditions = [
        pl.lit(False) if rule.code in without else case.when for rule in rules for case in rule.cases
    ]
    return pl.coalesce(pl.when(when).then(pl.lit(at, pl.UInt32)) for at, when in enumerate(conditions))


def codes_at(rules: Iterable[Rule], positions: pl.Series) -> pl.Series:
    return pl.Series([rule.code for rule in rules for _ in rule.cases]).gather(positions)


def sentences_at(rules: Iterable[Rule], position: str, facts: pl.DataFrame) -> pl.Expr:
    """The words of the cases whose positions a column holds."""
    cases = cases_of(rules)
    used = facts[position].drop_nulls().unique()
    return pl.coalesce(
        *(pl.when(pl.col(position) == at).then(cases[at].sentence) for at in used), pl.lit(None, pl.String)
    )


def both(name: str) -> tuple[pl.Expr, pl.Expr]:
    """A fact about each side. Side a was paid first."""
    return pl.col(f"{name}_a"), pl.col(f"{name}_b")


def same(name: str) -> pl.Expr:
    """Both are known, and equal."""
    a, b = both(name)
    return (a == b).fill_null(False)


def differ(name: str) -> pl.Expr:
    """Both are known, and not equal."""
    a, b = both(name)
    return (a != b).fill_null(False)


def either(name: str) -> pl.Expr:
    return pl.any_horizontal(both(name))


def lacking(name: str) -> pl.Expr:
    return pl.any_horizontal(side.is_null() for side in both(name))


def larger(name: str) -> pl.Expr:
    return pl.max_horizontal(both(name))


def smaller(name: str) -> pl.Expr:
    return pl.min_horizontal(both(name))
