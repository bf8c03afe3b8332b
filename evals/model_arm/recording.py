"""Where the model's answers come from: live calls that are recorded, or an earlier recording."""

from pathlib import Path

from ledger.errors import InputError
from reviews.llm.asking import Answer, Asker, Question
from reviews.llm.call_file import CallFile
from reviews.llm.calls import ANSWERED, NOT_ASKED, Call
from reviews.llm.config import required
from reviews.llm.prompt import Prompt
from reviews.llm.replies import read_reply


class Recording:
    def __init__(self, path: Path, *, replay: bool) -> None:
        self._asker = None
        if replay:
            self._file = CallFile(path, read_only=True)
            if not (last := self._file.last_model()):
                raise InputError(f"{path} holds no calls. Record some with --arm model --model-cache {path}.")
            self.model, self._address = last
        else:
            config = required()
            self._file = CallFile(path)
            self._asker = Asker(config, self._file)
            self.model, self._address = config.model, config.address
        self._history: dict[Question, list[Call]] = {}

    def answer(self, prompt: Prompt, sample: int) -> Answer:
        question = Question(prompt.digest, self.model, self._address, sample)
        live = self._asker.ask(prompt, sample) if self._asker else None
        calls = self._history[question] = self._file.calls_for(question)
        if live:
            return live
        if not calls:
            return Answer(prompt, NOT_ASKED, "The recording holds no call with this prompt.")
        last = calls[-1]
        pairs = read_reply(last.reply, prompt) if last.outcome == ANSWERED else []
        return Answer(prompt, last.outcome, last.detail, pairs, cached=True)

    @property
    def calls(self) -> list[Call]:
        """All that these answers ever took, with the failures of earlier sittings."""
        return [call for calls in self._history.values() for call in calls]

    @property
    def calls_made_now(self) -> int:
        return len(self._asker.calls) if self._asker else 0
