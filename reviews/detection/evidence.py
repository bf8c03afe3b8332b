"""The score, and every weight in it.

Points are natural-log odds: they add up, and 0 is an even chance. Each kind of evidence contributes its first
case that holds. An agreement earns less the more often it happens anyway for that supplier.
"""

import polars as pl
from polars import col

from reviews.detection.rules import Case, Rule, differ, either, lacking, larger, same, smaller

LIKELY_FROM = 0.0
POSSIBLE_FROM = -3.0

_EDIT_POINTS = {
    "zeros": 4.5, "look_alike": 4.3, "prefix": 4.2, "suffix": 4.0, "number_added": 3.6, "reordered": 3.5,
    "transposed": 3.4, "doubled": 3.4, "dropped": 3.2, "cut_short": 3.2, "both_ends": 3.2, "two_slips": 2.2,
    "other_prefix": 1.5, "changed": -0.8, "unrelated": -1.8, "next_number": -3.2, "serial": -3.5, "dates": -4.0,
}  # fmt: skip
_SHORT_REFERENCE = (4 - col("ref_length")).clip(0) * pl.when("in_series").then(0.9).otherwise(0.4)

_REASON, _KIND, _EDIT = col("reason"), col("ref_kind"), col("edit")
_SAME_AMOUNT, _SAME_REF, _ONE_SUPPLIER = col("same_amount"), col("same_ref"), col("one_supplier")
_SAME_DAY, _SAME_DATE, _DATE_GAP = col("same_day"), col("same_date"), col("date_gap")
_ONE_INVOICE, _IN_SERIES = col("one_invoice"), col("in_series")
_STATEMENT, _EXTRA = _REASON == "statement_overlap", _REASON == "extra_in_schedule"
_OTHERS, _SIBLINGS = col("others_at_amount"), col("siblings")
_ROUND = (col("grain") >= 1000) * 0.5
_ENDING_SHARE = col("same_endings") / col("invoices_a")
_LINES_TRIED = pl.when(col("lines_matched") > 0).then(larger("size")).otherwise(1)
_SUM_CHANCE = col("grain") / larger("amount")


def _surprise(chance: pl.Expr, least: float, most: float) -> pl.Expr:
    return (-chance.log()).clip(least, most)


