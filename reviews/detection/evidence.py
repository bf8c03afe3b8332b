"""The score, and every weight in it.

Points are natural-log odds: they add up, and 0 is an even chance. Each kind of evidence contributes its first
case that holds. An agreement earns less the more often it happens anyway for that supplier.
"""

import polars as pl

from reviews.detection.rules import Case, Rule, differ, either, lacking, larger, same, smaller

LIKELY_FROM = 0.0
POSSIBLE_FROM = -3.0

_EDIT_POINTS = {
    "zeros": 4.5, "look_alike": 4.3, "prefix": 4.2, "suffix": 4.0, "reordered": 3.5, "transposed": 3.4,
    "doubled": 3.4, "number_added": 3.0, "cut_short": 3.2, "dropped": 3.2, "two_slips": 2.2, "letters": 1.0,
    "changed": -0.3, "unrelated": -1.8, "next_number": -3.0, "serial": -3.5, "dates": -4.0,
}  # fmt: skip

c = pl.col
_REASON, _KIND = c("reason"), c("ref_kind")
_SAME_AMOUNT, _SAME_REF, _ONE_SUPPLIER = c("same_amount"), c("same_ref"), c("one_supplier")
_ONE_INVOICE = _SAME_REF | c("slipped")  # the references point to one invoice
_OTHERS = c("others_at_amount")
_STATEMENT = _REASON == "statement_overlap"
_GRAIN = pl.coalesce(
    pl.when(larger("amount") % step == 0).then(step) for step in (100_000, 10_000, 1000, 500, 100, 5, 1)
)
_ROUND = pl.when(_GRAIN >= 1000).then(0.5).otherwise(0.0)
_FIXED_PRICES = (larger("repeated_amounts") - 2).clip(0) / larger("invoices")
_REUSE = (larger("reused_refs") - larger("ref_count")).clip(0) / (larger("invoices") + 2)
_FREE_DIGITS = c("ref_length") - c("head")
_LINES = pl.when(c("lines_matched") > 0).then(larger("size")).otherwise(1)
# One reference has the form of the supplier's others, and the other has a form that it never uses.
_ODD_ONE_OUT = (smaller("shape_count") == 1) & (larger("shape_count") >= 3)
_ALIEN = pl.any_horizontal(
    (c(f"shape_count_{own}") >= 2) & (c(f"shape_count_{other}") == 1) & (c(f"invoices_{other}") >= 3)
    for own, other in ("ab", "ba")
)


def _rarity(chance: pl.Expr, most: float) -> pl.Expr:
    return (-chance.log()).clip(upper_bound=most)


