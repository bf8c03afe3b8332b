import pytest

from ledger.frame import VOID
from reviews.detection import count_listed_twice
from tests.reviews.detection.ledgers import OTHER, detected, ledger_of, listed, paid, tiers


def invoices_of_lines():
    return [paid(n, f"7{n}0{n}1", f"{n + 1}{line}.45") for n in range(4) for line in (10, 77)]


def test_equal_rows_on_two_documents_are_lines_in_a_register_that_lists_lines():
    found = detected(paid(0), paid(0), *invoices_of_lines())

    assert (listed(found), found.set_aside_counts) == ([], {"lines_of_one_invoice": 1})
    assert "lists invoice lines" in found.notes[0]


def test_a_person_can_say_that_it_does_not():
    found = detected(paid(0), paid(0), *invoices_of_lines(), lists_lines={0: False})

    assert listed(found, "likely") == [(1, 2, "same_key")]


@pytest.mark.parametrize(
    ("said", "expected"),
    [({}, [("same_key", "possible")]), ({0: False}, [("same_key", "likely")]), ({0: True}, [])],
)
def test_identical_rows_with_no_document_are_possible_until_a_person_says(said, expected):
    assert tiers(detected(paid(0, document=None), paid(0, document=None), lists_lines=said)) == expected


def test_equal_payments_to_two_cost_centres_on_one_day_are_possible():
    assert tiers(detected(paid(0, cost_centre="Parks"), paid(0, cost_centre="Fleet"))) == [
        ("same_key", "possible")
    ]


def test_an_invoice_of_lines_paid_again_as_one_sum_is_one_pair():
    found = detected(paid(0, amount="600", document="1"), paid(0, amount="60.18", document="1"), paid(30))

    assert found.pairs.select("a_lines", "b_lines", "a_amount", "exposure").rows() == [
        ([1, 2], [3], 66018, 66018)
    ]


def test_one_line_paid_again_pairs_with_that_line():
    found = detected(paid(0, amount="75", document="1"), paid(0, document="1"), paid(30))

    assert found.pairs.select("a_lines", "b_lines", "tier", "exposure").rows() == [
        ([2], [3], "likely", 66018)
    ]


@pytest.mark.parametrize(
    "again",
    [
        {"reference": "48213", "document": "701", "cost_centre": "13"},
        {"reference": "4.8213E+4", "document": "701", "cost_centre": "13", "register": 1},
        {"reference": "0048213", "document": "00701", "cost_centre": None, "register": 1},
        {"reference": "0048213", "document": "00701", "cost_centre": "013", "payee": "Finch Glazing"},
    ],
    ids=["zeros lost", "rounded", "other columns", "renamed"],
)
def test_a_payment_listed_again_is_one_payment(again):
    first = paid(0, "0048213", document="00701", cost_centre="013")
    found = detected(first, paid(0, **again), paid(30, "0048213"))

    assert found.pairs.select("a_lines", "b", "exposure").rows() == [([1], 3, 66018)]
    assert found.set_aside_counts == {"listed_twice": 1}


def test_second_listings_are_counted_for_the_import_report():
    rows = [paid(0, document="1"), paid(0, document="1"), paid(0, document="1", cost_centre="Fleet"), paid(0)]

    assert count_listed_twice(ledger_of(*rows)) == 1


def test_numbered_lines_are_not_second_listings():
    assert count_listed_twice(ledger_of(*(paid(0, document="1", line_number=n) for n in "12"))) == 0


def test_a_void_payment_is_set_aside():
    found = detected(paid(0, status=VOID), paid(9))

    assert (listed(found), found.set_aside_counts) == ([], {"voided": 1})


@pytest.mark.parametrize("marked_on", [0, 5])
def test_a_later_listing_marked_void_voids_the_payment(marked_on):
    void = paid(marked_on, document="1", status=VOID, register=1)

    assert listed(detected(paid(0, document="1"), paid(9), void)) == []


