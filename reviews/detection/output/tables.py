"""Judged pairs as the rows of a result. Sentences are built only for the few pairs that are shown."""

import polars as pl
from polars import col

from reviews.detection.features.terms import smaller
from reviews.detection.output.phrases import with_phrases
from reviews.detection.patterns.forms import forms_of
from reviews.detection.results import LIKELY, PAIR_SCHEMA, POSSIBLE
from reviews.detection.scoring.doubts import DOUBT
from reviews.detection.scoring.evidence import EVIDENCE
from reviews.detection.scoring.evidence.bank import BANK, FIRST_NOT_SEEN
from reviews.detection.scoring.evidence.papers import PAPER, PROVEN
from reviews.detection.scoring.reasons import REASONS, SUMS
from reviews.detection.scoring.rules import Rule, sentences_at
from reviews.detection.scoring.weights import LIKELY_FROM

# Content that orders pairs of equal score, so that the order of a register's rows changes nothing.
TIE_BREAKERS = {
    "proposed_a": pl.Boolean,
    **{
        f"{name}_{side}": kind
        for side in "ab"
        for name, kind in (("day", pl.Int32), ("dated", pl.Int32), ("doc", pl.String), ("ref", pl.String))
    },
}

_OF_THE_WHOLE_LIST = ("exposure", "group", "incident", "pattern", "lowered")
# A pair before it is known which others share its payments.
JUDGED_SCHEMA = pl.Schema(
    {
        **{name: kind for name, kind in PAIR_SCHEMA.items() if name not in _OF_THE_WHOLE_LIST},
        "forms": pl.List(pl.String),
        **dict.fromkeys(["other_credited", "incident_id"], pl.Int64),
        **TIE_BREAKERS,
    }
)

SIDES = {
    **{side: col(f"id_{side}") for side in "ab"},
    **{f"{side}_lines": col(f"ids_{side}") for side in "ab"},
    **{
        f"{side}_amount": col(f"amount_{side}")
        * pl.when(f"whole_{side}").then(1).otherwise(col(f"ids_{side}").list.len())
        for side in "ab"
    },
    "currency": col("currency_a"),
}

_DOUBTED = col("doubt_case").is_not_null()
_CHANCE = 1 / (1 + (-col("points")).exp())
# Suspect the later payment, unless the earlier is a mis-keyed smaller amount or went to the wrong supplier.
_A_IS_EXCESS = ~col("proposed_b") & (
    ((col("reason") == "amount_variant") & (col("amount_a") < col("amount_b")))
    | (col("fits_one_supplier") & (col("shape_count_a") == 1))
    | (FIRST_NOT_SEEN & ~col("reason").is_in(SUMS))
)


def _of_excess(of_a: str, of_b: str) -> pl.Expr:
    return pl.when(_A_IS_EXCESS).then(of_a).otherwise(of_b)


_OUTCOME = {
    "tier": pl.when(col("points") >= LIKELY_FROM, ~_DOUBTED).then(pl.lit(LIKELY)).otherwise(pl.lit(POSSIBLE)),
    "score": pl.when(_DOUBTED)
    .then((_CHANCE / 2).clip(0, 0.4999))
    .otherwise(_CHANCE.clip(0.0001, 0.9999))
    .round(4),
    # What it takes to halve the chance, so that the points still add up to the score.
    "doubt_points": pl.when(_DOUBTED).then(-(2 + col("points").exp()).log().round(2)),
    "excess": _of_excess("a", "b"),
    "credited": _of_excess("credited_a", "credited_b"),
    "other_credited": _of_excess("credited_b", "credited_a"),
    "claim": pl.when(col("reason").is_in(SUMS))
    .then(smaller("amount"))
    .otherwise(pl.min_horizontal("a_amount", "b_amount")),
    "incident_id": pl.when(col("payment_run_case").is_not_null()).then("incident_id"),
    # No habit of the payer's explains two payments of one bill.
    "forms": pl.when(PROVEN).then(pl.lit([], pl.List(pl.String))).otherwise("forms"),
}


def worded(judged: pl.DataFrame, rules: list[Rule], name: str) -> pl.DataFrame:
    """Add the sides, and as `why` the sentence of the pair's reason or veto."""
    return with_phrases(judged).with_columns(**SIDES, why=sentences_at(rules, judged[f"{name}_case"]))


def as_pairs(judged: pl.DataFrame, *carried: str) -> pl.DataFrame:
    if judged.is_empty():
        return JUDGED_SCHEMA.to_frame().hstack(judged.select(carried).get_columns())
    pairs = worded(judged, REASONS, "reason").with_columns(forms_of(judged)).with_columns(**_OUTCOME)
    for outside in (PAPER, BANK):
        if (cases := pairs[f"{outside.code}_case"]).count():
            says = sentences_at([outside], cases)
            pairs = pairs.with_columns(why=pl.concat_str("why", says, separator=" ", ignore_nulls=True))
    return pairs.with_columns(evidence=_evidence(pairs)).select(*JUDGED_SCHEMA, *carried)


def _evidence(pairs: pl.DataFrame) -> pl.Expr:
    items = []
    for rule in (*EVIDENCE, DOUBT):
        cases = pairs[f"{rule.code}_case"]
        if cases.count():
            points = col(f"{rule.code}_points")
            points = pl.when(points == 0).then(0.0).otherwise(points)  # never -0.0, which only SQLite keeps
            text, id = sentences_at([rule], cases), pl.Series(rule.ids).gather(cases)
            item = pl.struct(code=pl.lit(rule.code), points=points, text=text, id=id)
            items.append(pl.when(col(cases.name).is_not_null()).then(item))
    return pl.concat_list(items).list.drop_nulls() if items else pl.lit([], PAIR_SCHEMA["evidence"])
