"""What the payments themselves say about two names that may be one."""

from collections.abc import Callable, Mapping

import polars as pl

from reviews.detection.keys import among, key_if_known, key_of, look_up, repeated, tally

# In minor units. Any two suppliers can each bill a round sum, or a small one.
_ROUND = 500
_WHOLE = 100
_SMALL = 1000
_FIELDS = ("invoice_date", "reference")

ODD = (pl.col("amount") >= _SMALL) & (pl.col("amount") % _ROUND != 0)
BillsOf = Callable[[pl.Expr], pl.DataFrame]  # what `odd_bills` gives for a condition on party and amount
NOBODY = pl.DataFrame(schema=dict.fromkeys(["party", "side"], pl.UInt64))


def odd_bills(ledger: pl.DataFrame, which: pl.Expr) -> pl.DataFrame:
    return ledger.select("party", "currency", "amount", *_FIELDS).filter(which, ODD)


class Bills:
    """`doubted` gathers each `party` that is asked about, with its `side`, after those of `rest`."""

    def __init__(self, bills_of: BillsOf, parties: pl.DataFrame, rest: pl.DataFrame = NOBODY) -> None:
        self._bills_of, self._parties, self._rest = bills_of, parties, rest
        self.doubted = rest

    def alike(self, sides: Mapping[str, str], pairs: set[tuple[str, str]]) -> set[tuple[str, str]]:
        """Those pairs of sides that were paid the same odd amounts. `sides` gives that of each identity."""
        if not pairs:
            return set()
        named = pl.DataFrame({"identity": list(sides), "side": list(sides.values())})
        own = self._parties.join(named, on="identity").select("party", pl.col("side").hash())
        self.doubted = pl.concat([self.doubted, own])
        rows = _odd_payments(self._bills_of, own, self._rest)
        shared = repeated(rows, "charge")
        found = [*(_one_invoice(shared, field) for field in _FIELDS), _mostly_repeated(rows)]
        billed, number = (
            set(pl.concat(found).iter_rows()),
            dict(zip(named["side"], named["side"].hash(), strict=True)),
        )
        return {pair for pair in pairs if tuple(sorted(map(number.__getitem__, pair))) in billed}


def _odd_payments(bills_of: BillsOf, own: pl.DataFrame, rest: pl.DataFrame) -> pl.DataFrame:
    """The rest matter only as a third that was paid what two others were."""
    wanted, bills = pl.concat([own, rest]), bills_of(among("party", own["party"]))
    if rest.height:
        twice = repeated(bills.select("party", "amount").unique(), "amount")["amount"].unique()
        bills = pl.concat([bills, bills_of(among("party", rest["party"]) & among("amount", twice))])
    return bills.select(
        *_FIELDS,
        side=look_up(bills["party"], wanted["party"], wanted["side"]),
        charge=key_of("currency", "amount"),
        is_whole=pl.col("amount") % _WHOLE == 0,
    )


def _one_invoice(rows: pl.DataFrame, field: str) -> pl.DataFrame:
    """The two, and no third, were paid one amount under one date or reference."""
    side = pl.col("side")
    return (
        repeated(rows.select("side", bill=key_if_known(field, "charge")), "bill")
        .unique()
        .group_by("bill")
        .agg(side=side.min(), other=side.max(), payees=pl.len())
        .filter(pl.col("payees") == 2)
        .select("side", "other")
    )


def _mostly_repeated(rows: pl.DataFrame) -> pl.DataFrame:
    """A record made by mistake has little on it but amounts that the real record has too."""
    amounts = rows.select("side", "charge").filter(~rows["is_whole"])
    amounts = amounts.filter(key_of("side", "charge").is_first_distinct())
    return (
        amounts.with_columns(own=tally(amounts["side"]))
        .filter(tally(amounts["charge"]) == 2)
        .group_by("charge")
        .agg(pl.col("own").min(), side=pl.col("side").min(), other=pl.col("side").max())
        .group_by("side", "other")
        .agg(repeated=pl.len() * 2 >= pl.col("own").min())
        .filter("repeated")
        .select("side", "other")
    )
