"""How each payee stands among the suppliers, so that a later search can tell whose standing has changed."""

import polars as pl
from polars import col

from reviews.detection.bundles import Bundle, Contents
from reviews.detection.keys import among, in_only_one
from reviews.detection.suppliers import NEAR

_STANDING = ["party", "identity", "pooled", "anonymous"]


def standings_of(linked: Bundle) -> Contents:
    return {"standings": linked["codes"].select(_STANDING), "doubts": _doubts(linked)}


def relinked_since(kept: Bundle, linked: Bundle) -> pl.DataFrame:
    """Each `party` that is linked otherwise than in the `standings_of` an earlier search."""
    codes, earlier = linked["codes"], kept["standings"]
    relinked = codes.filter(among("party", earlier["party"])).join(earlier, on=_STANDING, how="anti")
    doubts = in_only_one(kept["doubts"], _doubts(linked))
    # Any pair between two suppliers has a row of the smaller.
    sizes = codes.group_by("identity").agg(col("rows").sum())
    ends = (
        doubts.with_row_index().select("index", identity=pl.concat_list("one", "other")).explode("identity")
    )
    smaller = ends.join(sizes, on="identity").sort("rows").unique("index", keep="first")
    return pl.concat([relinked, codes.filter(among("identity", smaller["identity"]))]).select("party")


def _doubts(linked: Bundle) -> pl.DataFrame:
    """Each two suppliers that may be one, or that a person has parted."""
    identities = linked["codes"].select("supplier", "identity").unique()
    pairs = linked["likeness"].filter((col("likeness") >= NEAR) | (col("likeness") == 0))
    for code, name in (("low", "one"), ("high", "other")):
        pairs = pairs.join(identities.rename({"supplier": code, "identity": name}), on=code)
    return pairs.select("one", "other", parted=col("likeness") == 0)