EVIDENCE = [
    Rule(
        "starting_odds",
        "Starting point",
        "How seldom two payments that are alike in this way turn out to be one debt.",
        [
            Case(_STATEMENT, "Few payments are statements of invoices that were already paid.", -9.0),
            Case(
                col("lines_matched") == 2, "Only a line of each invoice matches, and lines often recur.", -7.0
            ),
            Case(col("lines_matched") == 1, "One side is only a line of a longer invoice.", -5.5),
            Case(pl.lit(True), "Few payments are duplicates.", -5.0),
        ],
    ),
    Rule(
        "amount",
        "Amount",
        "Whether the amounts agree, and how seldom this supplier is paid that amount.",
        [
            Case(
                _STATEMENT,
                "{sum_parts} recent invoices add up to {larger_amount} exactly.",
                _surprise(col("sum_tries") * _SUM_CHANCE, 2.0, 9.0) - _OTHERS.log1p() * ~col("worded") * 1.5,
            ),
            Case(
                _REASON == "amount_split",
                "The {sum_parts} parts add up to {larger_amount} exactly.",
                _surprise(_SUM_CHANCE, 1.5, 3.5),
            ),
            Case(
                _REASON == "amount_variant",
                "{amounts} {slip}.",
                _surprise(col("slip_chance") * _LINES_TRIED, 0.0, 6.7) - 3.7,
            ),
            Case(~_SAME_AMOUNT, "The amounts differ.", -4.0),
            Case(
                _EXTRA,
                "Both are for {smaller_amount}, this supplier's regular charge.",
                (3.0 + 0.7 * (larger("amount_count") / larger("invoices")).log()).clip(0.0, 2.5),
            ),
            Case(
                _ONE_INVOICE,
                "Both are for {smaller_amount}, {amount_rarity}.",
                (3.0 - _ROUND - 0.4 * _OTHERS.log1p()).clip(1.6),
            ),
            Case(
                pl.lit(True),
                "Both are for {smaller_amount}, {amount_rarity}.",
                3.0
                - _ROUND
                - (col("grain") >= 100) * 0.4
                - 1.3 * (_OTHERS + 1.5 * col("fixed_prices")).log1p(),
            ),
        ],
    ),
    Rule(
        "reference",
        "Reference",
        "Whether the references agree or differ by a slip, and how distinctive they are.",
        [
            Case(_STATEMENT & col("worded"), "One reference reads like a statement's.", 4.5),
            Case(col("no_ref") & col("ref_length").is_not_null(), "Only one of them has a reference.", 1.0),
            Case(col("no_ref"), "There is no usable reference to compare.", 0.5),
            Case(_STATEMENT, "No reference says that this is a statement.", 0.0),
            Case(_REASON == "amount_split", "All are paid on {reference}.", 4.0),
            Case(
                _SAME_REF & (_KIND == "standing"),
                "Both quote {reference}, which reads like a lease, order or account.",
                2.5,
            ),
            Case(_SAME_REF & (_KIND == "words"), "Both quote {reference}, which is only words.", 2.2),
            Case(_SAME_REF & (_KIND == "short"), "Both quote {reference}, which is short.", 3.0),
            Case(
                _SAME_REF & _KIND.is_not_null(),
                "Both quote {reference}, which is only a date or period.",
                3.2,
            ),
            Case(_SAME_REF, "Both quote {reference}.", 4.5),
            Case(_EXTRA, "Each has its own reference.", -0.5),
            Case(
                col("extended") & (_KIND == "date"),
                "{references} are one date, and the ending may mark that day's second invoice.",
                2.6,
            ),
            Case(
                _EDIT.is_not_null(),
                "{references} {edit_words}.",
                _EDIT.replace_strict(_EDIT_POINTS, default=None) - _SHORT_REFERENCE,
            ),
        ],
    ),
    Rule(
        "reference_reuse",
        "Reuse of references",
        "How often this reference, and this supplier's other references, are paid more than once.",
        [
            Case(
                _SAME_REF & ~_ONE_SUPPLIER & (col("ref_users_a") > 2),
                "{ref_users_a} suppliers use this reference.",
                -1.3 * (col("ref_users_a") - 1).log(),
            ),
            Case(
                col("payer_code"),
                "{ref_users_a} suppliers are paid on this reference.",
                -1.5 - 1.5 * col("beat").is_not_null() - 1.5 * col("others_on_ref").log1p(),
            ),
            Case(
                col("off_beat"), "This reference is paid regularly, but one of these is off the beat.", -0.5
            ),
            Case(
                col("slipped") & (larger("key_count") > 1) & (_DATE_GAP > 20),
                "One of the references is itself paid more than once, as a standing one is.",
                -2.5,
            ),
            Case(
                _SAME_REF & (col("others_on_ref") > 0),
                "This reference is on {other_payments} as well.",
                col("others_on_ref").log1p()
                * pl.when(_SAME_AMOUNT & (_DATE_GAP <= 10)).then(-0.6).otherwise(-1.2),
            ),
            Case(
                _SAME_REF & (col("reuse") >= 0.2),
                "This supplier often uses a reference more than once.",
                -2.0 * col("reuse"),
            ),
        ],
    ),
    Rule(
        "series",
        "Supplier's numbering",
        "Whether each reference fits the way this supplier numbers its invoices, and how close together "
        "its numbers run.",
        [
            Case(
                (col("same_endings") >= 2) & (_ENDING_SHARE >= 0.015),
                "This supplier adds the same ending to {same_endings} of its other references.",
                (-1.3 * col("same_endings").log1p() - 15 * _ENDING_SHARE).clip(-7.0),
            ),
            Case(col("alien"), "The reference fits one supplier's numbering and not the other's.", 1.7),
            Case(
                (_EDIT == "look_alike") & (_SIBLINGS > 0) & differ("shape") & (smaller("shape_count") > 1),
                "This supplier's codes use both letters and digits in that place.",
                -7.0,
            ),
            Case(
                _IN_SERIES & (col("odd_form") | col("odd_start")) & (_SIBLINGS == 0),
                "One reference does not fit this supplier's numbering.",
                1.5,
            ),
            Case(
                _IN_SERIES & (col("crowd") > 0),
                "The supplier has billed this amount on other references close to these.",
                (2.3 * (col("depth") - 2) - 0.5 - col("crowd").log1p()).clip(-4.0, 1.5)
                - 1.2 * _SIBLINGS.log1p(),
            ),
            Case(
                _IN_SERIES & (col("depth") > 2),
                "The numbers are too far apart to be neighbouring invoices.",
                (col("depth") - 2).clip(0, 2),
            ),
            Case(
                col("slipped") & (_SIBLINGS > 0),
                "Other references at this amount differ in the same place.",
                -2.0 * _SIBLINGS.log1p(),
            ),
            Case(col("odd_form"), "One reference does not have this supplier's usual form.", 1.0),
            Case(
                ~_ONE_INVOICE & ~_EXTRA & same("shape"),
                "Both references have the form of this supplier's ordinary invoices.",
                pl.when(_STATEMENT).then(-1.5).when(smaller("shape_count") > 2).then(-0.7).otherwise(0.0),
            ),
        ],
    ),
    Rule(
        "invoice_date",
        "Invoice dates",
        "Whether the invoice dates agree, and how seldom that happens for this supplier.",
        [
            Case(_STATEMENT, "The invoices are dated shortly before the larger payment.", 0.0),
            Case(
                _SAME_DATE & (col("others_on_bill") > 0) & (_IN_SERIES | ~_ONE_INVOICE),
                "Both are dated {invoice_date}, as are others for this amount.",
                (2.5 - 1.2 * col("others_on_bill").log1p()).clip(0.3),
            ),
            Case(_SAME_DATE, "Both invoices are dated {invoice_date}.", 2.5),
            Case(
                (_DATE_GAP > 15) & (_EDIT == "number_added"),
                "The invoices are dated {dates_apart} apart, so the added number may mark the next instalment.",
                -2.0,
            ),
            Case(
                (_DATE_GAP > 3) & (_KIND == "date") & _EDIT.is_in(["dropped", "doubled"]),
                "The invoices are dated {dates_apart} apart, and each reference may be its own date.",
                -2.5,
            ),
            Case(
                _DATE_GAP.is_not_null(),
                "The invoices are dated {dates_apart} apart.",
                pl.when(_DATE_GAP > 300)
                .then(-3.0)
                .when((~_ONE_INVOICE | (_EDIT == "changed")) & (_DATE_GAP > 5))
                .then(-1.7)
                .when(_DATE_GAP > 25)
                .then(-0.9)
                .when(_DATE_GAP > 10)
                .then(-0.2)
                .otherwise(0.3),
            ),
        ],
    ),
    Rule(
        "timing",
        "Payment dates",
        "How far apart the payments were made, and whether the gap is that of a regular charge.",
        [
            Case(
                col("sum_kind").is_not_null() & col("gap").is_not_null(),
                "They were {paid}.",
                -1.0 * _SAME_DAY + 0.0,
            ),
            Case(_EXTRA, "One more payment was made than there are periods.", 1.5 - 1.5 * _SAME_DAY),
            Case(
                _SAME_DAY & ~_ONE_SUPPLIER,
                "They were paid on the same day, as a batch of like payments is.",
                -2.6,
            ),
            Case(
                _SAME_DAY & ~_ONE_INVOICE,
                "They were paid on the same day, as two like items often are.",
                -1.3,
            ),
            Case(
                _SAME_DAY & (_IN_SERIES | col("extended")),
                "They were paid on the same day, as neighbouring invoices are.",
                pl.when((_EDIT == "changed") | (col("extended") & _KIND.is_not_null()))
                .then(-2.5)
                .when(_OTHERS > 2)
                .then(-1.8)
                .otherwise(-0.6),
            ),
            Case(
                (col("beat") >= 30)
                & ((_KIND.is_not_null() & (_SAME_REF | col("extended"))) | col("ref_length").is_null())
                & (_DATE_GAP > 20).fill_null(True),
                "They were paid a {beat_name} apart, as a regular charge is.",
                -2.0 + 0.7 * col("no_ref"),
            ),
            Case(
                col("beat").is_not_null() & (_KIND == "standing"),
                "They were paid a {beat_name} apart, as a regular charge is.",
                -1.0,
            ),
            Case(
                _IN_SERIES & _SAME_DATE & (col("gap") >= 10) & (_EDIT != "changed"),
                "They were {paid}, though invoices of one date are usually paid together.",
                0.8,
            ),
            Case(~_ONE_INVOICE & (col("gap") > 35) & ~_SAME_DATE, "They were {paid}.", -0.5),
            Case(col("gap").is_not_null(), "They were {paid}.", 0.0),
        ],
    ),
    Rule(
        "supplier",
        "Supplier",
        "Whether the payments went to one vendor record, to two records of one supplier, or to two "
        "suppliers.",
        [
            Case(either("anonymous"), "The payee is not named.", -2.0),
            Case(col("one_record"), "Both went to one vendor record.", 0.0),
            Case(
                same("supplier"),
                "{payees} are two records of one supplier.",
                pl.when(_ONE_INVOICE).then(0.3).otherwise(0.8),
            ),
            Case(_ONE_SUPPLIER, "{payees} may be one supplier.", -1.0),
            Case(pl.lit(True), "{payees} are different suppliers.", -3.6),
        ],
    ),
    Rule(
        "document",
        "Payment documents",
        "Whether the payments were entered separately or came from one standing voucher.",
        [
            Case(
                col("same_doc") & (col("gap") > 0),
                "Both were paid on one document, as a standing voucher or a reissued cheque is.",
                -2.5,
            ),
            Case(
                col("same_doc") & ~(_ONE_INVOICE & _ONE_SUPPLIER), "Both are on one payment document.", -1.5
            ),
        ],
    ),
    Rule(
        "cost_centre",
        "Cost centres",
        "Whether the payments were charged to the same cost centre.",
        [
            Case(
                ~_ONE_SUPPLIER & col("same_centre") & lacking("dated") & ~_SAME_DAY,
                "They were charged to the same cost centre.",
                _surprise(col("centre_share_a"), 0.0, 2.0),
            ),
            Case(
                ~col("same_centre") & (~_ONE_INVOICE | _SAME_DAY),
                "They were charged to different cost centres.",
                -0.6,
            ),
        ],
    ),
    Rule(
        "details",
        "Order and description",
        "Whether the purchase orders and descriptions agree.",
        [
            Case(differ("purchase_order") & ~_STATEMENT, "They quote different purchase orders.", -1.5),
            Case(
                same("purchase_order"),
                "They quote the same purchase order.",
                pl.when(_ONE_SUPPLIER).then(0.3).otherwise(2.0),
            ),
            Case(differ("description") & ~_ONE_INVOICE & ~_STATEMENT, "Their descriptions differ.", -0.8),
        ],
    ),
    Rule(
        "payment_run",
        "Payment run",
        "Whether many other payments of the same day were repeated on the same later day.",
        [
            Case(
                col("in_run"),
                "{run_size} payments of that day were repeated together, as when a run is released twice.",
                4.0,
            )
        ],
    ),
]
