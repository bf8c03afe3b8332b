"""What a second reading came to, for a run's page or a command's output."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from reviews.llm.asking import Answer
from reviews.llm.calls import NOT_ASKED


@dataclass(frozen=True)
class Failure:
    outcome: str
    detail: str
    batches: int


@dataclass(frozen=True)
class Summary:
    batches: int
    answered: int
    cached: int
    proposed: int
    masked: int
    failures: list[Failure]


def summarise(answers: Sequence[Answer], batches: int) -> Summary:
    failures = Counter((answer.outcome, answer.detail) for answer in answers if not answer.usable)
    return Summary(
        batches=batches,
        answered=sum(answer.usable for answer in answers),
        cached=sum(answer.cached for answer in answers),
        proposed=sum(len(answer.pairs) for answer in answers),
        masked=sum(sum(a.prompt.masks.values()) for a in answers if a.outcome != NOT_ASKED),
        failures=[Failure(outcome, detail, count) for (outcome, detail), count in failures.items()],
    )