def test_a_void_cheque_does_not_void_its_replacement():
    found = detected(paid(0, document="1", status=VOID), paid(3, document="1"), paid(30))

    assert listed(found) == [(2, 3, "same_key")]


@pytest.mark.parametrize("reference", ["48213", "CM48213", "CN-771"])
def test_a_duplicate_that_was_credited_is_self_corrected(reference):
    found = detected(paid(0), paid(9), paid(30, reference, "-660.18"))

    assert (listed(found), found.set_aside_counts) == ([], {})
    assert found.self_corrected.select("a", "b", "reason", "credit").rows() == [(1, 2, "same_key", 3)]


def test_one_credit_cancels_one_payment():
    found = detected(paid(0), paid(9), paid(50), paid(60, amount="-660.18"))

    assert listed(found) == [(1, 2, "same_key")]
    assert found.self_corrected.select("a", "b").rows() == [(1, 3)]


@pytest.mark.parametrize(
    "credit",
    [paid(30, "CM55107", "-660.18"), paid(30, "48213", "-660.18", **OTHER), paid(-9, "CN-771", "-660.18")],
    ids=["for another invoice", "from another supplier", "before either"],
)
def test_a_credit_that_belongs_elsewhere_cancels_nothing(credit):
    found = detected(paid(0), paid(9), paid(2, "55107", "900"), credit)

    assert listed(found, "likely") == [(1, 2, "same_key")]


def test_a_part_credit_comes_off_the_exposure():
    found = detected(paid(0), paid(9), paid(30, "CM48213", "-160"))

    assert found.pairs.select("claim", "credited", "exposure").rows() == [(66018, 16000, 50018)]


@pytest.mark.parametrize("full_on", [0, 8, 30])
def test_a_split_exposes_the_invoice_once_whenever_it_was_paid_in_full(full_on):
    found = detected(paid(5, amount="100.10"), paid(12, amount="560.08"), paid(full_on))

    assert found.pairs["exposure"].sum() == 66018


def test_a_payment_in_two_pairs_is_exposed_once():
    pairs = detected(paid(0, amount="100.10"), paid(5, amount="560.08"), paid(9), paid(50)).pairs

    assert pairs["exposure"].sum() == 2 * 66018
    assert pairs["group"].n_unique() == 1


def test_the_smaller_of_two_slipped_amounts_is_suspected():
    found = detected(paid(0, amount="537.50", dated=-9), paid(21, amount="645", dated=-9))

    assert found.pairs.select("excess", "exposure").rows() == [(1, 53750)]


def test_currencies_are_never_compared():
    found = detected(paid(0), paid(9, currency="CAD"))

    assert (listed(found), found.set_aside_counts) == ([], {"different_currencies": 1})


def test_identical_rows_with_neither_document_nor_reference_are_possible():
    rows = [paid(0, None, "500", document=None)] * 3

    assert tiers(detected(*rows)) == [("no_reference", "possible")] * 2


def test_reversals_on_one_day_do_not_make_a_register_one_of_lines():
    reversals = [paid(n, f"7{n}0{n}1", f"{sign}{n + 1}0.45") for n in range(4) for sign in "+-"]

    assert listed(detected(paid(0), paid(0), *reversals), "likely") == [(1, 2, "same_key")]


def test_equal_invoices_on_one_cheque_stay_two_when_a_second_export_lists_both():
    cheque = [
        paid(0, reference, document="1", register=n) for n in (0, 1) for reference in ("48213", "77302")
    ]

    found = detected(*cheque, paid(30, "77302"))

    assert (listed(found), found.set_aside_counts) == ([(2, 5, "same_key")], {"listed_twice": 2})


def test_one_credit_is_one_self_correction():
    found = detected(paid(0), paid(9), paid(20, "48213A"), paid(30, "48213A", "-660.18"))

    assert found.self_corrected.select("a", "b").rows() == [(1, 3)]
