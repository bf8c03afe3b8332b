"""Values that a report prints once for several rows: supplier headings, and pivot-style blanks."""

import re
from collections.abc import Sequence

import polars as pl

from ledger.reading.cells import Cells, any_filled
from ledger.reading.fields import FIELD_LABELS
from ledger.reading.findings import Findings
from ledger.reading.rows import TEXT_ROW, TOTAL_ROW, Sorting
from ledger.reading.totals import total_label
from ledger.reading.vocabulary import is_known, meanings, squashed

HEADING_ROW = "heading for the rows below"
PARTY = ("payee", "vendor")
INHERITED = (
    *PARTY,
    "document",
    "paid_on",
    "invoice_date",
    "reference",
    "method",
    "status",
    "currency",
    "cost_centre",
)
_CODE_THEN_NAME = re.compile(r"(\S*\d\S*)(?:\s+[-–:]\s+|\s{2,})(\D.*)|(\d{4,})\s+(\D.*)")


def supplier_headings(cells: Cells, sorting: Sorting) -> tuple[pl.DataFrame, bool]:
    """The supplier that each heading names, by row, and whether the file confirms that they are suppliers."""
    above = [(number, [text for text in texts if text]) for number, texts in cells.table.preamble]
    below = [(row.number, row.filled) for row in sorting.texts]
    headings = _labelled([*above, *below])
    confirmed = bool(headings)
    if not headings:
        headings = [
            (row.number, *_code_and_name(row.text))
            for row in sorting.texts
            if sorting.skipped[row.number] == TEXT_ROW
            and len(row.filled) <= 2
            and re.search(r"[^\W\d]", row.text)
        ]
        titles = " ".join(text for _, texts in above for text in texts)
        labels = " ".join(squashed(row.text) for row in sorting.totals)
        named = sum(squashed(name or "") in labels for _, _, name in headings[:50])
        confirmed = named * 2 > len(headings[:50]) or bool(
            re.search(r"(?i)by (vendor|supplier|payee)", titles)
        )
    schema = {"row": pl.Int64, "vendor": pl.String, "payee": pl.String}
    return pl.DataFrame(headings, schema=schema, orient="row"), confirmed


def _labelled(lines: Sequence[tuple[int, list[str]]]) -> list[tuple[int, str | None, str | None]]:
    """Headings such as "Vendor: 1043  Name: Finch Glass", on one line or on neighbouring ones."""
    headings: list[tuple[int, str | None, str | None]] = []
    for number, texts in lines:
        found = _labelled_values(texts)
        if not found:
            continue
        vendor, payee = found.get("vendor"), found.get("payee")
        if headings and number - headings[-1][0] <= 4 and not vendor and not headings[-1][2]:
            vendor = headings.pop()[1]
        headings.append((number, vendor, payee))
    return headings


def _labelled_values(texts: list[str]) -> dict[str, str]:
    parts = [part.strip() for text in texts for part in re.split(r":\s*|\s{2,}", text) if part.strip()]
    if len(parts) == 1 and (spaced := re.fullmatch(r"(\w+) (\S*\d\S*(?: .*)?|(?<=Name ).*)", parts[0])):
        parts = list(spaced.groups())
    found: dict[str, str] = {}
    for position, label in enumerate(parts[:-1]):
        fields = (
            meanings(label).keys() & set(PARTY) if is_known(label) and squashed(label) != "company" else set()
        )
        if fields and not total_label(label):
            value = parts[position + 1]
            code, name = _code_and_name(value)
            if "vendor" in fields and " " not in value and (fields == {"vendor"} or re.search(r"\d", value)):
                code, following = value, parts[position + 2 : position + 3]
                name = following[0] if following and not is_known(following[0]) else ""
            found = {key: text for key, text in (("vendor", code), ("payee", name)) if text} | found
    return found


def _code_and_name(text: str) -> tuple[str | None, str]:
    text = re.sub(r"(?i)\W*\bcont(inued|'d|d)\W*$", "", text)
    match = _CODE_THEN_NAME.fullmatch(text)
    return (match[1] or match[3], match[2] or match[4]) if match else (None, text)


