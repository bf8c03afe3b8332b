"""The recheck itself: from a pair's facts to its reason, score and veto, whoever proposed it."""

from collections.abc import Collection
from dataclasses import dataclass

import polars as pl

from reviews.detection.doubts import DOUBT
from reviews.detection.evidence import EVIDENCE, LIKELY_FROM, POSSIBLE_FROM
from reviews.detection.keys import among
from reviews.detection.parcels import Parcel
from reviews.detection.phrases import with_phrases
from reviews.detection.reasons import NO_GROUNDS, REASONS, SUMS
from reviews.detection.results import EVIDENCE_ITEM, LIKELY, POSSIBLE, SELF_CORRECTED_SCHEMA, SET_ASIDE_SCHEMA
from reviews.detection.rules import Rule, both, codes_at, first_case, sentences_at, smaller
from reviews.detection.vetoes import ROW_VETOES, VETOES

LISTED_PER_VETO = 500


@dataclass(frozen=True)
class Verdicts(Parcel):
    pairs: pl.DataFrame  # before each excess payment is counted once
    set_aside: pl.DataFrame
    set_aside_counts: dict[str, int]
    self_corrected: pl.DataFrame


def judge(facts: pl.DataFrame, without: Collection[str], *, proposed: bool = False) -> Verdicts:
    """The engine's own candidates may fall away for want of evidence. A `proposed` pair goes only by a veto."""
    facts = _weigh(_decide(facts, REASONS, "reason", ()), without)
    facts = _decide(facts, VETOES, "veto", without)
    carried = [name for name in facts.columns if name.startswith("proposal")]
    corrected = _is_self_corrected()
    if not proposed:
        grounded = ~pl.col("reason").is_in([*NO_GROUNDS, *without])
        facts = facts.filter(pl.col("veto").is_not_null() | (grounded & ~pl.col("weak")))
    vetoed = facts.filter(pl.col("veto").is_not_null(), proposed | ~corrected)
    listed = vetoed if proposed else _largest(vetoed.with_columns(**_SIDES))
    return Verdicts(
        pairs=_as_pairs(facts.filter(pl.col("veto").is_null()), carried, without),
        set_aside=_worded(listed, VETOES, "veto").select(*SET_ASIDE_SCHEMA, *carried),
        set_aside_counts=_counts(vetoed),
        self_corrected=_worded(facts.filter(corrected), REASONS, "reason")
        .with_columns(credit=pl.coalesce("credit_b", "credit_a"))
        .select(*SELF_CORRECTED_SCHEMA),
    )


def screen(pairs: pl.DataFrame, lines: pl.DataFrame, without: Collection[str]) -> pl.DataFrame:
    """Apply the vetoes that need only the two rows. `pairs` has their ids, a and b; `veto` and `why` are added."""
    rows = lines.select("id", "amount", "currency", "void", "listing", "invoice")
    rows = rows.filter(among("id", pl.concat([pairs["a"], pairs["b"]])))
    for side in "ab":
        named = rows.rename(lambda name, side=side: f"{name}_{side}")
        pairs = pairs.join(
            named, left_on=side, right_on=f"id_{side}", how="left", coalesce=False, maintain_order="left"
        )
    pairs = _decide(pairs, ROW_VETOES, "veto", set(without) - {"not_in_file"})
    return pairs.with_columns(
        a_lines=pl.concat_list("a"),
        b_lines=pl.concat_list("b"),
        a_amount="amount_a",
        b_amount="amount_b",
        currency=pl.coalesce(both("currency")),
        why=sentences_at(ROW_VETOES, "veto_case", pairs),
    )


def screened_out(screened: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, int]]:
    vetoed = screened.drop_nulls("veto")
    return _largest(vetoed).select(*SET_ASIDE_SCHEMA), _counts(vetoed)


def _counts(vetoed: pl.DataFrame) -> dict[str, int]:
    return dict(vetoed["veto"].value_counts().iter_rows())


def _largest(set_aside: pl.DataFrame) -> pl.DataFrame:
    """The largest of each veto. Choosing again from several such listings gives the listing of their union."""
    size = pl.min_horizontal("a_amount", "b_amount")
    ordered = (
        set_aside.select("veto", "a", "b", size=size).with_row_index().sort("veto", -pl.col("size"), "a", "b")
    )
    return set_aside[ordered.filter(pl.int_range(pl.len()).over("veto") < LISTED_PER_VETO)["index"]]


def merged(verdicts: list[Verdicts]) -> Verdicts:
    counts: dict[str, int] = {}
    for veto, count in sorted(item for one in verdicts for item in one.set_aside_counts.items()):
        counts[veto] = counts.get(veto, 0) + count
    return Verdicts(
        pairs=pl.concat(one.pairs for one in verdicts),
        set_aside=_largest(pl.concat(one.set_aside for one in verdicts)),
        set_aside_counts=counts,
        self_corrected=pl.concat(one.self_corrected for one in verdicts).sort("a", "b", "a_amount"),
    )


def _decide(facts: pl.DataFrame, rules: list[Rule], name: str, without: Collection[str]) -> pl.DataFrame:
    facts = facts.with_columns(first_case(rules, without).alias(f"{name}_case"))
    return facts.with_columns(codes_at(rules, facts[f"{name}_case"]).alias(name))


