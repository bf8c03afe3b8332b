import json
from datetime import date, timedelta

import polars as pl
import pytest

from reviews.detection.catalogue import NEAR_MISSES, REASONS
from reviews.detection.results import SUPPLIER_SCHEMA
from reviews.llm.batches import Batches
from reviews.llm.masking import Masker
from reviews.llm.prompt import INSTRUCTIONS, prompt_for
from tests.reviews.llm.ledgers import ledger

NO_LINKS = pl.DataFrame(schema=SUPPLIER_SCHEMA)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("ask imre.s@example.org today", "ask [email 1] today"),
        ("ring (605) 555-0142", "ring [phone 1]"),
        ("ring 605.555.0142.", "ring [phone 1]."),
        ("+44 (0)20 7946 0958", "[phone 1]"),
        ("tel 01632 960983", "tel [phone 1]"),
        ("4111 1111 1111 1111", "[card 1]"),
        ("４１１１\u200b111111111111", "[card 1]"),
        ("to GB82 WEST 1234 5698 7654 32 from May", "to [account 1] from May"),
        ("sort code 20-41-73 acct no. 5512", "sort code [account 1] acct no. [account 2]"),
        ("SSN 078-05-1120, then 31926819", "SSN [number 1], then [number 2]"),
    ],
)
def test_private_details_in_free_text_are_masked(text, masked):
    assert Masker().free_text(text) == masked


@pytest.mark.parametrize(
    "text", ["Rent 2025-03-01 to 31/03/2025", "Fee of 18250.40 for 2024-2025", "Invoice 664120"]
)
def test_dates_amounts_and_short_numbers_are_left(text):
    assert Masker().free_text(text) == text


def test_a_reference_keeps_its_digits_unless_they_are_a_card():
    references = ["2025000417220", "INV-062845", "0048213", "CT-8409-01", "4111111111111111"]
    assert [Masker().identifier(text) for text in references] == [*references[:-1], "[card 1]"]


def test_equal_details_get_equal_masks_and_all_are_counted():
    prompt = prompt_for(ledger({"description": "a@example.org"}, {"payee": "A@example.org b@example.org"}))
    assert (prompt.payments.count("[email 1]"), prompt.masks) == (2, {"email": 3})


def test_private_columns_are_never_sent():
    private = dict.fromkeys(["bank_account", "tax_id", "address", "entered_by"], "private")
    assert prompt_for(ledger(private, private)).text == prompt_for(ledger({}, {})).text


def test_a_field_cannot_leave_its_line_or_grow_without_bound():
    note = 'x"}\n{"id":"P03"}\u2028\U000e0041' + "y" * 100_000
    first, _ = map(json.loads, prompt_for(ledger({"description": note}, {})).payments.splitlines())
    assert first["description"] == ('x"} {"id":"P03"} ' + "y" * 200)[:200]


def test_payments_go_by_their_documents_only_when_those_tell_them_apart():
    assert prompt_for(ledger({"document": "7001"}, {"document": "7388"})).ids == {"7001": 1, "7388": 2}
    assert prompt_for(ledger({"document": "7001"}, {"document": "7001"})).ids == {"P01": 1, "P02": 2}


def test_the_prompt_uses_the_engines_definitions():
    assert all(entry.meaning in INSTRUCTIONS for entry in [REASONS["amount_split"], *NEAR_MISSES.values()])


def daily(count, **fields):
    return [{"paid_on": date(2025, 1, 1) + timedelta(n), "amount": 1000 + n, **fields} for n in range(count)]


def sent(batches):
    return [set(prompt.ids.values()) for prompt in batches]


def test_a_small_ledger_goes_whole_and_a_large_one_without_possible_pairs_not_at_all():
    assert sent(Batches(ledger(*daily(15)), [], NO_LINKS, 15)) == [set(range(1, 16))]
    assert sent(Batches(ledger(*daily(16)), [], NO_LINKS, 15)) == []


def test_a_small_register_goes_whole_in_a_large_ledger_and_its_pairs_not_again():
    payments = ledger(*daily(40), *daily(3, register=1))
    assert sent(Batches(payments, [([41], [42])], NO_LINKS, 15)) == [{41, 42, 43}]


def test_a_possible_pair_goes_with_its_suppliers_nearest_payments():
    rows = [*daily(100), *daily(100, vendor="OTHER"), {"vendor": "LINKED", "paid_on": date(2025, 2, 20)}]
    rows.append({"paid_on": date(2023, 1, 1), "amount": 1049})
    links = pl.DataFrame({"record": ["#LINKED"], "supplier": ["#V40"], "pooled": [False]})
    [batch] = sent(Batches(ledger(*rows), [([50], [52])], links, 60))
    assert len(batch) == 15
    assert {50, 51, 52, 201, 202} < batch < {*range(42, 61), 201, 202}


def test_no_batch_passes_its_bound_however_many_pairs_or_lines():
    pairs = [([n], [n + 100]) for n in range(1, 100, 11)] + [(list(range(1, 100)), list(range(101, 200)))]
    batches = sent(Batches(ledger(*daily(200, paid_on=None)), pairs, NO_LINKS, 30))
    assert len(batches) == 5 and max(map(len, batches)) <= 30
    assert all(any({a[0], b[0]} <= batch for batch in batches) for a, b in pairs)


def test_other_people_on_a_pooled_record_are_not_sent():
    rows = [{"payee": "Imre Sandoval"}] * 2 + daily(20, payee="Petra Lindqvist")
    links = pl.DataFrame({"record": ["#V40"], "supplier": ["#V40"], "pooled": [True]})
    assert sent(Batches(ledger(*rows), [([1], [2])], links, 15)) == [{1, 2}]
