"""The real `duppay detect`, from start-up to its last line of output."""

from django.conf import settings

from evals.benchmark.job import Job, Meter
from reviews.management.commands.detect import Command


def run(job: Job, meter: Meter) -> None:
    settings.configure(USE_I18N=False)
    Command().run_from_argv(["duppay", "detect", job.register, "--format", "csv"])
    meter.done("read, detect and write")
