from importlib.util import find_spec

import pytest

from evals.app_benchmark import MEMORY
from evals.app_benchmark.scratch import measured
from evals.benchmark.contenders import steps
from evals.benchmark.job import Job, Meter
from evals.benchmark.preparing import generated_job, given_job, write_exports
from evals.benchmark.race import race
from evals.benchmark.synthetic import synthetic_ledger
from evals.corpus import corpus_folder, hard_folder, monthly_registers
from ledger.reading import read_register


def test_every_contender_runs_and_its_pairs_are_scored(duppay, tmp_path):
    ran = duppay("benchmark", "--payments", "3000", "--save", tmp_path / "kept.csv", "--format", "json")
    (run,) = ran.json["runs"]
    assert {"detect", "stages", "script", "polars"} <= run["timings"].keys()
    assert ("splink" in run["timings"]) == (find_spec("splink") is not None), run["not_timed"]
    assert list(run["timings"]["stages"]["stages"]) == ["start", "read", "survey", "search", "combine"]
    # The script's own process loads no Polars, so it must not be charged for its parent's memory.
    assert run["timings"]["script"]["peak_mb"] < run["timings"]["polars"]["peak_mb"]
    found = {name: each["recall"]["count"] for name, each in run["accuracy"].items()}
    assert 0 < found["script"] < found["engine_both_tiers"]
    assert read_register(tmp_path / "kept.csv").payments.height == 3000


def test_a_contender_that_overruns_is_reported_and_the_rest_go_on(tmp_path):
    result = race(generated_job(1000, 1, tmp_path), ["script"], repeat=1, timeout=0.001, progress=print)
    assert result.not_timed.keys() == {"detect", "stages", "script"}
    assert "stopped after" in result.not_timed["script"]


def test_a_generated_register_is_skewed_like_a_real_one():
    ledger = synthetic_ledger(50_000, seed=1)
    sizes = ledger["vendor"].value_counts()["count"]
    assert sizes.max() > 100 * sizes.median()
    assert 0.1 < ledger.select("vendor", "amount").is_duplicated().mean() < 0.5
    assert ledger.equals(synthetic_ledger(50_000, seed=1))


def test_a_plain_csv_is_timed_as_it_is(tmp_path):
    path = monthly_registers(hard_folder())[0]
    assert given_job([read_register(path)], path, None, tmp_path).register == str(path.resolve())


def test_any_other_file_is_timed_on_a_plain_copy_of_the_same_payments(tmp_path):
    path = corpus_folder() / "reference" / "TV-0001.txt"
    reading, fields = read_register(path), ["payee", "vendor", "reference", "paid_on", "amount"]
    job = given_job([reading], path, None, tmp_path)
    assert read_register(job.file("register.csv")).payments[fields].equals(reading.payments[fields])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--payments", "5"], "from 1,000"),
        (["--key", "k.csv"], "Give FILE"),
        (["a.csv", "--save", "b"], "generated"),
    ],
)
def test_flags_that_make_no_sense_are_bad_input(duppay, flags, words):
    ran = duppay("benchmark", *flags)
    assert (ran.status, words in ran.message) == (2, True)


def test_each_step_of_a_search_of_several_files_is_timed(tmp_path):
    write_exports(1_000, 2, tmp_path / "exports")
    meter = Meter()

    steps.run(Job(str(tmp_path), str(tmp_path / "exports"), {}, 2_000, []), meter)

    assert list(meter.stages) == ["read", "link", "mark", "summarise", "compare", "combine"]
    assert set(steps.ON_ONE_WORKER) < meter.stages.keys()


@pytest.mark.processes
def test_the_sites_peak_memory_is_that_of_a_worker_that_has_searched():
    figures = measured(3_000, [MEMORY])
    assert figures["payments"] == 3_000 and figures["pairs"] > 0
    assert 150 < figures["peak_mb"] < 2_000
