"""Gathers the proposed rows that still wait to be paid, and the rows of later files that they could be."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property
from typing import Any

import polars as pl
from django.utils import timezone

from ledger.frame import VOID
from ledger.matching.paid_otherwise import Part, match_parts
from ledger.matching.proposed_again import Runs, proposed_again
from ledger.matching.proposed_to_paid import LATE, Proposed, Row, match
from ledger.matching.quoting import quotable, quoted_in
from ledger.models import Organisation, Payment, Register
from ledger.models.registers import IDS_PER_REGISTER
from ledger.references import folded
from reviews.detection.keys import among
from reviews.detection.prepare.reference_kinds import STANDING_WORDS
from reviews.models import PaidPart, Pair, RunClosure
from reviews.services.money.debts import WIDE
from reviews.services.money.identities import Identities
from reviews.services.pairs.answered import ANSWERED
from reviews.services.payments import stored_ledger

EARLY = timedelta(days=31)
# A ledger that ends this long before a run was uploaded is being replayed, so the upload dates nothing.
REPLAYED = timedelta(days=90)
_TEXTS = ["vendor", "payee", "reference", "document", "cost_centre"]
_COLUMNS = ["id", "register", "currency", "amount", "paid_on", "invoice_date", *_TEXTS]
_VENDOR, _PAYEE = pl.col("vendor").str.to_uppercase(), folded(pl.col("payee"))


def last_paid_on(registers: list[Register]) -> date | None:
    live = (r for r in registers if not r.is_proposed and r.state == Register.State.IMPORTED)
    return max((date.fromisoformat(r.report["period"][1]) for r in live if r.report["period"]), default=None)


def expected_on(proposal: Register, registers: list[Register]) -> date:
    """When a run was to be paid: its own last date, or else the day that it came."""
    if "paid_on" in proposal.report["columns"] and proposal.report["period"]:
        return date.fromisoformat(proposal.report["period"][1])
    uploaded_on = timezone.localdate(proposal.uploaded_at)
    reached = last_paid_on([earlier for earlier in registers if earlier.pk < proposal.pk])
    return reached if reached and uploaded_on - reached > REPLAYED else uploaded_on


def file_of(register: Register) -> str:
    """Equal for two readings of one file."""
    return register.sha256 + str(register.report["sheet"])


class Proposals:
    """An organisation's proposed rows as they stand. `registers` are all those ever imported."""

    def __init__(self, organisation: Organisation, registers: list[Register]) -> None:
        self._organisation, self._registers = organisation, registers
        runs = [run for run in registers if run.is_proposed]
        pairs = Pair.objects.filter(proposed_run__in=runs).exclude(state=Pair.State.RETIRED)
        self._pairs = list(pairs.select_related("decision").defer(*WIDE))
        self._answered = _lines_of([pair for pair in self._pairs if pair.state in ANSWERED])
        confirmed = [p for p in self._pairs if p.decision and p.decision.verdict == Pair.State.CONFIRMED]
        self._held = {line for pair in confirmed for line in pair.excess_lines}
        self._holds: Counter[int] = Counter()
        for claim in (claim for pair in confirmed for claim in pair.claims):
            self._holds[claim["line"]] += claim.get("hold", 0)
        closed = set(RunClosure.objects.filter(register__in=registers).values_list("register", flat=True))
        self._open = {run.pk for run in runs if run.state == Register.State.IMPORTED and run.pk not in closed}
        # A decided row is followed even after its run has ended: a hold may be paid at any time.
        followed = self._open | {line // IDS_PER_REGISTER for line in self._answered}
        first = min((run.pk for run in runs if run.pk in followed), default=None)
        self._runs = {run.pk: run for run in runs if first is not None and run.pk >= first}
        self._rows = _folded(stored_ledger.snapshots(self._runs.values(), [*_COLUMNS, "row"]))

    @cached_property
    def _standing(self) -> set[int]:
        return _on_standing_references(self._organisation, self._held)

    @property
    def basis(self) -> tuple[object, ...]:
        """All that `newly_paid` depends on and that can change. An imported file never does."""
        pairs = {pair.pk: (pair.source, pair.a_lines, pair.b_lines) for pair in self._pairs}
        files = [(register.pk, register.state) for register in self._registers]
        links = set(stored_ledger.paid_links(self._organisation)), self._left_unpaid()
        return files, self._open, pairs, self._answered, self._held, self._holds, self._standing, links

    def successors(self) -> dict[int, list[int]]:
        """See `proposed_again`."""
        if len(self._runs) < 2:
            return {}
        unpaid = self._left_unpaid()
        files = {pk: file_of(run) for pk, run in self._runs.items()}
        settled = [id for id, left in unpaid.items() if not left]
        waits = ~pl.col("id").is_in(settled)

        def recurs(*key: str | pl.Expr) -> pl.Expr:
            return (pl.col("register").n_unique().over(*key) > 1) & waits.any().over(*key)

        invoice = pl.col("reference").str.strip_chars_start("0")
        rows = self._rows.with_columns(file=pl.col("register").replace_strict(files)).filter(
            recurs(invoice, pl.when(invoice == "").then("amount")) | recurs("file", "row")
        )
        by_hand = [pair for pair in self._pairs if pair.source in Pair.BY_HAND]
        return proposed_again(
            Runs(
                self._as_proposed(rows, self._held, self._standing),
                unpaid,
                {
                    (run, id): tuple(at)
                    for run, id, *at in rows.select("register", "id", "file", "row").rows()
                },
                self._open,
                {pk for pk, run in self._runs.items() if run.state == Register.State.WITHDRAWN},
                {frozenset({a, b}) for pair in by_hand for a in pair.a_lines for b in pair.b_lines},
                self._allowed(),
                stored_ledger.paid_ids_by_proposed(self._organisation),
            )
        )

    def newly_paid(self) -> tuple[dict[int, int], list[Part]]:
        """The rows that were paid as proposed, by id, and those that were paid in other amounts."""
        if self._rows.is_empty():
            return {}, []
        successors, unpaid = self.successors(), self._left_unpaid()

        def with_successors(ids: Collection[int]) -> set[int]:
            return {*ids, *(later for id in ids for later in successors.get(id, ()))}

        flagged = with_successors(_lines_of(self._pairs))
        clean = dict(self._rows.group_by("register").agg((~pl.col("id").is_in(flagged)).sum()).rows())
        waiting = self._rows.unique("id", keep="first", maintain_order=True).filter(
            pl.col("id").is_in(self._rows.filter(pl.col("register").is_in(self._open))["id"].implode())
            | pl.col("id").is_in(with_successors(self._answered)),
            ~pl.col("id").is_in([id for id, left in unpaid.items() if not left]),
        )
        if waiting.is_empty():
            return {}, []
        proposed = self._as_proposed(waiting, with_successors(self._held), with_successors(self._standing))
        moved = self._moved_to(successors)
        proposed = [replace(row, moved_to=moved[row.id]) if row.id in moved else row for row in proposed]
        paid = self._paid_rows(waiting)
        same_amount = among("amount", waiting["amount"]) & _may_be_one_bill(waiting)
        exact = _as_rows(paid.filter(same_amount | _shares("reference", waiting)))
        links: dict[int, int] = {}
        for is_open in (True, False):
            some = [
                row for row in proposed if (row.register in self._open) == is_open and row.id not in unpaid
            ]
            taken = set(links.values())
            links |= match(some, [row for row in exact if row.id not in taken], clean)
        left = waiting.filter(~pl.col("id").is_in(list(links)))
        paid = paid.filter(
            ~pl.col("id").is_in(list(links.values())), _shares("vendor", left) | _shares("payee", left)
        )
        rest = [
            replace(row, amount=unpaid.get(row.id, row.amount)) for row in proposed if row.id not in links
        ]
        parts = match_parts(rest, _as_rows(paid.filter(_may_be_in_time(rest, left)), rest))
        # A row that proposes just what a hold allows is paid when that part of the held row is.
        allowed, paid_in_part = self._allowed(), {part.proposed: part.paid for part in parts}
        for row in rest:
            whole = successors.get(row.id, [row.id])[-1]
            if whole != row.id and whole in paid_in_part and row.amount == allowed.get(whole):
                links[row.id] = paid_in_part[whole]
        return links, parts

    def _allowed(self) -> dict[int, int]:
        """What may be paid of each row that is held in part."""
        rows = self._rows.filter(pl.col("id").is_in(list(self._holds))).select("id", "amount").rows()
        return {id: amount - self._holds[id] for id, amount in rows if 0 < self._holds[id] < amount}

    def _moved_to(self, successors: dict[int, list[int]]) -> dict[int, tuple[int, date]]:
        laters = {later[-1] for later in successors.values()}
        rows = self._rows.filter(pl.col("id").is_in(laters))
        due = {row.id: (row.register, row.expected_on) for row in self._as_proposed(rows, (), ())}
        return {id: due[later[-1]] for id, later in successors.items()}

    def _left_unpaid(self) -> dict[int, int]:
        """For each row that has been paid, in whole or in part."""
        left = dict.fromkeys(stored_ledger.paid_ids_by_proposed(self._organisation), 0)
        paid: Counter[int] = Counter()
        parts = PaidPart.objects.filter(organisation=self._organisation)
        for id, part, whole in parts.values_list("proposed", "amount", "proposed__amount"):
            paid[id] += part
            left[id] = max(whole - paid[id], 0)
        return left

    def _as_proposed(
        self, rows: pl.DataFrame, held: Collection[int], standing: Collection[int]
    ) -> list[Proposed]:
        found = []
        for run in (self._runs[pk] for pk in sorted(set(rows["register"]))):
            usual, uploaded_on = expected_on(run, self._registers), timezone.localdate(run.uploaded_at)
            has_history = last_paid_on([each for each in self._registers if each.pk < run.pk]) is not None
            for row in rows.filter(register=run.pk).select(_COLUMNS).to_dicts():
                expected = min(row["paid_on"] or usual, uploaded_on)
                earliest = expected - EARLY if row["paid_on"] or has_history else None
                marks: dict[str, Any] = {"held": row["id"] in held, "standing": row["id"] in standing}
                found.append(Proposed(**row, expected_on=expected, earliest=earliest, **marks))
        return found

    def _paid_rows(self, waiting: pl.DataFrame) -> pl.DataFrame:
        """Live paid rows that a waiting row could be, each under the first register that ever listed it."""
        first_proposal = min(waiting["register"])
        paid = [register for register in self._registers if not register.is_proposed]
        later = [r for r in paid if r.pk > first_proposal and r.state == Register.State.IMPORTED]
        taken = [paid for _, paid in stored_ledger.paid_links(self._organisation)]
        free = pl.col("status").ne_missing(VOID) & ~among("id", pl.Series(taken, dtype=pl.Int64))
        columns = [*_COLUMNS, "description"]
        found = [stored_ledger.snapshots([], columns)]
        for register in later:  # it pays only earlier runs, so an old hold brings in only its supplier
            before = waiting.filter(pl.col("register") < register.pk)
            theirs = _shares("vendor", before, _VENDOR) | _shares("payee", before, _PAYEE)
            found.append(stored_ledger.snapshots([register], columns, theirs, free))
        rows = _folded(
            pl.concat(found)
            .unique("id", maintain_order=True)
            .with_columns(register=pl.col("id") // IDS_PER_REGISTER, written=pl.col("reference"))
        )
        return _first_listed(rows, paid) if rows.height else rows


def _lines_of(pairs: list[Pair]) -> set[int]:
    return {line for pair in pairs for line in pair.a_lines + pair.b_lines}


def _on_standing_references(organisation: Organisation, held: Collection[int]) -> set[int]:
    """Held rows whose reference names an account, or was paid earlier on some other bill, as a rent's is."""
    rows = list(Payment.objects.filter(pk__in=held, proposed=True).exclude(folded_reference=""))
    if not rows:
        return set()
    same = Payment.objects.indexed(organisation).filter(
        folded_reference__in={row.folded_reference for row in rows}, proposed=False
    )
    earlier = defaultdict(list)
    for payment in same.live().exclude(status=VOID).defer("cells"):
        if payment.amount > 0:  # asked that, SQLite would go through its whole index of amounts
            earlier[payment.vendor_id, payment.folded_reference].append(payment)
    known = Identities()
    sides = Pair.objects.of(organisation).filter(state__in=ANSWERED).exclude(state=Pair.State.REJECTED)
    known.follow(line for a, b in sides.values_list("a_lines", "b_lines") for line in a + b)
    return {
        row.pk
        for row in rows
        if row.folded_reference.isalpha()
        or re.search(STANDING_WORDS, row.reference)
        or any(
            payment.register_id < row.register_id and payment.pk not in known.ids
            for payment in earlier[row.vendor_id, row.folded_reference]
        )
    }


def _shares(column: str, waiting: pl.DataFrame, value: pl.Expr | None = None) -> pl.Expr:
    value = pl.col(column) if value is None else value
    return value.is_in(waiting[column].filter(waiting[column] != "").implode())


# Rows are matched in Python, so these two leave out what matching would refuse.
def _may_be_one_bill(waiting: pl.DataFrame) -> pl.Expr:
    dates = waiting["invoice_date"]
    if dates.has_nulls():
        return pl.lit(True)
    return among("invoice_date", dates).fill_null(True) | _shares("document", waiting)


def _may_be_in_time(proposed: list[Proposed], rows: pl.DataFrame) -> pl.Expr:
    """A hold may be paid at any time."""
    if not proposed:
        return pl.lit(False)
    held = rows.filter(pl.col("id").is_in([row.id for row in proposed if row.held]))
    soon = (pl.col("paid_on") <= max(row.expected_on for row in proposed) + LATE).fill_null(True)
    same_bill = among("invoice_date", rows["invoice_date"].drop_nulls()).fill_null(False)
    return soon | same_bill | _shares("vendor", held) | _shares("payee", held)


def _as_rows(paid: pl.DataFrame, quotable_rows: Collection[Proposed] = ()) -> list[Row]:
    """What a row quotes is worked out only where it could be one of `quotable_rows`."""
    forms = list({form for row in quotable_rows for form in quotable(row.reference)})
    may_quote = pl.any_horizontal(folded(pl.col("written", "description")).str.contains_any(forms))
    texts = paid.select(
        pl.col("written", "description").fill_null(""), may=may_quote if forms else False
    ).rows()
    return [
        Row(**row, quoted=quoted_in(written, description) if may else frozenset())
        for row, (written, description, may) in zip(paid.select(_COLUMNS).to_dicts(), texts, strict=True)
    ]


def _first_listed(rows: pl.DataFrame, paid: list[Register]) -> pl.DataFrame:
    """An old payment does not become new by being exported again in other words, read again or corrected."""
    first_of_file = {file_of(r): r.pk for r in reversed(paid)}
    first = {r.pk: first_of_file[file_of(r)] for r in paid}
    rows = rows.with_columns(pl.col("register").replace(first))
    same = ["document", "paid_on"]
    rows = rows.with_columns(pl.col("document").replace("", None))
    listings = (
        stored_ledger.snapshots(
            paid, ["register", *same], *(among(name, rows[name].unique()) for name in same)
        )
        .join(rows, on=same, how="semi")
        .group_by(same)
        .agg(first=pl.col("register").min())
    )
    return (
        rows.join(listings, on=same, how="left")
        .with_columns(pl.col("document").fill_null(""), register=pl.min_horizontal("register", "first"))
        .drop("first")
    )


def _folded(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(
        vendor=_VENDOR,
        payee=_PAYEE,
        reference=folded(pl.col("reference")),
    ).with_columns(pl.col(_TEXTS).fill_null(""))
