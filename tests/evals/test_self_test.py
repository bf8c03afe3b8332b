import polars as pl
import pytest

from evals.corpus import hard_folder, monthly_registers


@pytest.fixture(scope="module")
def register(tmp_path_factory):
    """Five months of the hard corpus in one file."""
    path = tmp_path_factory.mktemp("self_test") / "register.csv"
    pl.concat(
        pl.read_csv(month, infer_schema=False) for month in monthly_registers(hard_folder())[:5]
    ).write_csv(path)
    return path


@pytest.fixture(scope="module")
def report(duppay, register):
    before = register.read_bytes()
    ran = duppay("self_test", register, "--plants", "100", "--format", "json")
    assert (ran.status, register.read_bytes()) == (0, before)
    return ran.json


def test_the_report_adds_up_and_beats_both_baselines(report):
    assert report["planted"] == sum(kind["planted"] for kind in report["by_kind"].values()) == 100
    assert report["found"] == sum(kind["found"] for kind in report["by_kind"].values()) >= 85
    assert len(report["misses"]) == 100 - report["found"]
    key, rules = (report["baselines"][name]["recall"]["count"] for name in ("key", "rules"))
    assert 0 < key < rules < report["found"]
    assert report["missing_columns"] == []


def test_recall_falls_when_a_rule_is_switched_off(duppay, register, report):
    without = duppay(
        "self_test", register, "--plants", "100", "--format", "json", "--without", "amount_variant"
    )
    assert without.json["by_reason"]["amount_variant"]["found"] == 0
    assert without.json["found"] < report["found"] - 10


def test_a_file_with_no_references_is_told_that_they_would_help_most(duppay, register):
    ran = duppay(
        "self_test", register, "--plants", "30", "--column", "reference=", "--column", "description="
    )
    assert "Planted 30 duplicates" in ran.out
    assert "would help most is Invoice reference" in ran.out
    assert "Not planted" in ran.out
    assert "nobody thought of" in ran.out


def test_a_file_with_nothing_to_copy_is_bad_input(duppay, tmp_path):
    path = tmp_path / "voids.csv"
    path.write_text("Payment date,Payee,Status,Amount\n2025-03-14,Finch Glass,Void,10.00\n")
    ran = duppay("self_test", path)
    assert (ran.status, "no payment to copy" in ran.message) == (2, True)


def test_a_missing_file_is_bad_input(duppay, tmp_path):
    ran = duppay("self_test", tmp_path / "nothing.csv")
    assert (ran.status, "nothing.csv" in ran.message) == (2, True)
