from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path
from typing import Any

from evals.commands import MeasuringCommand, add_without, engine_options, positive
from evals.corpus import KEY, corpus_folder
from evals.model_arm.command import add_model_arguments, check_model_flags, score_model
from evals.scoring import arms, corpora
from evals.scoring.keyed import read_keyed
from evals.scoring.register import score_register
from evals.scoring.tables import show_reference, show_register
from ledger.errors import InputError
from ledger.reading.arguments import add_reading_arguments, printable

_CORPORA = ["reference", "hard"]
_FREE_ARMS = ["engine", *arms.BASELINES]


class Command(MeasuringCommand):
    help = (
        "Score detection against known answers: the two generated corpora, or a register with its key. "
        "Exits 1 when a corpus's gate fails."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--arm", choices=[*_FREE_ARMS, "model"], help="score one arm alone, on the reference corpus")
        add("--corpus", choices=_CORPORA, help="score one corpus alone")
        add(
            "--folder", type=Path, help="where generate_corpus wrote the corpora; default: the published ones"
        )
        add("--other-seeds", type=positive, metavar="N", help="also gate on N more reference corpora")
        add("--register", type=Path, nargs="+", metavar="FILE", help="score on these payments instead")
        add(
            "--key", type=Path, metavar="FILE", help="their known pairs: original_row, copy_row, kind, reason"
        )
        add(
            "--each-evidence",
            action=BooleanOptionalAction,
            help="score again with each piece of evidence left out; default: only with --register",
        )
        add_without(parser)
        add_model_arguments(parser)
        add_reading_arguments(parser)

    def handle(self, *args: Any, **flags: Any) -> None:
        check_model_flags(flags)
        if flags["register"] or flags["key"]:
            self._score_register(flags)
            return
        if flags["arm"] and flags["corpus"] == "hard":
            raise InputError("The hard corpus always shows the engine and both baselines. Leave out --arm.")
        report: dict[str, Any] = {"problems": []}
        if flags["arm"] == "model":
            score_model(self, _folder(flags, "reference"), flags, report)
        elif flags["corpus"] != "hard":
            self._score_reference(flags, report)
        if flags["corpus"] != "reference" and not flags["arm"]:
            self._score_hard(flags, report)
        if flags["other_seeds"]:
            self._score_other_seeds(flags, report)
        if flags["format"] == "json":
            self.terminal.json({"passed": not report["problems"], **report})
        elif not report["problems"] and flags["arm"] != "model":
            self.stdout.write("Every gate holds.")
        self.fail_on(report["problems"])

    def _score_reference(self, flags: dict[str, Any], report: dict[str, Any]) -> None:
        options = engine_options(flags)
        chosen = {
            name: arms.named(name, options) for name in ([flags["arm"]] if flags["arm"] else _FREE_ARMS)
        }
        report["arms"], problems = corpora.score_reference(_folder(flags, "reference"), chosen, options)
        report["problems"] += problems
        if flags["format"] == "table" and report["arms"]:
            show_reference(self.terminal, report["arms"])

    def _score_hard(self, flags: dict[str, Any], report: dict[str, Any]) -> None:
        report["hard"], problems = corpora.score_hard(
            _folder(flags, "hard"), engine_options(flags), each_evidence=bool(flags["each_evidence"])
        )
        report["problems"] += problems
        if flags["format"] == "table":
            show_register(self.terminal, "Hard corpus", report["hard"])

    def _score_other_seeds(self, flags: dict[str, Any], report: dict[str, Any]) -> None:
        seeds, problems = corpora.score_other_seeds(flags["other_seeds"], engine_options(flags))
        report["other_seeds"] = seeds
        report["problems"] += problems
        if flags["format"] == "table":
            self.terminal.say(f"The engine made no error on {seeds.perfect} of {seeds.seeds} other seeds.")

    def _score_register(self, flags: dict[str, Any]) -> None:
        if not (flags["register"] and flags["key"]):
            raise InputError("--register and --key go together. With no key, use `duppay self_test FILE`.")
        if any(flags[name] for name in ("arm", "corpus", "folder", "other_seeds")):
            raise InputError("--arm, --corpus, --folder and --other-seeds do not apply to --register.")
        keyed = read_keyed(self.read(flags["register"], flags), flags["key"])
        score = score_register(
            keyed, engine_options(flags), each_evidence=flags["each_evidence"] is not False
        )
        if flags["format"] == "json":
            self.terminal.json(score)
        else:
            show_register(self.terminal, printable(", ".join(keyed.files)), score)


def _folder(flags: dict[str, Any], corpus: str) -> Path:
    folder = (flags["folder"] or corpus_folder()) / corpus
    if not (folder / KEY).is_file():
        raise InputError(f"There is no {folder / KEY}. Write it with `duppay generate_corpus --to FOLDER`.")
    return folder
