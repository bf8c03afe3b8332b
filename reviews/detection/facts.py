"""Everything that the rules may ask about a pair, worked out from its two sides' own fields."""

from dataclasses import dataclass

import polars as pl

from ledger.money import decimals
from reviews.detection.edits import NOT_SLIPS, WITHIN_SERIES, Reference, edit_between
from reviews.detection.habits import IS_FIRST, with_supplier_habits
from reviews.detection.invoices import PAYMENT_ORDER, line_ids
from reviews.detection.keys import among, key_of, spread
from reviews.detection.rhythm import period_of
from reviews.detection.rules import both, differ, either, lacking, larger, same, smaller
from reviews.detection.slips import slip_between
from reviews.detection.sums import STATEMENT_WORDS, SUM_SCHEMA
from reviews.detection.suppliers import NEAR, name_similarity

_FROM_THE_LINE = [
    "supplier", "anonymous", "pooled", "payee", "vendor", "currency", "paid_on", "reference", "cost_centre",
    "purchase_order", "description", "lists_lines", "ref_users",
]  # fmt: skip

_STANDING_WORDS = (
    r"(?i)(?:^|[^a-z])(?:re?nt|rental|lease|acct?|account|a/c|contract|policy|agreement|retainer|subscr\w*|"
    r"standing|monthly|weekly|po|miete|vertrag|loyer|contrat|contrato|alquiler|huur)(?:$|[^a-z])"
)
_MONTH_NAMES = "JAN|FEB|M[AÄ]R|APR|MAY|JUN|JUL|AUG|SEP|O[CK]T|NOV|DE[CZ]"
_PERIOD = rf"^\D*(?:20)?\d{{0,4}}\D*(?:{_MONTH_NAMES}|FY|QTR|Q[1-4])\D*(?:20)?\d{{0,4}}\D*$|^\D*20[0-3]\d\D*$"
_DAY, _MONTH = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[0-2])"
_DATE = rf"^(?:(?:{_DAY}{_MONTH}|{_MONTH}{_DAY}?)(?:20)?(\d\d)|(?:20)?(\d\d)(?:0[1-9]|1[0-2])(?:[0-3]\d)?)$"
_SHORT = 3


@dataclass(frozen=True)
class Books:
    """Some suppliers' whole history, ready for comparison."""

    lines: pl.DataFrame
    units: pl.DataFrame
    sums: pl.DataFrame


def sides_of(books: Books, wanted: pl.Series) -> pl.DataFrame:
    """The wanted units, in order of number, with their details."""
    sides = books.units[wanted.unique().sort()]
    sides = sides.hstack(books.lines.select(_FROM_THE_LINE)[sides["line"]])
    splits = books.sums.filter(sum_kind="split").select(unit="part", part_of="full")
    return (
        with_supplier_habits(sides, books.units)
        .join(splits, on="unit", how="left", maintain_order="left")
        .with_columns(ids=line_ids(sides, books.lines), ref_kind=_kind_of_reference())
    )


def _kind_of_reference() -> pl.Expr:
    """Why a reference may fail to identify one invoice; null for a distinctive one."""
    ref = pl.col("ref")
    year = pl.coalesce("dated", "day").cast(pl.Date).dt.year() % 100
    written_year = pl.coalesce(ref.str.extract(_DATE, group) for group in (1, 2)).cast(pl.Int32, strict=False)
    kinds = {
        "standing": pl.col("reference").str.contains(_STANDING_WORDS),
        "words": ~ref.str.contains(r"\d"),
        "period": ref.str.contains(_PERIOD),
        "short": ref.str.strip_chars_start("0").str.len_chars() <= _SHORT,
        "date": ((written_year - year).abs() <= 1) & (ref.str.len_chars() >= 5),
    }
    return pl.coalesce(pl.when(holds).then(pl.lit(kind)) for kind, holds in kinds.items())