def under_headings(payments: pl.DataFrame, headings: pl.DataFrame, sorting: Sorting) -> pl.DataFrame:
    """Give each payment the supplier of the heading above it."""
    payments = payments.drop(PARTY, strict=False).join_asof(headings.with_columns(heading="row"), on="row")
    for number in payments["heading"].drop_nulls().unique():
        if number in sorting.skipped:
            sorting.skipped[number] = HEADING_ROW
    return payments.drop("heading").with_columns(has_party=any_filled(list(PARTY)))


def inherit_from_parents(cells: Cells, sorting: Sorting) -> pl.DataFrame:
    """Where a row with a payee and no amount is followed by rows with amounts and no payee, it heads them."""
    frame, party, priced = cells.frame, pl.col("has_party"), pl.col("amount").is_not_null()
    kept = ~pl.col("row").is_in(list(sorting.skipped))
    payments = frame.filter(kept) if sorting.skipped else frame
    if payments["has_party"].all():
        return payments
    candidates = [row for row, why in sorting.skipped.items() if why in (TEXT_ROW, "it has no amount")]
    frame = frame.filter(kept | (party & pl.col("row").is_in(candidates)))
    heads = ~priced & ~party.shift(-1).fill_null(True)
    parents = set(frame.filter(heads)["row"])
    if len(parents) * 2 <= payments["has_party"].sum():
        return payments
    sorting.skipped.update(dict.fromkeys(parents, HEADING_ROW))
    sorting.unreadable = [problem for problem in sorting.unreadable if problem[0] not in parents]
    group = party.cum_sum()
    fields = [pl.col(field) for field in INHERITED if field in frame.columns]
    frame = frame.with_columns(field.fill_null(field.first().over(group)) for field in fields)
    return frame.with_columns(has_party=group > 0).filter(priced)


def without_details(payments: pl.DataFrame, sorting: Sorting) -> pl.DataFrame:
    """Drop lines that only break down the payment above them, and would count it twice."""
    party, amount = pl.col("has_party"), pl.col("amount").cast(pl.Int128)
    if payments["has_party"].all():
        return payments
    lines = payments.with_columns(group=party.cum_sum()).filter(pl.col("group") > 0)
    groups = lines.group_by("group").agg(
        size=pl.len() - 1, whole=amount.first().abs(), parts=(amount.sum() - amount.first()).abs()
    )
    groups = groups.filter(pl.col("size") > 0)
    matching = groups.filter(pl.col("whole") == pl.col("parts"))
    if matching["size"].sum() < 2 or matching.height < 0.8 * groups.height:
        return payments
    lines = lines.filter(pl.col("group").is_in(matching["group"].implode()))
    if not lines.filter(party)["is_identified"].any() and lines["is_identified"].any():
        return _without_group_totals(payments, lines.filter(party)["row"], sorting)
    details = lines.filter(~party)["row"]
    sorting.skipped.update(dict.fromkeys(details, "detail of the payment above"))
    return payments.filter(~pl.col("row").is_in(details.implode()))


def _without_group_totals(payments: pl.DataFrame, totals: pl.Series, sorting: Sorting) -> pl.DataFrame:
    """Where only the lines have dates, they are the payments, and the row above names and adds them."""
    sorting.skipped.update(dict.fromkeys(totals, TOTAL_ROW))
    group = pl.col("has_party").cum_sum()
    names = [pl.col(field).first().over(group) for field in PARTY if field in payments.columns]
    return payments.with_columns(*names, has_party=group > 0).filter(~pl.col("row").is_in(totals.implode()))


