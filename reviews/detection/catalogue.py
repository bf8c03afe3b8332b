"""Every reason, veto, near miss and piece of evidence, with the words that people see."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    code: str
    label: str
    meaning: str


def _entries(*rows: tuple[str, str, str]) -> dict[str, Entry]:
    return {row[0]: Entry(*row) for row in rows}


REASONS = _entries(
    (
        "same_key",
        "Exact repeat",
        "One vendor record was paid the same amount twice on the same reference.",
    ),
    (
        "reference_variant",
        "Reference keyed differently",
        "One vendor record was paid the same amount twice, on references that differ by a slip or an "
        "addition, such as swapped digits, lost zeros, a lost prefix or an extra letter.",
    ),
    (
        "payee_variant",
        "Supplier on two records",
        "The same reference and amount were paid on two vendor records that belong to one supplier.",
    ),
    (
        "payee_and_reference_variant",
        "Two records, reference keyed differently",
        "The same amount was paid on two vendor records of one supplier, on references that differ by a "
        "slip or an addition.",
    ),
    (
        "amount_split",
        "Paid in parts and in full",
        "One payment equals the sum of the other payments on its reference; each part pairs with the full "
        "payment, and the parts do not pair with each other.",
    ),
    (
        "amount_variant",
        "Amount keyed differently",
        "One supplier was paid twice on a distinctive reference, in amounts that differ as a slip, tax, a "
        "discount or a late fee would make them.",
    ),
    (
        "wrong_vendor",
        "Paid to the wrong supplier too",
        "A distinctive reference and amount were paid to two suppliers that have nothing to do with each "
        "other.",
    ),
    (
        "statement_overlap",
        "Statement paid as well",
        "One payment equals the total of several recent invoices from that supplier, and those were paid "
        "too.",
    ),
    (
        "reissued_invoice",
        "Invoice issued again",
        "One supplier was paid an amount that is rare for it twice, for one invoice date, under unrelated "
        "references.",
    ),
    (
        "no_reference",
        "Same amount, no reference",
        "One supplier was paid an amount that is rare for it twice in a short time, and at least one of "
        "the payments has no usable reference.",
    ),
    (
        "extra_in_schedule",
        "One too many in a schedule",
        "A charge that is paid on a steady rhythm was paid twice in one period.",
    ),
    (
        "same_amount",
        "Only the amount agrees",
        "The amounts are equal, and the references give no sign of being one invoice.",
    ),
    (
        "same_reference",
        "Only the reference agrees",
        "The references are equal, and no slip or sum explains the different amounts.",
    ),
)

VETOES = _entries(
    (
        "not_in_file",
        "Not two payments",
        "One of the two is not a payment in the ledger, or both are the same payment.",
    ),
    (
        "different_currencies",
        "Different currencies",
        "The payments are in different currencies, so their amounts cannot be compared.",
    ),
    (
        "listed_twice",
        "One payment listed twice",
        "The rows share a payment document, date, vendor record, reference, amount and cost centre, so "
        "money left only once.",
    ),
    (
        "lines_of_one_invoice",
        "Lines of one invoice",
        "The rows are lines of one invoice that was paid once.",
    ),
    (
        "voided",
        "Voided",
        "One of the payments is marked void, so its money never left.",
    ),
    (
        "reversed",
        "Reversed or repaid",
        "A credit of the same amount has cancelled one of the payments.",
    ),
    (
        "no_relationship",
        "Nothing in common",
        "The payments have neither amount nor reference in common, and no sum connects them.",
    ),
    (
        "regular_schedule",
        "Regular schedule",
        "Both belong to a run of three or more equal payments, about a month apart, each on its own "
        "reference.",
    ),
    (
        "part_payments",
        "Parts of one invoice",
        "The payments are parts of an invoice that was paid only once in all.",
    ),
    (
        "parts_not_each_other",
        "Two parts of one split",
        "Both are parts of an invoice that was also paid in full; each pairs with the full payment instead.",
    ),
    (
        "standing_reference",
        "Standing reference",
        "The reference is a lease, contract or account number that is paid again and again.",
    ),
    (
        "neighbouring_numbers",
        "Neighbouring numbers at a fixed price",
        "The supplier bills this amount often and numbers its invoices closely, so the references are "
        "alike by chance.",
    ),
    (
        "encoded_reference",
        "Reference is a date or a serial",
        "The references differ in a part that means something: each invoice's own date, a serial code or "
        "an instalment number.",
    ),
    (
        "no_real_payee",
        "No real payee",
        "The vendor record serves many different people, or the name is withheld, so it does not show who "
        "was paid.",
    ),
    (
        "different_suppliers",
        "Different suppliers",
        "The payees are separate bodies, and what the payments share is too common to link them.",
    ),
    (
        "numbering_restarts",
        "Numbering that restarts",
        "A short reference has come round again long afterwards, on another invoice.",
    ),
)

# Payments that look like duplicates and were owed. Reviewers choose among these when they reject a pair.
NEAR_MISSES = _entries(
    (
        "recurring_charge",
        "Recurring charge",
        "One supplier bills the same amount every month, on a new reference each time.",
    ),
    (
        "instalment_schedule",
        "Instalments",
        "One contract is paid in equal monthly amounts, on references that end in a running number.",
    ),
    (
        "cost_centre_split",
        "Split across cost centres",
        "One invoice is shared among cost centres, and none of its payments is the total of the others.",
    ),
    (
        "shared_reference",
        "Two suppliers, one reference",
        "Two separate suppliers have each used the same reference.",
    ),
    (
        "round_amount_coincidence",
        "Same round amount by chance",
        "One supplier was paid the same round amount twice within days, for two unrelated references.",
    ),
)

EVIDENCE = _entries(
    (
        "starting_odds",
        "Starting point",
        "How seldom two payments that are alike in this way turn out to be one debt.",
    ),
    (
        "amount",
        "Amount",
        "Whether the amounts agree, and how seldom this supplier is paid that amount.",
    ),
    (
        "reference",
        "Reference",
        "Whether the references agree or differ by a slip, and how distinctive they are.",
    ),
    (
        "reference_reuse",
        "Reuse of references",
        "How often this reference, and this supplier's other references, are paid more than once.",
    ),
    (
        "series",
        "Supplier's numbering",
        "Whether each reference fits the way this supplier numbers its invoices, and how close together "
        "its numbers run.",
    ),
    (
        "invoice_date",
        "Invoice dates",
        "Whether the invoice dates agree, and how seldom that happens for this supplier.",
    ),
    (
        "timing",
        "Payment dates",
        "How far apart the payments were made, and whether the gap is that of a regular charge.",
    ),
    (
        "supplier",
        "Supplier",
        "Whether the payments went to one vendor record, to two records of one supplier, or to two "
        "suppliers.",
    ),
    (
        "document",
        "Payment documents",
        "Whether the payments were entered separately or came from one standing voucher.",
    ),
    (
        "cost_centre",
        "Cost centres",
        "Whether the payments were charged to the same cost centre.",
    ),
    (
        "details",
        "Order and description",
        "Whether the purchase orders and descriptions agree.",
    ),
    (
        "payment_run",
        "Payment run",
        "Whether many other payments of the same day were repeated on the same later day.",
    ),
)