def facts_of(
    pairs: pl.DataFrame,
    sides: pl.DataFrame,
    books: Books | None,
    likeness: pl.DataFrame,
    incidents: pl.DataFrame,
) -> pl.DataFrame:
    """`pairs` has x and y, which are positions in `sides`. Its other columns are kept."""
    order = sides.select(pl.arg_sort_by(PAYMENT_ORDER, nulls_last=True).arg_sort()).to_series()
    in_order = order.gather(pairs["x"]) < order.gather(pairs["y"])
    sides = sides.with_columns(turn=order)
    first, second = pairs["x"].zip_with(in_order, pairs["y"]), pairs["y"].zip_with(in_order, pairs["x"])
    facts = (
        sides[first].rename(lambda name: f"{name}_a").hstack(sides[second].rename(lambda name: f"{name}_b"))
    )
    facts = facts.hstack(pairs.drop("x", "y").get_columns()).with_columns(**_COMPARISONS)
    facts = _with_likeness(facts, likeness)
    facts = _with_sums(_with_slips(_with_edits(facts)), books)
    facts = _with_crowds(facts, books).join(
        incidents, on=["day_a", "day_b"], how="left", maintain_order="left"
    )
    return facts.with_columns(**_CONCLUSIONS)


def _gap(name: str) -> pl.Expr:
    a, b = both(name)
    return (b - a).abs()


_COMPARISONS = {
    "same_amount": same("amount"),
    "same_ref": same("ref"),
    "no_ref": lacking("ref"),
    "same_date": same("dated"),
    "same_doc": same("doc"),
    "gap": _gap("day"),
    "date_gap": _gap("dated"),
    "one_record": same("record") & same("supplier"),
    "ref_kind": pl.coalesce(both("ref_kind")),
    "ref_length": pl.min_horizontal(side.str.len_chars() for side in both("ref")).cast(pl.Int32),
    "lines_matched": 2 - pl.sum_horizontal(both("whole")).cast(pl.Int32),
    "same_centre": pl.col("cost_centre_a").str.strip_chars_start("0")
    == pl.col("cost_centre_b").str.strip_chars_start("0"),
}

_OWN_KEYS = pl.when(pl.col("same_ref") | ~pl.col("same_amount") | differ("account")).then(1).otherwise(2)
_IS_DOUBLE = (pl.col("doubles_a") == pl.col("unit_b")) | (pl.col("doubles_b") == pl.col("unit_a"))
_CONCLUSIONS = {
    "one_supplier": same("supplier") | (pl.col("likeness") >= NEAR).fill_null(False),
    "slipped": (~pl.col("edit").is_in(NOT_SLIPS)).fill_null(False),
    "in_series": pl.col("edit").is_in(WITHIN_SERIES).fill_null(False),
    "others_at_amount": (larger("amount_count") - _OWN_KEYS).clip(0),
    "others_on_bill": (larger("bill_count") - _OWN_KEYS).clip(0),
    "others_on_ref": (larger("ref_count") - pl.coalesce(pl.col("sum_parts") + 1, 2)).clip(0),
    "same_day": (pl.col("gap") == 0).fill_null(False),
    "beat": period_of(pl.col("gap")),
    "one_too_many": _IS_DOUBLE.fill_null(False) & same("account"),
    "off_beat": (pl.col("key_extra_b") & (pl.col("twin_b") == pl.col("unit_a")) & same("account")).fill_null(
        False
    ),
    "in_run": pl.col("run_id").is_not_null() & pl.col("same_amount") & same("account") & ~differ("ref"),
    "worded": pl.any_horizontal(side.str.contains(STATEMENT_WORDS) for side in both("ref")).fill_null(False),
}


def _where(facts: pl.DataFrame, condition: pl.Expr, *columns: str | pl.Expr) -> pl.DataFrame:
    return (
        facts.select(*columns, at=pl.int_range(pl.len(), dtype=pl.UInt32), keep=condition)
        .filter("keep")
        .drop("keep")
    )


