"""The forms that a habit can take: how to see one in two payments, its id, and its question.

An id is a kind, and for most kinds a colon and a detail, such as `reference_suffix:X`. People store ids, so
they never change.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import groupby

import polars as pl
from polars import col

from ledger.errors import InputError
from ledger.references import folded
from reviews.detection.keys import rows_where, spread

# What a form reads of each payment, as NAME_a and NAME_b.
FIELDS = ["supplier", "amount", "day", "ref", "reference", "doc", "cost_centre"]
SPLIT = "split"
ASKED_FROM = 5  # fewer pairs than this are quicker to review than to ask about

_MARK = "[A-Z]{1,8}"
# These belong to the supplier's own number, and one clerk keys them where another does not.
_NO_MARKS = ["IN", "INV", "INVOICE", "NO", "NR", "REF"]
_ONE_SUPPLIER = col("supplier_a") == col("supplier_b")
_ONE_DAY = col("day_a").eq_missing(col("day_b"))


def overlap(name: str) -> pl.Expr:
    """One side's text begins or ends the other's."""
    a, b = col(f"{name}_a"), col(f"{name}_b")
    return b.str.starts_with(a) | b.str.ends_with(a) | a.str.starts_with(b) | a.str.ends_with(b)


@dataclass(frozen=True, eq=False)
class Family:
    """What several forms share. Only the few pairs that `could` have one get the `prepared` columns."""

    could: pl.Expr
    prepared: Mapping[str, pl.Expr]


_ONE_REFERENCE = col("ref_a") == col("ref_b")
_ON_REFERENCES = Family(
    ~_ONE_REFERENCE & overlap("ref"), {f"bare_reference_{side}": col(f"ref_{side}") for side in "ab"}
)
_ON_VOUCHERS = Family(
    overlap("doc") | pl.any_horizontal(col("doc_a", "doc_b").str.contains("[^A-Z0-9]")),
    {f"bare_doc_{side}": folded(col(f"doc_{side}")) for side in "ab"},
)
_ON_COST_CENTRES = Family(
    _ONE_REFERENCE & (col("cost_centre_a") != col("cost_centre_b")),
    {f"centre_{side}": folded(col(f"cost_centre_{side}")).str.replace("^0+(.)", "${1}") for side in "ab"},
)


@dataclass(frozen=True)
class Form:
    family: Family
    detail: pl.Expr  # null where two payments do not have this form
    valid_detail: str
    title: str
    question: str


def _suffix(plain: pl.Expr, marked: pl.Expr, written: pl.Expr) -> pl.Expr:
    return _letters(pl.when(marked.str.starts_with(plain)).then(marked.str.strip_prefix(plain)))


def _number(plain: pl.Expr, marked: pl.Expr, written: pl.Expr) -> pl.Expr:
    """A small number that is set off, as in 51207-2. A bare digit is more likely a slip."""
    return pl.when(marked == plain + written.str.extract(r"[-/._ #]([0-9]{1,2})$")).then(pl.lit(""))


def _prefix(plain: pl.Expr, marked: pl.Expr, written: pl.Expr) -> pl.Expr:
    return _letters(pl.when(marked.str.ends_with(plain)).then(marked.str.strip_suffix(plain)))


def _letters(rest: pl.Expr) -> pl.Expr:
    return pl.when(rest.str.contains(f"^{_MARK}$"), ~rest.is_in(_NO_MARKS)).then(rest)


def _mark(find: Callable[[pl.Expr, pl.Expr, pl.Expr], pl.Expr], field: str) -> pl.Expr:
    """The mark is on the later payment, or on either of two that were made on one day."""
    a, b = (col(f"bare_{field}_{side}") for side in "ab")
    return pl.coalesce(find(a, b, col(f"{field}_b")), pl.when(_ONE_DAY).then(find(b, a, col(f"{field}_a"))))


def _two_cost_centres() -> pl.Expr:
    a, b = col("centre_a"), col("centre_b")
    return pl.when(_ONE_SUPPLIER, a != b).then(
        pl.format("{}+{}", pl.min_horizontal(a, b), pl.max_horizontal(a, b))
    )


def _marks_on(family: Family, field: str, kind: str, noun: str, condition: pl.Expr) -> dict[str, Form]:
    ways = {
        "suffix": (_suffix, _MARK, f"“{{}}” added after the {noun}"),
        "prefix": (_prefix, _MARK, f"“{{}}” added before the {noun}"),
        "numbered": (_number, "", f"a number such as “-1” added after the {noun}"),
    }
    return {
        f"{kind}_{way}": Form(
            family,
            pl.when(condition).then(_mark(find, field)),
            valid_detail,
            title[0].upper() + title[1:],
            f"Does {title} mean that the payment is owed, as when a cancelled one is reissued?",
        )
        for way, (find, valid_detail, title) in ways.items()
    }


# Two payments may have several forms. The first that is a habit counts.
FORMS = {
    **_marks_on(_ON_REFERENCES, "reference", "reference", "reference", _ONE_SUPPLIER),
    # A voucher is the payer's own, so its mark holds where a payment is reissued to another supplier.
    **_marks_on(_ON_VOUCHERS, "doc", "voucher", "voucher number", pl.lit(True)),
    "voucher_paid_twice": Form(
        _ON_VOUCHERS,
        pl.when(_ONE_SUPPLIER, col("doc_a") == col("doc_b"), ~_ONE_DAY).then(pl.lit("")),
        "",
        "One voucher paid twice",
        "Does one voucher paid on two days mean that the first payment was cancelled and reissued?",
    ),
    SPLIT: Form(
        _ON_COST_CENTRES,
        _two_cost_centres(),
        r"[^\W_]+\+[^\W_]+",
        "Invoices paid by both {} and {}",
        "Do cost centres {} and {} share invoices, each paying an equal part?",
    ),
}


def _id(kind: str) -> pl.Expr:
    form = FORMS[kind]
    return pl.concat_str(pl.lit(f"{kind}:" if form.valid_detail else kind), form.detail).alias(kind)


def forms_of(pairs: pl.DataFrame) -> pl.Series:
    """For each pair, the ids of every form that it has."""
    pairs = pairs.select(f"{name}_{side}" for name in FIELDS for side in "ab")
    found = pairs.select(at=pl.int_range(pl.len()))
    for family, kinds in groupby(FORMS, key=lambda kind: FORMS[kind].family):
        some = rows_where(pairs, (col("amount_a") == col("amount_b")) & family.could, pl.all())
        if some.height:
            found = spread(found, some["at"], some.with_columns(**family.prepared).select(map(_id, kinds)))
    ids = [pl.lit(None, pl.String), *found.drop("at").columns]
    return found.with_columns(forms=pl.concat_list(ids).list.drop_nulls())["forms"]


def checked_id(text: str) -> str:
    """An id as a person typed it, in the form in which pairs bear it."""
    kind, _, detail = text.strip().partition(":")
    kind, detail = kind.lower(), "+".join(sorted(detail.upper().split("+")))
    if kind not in FORMS or not re.fullmatch(FORMS[kind].valid_detail, detail):
        raise InputError(
            f"There is no pattern called “{text}”. Give its id as `duppay detect` lists it, such as "
            "reference_suffix:X or voucher_paid_twice."
        )
    return f"{kind}:{detail}" if detail else kind


def title_of(pattern: str) -> str:
    return _worded(pattern, lambda form: form.title)


def question_of(pattern: str) -> str:
    return _worded(pattern, lambda form: form.question)


def _worded(pattern: str, wording: Callable[[Form], str]) -> str:
    kind, _, detail = pattern.partition(":")
    return wording(FORMS[kind]).format(*detail.split("+"))
