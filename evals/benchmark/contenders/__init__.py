"""One module for each thing that is timed. Each has `run(job, meter)`, and imports only what it needs."""
