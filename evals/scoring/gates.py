"""What the generated corpora demand. Each function gives the ways in which a score falls short."""

from collections.abc import Mapping

from evals.scoring.reference import ArmScore, Score
from evals.scoring.register import RegisterScore, Shortfall

# (true, reported) before and after the recheck. They follow from the corpus's mix by arithmetic.
BASELINE_COUNTS = {"key": [(12, 12), (12, 12)], "rules": [(26, 130), (26, 46)]}

MOST_DEMOTED = 0.04  # of the known pairs: in the possible tier, though the key says likely
MOST_OTHER_LIKELY = 20  # per 10,000 payments
MOST_OTHER_PAIRS = 100


def reference_gate(arms: Mapping[str, ArmScore]) -> list[str]:
    problems = []
    for name, arm in arms.items():
        for place, (stage, score) in enumerate([(name, arm.proposed), (f"{name}, rechecked", arm.rechecked)]):
            if name == "engine":
                problems += [f"{stage}: {problem}" for problem in imperfections(score)]
            elif name in BASELINE_COUNTS and (score.true, score.reported) != BASELINE_COUNTS[name][place]:
                true, reported = BASELINE_COUNTS[name][place]
                problems.append(f"{stage}: {score.true} true of {score.reported}, not {true} of {reported}")
    return problems


def imperfections(score: Score) -> list[str]:
    problems = [f"{f.bucket} ({f.detail}) in {f.file}, {' and '.join(f.ids)}" for f in score.failures]
    if not problems and score.exposure_reported != score.exposure_in_key:
        return [f"exposure is {score.exposure_reported}, and the key's is {score.exposure_in_key}"]
    return problems


def hard_gate(score: RegisterScore) -> list[str]:
    missed = [short for short in score.shortfalls if short.tier is None]
    found = [short for short in score.shortfalls if short.tier]
    demoted = [short for short in found if short.key_tier == "likely" != short.tier]
    problems = [f"missed {_named(short)}" for short in missed]
    problems += [f"{s.reason} given for {_named(s)}" for s in found if s.key_reason not in ("", s.reason)]
    if len(demoted) > MOST_DEMOTED * score.planted:
        problems += [f"only possible: {_named(short)}" for short in demoted]
    problems += [f"{n} likely pairs are {pattern}" for pattern, n in score.look_alikes_in_likely.items()]
    for tiers, others, most in [
        ("likely", score.other_pairs.likely, MOST_OTHER_LIKELY),
        ("likely or possible", score.other_pairs.both_tiers, MOST_OTHER_PAIRS),
    ]:
        if others.per_10000 > most:
            problems.append(
                f"{others.per_10000} other {tiers} pairs per 10,000 payments; the limit is {most}"
            )
    return problems


def _named(short: Shortfall) -> str:
    return f"{short.kind}, {' and '.join(short.rows)}"
