from pathlib import Path

from reviews.detection.catalogue import EVIDENCE, REASONS, VETOES


def test_no_two_rules_share_a_code_because_one_flag_switches_any_of_them_off():
    codes = [*REASONS, *VETOES, *EVIDENCE]

    assert len(codes) == len(set(codes))


def test_the_manual_explains_every_code():
    manual = (Path(__file__).parents[3] / "docs" / "detection.md").read_text(encoding="utf-8")

    assert [code for code in (*REASONS, *VETOES, *EVIDENCE) if f"`{code}`" not in manual] == []
