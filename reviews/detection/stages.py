"""A search as steps. Each reads what earlier steps left in the workspace, so any process may take any.

link -> mark* -> summarise -> hand_over* -> compare* -> finish        * once for each bucket
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import polars as pl

from ledger.errors import InputError
from reviews.detection.bundles import Bucket, Bundle, Workspace, gathered, rows_in
from reviews.detection.candidates.papers import repeated_bills
from reviews.detection.catalogue import EVIDENCE, REASONS, VETOES
from reviews.detection.comparing import Findings, combine, detect_part
from reviews.detection.keys import among, unordered
from reviews.detection.output.outcomes import touches
from reviews.detection.results import Detection, Options
from reviews.detection.suppliers.billing import BillsOf
from reviews.detection.survey import marks, parties, parts, summary
from reviews.detection.survey.focus import Focus
from reviews.detection.survey.parts import Filings, Part
from reviews.detection.survey.staleness import Earlier, stale_places
from reviews.detection.survey.summary import Survey

ROWS_PER_PART = 400_000
# While one thread is in Python, the other can be in Polars. More would only hold more parts in memory.
_THREADS = 2


def part_count(rows: int) -> int:
    """The same number for each thread, unless there is too little to share."""
    if rows <= ROWS_PER_PART // 4:
        return 1
    return _THREADS * max(1, round(rows / ROWS_PER_PART / _THREADS))


def in_threads(step: Callable[[int], object], count: int) -> None:
    if count == 1:
        step(0)
        return
    with ThreadPoolExecutor(_THREADS) as threads:
        list(threads.map(step, range(count)))


@dataclass(frozen=True)
class Search:
    pieces: Sequence[Bundle]
    workspace: Workspace
    buckets: int
    earlier: Earlier | None = None  # with it, only what has changed is marked again

    def link(self, options: Options, bills_of: BillsOf | None = None, kept: Bundle | None = None) -> None:
        _check(options)
        kept = self.earlier.kept if self.earlier else kept
        self.workspace.put("linked", parties.link(self.pieces, options, bills_of, kept))

    def aim(
        self, options: Options, focus: Focus | None = None, bank_pairs: pl.DataFrame | None = None
    ) -> None:
        """Say what the later steps are to know, and with a focus, which pairs are wanted."""
        if focus and (bills := repeated_bills(options.payment_facts)) is not None:
            named = pl.concat([focus.new, focus.changed])["id"]
            of_one_bill = bills.filter(among("id", named).any().over("bill")).select("id")
            focus = replace(focus, matching=of_one_bill)
        told = {
            "payment_facts": options.payment_facts,
            "pair_facts": options.pair_facts,
            "bank_pairs": bank_pairs,
            "lists_lines": sorted(options.lists_lines.items()),
            "scanned": sorted(options.scanned),
            "expected": sorted(options.expected),
            "focused": focus is not None,
            "stale": self.earlier and stale_places(self.pieces, self.linked, self.earlier, focus),
        }
        self.workspace.put("told", told | (vars(focus) if focus else {}))

    def mark(self, at: int) -> None:
        found = marks.mark(self.pieces, self.linked, self.focus, Bucket(at, self.buckets), self.stale)
        self.workspace.put(f"marks-{at}", found)

    def summarise(self) -> None:
        told = self.workspace.get("told")
        found = summary.summarise(self.pieces, self.linked, self.marks, self._earlier_marks, told, self.focus)
        self.workspace.put("summary", found)

    def hand_over(self, at: int) -> None:
        self.workspace.put(
            f"strays-{at}", parts.hand_over(self._filings, self.summary, Bucket(at, self.buckets))
        )

    def part(self, at: int) -> Part:
        bucket = Bucket(at, self.buckets)
        codes = self.summary["wanted"].filter(bucket.holds("home"))
        return self._part(codes, bucket, self._each("strays"))

    def compare(self, at: int) -> None:
        self.workspace.put(f"findings-{at}", vars(detect_part(self.part(at))))

    def finish(self) -> Detection:
        """With a focus, only the pairs that have one of its rows on either side."""
        found = combine(self.survey, map(Findings.from_bundle, self._each("findings")))
        if (reach := self.summary["reach"]) is None:
            return found
        within = touches(reach["id"])
        return replace(
            found, pairs=found.pairs.filter(within), self_corrected=found.self_corrected.filter(within)
        )

    def survey_all(self) -> None:
        in_threads(self.mark, self.buckets)
        self.summarise()
        in_threads(self.hand_over, self.buckets)

    def run(self) -> Detection:
        """Every step after `aim`, in this process."""
        self.survey_all()
        in_threads(self.compare, self.buckets)
        return self.finish()

    def parts_around(self, pairs: pl.DataFrame) -> Iterator[tuple[pl.DataFrame, Part]]:
        """These pairs of ids a and b, some at a time, each with the whole history of their suppliers."""
        codes = self.linked["codes"]
        named = among("id", pl.concat([pairs["a"], pairs["b"]]))
        rows = rows_in(self.pieces, "by_reference", named, columns=["id", "party"])
        rows = rows.join(codes.select("party", "supplier"), on="party")
        sizes = (
            codes.filter(among("supplier", rows["supplier"])).group_by("supplier").agg(pl.col("rows").sum())
        )
        turns = sizes.sort("supplier").select(
            "supplier", turn=pl.col("rows").cum_sum() // (2 * ROWS_PER_PART)
        )
        turn_of = rows.join(turns, on="supplier").select(a="id", turn="turn")
        pairs = pairs.join(turn_of, on="a", how="left", maintain_order="left")
        for some in (
            pairs.partition_by("turn", include_key=False) if turns["turn"].max() else [pairs.drop("turn")]
        ):
            suppliers = rows.filter(among("id", pl.concat([some["a"], some["b"]])))["supplier"]
            yield some, self._part(codes.filter(among("supplier", suppliers)), Bucket(), [])

    @property
    def linked(self) -> Bundle:
        return self.workspace.get("linked")

    @property
    def summary(self) -> Bundle:
        return self.workspace.get("summary")

    @property
    def survey(self) -> Survey:
        return Survey.from_bundle(self.summary)

    @property
    def focus(self) -> Focus | None:
        told = self.workspace.get("told")
        return Focus.from_bundle(told) if told["focused"] else None

    @property
    def stale(self) -> pl.DataFrame | None:
        return self.workspace.get("told")["stale"]

    @property
    def marks(self) -> list[Bundle]:
        """Those that this search has made."""
        return self._each("marks")

    @property
    def _earlier_marks(self) -> list[Bundle]:
        return self.earlier.marks_outside(self.workspace.get("told")["stale"]) if self.earlier else []

    @property
    def _filings(self) -> Filings:
        return {"lines": self.pieces, "references": [*self.marks, *self._earlier_marks]}

    @property
    def habits(self) -> pl.DataFrame:
        """The cases of the payer's habits, once every bucket has been compared."""
        known, found = self.summary["habits"], gathered(self._each("findings"), "habits")
        return found if known is None else pl.concat([known, found]).unique()

    def _each(self, name: str) -> list[Bundle]:
        return [self.workspace.get(f"{name}-{at}") for at in range(self.buckets)]

    def _part(self, codes: pl.DataFrame, bucket: Bucket, strays: Sequence[Bundle]) -> Part:
        rows = parts.rows_of(self._filings, codes, bucket, strays)
        return parts.part_of(rows, codes, bucket, self.linked, self.summary)


def _check(options: Options) -> None:
    known = sorted({*REASONS, *VETOES, *EVIDENCE})
    if unknown := sorted(options.without.difference(known)):
        raise InputError(f"There is no rule called “{unknown[0]}”. Choose from: {', '.join(known)}.")
    for facts, about in ((options.payment_facts, pl.col("id")), (options.pair_facts, unordered("a", "b"))):
        if facts is not None and facts.select(about.is_duplicated().any()).item():
            raise InputError("Outside facts name one payment or pair twice. Give each a single row.")
