import tomllib
from pathlib import Path

import pytest

from ledger.frame import as_ledger
from ledger.money import minor_units
from ledger.reading import read_register
from reviews.detection import detect
from tests.reviews.detection.ledgers import listed

CASES = tomllib.loads(Path(__file__).with_name("cases.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES["case"], ids=lambda case: case["name"])
def test_a_known_case_gets_its_answer(case, tmp_path):
    path = tmp_path / "register.csv"
    path.write_text(f"{CASES['header']}\n{case['rows']}", encoding="utf-8")

    found = detect(as_ledger(read_register(path).payments))

    if "likely" in case:
        assert listed(found, "likely") == [tuple(pair) for pair in case["likely"]]
    elif "possible" in case:
        assert [[a, b] for a, b, _ in listed(found)] == case["possible"]
    else:
        assert found.pairs.filter(tier="likely")["exposure"].sum() == minor_units(case["exposure"], "USD")
