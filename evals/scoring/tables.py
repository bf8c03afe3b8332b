"""The scores as tables."""

from collections.abc import Callable, Mapping
from typing import Any

from evals.scoring.reference import ArmScore, Score
from evals.scoring.register import RegisterScore
from evals.terminal import Terminal

_OTHERS = "Other pairs (per 10,000)"


def show_reference(terminal: Terminal, arms: Mapping[str, ArmScore]) -> None:
    scores: dict[str, Score] = {}
    for name, arm in arms.items():
        scores |= {name: arm.proposed, f"{name}, rechecked": arm.rechecked}
    terminal.table(
        ["Reference corpus", "Reported", "True", "Precision (95% interval)", "Recall (95% interval)"],
        [(name, s.reported, s.true, s.precision, s.recall) for name, s in scores.items()],
    )

    def breakdown(title: str, part: Callable[[Score], Mapping[str, Any]]) -> None:
        columns = [part(score) for score in scores.values()]
        if labels := list(dict.fromkeys(label for column in columns for label in column)):
            terminal.table(
                [title, *scores], [(label, *(c.get(label, 0) for c in columns)) for label in labels]
            )

    breakdown("Recall by reason", lambda s: {r: f"{n.count}/{n.of}" for r, n in s.recall_by_reason.items()})
    breakdown("False flags by pattern", lambda s: s.false_flags_by_pattern)
    breakdown("Removed by veto", lambda s: s.removed_by_veto)
    breakdown("Failures by bucket", lambda s: s.buckets)
    breakdown(
        "Files and money",
        lambda s: {
            "clean files kept clean": f"{s.clean_files_kept_clean.count}/{s.clean_files_kept_clean.of}",
            "exposure found": s.exposure_found,
            "exposure in the key": s.exposure_in_key,
        },
    )


def show_register(terminal: Terminal, title: str, score: RegisterScore) -> None:
    terminal.say(f"{title}: {score.payments:,} payments, {score.planted:,} known pairs.")
    terminal.table(
        ["Method", "Found (95% interval)", _OTHERS],
        [
            ("engine, likely", score.recall.likely, score.other_pairs.likely),
            ("engine, both tiers", score.recall.both_tiers, score.other_pairs.both_tiers),
            *((name, baseline.recall, baseline.other_pairs) for name, baseline in score.baselines.items()),
        ],
    )
    unkeyed = score.unkeyed_pairs_on_keyed_rows
    terminal.say(
        f"Other pairs touch no row of the key. A further {unkeyed.likely.pairs:,} likely pairs, "
        f"{unkeyed.both_tiers.pairs:,} in both tiers, touch such a row and are not in the key."
    )
    terminal.table(
        ["Kind", "Likely", "Both tiers"],
        [(kind, recall.likely, recall.both_tiers) for kind, recall in score.by_kind.items()],
    )
    terminal.table(
        ["Precision", "In the key"],
        [
            *((f"top {d}" if d.isdigit() else f"{d} tier", top) for d, top in score.precision_at_top.items()),
            ("reason agrees, of those found", score.right_reason),
        ],
    )
    if score.without_evidence:
        _show_evidence(terminal, score)


def _show_evidence(terminal: Terminal, score: RegisterScore) -> None:
    terminal.table(
        ["Change when left out", "Found, likely", "Found, both", "Other pairs, likely", "Other pairs, both"],
        [
            (
                code,
                f"{without.recall.likely.count - score.recall.likely.count:+,}",
                f"{without.recall.both_tiers.count - score.recall.both_tiers.count:+,}",
                f"{without.other_pairs.likely.pairs - score.other_pairs.likely.pairs:+,}",
                f"{without.other_pairs.both_tiers.pairs - score.other_pairs.both_tiers.pairs:+,}",
            )
            for code, without in score.without_evidence.items()
        ],
    )
