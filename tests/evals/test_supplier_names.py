import json
from io import StringIO

import pytest
import xlsxwriter
from django.core.management import CommandError, call_command


def scored(*arguments):
    output = StringIO()
    call_command("score_suppliers", *map(str, arguments), "--format", "json", stdout=output)
    return json.loads(output.getvalue())


def totals(rows, method):
    return [
        sum(row[field] for row in rows if row["method"] == method) for field in ("pairs", "found", "wrong")
    ]


@pytest.fixture
def audit(tmp_path):
    rows = [
        ("supplier", "companynumber"),
        ("Finch Glass", "01"),
        ("Finch Glass Ltd", "01"),
        ("Marsh Gas", "02"),
        ("Harrowby Fuels", "02"),
        ("The Marsh Gas Co", "03"),
        ("Finch Glass Inc", "-1"),
    ]
    with xlsxwriter.Workbook(tmp_path / "audit.xlsx") as book:
        sheet = book.add_worksheet()
        for number, cells in enumerate(rows):
            sheet.write_row(number, 0, cells)
    return tmp_path / "audit.xlsx"


def test_links_are_counted_against_company_numbers(audit):
    rows = scored("--audit", audit)["audit"]
    assert totals(rows, "linked") == [2, 1, 1]
    assert totals(rows, "same_letters") == [2, 0, 0]


def test_a_payment_listed_under_two_names_is_a_rename(tmp_path):
    register = tmp_path / "register.csv"
    register.write_text(
        "Document,Payment date,Payee,Vendor,Invoice,Amount\n"
        "1,2025-03-04,Finch Glass,V1,48213,10.00\n"
        "1,2025-03-04,Finch Glass Ltd,V1,48213,10.00\n"
        "2,2025-03-05,Finch Fleet Desk,V1,48300,12.00\n"
    )
    assert totals(scored("--renames", register)["renames"], "linked") == [1, 1, 0]


def test_a_missing_column_is_named(audit):
    with pytest.raises(CommandError, match="no column headed owner"):
        scored("--audit", audit, "--id-column", "owner")


@pytest.mark.real_data
def test_links_among_audited_spellings_are_nearly_all_right(real_data):
    rows = scored("--audit", real_data / "names" / "nhs-supplier-audit.xlsx")["audit"]
    _, found, wrong = totals(rows, "linked")
    assert found > 250
    assert found > 9 * wrong
