import json
import time
from pathlib import Path

import pytest

from evals.claims.checking import FAILS, Checker
from evals.claims.listing import docs_root, read_listing

PAGE = "It finds 97.5% of 1,200 pairs,\nin 2.0 s on 2 cores.\n\n`--plants 500` is not a figure.\n"
PRINTS = "import json; print(json.dumps({'recall': 0.9753, 'pairs': 1200, 'runs': [{'seconds': 2.3}]}))"
LISTING = """
not_measured = ["2 cores"]
watched = {{ "page.md" = "numbers" }}
need.long = {{ what = "a long run" }}
need.data = {{ what = "outside data", variable = "DUPPAY_TEST_UNSET" }}

[measurement.main]
run = "python script.py"
timeout = {timeout}
needs = {needs}

[[measurement.main.claims]]
page = "page.md"
texts = ["finds {{recall}} of {{pairs}} pairs, in"]

[[measurement.main.claims]]
page = "page.md"
texts = ["in {{runs.0.seconds}} s"]
within_percent = 20
"""


@pytest.fixture
def check(duppay, tmp_path):
    def run(*flags, page=PAGE, script=PRINTS, timeout=60, needs=()):
        (tmp_path / "page.md").write_text(page)
        (tmp_path / "script.py").write_text(script)
        (tmp_path / "claims.toml").write_text(LISTING.format(timeout=timeout, needs=json.dumps(needs)))
        return duppay("check_claims", "--claims", tmp_path / "claims.toml", "--root", tmp_path, *flags)

    return run


def test_true_figures_hold_and_share_one_run_of_their_command(check, tmp_path):
    ran = check(script=f"open('runs', 'a').write('x'); {PRINTS}")
    assert (ran.status, "3 hold, 0 fail, 0 not measured here." in ran.out) == (0, True)
    assert (tmp_path / "runs").read_text() == "x"


@pytest.mark.parametrize(
    ("true", "false", "words"),
    [
        ("97.5%", "97.6%", "page.md:1: 97.6%, measured 97.5%: outside its tolerance"),
        ("1,200", "1,201", "page.md:1: 1,201, measured 1,200"),
        ("97.5%", "?.?%", "page.md:1: ?.?%, measured 97.5%"),
        ("2.0 s", "1.5 s", "page.md:2: 1.5, measured 2.3"),
        ("It finds", "It misses", "its text stands 0 times"),
        ("2 cores.", "2 cores, 40 times as fast.", "page.md:2: 40: no claim covers this figure"),
    ],
)
def test_a_falsified_figure_is_caught(check, true, false, words):
    ran = check(page=PAGE.replace(true, false))
    assert (ran.status, words in ran.err) == (1, True), ran.err


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (f"{PRINTS}; raise SystemExit('it broke')", "exited with 1. it broke"),
        ("print('fine')", "did not print JSON"),
        ("print('{}')", "no number at recall"),
        ("""print('{"recall": NaN, "pairs": null, "runs": []}')""", "no number at pairs"),
    ],
)
def test_a_failing_command_fails_its_claims(check, script, words):
    ran = check("--format", "json", script=script)
    assert (ran.status, ran.json["failing"], words in ran.err) == (1, 3, True)


def test_a_hanging_command_is_stopped_with_whatever_it_started(check, tmp_path):
    script = "import subprocess; child = subprocess.Popen(['sleep', '600'])\n"
    ran = check(
        script=script + "print(child.pid, file=open('pid', 'w'), flush=True); child.wait()", timeout=2
    )
    assert (ran.status, "stopped after 2 seconds" in ran.err) == (1, True)
    status = Path("/proc", (tmp_path / "pid").read_text().strip(), "status")
    for _ in range(100):
        if not status.exists() or "zombie" in status.read_text():
            return
        time.sleep(0.05)
    pytest.fail("The command's child is still running.")


@pytest.mark.parametrize(
    ("needs", "flags", "holding"),
    [
        (["long"], [], 0),
        (["long"], ["--include", "long"], 3),
        (["long"], ["--only", "main"], 3),
        (["long"], ["--all"], 3),
        (["long", "data"], ["--all"], 0),
    ],
)
def test_a_claim_with_needs_is_measured_only_when_asked_for_and_possible(check, needs, flags, holding):
    ran = check("--format", "json", *flags, needs=needs)
    assert (ran.status, ran.json["holding"], ran.json["not_measured"]) == (0, holding, 3 - holding)


def test_refresh_rewrites_each_figure_in_its_own_style(check, tmp_path):
    ran = check("--refresh", page=PAGE.replace("97.5%", "9.99%").replace("1,200", "?"))
    assert ran.status == 0
    assert (tmp_path / "page.md").read_text() == PAGE.replace("97.5%", "97.53%").replace("2.0", "2.3")


def test_an_unknown_measurement_is_bad_input(check):
    ran = check("--only", "other")
    assert (ran.status, "Choose from: main" in ran.message) == (2, True)


def test_every_published_figure_has_a_claim_and_every_claim_stands_in_its_page():
    checker = Checker(read_listing(), docs_root())
    checker.run(include=[], only=["nothing"], progress=print)
    assert [verdict for verdict in checker.verdicts() if verdict.status == FAILS] == []
