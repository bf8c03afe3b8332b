"""Gives each published figure a verdict, and can bring the pages up to date."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from evals.claims.figures import Figure, figures, rewritten, unclaimed
from evals.claims.listing import Claim, Listing
from evals.claims.running import Output, measure
from ledger.errors import InputError

HOLDS = "holds"
FAILS = "fails"
NOT_MEASURED = "not measured here"


@dataclass(frozen=True)
class Verdict:
    status: str
    page: str
    line: int | None
    figure: str  # its path in the command's JSON
    published: str = ""
    measured: str = ""
    tolerance: str = ""
    command: str = ""
    why: str = ""


class Checker:
    def __init__(self, listing: Listing, root: Path) -> None:
        self._listing, self._root = listing, root
        self._outputs: dict[str, Output] = {}
        self._skipped: dict[str, str] = {}

    def run(self, include: Collection[str], only: Collection[str], progress: Callable[[str], None]) -> None:
        """Run each command once, however many claims rest on it."""
        for name in dict.fromkeys(claim.measurement for claim in self._listing.claims):
            if why := self._why_not(name, include, only):
                self._skipped[name] = why
            else:
                progress(f"Running {self._listing.measurements[name].run}")
                self._outputs[name] = measure(self._listing.measurements[name], self._root)

    def verdicts(self) -> list[Verdict]:
        verdicts = [verdict for claim in self._listing.claims for verdict in self._judge(claim)]
        return verdicts + [
            Verdict(FAILS, page, line, "", number, why="no claim covers this figure")
            for page in self._listing.watched
            for line, number in unclaimed(self._listing, page, self._page(page))
        ]

    def refresh(self) -> int:
        """Write what was measured into the pages, and count the figures that changed."""
        values: dict[str, dict[Figure, float]] = defaultdict(dict)
        for claim in self._listing.claims:
            try:
                output = self._outputs[claim.measurement]
                values[claim.page] |= {
                    f: output.value(f.path) for f in figures(claim, self._page(claim.page))
                }
            except LookupError:
                continue  # not run, or reported by `verdicts`
        for page, measured in values.items():
            (self._root / page).write_text(rewritten(self._page(page), measured), encoding="utf-8")
        return sum(f.written(value) != f.published for page in values.values() for f, value in page.items())

    def _why_not(self, name: str, include: Collection[str], only: Collection[str]) -> str:
        if only and name not in only:
            return "left out by --only"
        for code in self._listing.measurements[name].needs:
            need = self._listing.needs[code]
            if not need.met:
                return f"needs {need.what}"
            if code not in include and not only:
                return f"needs {need.what}; add --include {code}"
        return ""

    def _judge(self, claim: Claim) -> list[Verdict]:
        page, command = self._page(claim.page), self._listing.measurements[claim.measurement].run
        try:
            found = figures(claim, page)
        except LookupError as error:
            return [Verdict(FAILS, claim.page, None, claim.text, command=command, why=str(error))]
        tolerance = " and ".join(
            f"±{size:g}{unit}"
            for size, unit in [(claim.within, ""), (claim.within_percent, "% of it")]
            if size
        )
        verdicts = []
        for figure in found:
            status, measured, why = self._compare(claim, figure)
            place = (claim.page, page.count("\n", 0, figure.start) + 1, figure.path)
            verdicts.append(
                Verdict(status, *place, figure.published, measured, tolerance or "exact", command, why)
            )
        return verdicts

    def _compare(self, claim: Claim, figure: Figure) -> tuple[str, str, str]:
        if claim.measurement in self._skipped:
            return NOT_MEASURED, "", self._skipped[claim.measurement]
        output = self._outputs[claim.measurement]
        try:
            value = output.value(figure.path)
        except LookupError as error:
            return FAILS, "", output.failure or str(error)
        why = output.failure or ("" if figure.holds(value, claim) else "outside its tolerance")
        return FAILS if why else HOLDS, figure.written(value), why

    def _page(self, name: str) -> str:
        try:
            return (self._root / name).read_text(encoding="utf-8")
        except (OSError, UnicodeDecodeError) as error:
            raise InputError(
                f"Cannot read {self._root / name} as text. Restore it, or give --root."
            ) from error
