import random
from datetime import date

import polars as pl
import pytest

from evals.benchmark.synthetic import synthetic_ledger
from ledger.frame import LEDGER_SCHEMA, VENDOR_SCHEMA, conform
from ledger.names.payee_table import name_table
from ledger.names.payees import read_names
from reviews.detection.results import LOOK_ALIKE_SCHEMA, SUPPLIER_SCHEMA, Options
from reviews.detection.suppliers import blocking, clusters, link_suppliers
from reviews.detection.suppliers.billing import Bills
from reviews.detection.suppliers.blocking import candidate_pairs
from tests.reviews.detection.suppliers.ledgers import ledger, links, suppliers

PEOPLE = ["Imre Sandoval", "Petra Lindqvist", "Odile Nakamura", "Wynn Okafor", "Tam Brandt"]


def row(vendor, payee, **fields):
    return {"vendor": vendor, "payee": payee, **fields}


def test_an_empty_ledger_has_no_suppliers():
    found = link_suppliers(pl.DataFrame(schema=LEDGER_SCHEMA), Options())
    assert (found.suppliers.schema, found.look_alikes.schema) == (SUPPLIER_SCHEMA, LOOK_ALIKE_SCHEMA)
    assert found.parties.is_empty()


def test_without_names_each_code_is_a_supplier():
    assert suppliers(row("a1", None), row("A1", None), row("2", None), row(None, None)) == "AAB-"


def test_a_name_without_a_code_joins_the_coded_record():
    found = links(row(None, "QUILL HARDWARE"), row("V19", "Quill Hardware"))
    assert found.suppliers["supplier"].to_list() == ["#V19", "#V19"]
    assert found.look_alikes.select("record_a", "record_b", "linked").rows() == [
        ("#V19", "@QUILL HARDWARE", True)
    ]


def test_a_renamed_supplier_is_not_pooled_and_answers_to_both_names():
    rows = [
        row("1", "Finch Glass"),
        row("1", "Harrowby Glazing"),
        row(None, "Finch Glass"),
        row(None, "Harrowby Glazing"),
    ]
    assert suppliers(*rows) == "AAAA"
    assert not links(*rows).suppliers["pooled"].any()


def test_the_offices_of_one_body_are_not_a_pool():
    offices = ["Alder County Treasurer", "Alder County Sheriff", "Alder County Jail", "Wrenby Township"]
    assert suppliers(*(row("1", name) for name in offices)) == "AAAA"


@pytest.mark.parametrize(("code", "people"), [("ONETIME", 2), ("99999", 2), ("40771", 3)])
def test_a_record_shared_by_unrelated_people_is_split_by_name(code, people):
    rows = [row(code, name) for name in [*PEOPLE[:people], "SANDOVAL, IMRE", None]]
    assert suppliers(*rows) == "ABC"[:people] + "A-"
    assert links(*rows).suppliers["pooled"].to_list() == [True]


def test_a_one_time_payee_joins_its_own_record_unless_told_not_to():
    rows = [row("ONETIME", "Finch Glass"), row("ONETIME", PEOPLE[0]), row("V40", "Finch Glass Ltd")]
    told = frozenset({("#ONETIME", "#V40")})
    assert suppliers(*rows) == suppliers(*rows, same_supplier=told) == "ABA"
    assert suppliers(*rows, separate_suppliers=told) == "ABC"


@pytest.mark.parametrize("code", [None, "7"])
def test_a_redacted_name_is_no_identity(code):
    assert suppliers(row(code, "Name redacted"), row(code, "Name redacted"), "Finch Glass") == "--A"


def test_redacted_people_with_a_code_each_keep_their_codes():
    assert suppliers(*(row(f"P{n}", "REDACTED") for n in range(6))) == "ABCDEF"


def test_a_name_that_only_restates_the_code_links_nothing():
    assert (
        suppliers(row("4417", "Vendor 4417"), row("4417", "Finch Glass"), row("4418", "Vendor 4418")) == "AAB"
    )


