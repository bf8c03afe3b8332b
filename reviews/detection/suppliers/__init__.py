"""Which vendor records are one supplier."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl
from rapidfuzz import fuzz

from ledger.frame import vendor_record
from reviews.detection.results import LOOK_ALIKE_SCHEMA, Options

_FILLER = ["THE", "AND", "INC", "LLC", "LTD", "LIMITED", "CO", "COMPANY", "CORP", "CORPORATION", ""]


@dataclass(frozen=True)
class SupplierLinks:
    suppliers: pl.DataFrame
    look_alikes: pl.DataFrame
    parties: pl.DataFrame


def _key(name: pl.Expr) -> pl.Expr:
    words = name.str.to_uppercase().str.replace_all(r"[^\w]+", " ").str.split(" ")
    return words.list.set_difference(pl.lit(_FILLER)).list.sort().list.join(" ")


def link_suppliers(ledger: pl.DataFrame, options: Options) -> SupplierLinks:
    parties = ledger.select("vendor", "payee").unique().with_columns(vendor_record())
    suppliers = (
        parties.drop_nulls("record")
        .group_by("record")
        .agg(name=pl.col("payee").min())
        .with_columns(key=pl.coalesce(_key(pl.col("name")), "record"))
        .select("record", "name", supplier=pl.col("record").min().over("key"), pooled=False)
        .sort("record")
    )
    parties = parties.join(suppliers.drop("name"), on="record", how="left")
    parties = parties.with_columns(pl.col("pooled").fill_null(False))
    return SupplierLinks(suppliers, pl.DataFrame(schema=LOOK_ALIKE_SCHEMA), parties)


def name_similarity(
    names_a: Sequence[str | None] | pl.Series, names_b: Sequence[str | None] | pl.Series
) -> pl.Series:
    scores = [
        fuzz.token_sort_ratio(a.upper(), b.upper()) / 100 if a and b else 0.0
        for a, b in zip(names_a, names_b, strict=True)
    ]
    return pl.Series("similarity", scores, pl.Float64)