def without_bare_subtotals(payments: pl.DataFrame, sorting: Sorting) -> pl.DataFrame:
    """Drop rows of just a name and an amount, if each one is the sum of the rows since the last."""
    if payments["is_identified"].all() or not payments["is_identified"].any():
        return payments
    numbers = [field for field in ("document", "reference") if field in payments.columns]
    bare, amount = ~pl.col("is_identified") & ~any_filled(numbers), pl.col("amount").cast(pl.Int128)
    run = bare.shift(fill_value=False).cum_sum()
    closing = payments.select(
        "row", bare=bare, sums=amount.sum().over(run) == amount * 2, size=pl.len().over(run)
    )
    closing = closing.filter("bare")
    if closing.height < 2 or not closing["sums"].all() or not (closing["size"] > 2).any():
        return payments
    sorting.skipped.update(dict.fromkeys(closing["row"], TOTAL_ROW))
    return payments.filter(~bare)


def fill_down(payments: pl.DataFrame, cells: Cells, findings: Findings) -> pl.DataFrame:
    """Fill the blanks of a pivot-style layout. A cell that is merely empty stays empty."""
    order = sorted(cells.chosen, key=lambda field: int(cells.chosen[field].series.name[1:]))
    fields = [field for field in order if field in INHERITED]
    gaps = [field for field in fields if payments[field].null_count() > 1 and payments[field][0] is not None]
    if not set(gaps) & {*PARTY, "document", "paid_on"}:
        return payments
    continues = _continuation_rows(payments, fields)
    masks = {}
    for field in gaps:
        blank = payments.select(_is_blank(field)).to_series()
        if continues is not None and blank.filter(continues).all():
            masks[field] = continues
        if _is_outer_level(payments, field, fields, blank):
            masks[field] = blank
    if masks:
        labels = ", ".join(FIELD_LABELS[field].lower() for field in masks)
        findings.notes.append(f"The file prints some values once for several rows. Filled down: {labels}.")
    source = pl.int_range(pl.len())
    payments = payments.with_columns(
        pl.col(field).gather(pl.when(~mask).then(source).forward_fill()) for field, mask in masks.items()
    )
    return payments.with_columns(
        has_party=any_filled([field for field in PARTY if field in payments.columns])
    )


def _is_blank(field: str) -> pl.Expr:
    if field in ("paid_on", "invoice_date"):
        return pl.col(f"{field}_text").str.strip_chars().fill_null("") == ""
    return ~pl.col("has_party") if field in PARTY else pl.col(field).is_null()


def _continuation_rows(payments: pl.DataFrame, fields: list[str]) -> pl.Series | None:
    """Further lines of the payment above: no date or document of their own, and no other payee."""
    own = [field for field in ("document", "paid_on") if field in fields]
    party = next((pl.col(field) for field in PARTY if field in fields), None)
    if not own or party is None:
        return None
    bare = pl.all_horizontal(map(_is_blank, own))
    # With one of the two columns only, a blank beside a payee may just be an invoice that is not paid yet.
    same = party.is_null() | ((party == party.forward_fill().shift()) & (len(own) == 2))
    bare_rows, continues = payments.select(bare=bare, continues=(bare & same).fill_null(False))
    count = int(continues.sum())
    return continues if count > 1 and count >= 0.9 * int(bare_rows.sum()) else None


def _is_outer_level(payments: pl.DataFrame, field: str, fields: list[str], blank: pl.Series) -> bool:
    """A pivot's outer column prints no value twice running, and is blank only where those before it are."""
    if field not in (*PARTY, "paid_on", "document") or blank.sum() < max(2, len(blank) * 0.15):
        return False
    before = [other for other in fields[: fields.index(field)] if not {field, other} <= set(PARTY)]
    printed = payments[field].filter(~blank)
    if not all(payments.filter(blank).select(_is_blank(other).all()).item() for other in before):
        in_order = printed.cast(pl.String).str.to_uppercase().is_sorted() and printed.n_unique() == len(
            printed
        )
        return field in PARTY and in_order and blank.sum() > 2
    repeats = int((printed == printed.shift()).sum())
    return (
        repeats == 0
        or (field in PARTY and blank.sum() >= len(blank) * 0.3)
        or (bool(before) and field in PARTY)
    )
