"""Which payment each credit belongs to."""

from collections.abc import Collection

import polars as pl

from ledger.references import core
from reviews.detection.invoices import PAYMENT_ORDER
from reviews.detection.keys import among, key_of

# A credit under a number of its own is tied to a payment by amount alone only if that amount is rare.
_RARE = 3
_LONGEST_WAIT = 365

_CANCELLED = {"unit": pl.UInt32, "credit_unit": pl.UInt32}


def net_of_credits(units: pl.DataFrame, without: Collection[str]) -> pl.DataFrame:
    """The positive units, with the `credit` (and `credit_day`) that cancelled each, or `credited` in part."""
    units = units.with_row_index("unit")
    credits = units.clear() if "reversed" in without else units.filter(pl.col("amount") < 0)
    paid = units.filter(pl.col("amount") > 0)
    if credits.is_empty():
        return paid.drop("unit").with_columns(
            credit=pl.lit(None, pl.Int64), credit_day=pl.lit(None, pl.Int32), credited=pl.lit(0, pl.Int64)
        )
    credits = _with_ties(credits)
    nearby = _with_ties(paid.filter(among("account", credits["account"])))
    cancelled = _cancellations(nearby, credits)
    spent = credits.filter(among("unit", cancelled["credit_unit"]))
    left = credits.filter("whole", ~among("invoice", spent["invoice"]))
    credited = _part_credits(nearby.filter("whole", ~among("unit", cancelled["unit"])), left)
    marks = cancelled.join(spent.select(credit_unit="unit", credit="id", credit_day="day"), on="credit_unit")
    marks = _with_their_lines(marks.drop("credit_unit"), nearby).join(
        credited, on="unit", how="full", coalesce=True
    )
    paid = paid.join(marks, on="unit", how="left", maintain_order="left")
    return paid.drop("unit").with_columns(pl.col("credited").fill_null(0))


def _with_ties(units: pl.DataFrame) -> pl.DataFrame:
    units = units.with_columns(core=core(pl.col("ref")), charge=key_of("account", pl.col("amount").abs()))
    return units.with_columns(quoted=pl.when(pl.col("core").is_not_null()).then(key_of("account", "core")))


def _cancellations(paid: pl.DataFrame, credits: pl.DataFrame) -> pl.DataFrame:
    """Match credits to payments of their amount: by reference, its digits, document, then amount alone."""
    quotes_an_invoice = among("quoted", paid["quoted"].drop_nulls()).fill_null(False)
    paid = paid.filter(among("charge", credits["charge"]))
    credits = credits.filter(among("charge", paid["charge"])).with_columns(loose=~quotes_an_invoice)
    paid = paid.with_columns(loose=pl.coalesce("ref_hash", "unit").n_unique().over("charge") <= _RARE)
    events = pl.concat([credits, paid]).with_columns(anything=pl.when("loose").then(True))
    events = events.sort("proposed", "day", pl.col("amount") > 0, ~pl.col("whole"), *PAYMENT_ORDER[2:])
    matches: dict[int, int] = {}
    for tie in ("ref", "core", "doc", "anything"):
        used = pl.Series([*matches, *matches.values()], dtype=pl.UInt32)
        spent = events.filter(among("unit", used), "whole")["invoice"]
        open_events = events.filter(pl.col(tie).is_not_null(), ~among("unit", used), ~among("invoice", spent))
        matches |= _match(
            open_events.select(key_of("charge", tie), "unit", "amount", "day"), tie != "anything"
        )
    return pl.DataFrame(list(matches.items()), schema=_CANCELLED, orient="row")


def _match(events: pl.DataFrame, tied: bool) -> dict[int, int]:
    """Each credit cancels the latest open payment. One that is tied to its payment may also come first."""
    payments: dict[int, list[tuple[int, int | None]]] = {}
    waiting: dict[int, list[int]] = {}
    matches = {}
    for key, unit, amount, day in events.iter_rows():
        if amount > 0 and waiting.get(key):
            matches[unit] = waiting[key].pop()
        elif amount > 0:
            payments.setdefault(key, []).append((unit, day))
        elif payments.get(key):
            payment, paid_on = payments[key][-1]
            if tied or day is None or paid_on is None or day - paid_on <= _LONGEST_WAIT:
                matches[payment] = unit
                payments[key].pop()
        elif tied:
            waiting.setdefault(key, []).append(unit)
    return matches


def _with_their_lines(marks: pl.DataFrame, paid: pl.DataFrame) -> pl.DataFrame:
    """A credit for a whole invoice cancels each of its lines too."""
    wholes = marks.join(paid.filter("whole").select("unit", "invoice"), on="unit").drop("unit")
    lines = paid.filter(~pl.col("whole"), ~among("unit", marks["unit"])).select("unit", "invoice")
    return pl.concat([marks, lines.join(wholes, on="invoice").select(marks.columns)])


def _part_credits(paid: pl.DataFrame, credits: pl.DataFrame) -> pl.DataFrame:
    """Credits of other amounts go to the latest earlier payment whose reference they quote."""
    credits = (
        credits.drop_nulls(["quoted", "day"]).sort("day").select("quoted", "day", refund=-pl.col("amount"))
    )
    paid = paid.filter(among("quoted", credits["quoted"])).drop_nulls("day").sort(PAYMENT_ORDER[1:])
    matched = credits.join_asof(paid, on="day", by="quoted", check_sortedness=False)
    return (
        matched.filter(pl.col("refund") < pl.col("amount"))
        .group_by("unit")
        .agg(credited=pl.col("refund").sum())
    )