def _weigh(facts: pl.DataFrame, without: Collection[str]) -> pl.DataFrame:
    facts = facts.with_columns(
        first_case([rule], without).alias(f"{rule.code}_case") for rule in (*EVIDENCE, DOUBT)
    )
    facts = facts.with_columns(_points(rule, facts) for rule in EVIDENCE)
    points = pl.sum_horizontal(f"{rule.code}_points" for rule in EVIDENCE).round(2)
    return facts.with_columns(points=points, weak=points < POSSIBLE_FROM)


def _points(rule: Rule, facts: pl.DataFrame) -> pl.Expr:
    case = f"{rule.code}_case"
    used = (
        pl.when(pl.col(case) == at).then(rule.cases[at].points) for at in facts[case].drop_nulls().unique()
    )
    return pl.coalesce(*used, pl.lit(None, pl.Float64)).round(2).alias(f"{rule.code}_points")


def _is_self_corrected() -> pl.Expr:
    """Both payments went out before the one credit came, and the pair would otherwise have been likely."""
    credit_a, credit_b = both("credit")
    afterwards = pl.coalesce(both("credit_day")) > pl.col("day_b")
    likely = (pl.col("points") >= LIKELY_FROM) & ~pl.col("proposed_b")
    return (
        (pl.col("veto") == "reversed") & (credit_a.is_null() | credit_b.is_null()) & afterwards & likely
    ).fill_null(False)


def _side_amount(side: str) -> pl.Expr:
    lines = pl.when(f"whole_{side}").then(1).otherwise(pl.col(f"ids_{side}").list.len())
    return pl.col(f"amount_{side}") * lines


_SIDES = {
    "a": pl.col("id_a"),
    "b": pl.col("id_b"),
    "a_lines": pl.col("ids_a"),
    "b_lines": pl.col("ids_b"),
    "a_amount": _side_amount("a"),
    "b_amount": _side_amount("b"),
    "currency": pl.col("currency_a"),
}


def _worded(facts: pl.DataFrame, rules: list[Rule], name: str) -> pl.DataFrame:
    if facts.is_empty():
        return facts.with_columns(**_SIDES, why=pl.lit(None, pl.String))
    return with_phrases(facts).with_columns(**_SIDES, why=sentences_at(rules, f"{name}_case", facts))


def _as_pairs(facts: pl.DataFrame, carried: list[str], without: Collection[str]) -> pl.DataFrame:
    doubted = pl.col("doubt_case").is_not_null()
    chance = 1 / (1 + (-pl.col("points")).exp())
    facts = _worded(facts, REASONS, "reason").with_columns(
        doubt_points=pl.when(doubted).then(-(2 + pl.col("points").exp()).log().round(2)),
        score=pl.when(doubted).then((chance / 2).clip(upper_bound=0.4999)).otherwise(chance).round(4),
        likely=(pl.col("points") >= LIKELY_FROM) & ~doubted,
        # The later payment is the excess one, unless an amount was mis-keyed: then suspect the smaller.
        a_is_excess=(pl.col("reason") == "amount_variant")
        & (pl.col("amount_a") < pl.col("amount_b"))
        & ~pl.col("proposed_b"),
    )

    def of_excess(name: str) -> pl.Expr:
        return pl.when("a_is_excess").then(f"{name}_a").otherwise(f"{name}_b")

    return facts.select(
        *_SIDES, "why", "reason", "score", *carried,
        tier=pl.when("likely").then(pl.lit(LIKELY)).otherwise(pl.lit(POSSIBLE)),
        evidence=_evidence(facts),
        excess=of_excess("id"),
        claim=pl.when(pl.col("reason").is_in(SUMS)).then(smaller("amount")).otherwise(pl.min_horizontal("a_amount", "b_amount")),
        credited=of_excess("credited"),
        excess_amount=pl.when("a_is_excess").then("a_amount").otherwise("b_amount"),
        excess_invoice=of_excess("invoice_id"),
        excess_total=of_excess("total"),
        run_id=pl.when(pl.col("in_run") & ("payment_run" not in without)).then("run_id"),
        **{name: name for name in TIE_BREAKERS},
    )  # fmt: skip


# Content that orders pairs of equal score, so that the order of a register's rows changes nothing.
TIE_BREAKERS = ["proposed_a", "day_a", "dated_a", "doc_a", "ref_a", "day_b", "dated_b", "doc_b", "ref_b"]


def _evidence(facts: pl.DataFrame) -> pl.Expr:
    items = [
        pl.when(pl.col(f"{rule.code}_case").is_not_null()).then(
            pl.struct(
                code=pl.lit(rule.code),
                points=pl.col(f"{rule.code}_points"),
                text=sentences_at([rule], f"{rule.code}_case", facts),
            )
        )
        for rule in (*EVIDENCE, DOUBT)
        if facts[f"{rule.code}_case"].count()
    ]
    return pl.concat_list(items).list.drop_nulls() if items else pl.lit([], pl.List(EVIDENCE_ITEM))
