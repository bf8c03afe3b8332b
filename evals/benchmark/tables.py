"""A race as tables."""

from evals.benchmark.job import Stage
from evals.benchmark.race import Race, Timing
from evals.terminal import Terminal

_TITLES = {
    "detect": "duppay detect",
    "stages": "the engine, stage by stage",
    "script": "plain Python script",
    "splink": "Splink on DuckDB",
    "polars": "Polars, loading only",
    "engine_likely": "DupPay, likely",
    "engine_both_tiers": "DupPay, both tiers",
    "splink_above_even_odds": "Splink, probability 0.5 or more",
    "splink_as_many_as_engine": "Splink, as many pairs as DupPay",
}


def show_race(terminal: Terminal, race: Race) -> None:
    rows = []
    for name, timing in race.timings.items():
        ratio = race.times_detect.get(name)
        rows.append((_TITLES[name], *_cells(timing), f"{ratio:.2f}" if ratio else ""))
        if len(timing.stages) > 2:
            rows += [(f"  {stage}", *_cells(cost), "") for stage, cost in timing.stages.items()]
    terminal.table([f"{race.payments:,} payments", "Seconds", "CPU seconds", "Peak MB", "Times detect"], rows)
    for name, why in race.not_timed.items():
        terminal.say(f"{_TITLES[name]} was not timed: {why}")
    terminal.table(
        ["Method", "Known pairs found (95% interval)", "Other pairs (per 10,000)"],
        [(_TITLES[name], each.recall, each.other_pairs) for name, each in race.accuracy.items()],
    )


def _cells(cost: Timing | Stage) -> list[str]:
    return [f"{cost.seconds:.2f}", f"{cost.cpu_seconds:.2f}", f"{cost.peak_mb:,.0f}" if cost.peak_mb else "-"]
