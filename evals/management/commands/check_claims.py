from argparse import ArgumentParser
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Any

from evals.claims.checking import FAILS, HOLDS, NOT_MEASURED, Checker, Verdict
from evals.claims.listing import CLAIMS_FILE, PACKAGED_DOCS, docs_root, read_listing
from evals.commands import MeasuringCommand
from ledger.errors import InputError


class Command(MeasuringCommand):
    help = "Reproduce the figures in the README and docs. Exits 1 when one no longer holds."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add(
            "--include",
            action="append",
            default=[],
            metavar="NEED",
            help="also those that need this, such as long",
        )
        add("--all", action="store_true", help="every claim that this machine can measure")
        add("--only", action="append", default=[], metavar="NAME", help="one measurement, whatever it needs")
        add("--refresh", action="store_true", help="write the measured figures into the pages")
        add("--claims", type=Path, default=CLAIMS_FILE, metavar="FILE", help="another list of claims")
        add("--root", type=Path, default=docs_root(), metavar="FOLDER", help="where its pages are")

    def handle(self, *args: Any, **flags: Any) -> None:
        listing = read_listing(flags["claims"])
        _refuse_unknown("--include", flags["include"], listing.needs)
        _refuse_unknown("--only", flags["only"], listing.measurements)
        if flags["refresh"] and flags["root"] == PACKAGED_DOCS:
            raise InputError("An installed DupPay's pages are not for editing. Use --refresh in a clone.")
        checker = Checker(listing, flags["root"])
        checker.run(listing.needs if flags["all"] else flags["include"], flags["only"], self.note)
        if flags["refresh"]:
            self.note(f"Figures rewritten: {checker.refresh()}.")
        verdicts = checker.verdicts()
        counts = Counter(verdict.status for verdict in verdicts)
        if flags["format"] == "json":
            totals = {
                "holding": counts[HOLDS],
                "failing": counts[FAILS],
                "not_measured": counts[NOT_MEASURED],
            }
            self.terminal.json({**totals, "claims": verdicts})
        else:
            self._show(verdicts)
            self.stdout.write(
                f"{counts[HOLDS]} hold, {counts[FAILS]} fail, {counts[NOT_MEASURED]} {NOT_MEASURED}."
            )
        self.fail_on(list(dict.fromkeys(_problem(v) for v in verdicts if v.status == FAILS)))

    def _show(self, verdicts: list[Verdict]) -> None:
        for command in dict.fromkeys(verdict.command for verdict in verdicts):
            own = [verdict for verdict in verdicts if verdict.command == command]
            skipped = next((verdict.why for verdict in own if verdict.status == NOT_MEASURED), "")
            self.stdout.write((f"$ {command}" if command else "Unclaimed") + (skipped and f"\n({skipped})"))
            self.terminal.table(
                ["Status", "Where", "Figure", "Published", "Measured", "Tolerance"],
                [(v.status, _where(v), v.figure, v.published, v.measured, v.tolerance) for v in own],
                text_columns=3,
            )


def _refuse_unknown(flag: str, given: list[str], known: Collection[str]) -> None:
    if unknown := [name for name in given if name not in known]:
        raise InputError(f"{flag} does not know {unknown[0]!r}. Choose from: {', '.join(known)}.")


def _where(verdict: Verdict) -> str:
    return f"{verdict.page}:{verdict.line}" if verdict.line else verdict.page


def _problem(verdict: Verdict) -> str:
    """A command's fault reads the same for each of its figures, so that it is said once."""
    if verdict.why.startswith("the command"):
        return f"{verdict.command}: {verdict.why}"
    measured = f", measured {verdict.measured}" if verdict.measured else ""
    return f"{_where(verdict)}: {verdict.published or verdict.figure}{measured}: {verdict.why}"
