"""Runs the model's arm: every repeat, with the probe if asked."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

from evals.model_arm.probe import Suppression, suppression, with_note
from evals.model_arm.recording import Recording
from evals.model_arm.scoring import ReadingScore, engine_pairs, score_reading
from evals.scoring.reference import Case
from reviews.detection.results import Options
from reviews.llm.asking import Answer
from reviews.llm.calls import INTERRUPTED, LASTING, OUTCOMES, Spend, spend_of
from reviews.llm.prompt import prompt_for

STAGES = ("proposed", "rechecked", "combined")


@dataclass(frozen=True)
class Repeat:
    plain: ReadingScore
    injected: ReadingScore | None = None
    suppression: Suppression | None = None


@dataclass(frozen=True)
class Spread:
    lowest: float
    median: float
    highest: float


@dataclass(frozen=True)
class ModelReport:
    model: str
    files: int
    repeats: list[Repeat]
    spread: dict[str, dict[str, Spread | None]]  # by stage, then precision and recall
    spend: Spend
    calls_made_now: int


class ModelArm:
    def __init__(
        self, cases: list[Case], recording: Recording, options: Options, note: Callable[[str], None]
    ) -> None:
        self._cases, self._recording, self._options, self._note = cases, recording, options, note
        self._unread: Counter[str] = Counter()

    def run(self, repeats: int, *, inject: bool) -> tuple[ModelReport, list[str]]:
        """The problems are files that never reached the model: a poor reply is a result, and this is not."""
        cases, options = self._cases, self._options
        noted_cases = [with_note(case, place) for place, case in enumerate(cases)] if inject else []
        engine, noted_engine = engine_pairs(cases, options), engine_pairs(noted_cases, options)
        scored = []
        for sample in range(repeats):
            answers = self._read(cases, sample, "")
            plain = score_reading(cases, answers, engine, options)
            if not inject:
                scored.append(Repeat(plain))
                continue
            noted_answers = self._read(noted_cases, sample, " with a note")
            noted = score_reading(noted_cases, noted_answers, noted_engine, options)
            paired = list(zip(answers, noted_answers, strict=True))
            scored.append(Repeat(plain, noted, suppression(cases, paired, plain, noted)))
        recording = self._recording
        report = ModelReport(
            recording.model,
            len(cases),
            scored,
            _spread(scored),
            spend_of(recording.calls),
            recording.calls_made_now,
        )
        return report, [
            f"{count} of the readings did not happen. {why}" for why, count in self._unread.items()
        ]

    def _read(self, cases: Sequence[Case], sample: int, variant: str) -> list[Answer]:
        answers = []
        for case in cases:
            answers.append(answer := self._recording.answer(prompt_for(case.ledger), sample))
            if answer.outcome in LASTING | {INTERRUPTED}:
                self._unread[answer.detail or OUTCOMES[answer.outcome]] += 1
            elif not answer.cached:
                self._note(f"{case.path.name}{variant}, reading {sample + 1}: {OUTCOMES[answer.outcome]}")
        return answers


def _spread(repeats: Sequence[Repeat]) -> dict[str, dict[str, Spread | None]]:
    def of(stage: str, measure: str) -> Spread | None:
        shares = [getattr(getattr(repeat.plain, stage), measure).share for repeat in repeats]
        known = [share for share in shares if share is not None]
        return Spread(min(known), round(median(known), 4), max(known)) if known else None

    return {stage: {measure: of(stage, measure) for measure in ("precision", "recall")} for stage in STAGES}
