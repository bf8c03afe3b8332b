"""Rechecking pairs that somebody else proposed: a baseline, a language model or a person."""

import polars as pl

from ledger.frame import conform
from reviews.detection import exposure, verdicts
from reviews.detection.books import Books, open_books
from reviews.detection.engine import surveyed
from reviews.detection.facts import facts_of
from reviews.detection.keys import among
from reviews.detection.results import NO_OPTIONS, PAIR_SCHEMA, SET_ASIDE_SCHEMA, Detection, Options
from reviews.detection.sides import at_sides, sides_of
from reviews.detection.tables import as_pairs, worded
from reviews.detection.vetoes import VETOES

# Until the end these go by other names, because proposed_a is also a fact about side a.
_TRACE = {"given_a": "proposed_a", "given_b": "proposed_b"}
_TRACED_PAIRS = pl.Schema([*PAIR_SCHEMA.items(), *((name, pl.Int64()) for name in _TRACE)])


def recheck(ledger: pl.DataFrame, proposed: pl.DataFrame, options: Options = NO_OPTIONS) -> Detection:
    """Judge the pairs of ids in columns a and b, and no others.

    Each distinct pair comes back once, in `pairs` or in `set_aside`, with its ids as given in the extra
    columns proposed_a and proposed_b. Weak evidence alone removes nothing: such a pair is `possible`.
    """
    proposed = proposed.select(pl.col("a", "b").cast(pl.Int64))
    unordered = pl.struct(low=pl.min_horizontal("a", "b"), high=pl.max_horizontal("a", "b"))
    proposed = proposed.filter(unordered.is_first_distinct()).with_columns(given_a="a", given_b="b")
    survey, lines = surveyed(ledger, options)
    suppliers = lines["supplier"].filter(
        lines["id"].is_in(pl.concat([proposed["a"], proposed["b"]]).implode())
    )
    books = open_books(lines.filter(among("supplier", suppliers)), survey.without)
    screened = _with_units(verdicts.screen(proposed, books.lines, survey.without), books)
    units = screened.filter(pl.col("veto").is_null()).select("x", "y", *_TRACE)
    sides = sides_of(books, pl.concat([units["x"], units["y"]]))
    facts = facts_of(at_sides(units, sides), sides, books, survey.likeness, survey.incidents)
    judged = verdicts.judge(facts, survey.without)
    vetoed = [screened.drop_nulls("veto"), worded(judged.drop_nulls("veto"), VETOES, "veto")]
    set_aside = pl.concat(frame.select(*SET_ASIDE_SCHEMA, *_TRACE) for frame in vetoed)
    pairs = exposure.settled(as_pairs(judged.filter(pl.col("veto").is_null()), *_TRACE))
    return Detection(
        pairs=conform(pairs, _TRACED_PAIRS).rename(_TRACE),
        set_aside=set_aside.rename(_TRACE),
        set_aside_counts=verdicts.count_vetoes(set_aside),
        self_corrected=verdicts.self_corrected(judged),
        suppliers=survey.suppliers,
        look_alikes=survey.look_alikes,
        notes=survey.notes,
    )


def _with_units(screened: pl.DataFrame, books: Books) -> pl.DataFrame:
    """Compare the rows' whole invoices, unless those differ and it is a line that matches."""
    wholes = books.units.filter("whole").select("invoice", whole="unit", total="amount")
    parts = books.units.filter(~pl.col("whole")).select("invoice", "amount", part="unit")
    for side in "ab":
        invoice = books.lines["invoice"].gather(screened[f"listing_{side}"])
        screened = screened.with_columns(invoice.alias(f"invoice_{side}"))
        for table, keys in ((wholes, ["invoice"]), (parts, ["invoice", "amount"])):
            named = table.select(pl.all().name.suffix(f"_{side}"))
            screened = screened.join(
                named, on=[f"{key}_{side}" for key in keys], how="left", maintain_order="left"
            )

    def unit(side: str, other: str) -> pl.Expr:
        amount, total = pl.col(f"amount_{side}"), pl.col(f"total_{side}")
        other_amount, other_total = pl.col(f"amount_{other}"), pl.col(f"total_{other}")
        by_line = (
            (total != other_total)
            & (total != other_amount)
            & ((amount == other_amount) | (amount == other_total))
        )
        return pl.coalesce(pl.when(by_line).then(f"part_{side}"), f"whole_{side}")

    screened = screened.with_columns(x=unit("a", "b"), y=unit("b", "a"))
    unvetoed = pl.col("veto").is_null()
    # A row with no unit belongs to an invoice whose own credit lines leave nothing paid.
    netted = unvetoed & (pl.col("x").is_null() | pl.col("y").is_null())
    return screened.with_columns(
        veto=pl.when(netted).then(pl.lit("reversed")).otherwise("veto"),
        why=pl.when(netted)
        .then(pl.lit("Credit lines on its own invoice cancel one of the two."))
        .otherwise("why"),
    )
