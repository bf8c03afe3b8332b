"""Reads results, and writes small files in the binary formats."""

import io
import struct
import zipfile
from datetime import date
from xml.sax.saxutils import escape

import xlsxwriter

HEADER = "Date,Supplier,Invoice,Amount"
ROWS = [
    ["Date", "Supplier", "Invoice", "Amount"],
    [date(2025, 3, 4), "Alder Paper Ltd", "00417", 1843.17],
    [date(2025, 3, 5), "Finch Glass", "48213", -0.1 - 0.2],
]
PAYMENTS = [
    (date(2025, 3, 4), "Alder Paper Ltd", "00417", 184317),
    (date(2025, 3, 5), "Finch Glass", "48213", -30),
]
CSV = f"{HEADER}\n2025-03-04,Alder Paper Ltd,00417,1843.17\n2025-03-05,Finch Glass,48213,-0.30\n"


def values(reading, *fields):
    rows = reading.payments.select(fields or ("paid_on", "payee", "reference", "amount")).rows()
    return [row[0] for row in rows] if len(fields) == 1 else rows


def skipped(reading):
    return {entry.row: entry.why for entry in reading.skipped}


def asked(reading):
    return {question.option: question.assumed for question in reading.questions}


def controls(reading):
    return [(control.what, control.expected, control.found) for control in reading.controls]


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def xlsx(sheets, *, hidden=(), at=(0, 0)):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(at[0] + number, at[1], row)
            if name in hidden:
                sheet.hide()
    return file.getvalue()


def ods(rows, tail=""):
    def cell(value):
        if isinstance(value, date):
            return f'<table:table-cell office:value-type="date" office:date-value="{value}"/>'
        if isinstance(value, float):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        text = f"<text:p>{escape(value)}</text:p>"
        return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    table = f'<table:table table:name="Payments">{body}{tail}</table:table>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content><office:spreadsheet>{table}</office:spreadsheet>"
            "</office:document-content>",
        }
    )


def early_xls(rows):
    """A sheet in the record format of Excel 2."""

    def record(kind, data):
        return struct.pack("<HH", kind, len(data)) + data

    records = [record(0x09, struct.pack("<HH", 2, 0x10))]
    for down, row in enumerate(rows):
        for across, value in enumerate(row):
            place = struct.pack("<HH3x", down, across)
            if isinstance(value, float):
                records.append(record(0x03, place + struct.pack("<d", value)))
            else:
                records.append(record(0x04, place + bytes([len(str(value))]) + str(value).encode()))
    return b"".join([*records, record(0x0A, b"")])


def pdf(pages, *, font="Helvetica", sideways=False):
    """A page is a list of lines, and a line a list of (distance from the left, text[, distance down])."""
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", f"<</Type/Font/Subtype/Type1/BaseFont/{font}>>"]
    for page in pages:
        drawn, bottom = [], 780
        for line in page:
            drops = [0, *(drop for _, _, *lowered in line for drop in lowered)]
            level = bottom - 14 + min(drops)
            bottom = level - max(drops)
            for x, text, *lowered in line:
                y = level - sum(lowered)
                place = f"0 1 -1 0 {800 - y} {x}" if sideways else f"1 0 0 1 {x} {y}"
                drawn.append(f"BT /F 8 Tf {place} Tm <{text.encode().hex()}> Tj ET")
        stream = "\n".join(drawn)
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 800 800]/Rotate {90 * sideways}"
            f"/Resources<</Font<</F 3 0 R>>>>/Contents {len(objects)} 0 R>>"
        )
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"
    body, offsets = "%PDF-1.4\n", []
    for number, content in enumerate(objects, 1):
        offsets.append(f"{len(body):010} 00000 n \n")
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    table = f"xref\n0 {size}\n0000000000 65535 f \n{''.join(offsets)}"
    return f"{body}{table}trailer<</Size {size}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF".encode()