EVIDENCE = [
    Rule(
        "starting_odds",
        "Starting point",
        "How seldom two payments that are alike in this way turn out to be one debt.",
        [
            Case(_STATEMENT, "Few payments are statements of invoices that were already paid.", -9.0),
            Case(
                c("lines_matched") == 2, "Only a line of each invoice matches, and lines often recur.", -7.0
            ),
            Case(c("lines_matched") == 1, "One side is only a line of a longer invoice.", -5.5),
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
                _rarity(c("sum_tries") * _GRAIN / larger("amount"), 9.0) - 1.5 * _OTHERS.log1p(),
            ),
            Case(
                _REASON == "amount_split",
                "The {sum_parts} parts add up to {larger_amount} exactly.",
                _rarity(_GRAIN / larger("amount"), 3.5).clip(1.5),
            ),
            Case(
                _REASON == "amount_variant",
                "{amounts} {slip}.",
                _rarity(c("slip_chance") * _LINES, 7.5).clip(2.0) - 4.5,
            ),
            Case(~_SAME_AMOUNT, "The amounts differ.", -4.0),
            Case(
                _ONE_INVOICE,
                "Both are for {smaller_amount}, {amount_rarity}.",
                (3.0 - _ROUND - 0.4 * _OTHERS.log1p()).clip(1.6),
            ),
            Case(c("one_too_many"), "Both are for {smaller_amount}, this supplier's regular charge.", 2.0),
            Case(
                pl.lit(True),
                "Both are for {smaller_amount}, {amount_rarity}.",
                3.0 - _ROUND - 1.3 * (_OTHERS + 1.5 * _FIXED_PRICES).log1p(),
            ),
        ],
    ),
    Rule(
        "reference",
        "Reference",
        "Whether the references agree or differ by a slip, and how distinctive they are.",
        [
            Case(_STATEMENT & c("worded"), "One reference reads like a statement's.", 3.0),
            Case(_STATEMENT, "No reference says that this is a statement.", 0.0),
            Case(c("no_ref"), "There is no usable reference to compare.", 0.0),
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
            Case(c("one_too_many") & ~c("slipped"), "Each has its own reference.", -0.5),
            Case(
                c("edit").is_not_null(),
                "{references} {edit_words}.",
                c("edit").replace_strict(_EDIT_POINTS, default=None)
                - pl.when(c("in_series")).then(0.9).otherwise(0.4) * (4 - c("ref_length")).clip(0),
            ),
        ],
    ),
    Rule(
        "reference_reuse",
        "Reuse of references",
        "How often this reference, and this supplier's other references, are paid more than once.",
        [
            Case(
                _SAME_REF & ~_ONE_SUPPLIER & (larger("ref_users") > 2),
                "{ref_users_a} suppliers use this reference.",
                -1.0 * (larger("ref_users") - 1).log(),
            ),
            Case(
                _SAME_REF & c("off_beat"),
                "This reference is paid regularly, but one of these two is off the beat.",
                -0.5,
            ),
            Case(
                _SAME_REF & (c("others_on_ref") > 0),
                "This reference is on {other_payments} as well.",
                -pl.when(_SAME_AMOUNT).then(0.6).otherwise(1.2) * c("others_on_ref").log1p(),
            ),
            Case(
                _SAME_REF & (_REUSE >= 0.2),
                "This supplier often uses a reference more than once.",
                -2.0 * _REUSE,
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
                _SAME_REF & ~_ONE_SUPPLIER & _ALIEN,
                "The reference fits one supplier's numbering and not the other's.",
                1.7,
            ),
            Case(
                c("in_series") & (c("crowd") > 0),
                "The supplier has billed this amount on other references close to these.",
                (2.3 * (_FREE_DIGITS - 2) - 0.5 - c("crowd").log1p()).clip(-4.0, 1.5)
                - 1.2 * c("siblings").log1p(),
            ),
            Case(
                c("in_series") & (_FREE_DIGITS > 2),
                "The numbers are too far apart to be neighbouring invoices.",
                (_FREE_DIGITS - 2).clip(upper_bound=2),
            ),
            Case(
                c("slipped") & (c("siblings") > 0),
                "Other references at this amount differ in the same place.",
                -2.5 * c("siblings").log1p(),
            ),
            Case(
                _ONE_SUPPLIER & ~_SAME_REF & _ODD_ONE_OUT & ~c("no_ref"),
                "One reference does not have this supplier's usual form.",
                1.0,
            ),
            Case(
                (c("edit").is_not_null() | _STATEMENT) & ~c("in_series") & (smaller("shape_count") >= 3),
                "Both references have a form that this supplier often uses.",
                -0.7,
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
                c("same_date") & (c("others_on_bill") > 0) & ~_SAME_REF,
                "Both are dated {invoice_date}, as are others for this amount.",
                2.5 - 1.5 * c("others_on_bill").log1p(),
            ),
            Case(c("same_date"), "Both invoices are dated {invoice_date}.", 2.5),
            Case(~_ONE_INVOICE & (c("date_gap") > 5), "The invoices are dated {dates_apart} apart.", -1.5),
            Case(c("date_gap") <= 10, "The invoices are dated {dates_apart} apart.", 0.3),
            Case(c("date_gap") <= 25, "The invoices are dated {dates_apart} apart.", -0.2),
            Case(c("date_gap") <= 300, "The invoices are dated {dates_apart} apart.", -0.9),
            Case(c("date_gap") > 300, "The invoices are dated {dates_apart} apart.", -3.0),
        ],
    ),
    Rule(
        "timing",
        "Payment dates",
        "How far apart the payments were made, and whether the gap is that of a regular charge.",
        [
            Case(c("sum_kind").is_not_null() & c("same_day"), "They were {paid}.", -1.0),
            Case(c("sum_kind").is_not_null(), "They were {paid}.", 0.0),
            Case(c("one_too_many"), "One more payment was made than there are periods.", 1.5),
            Case(
                c("same_day") & ~_ONE_SUPPLIER,
                "They were paid on the same day, as a batch of like payments is.",
                -2.0,
            ),
            Case(
                c("same_day") & ~_ONE_INVOICE,
                "They were paid on the same day, as two like items often are.",
                -1.3,
            ),
            Case(
                c("same_day") & c("in_series"),
                "They were paid on the same day, as neighbouring invoices are.",
                -0.6,
            ),
            Case(
                (c("beat") >= 30) & (_KIND.is_not_null() | c("no_ref")) & ~c("same_date"),
                "They were paid a {beat_name} apart, as a regular charge is.",
                -2.0,
            ),
            Case(
                c("beat").is_not_null() & (_KIND == "standing"),
                "They were paid a {beat_name} apart, as a regular charge is.",
                -1.0,
            ),
            Case(~_ONE_INVOICE & (c("gap") > 35) & ~c("same_date"), "They were {paid}.", -0.7),
            Case(c("gap").is_not_null(), "They were {paid}.", 0.0),
        ],
    ),
    Rule(
        "supplier",
        "Supplier",
        "Whether the payments went to one vendor record, to two records of one supplier, or to two "
        "suppliers.",
        [
            Case(either("anonymous"), "The payee is not named.", -2.0),
            Case(c("one_record"), "Both went to one vendor record.", 0.0),
            Case(
                same("supplier"),
                "{payees} are two records of one supplier.",
                pl.when(_ONE_INVOICE).then(0.3).otherwise(0.0),
            ),
            Case(_ONE_SUPPLIER, "{payees} may be one supplier.", -1.0),
            Case(pl.lit(True), "{payees} are different suppliers.", -3.8),
        ],
    ),
    Rule(
        "document",
        "Payment documents",
        "Whether the payments were entered separately or came from one standing voucher.",
        [
            Case(
                c("same_doc") & (c("gap") > 0),
                "Both were paid on one document, as a standing voucher or a reissued cheque is.",
                -2.5,
            ),
            Case(c("same_doc") & ~_ONE_INVOICE, "Both are on one payment document.", -1.5),
        ],
    ),
    Rule(
        "cost_centre",
        "Cost centres",
        "Whether the payments were charged to the same cost centre.",
        [
            Case(
                ~c("same_centre") & (~_ONE_INVOICE | c("same_day")),
                "They were charged to different cost centres.",
                -0.6,
            )
        ],
    ),
    Rule(
        "details",
        "Order and description",
        "Whether the purchase orders and descriptions agree.",
        [
            Case(differ("purchase_order"), "They quote different purchase orders.", -1.5),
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
                c("in_run"),
                "{run_size} payments of that day were repeated together, as when a run is released twice.",
                4.0,
            )
        ],
    ),
]