def test_small_steps_do_not_chain_unrelated_names():
    steps = ["Marlowen Tools", "Marlowe Tools", "Marlow Tools", "Arlow Tools", "Arlo Tools"]
    found = suppliers(*steps)
    assert found[0] != found[-1]
    assert len(set(found)) < len(steps)


def test_a_record_with_two_names_is_no_bridge_between_two_others():
    found = suppliers(
        row("1", "Finch Glass"), row("2", "Finch Glass"), row("2", "Marsh Gas"), row("3", "Marsh Gas")
    )
    assert found[0] != found[3]


def test_a_short_name_that_fits_two_suppliers_joins_neither():
    assert suppliers("Sandoval, Imre A", "Sandoval, Imre B", "Sandoval, Imre") == "ABC"
    assert (
        suppliers(
            "Wrenborough Association of Pilots", "Wrenborough Association of Bakers", "Wrenborough Associati"
        )
        == "ABC"
    )


def test_the_amount_billed_says_which_of_two_suppliers_a_cut_name_is():
    invoice = {"amount": 84_317, "invoice_date": date(2025, 2, 20)}
    rows = [
        row("1", "Wrenborough Association of Pilots", amount=51_209),
        row("2", "Wrenborough Association of Bakers", **invoice),
        row("3", "Wrenborough Associati", **invoice),
    ]
    assert suppliers(*rows) == "ABB"


def test_a_round_amount_settles_no_doubt():
    invoice = {"amount": 250_000, "invoice_date": date(2025, 2, 20)}
    assert (
        suppliers(row("1", "Tolliver Signs", **invoice), row("2", "Tolliver Signs Alderby", **invoice))
        == "AB"
    )


def test_a_faulty_copy_links_though_many_look_alikes_are_near():
    bodies = [f"Wrenborough Housing Partners {number} LP" for number in range(100, 200)]
    found = suppliers("Wrenboruogh Housing Partners 150 LP", *bodies)
    assert found[0] == found[51]
    assert len(set(found)) == len(bodies)


def test_names_cut_at_the_ledgers_field_width_link_to_the_whole_name():
    crowd = [f"{chr(66 + n)}oxley {chr(66 + n) * 3} Refrigeration Engineers"[:20] for n in range(12)]
    pair = ["Tolliver Brandt Sign Writers of Alderby", "Tolliver Brandt Sign"]
    assert suppliers(*pair) == "AB"
    assert suppliers(*pair, *crowd)[:2] == "AA"


def test_people_have_the_last_word():
    rows = ["Finch Glass", "Finch Glass Ltd", "Marsh Gas", "FINCH GLASS INC"]
    assert suppliers(*rows, same_supplier=frozenset({("#V2", "#V0")})) == "AAAA"
    apart = {"separate_suppliers": frozenset({("#V1", "#V0")})}
    assert suppliers(*rows, **apart) == "ABCA"
    [refused] = links(*rows, **apart).look_alikes.filter(~pl.col("linked"))["why"]
    assert "marked them as separate" in refused


def test_a_decision_about_an_absent_record_changes_nothing():
    told = frozenset({("#V0", "#GONE")})
    assert suppliers("Finch Glass", "Marsh Gas", same_supplier=told, separate_suppliers=told) == "AB"


