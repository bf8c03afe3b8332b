"""Runs inside the scratch installation, whose settings are in the environment. Prints the figures as JSON."""

import json
import sys

import django

django.setup()

from evals.app_benchmark import MEMORY, measuring, memory  # noqa: E402 - models need Django set up

payments, parts = int(sys.argv[1]), sys.argv[2:]
print(json.dumps(memory.peaks(payments) if parts == [MEMORY] else measuring.measure(payments, parts)))