def _with_likeness(facts: pl.DataFrame, likeness: pl.DataFrame) -> pl.DataFrame:
    """How alike the names of two suppliers are."""
    apart = _where(
        facts, differ("supplier") & ~either("anonymous"), "payee_a", "payee_b",
        smaller("supplier").alias("low"), larger("supplier").alias("high"),
    )  # fmt: skip
    apart = apart.join(likeness, on=["low", "high"], how="left")
    unknown = apart.filter(pl.col("likeness").is_null())
    if not unknown.is_empty():
        unknown = unknown.with_columns(likeness=name_similarity(unknown["payee_a"], unknown["payee_b"]))
    known = pl.concat([apart.drop_nulls("likeness"), unknown])
    return spread(facts, known["at"], known.select("likeness"))


def _with_edits(facts: pl.DataFrame) -> pl.DataFrame:
    days = (pl.coalesce(f"dated_{side}", f"day_{side}") for side in "ab")
    unlike = _where(facts, differ("ref") & pl.col("same_amount"), *both("ref"), *both("reference"), *days)
    edits = [
        edit_between(Reference(ref_a, written_a, day_a), Reference(ref_b, written_b, day_b))
        for ref_a, ref_b, written_a, written_b, day_a, day_b, _ in unlike.iter_rows()
    ]
    schema = {"edit": pl.String, "head": pl.Int32, "tail": pl.Int32}
    return spread(facts, unlike["at"], pl.DataFrame(edits, schema=schema, orient="row"))


def _with_slips(facts: pl.DataFrame) -> pl.DataFrame:
    unlike = _where(facts, pl.col("same_ref") & ~pl.col("same_amount"), *both("amount"), "currency_a")
    slips = [
        slip_between(one, other, 10 ** decimals(currency)) or (None, None)
        for one, other, currency, _ in unlike.iter_rows()
    ]
    schema = {"slip": pl.String, "slip_chance": pl.Float64}
    return spread(facts, unlike["at"], pl.DataFrame(slips, schema=schema, orient="row"))


def _with_sums(facts: pl.DataFrame, books: Books | None) -> pl.DataFrame:
    sums = pl.DataFrame(schema=SUM_SCHEMA) if books is None else books.sums
    sums = sums.select(
        "^sum_.*$", low=pl.min_horizontal("full", "part"), high=pl.max_horizontal("full", "part")
    )
    facts = facts.with_columns(low=smaller("unit"), high=larger("unit"))
    return facts.join(sums, on=["low", "high"], how="left", maintain_order="left")


def _with_crowds(facts: pl.DataFrame, books: Books | None) -> pl.DataFrame:
    """Of the supplier's other references at this amount, how many start as the two do (`crowd`), and how
    many also end as they do (`siblings`), so that they too differ just where the two differ.
    """
    frame = ["amount_key_a", "head", "tail"]
    edited = (pl.col("edit") != "unrelated") & same("account") & (pl.col("amount_count_a") > 2)
    pairs = _where(facts, edited, *frame, "ref_a")
    counts = pl.DataFrame(schema={"at": pl.UInt32, "crowd": pl.Int32, "siblings": pl.Int32})
    if books is not None and not pairs.is_empty():
        members = books.units.select("amount_key", "ref", "first", "unit")
        members = members.filter(IS_FIRST, among("amount_key", pairs["amount_key_a"]))
        members = pairs.select(frame).unique().join(members, left_on="amount_key_a", right_on="amount_key")
        counts = pairs.select(
            "at",
            crowd=_count_alike(pairs, members, tails=False),
            siblings=_count_alike(pairs, members, tails=True),
        )
    facts = spread(facts, counts["at"], counts.drop("at"))
    return facts.with_columns(pl.col("crowd", "siblings").fill_null(0))


def _count_alike(pairs: pl.DataFrame, members: pl.DataFrame, tails: bool) -> pl.Series:
    def key(name: str) -> pl.Expr:
        ends = [
            pl.col(name).str.head(pl.col("head")),
            *([pl.col(name).str.tail(pl.col("tail"))] if tails else []),
        ]
        return key_of("amount_key_a", "head", "tail", *ends).alias("frame")

    counts = (
        members.select(key("ref"))
        .join(pairs.select(key("ref_a")), on="frame", how="semi")
        .group_by("frame")
        .len()
    )
    found = pairs.select(key("ref_a")).join(counts, on="frame", how="left", maintain_order="left")
    return (found["len"].cast(pl.Int32) - 2).clip(0)