_CORROBORATED = c("same_date") | same("purchase_order") | (_ALIEN & lacking("dated"))

DOUBT = Rule(
    "doubt",
    "Open question",
    "Something that the register cannot settle, which halves the score and keeps the pair out of the "
    "likely tier.",
    [
        Case(
            c("same_doc") & (c("gap") > 0) & ~c("off_beat"),
            "One document paid twice may be a cheque that was cancelled and reissued.",
        ),
        Case(
            _SAME_AMOUNT
            & c("one_record")
            & ~differ("ref")
            & ~(c("gap") > 0).fill_null(False)
            & ~differ("proposed")
            & lacking("doc")
            & c("lists_lines_a").is_null(),
            "With no payment document, equal rows may be two lines of one invoice.",
        ),
        Case(
            _SAME_REF & c("same_day") & c("one_record") & ~c("same_centre") & c("sum_kind").is_null(),
            "One invoice may have been shared between two cost centres.",
        ),
        Case(
            (_REASON == "amount_split") & c("same_day") & lacking("doc"),
            "With no payment document, these may be lines of one invoice.",
        ),
        Case(
            (_REASON == "wrong_vendor") & ~_CORROBORATED,
            "Nothing but the reference and amount links the two suppliers.",
        ),
        Case(_STATEMENT & ~c("worded"), "Sums do agree by chance, and only the statement can settle it."),
        Case(
            ~_ONE_INVOICE & c("sum_kind").is_null() & ~c("in_run"),
            "Only the invoices themselves can show whether they are one bill.",
        ),
    ],
)
