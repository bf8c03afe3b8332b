import csv
import io
import zipfile
from datetime import date
from decimal import Decimal

import pytest
from python_calamine import CalamineWorkbook

from ledger import exports
from ledger.exports import Sheet, csv_text, write_xlsx

FORMULAS = ["=1+1", "+1", "-2+3", "@SUM(A1)", "\t=1", "  =1", "＝1", '=HYPERLINK("x")']


def workbook(*sheets):
    output = io.BytesIO()
    write_xlsx(sheets, output)
    output.seek(0)
    return output


@pytest.mark.parametrize("text", FORMULAS)
def test_a_formula_stays_text_in_csv(text):
    assert list(csv.reader(io.StringIO(csv_text(Sheet("s", [text], [[text]]))))) == [[f"'{text}"]] * 2


def test_a_credit_stays_a_number_in_csv():
    assert csv_text(Sheet("s", ["Amount"], [[Decimal("-12.50")]])) == "Amount\r\n-12.50\r\n"


def test_xlsx_holds_no_formula_and_keeps_each_type():
    row = [*FORMULAS, "0045612", Decimal("-12.50"), date(2025, 3, 4)]
    content = workbook(Sheet("Pairs", ["x"] * len(row), [row]))

    assert b"<f>" not in zipfile.ZipFile(content).read("xl/worksheets/sheet1.xml")
    content.seek(0)
    read = CalamineWorkbook.from_filelike(content).get_sheet_by_name("Pairs").to_python()[1]
    assert read == [*FORMULAS, "0045612", -12.5, date(2025, 3, 4)]


def test_rows_past_a_full_sheet_go_on_in_another(monkeypatch):
    monkeypatch.setattr(exports, "_SHEET_ROWS", 3)
    book = CalamineWorkbook.from_filelike(workbook(Sheet("Rows", ["n"], [[n] for n in range(5)])))
    assert [row[0] for name in book.sheet_names for row in book.get_sheet_by_name(name).to_python()[1:]] == [
        0,
        1,
        2,
        3,
        4,
    ]
