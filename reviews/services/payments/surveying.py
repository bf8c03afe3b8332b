"""The stored ledger, surveyed for work that is not a search."""

from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from reviews.detection.bundles import scratch
from reviews.detection.results import Options
from reviews.detection.stages import Search
from reviews.services.jobs.attempts import Attempt
from reviews.services.payments import pieces
from reviews.services.payments.kept import growth_of, last_kept
from reviews.services.payments.search_files import in_threads


@contextmanager
def surveyed(attempt: Attempt, options: Options, bank_pairs: pl.DataFrame | None) -> Iterator[Search]:
    """The ledger as it is now, ready for pairs to be rechecked in."""
    organisation = attempt.organisation
    sources = pieces.sources_of(organisation)
    for recipe in pieces.to_make(attempt, sources, tidy=False):
        pieces.make(attempt, recipe)
    growth = growth_of(organisation, sources)
    earlier = growth.earlier if growth else None
    with scratch(sum(source.rows for source in sources)) as workspace:
        search = Search(pieces.pieces_of(attempt, sources), workspace, pieces.bucket_count(sources), earlier)
        search.link(options, kept=last_kept(organisation))
        search.aim(options, bank_pairs=bank_pairs)
        in_threads(search.mark, search.buckets)
        search.summarise()
        yield search