@pytest.mark.parametrize(
    ("names", "first", "second", "expected"),
    [
        (("Finch Glass", "Marsh Gas"), {"tax_id": "GB 417 2209 63"}, {"tax_id": "417220963"}, "AA"),
        (("Finch Glass", "Marsh Gas"), {"tax_id": "000000000"}, {"tax_id": "000000000"}, "AB"),
        (("Finch Glass", "Finch Glass"), {"tax_id": "417220963"}, {"tax_id": "880413275"}, "AB"),
        (("Finch Glass", "Finch Glass"), {"tax_id": "417220963"}, {"tax_id": "5521907"}, "AA"),
        (("Finch Glass", "Finch Glass"), {"bank_account": "a"}, {"bank_account": "b"}, "AA"),
        (("Finch Glass", "Marsh Gas"), {"bank_account": "a"}, {"bank_account": "a"}, "AB"),
        ((None, None), {"bank_account": "a"}, {"bank_account": "a"}, "AA"),
        (("Finch Glass", "Finch Glass Alderby"), {"bank_account": "a"}, {"bank_account": "a"}, "AA"),
        (("Finch Glass", "Finch Glass Alderby"), {"address": "4 Mill Road"}, {"address": "4 MILL RD."}, "AA"),
        (("Finch Glass", "Marsh Gas"), {"address": "4 Mill Road"}, {"address": "4 Mill Road"}, "AB"),
        (("Finch Glass", "Marsh Gas"), *[{"address": "4 Mill Road", "bank_account": "a"}] * 2, "AA"),
        (
            ("Harbor Homes II", "Harbor Homes III"),
            *[{"address": "4 Mill Road", "bank_account": "a"}] * 2,
            "AB",
        ),
    ],
)
def test_details_count_whether_in_the_register_or_the_master_file(names, first, second, expected):
    rows = [row("1", names[0], **first), row("2", names[1], **second)]
    assert suppliers(*rows) == expected
    master = conform(pl.DataFrame(rows), VENDOR_SCHEMA)
    assert suppliers(row("1", None), row("2", None), vendors=master) == expected


def test_a_tax_id_that_many_records_share_is_no_evidence():
    names = [*PEOPLE, "Finch Glass", "Marsh Gas"]
    assert suppliers(*(row(name, name, tax_id="417220963") for name in names)) == "ABCDEFG"


def test_row_order_changes_nothing():
    names = ["Finch Glass", "Finch Glas", "FINCH GLASS LTD", "Finch Glass Alderby", "Sandoval, Imre", *PEOPLE]
    payments = ledger(
        *names, *(row("MISC", name) for name in PEOPLE), row(None, "finch glass"), row("V0", "Finch")
    )
    expected = link_suppliers(payments, Options())
    for seed in range(5):
        found = link_suppliers(payments.sample(fraction=1, shuffle=True, seed=seed), Options())
        for table in ("suppliers", "look_alikes", "parties"):
            assert getattr(found, table).equals(getattr(expected, table))


def test_comparisons_and_look_alikes_grow_with_the_names_not_with_their_square():
    draw = random.Random(1)
    words = ["".join(draw.choices("BCDFGKLMNPRSTAEIOU", k=8)) for _ in range(3000)]
    assert len(candidate_pairs(name_table(read_names(f"City of {word}")[0] for word in words))) < len(words)
    assert links(*["Finch Glass"] * 1000).look_alikes.height == 999


def test_names_that_differ_only_by_a_doubled_space_are_said_to_be_one_name():
    found = links(row("1", "QUILL HARDWARE"), row("2", "QUILL  HARDWARE"))
    assert "Both are named" in str(found.look_alikes.row(0))


def test_very_many_names_are_linked_in_turns_as_they_are_at_once(monkeypatch):
    rows = synthetic_ledger(20_000, 3)
    odd_one = pl.col("id") % 7 == 0
    respelt = rows.with_columns(
        payee=pl.when(odd_one).then(pl.col("payee").str.replace("(....)(.)", "${1}")).otherwise("payee"),
        vendor=pl.when(odd_one & (pl.col("id") % 3 > 0)).then(pl.col("vendor") + "9").otherwise("vendor"),
    )
    at_once = link_suppliers(respelt, Options())
    turns = []
    monkeypatch.setattr(clusters, "AT_ONCE", 150)
    monkeypatch.setattr(blocking, "_AT_ONCE", 500)
    alike = Bills.alike
    monkeypatch.setattr(Bills, "alike", lambda *given: turns.append(1) or alike(*given))

    in_turns = link_suppliers(respelt, Options())

    assert len(turns) > 2 and at_once.look_alikes["linked"].sum() > 100
    assert in_turns.suppliers.equals(at_once.suppliers) and in_turns.look_alikes.equals(at_once.look_alikes)
