"""Linking only what a change reaches gives the answer of linking everything."""

from dataclasses import replace

import polars as pl
import pytest

from evals.benchmark.synthetic import synthetic_ledger
from reviews.detection.bundles import Held
from reviews.detection.results import Options
from reviews.detection.suppliers import relinking
from reviews.detection.survey.parties import link, links_to_keep
from reviews.detection.survey.pieces import piece_of
from tests.reviews.detection.suppliers.ledgers import ledger

OTHERS = ["Avocet Signs", "Curlew Catering", "Dunlin Freight"]


def linked(payments, options=None, kept=None):
    payments = payments.with_columns(register=0, proposed=False)
    return link(
        [Held(piece_of(payments))], options or Options(), kept=kept and Held(links_to_keep(Held(kept)))
    )


def answer(links):
    return [set(links[name].rows()) for name in ("parties", "suppliers", "look_alikes")]


@pytest.fixture
def relinked(monkeypatch):
    """The payees that are linked again, for each call."""
    calls, link_parties = [], relinking.link_parties
    monkeypatch.setattr(
        relinking,
        "link_parties",
        lambda parties, *rest: calls.append(set(parties["payee"])) or link_parties(parties, *rest),
    )
    return calls


def row(vendor, payee, **fields):
    return {"vendor": vendor, "payee": payee, **fields}


def billed(vendor, payee):
    return row(vendor, payee, amount=48_213, reference="7731")


CHANGES = {
    "a slip": (["Wheatear Plumbing Ltd"], ["Whaetear Plumbing"]),
    "a slip in a short name": (["Quillon"], ["Qullon"]),
    "a cut name": (["Nightjar Engineering Supplies"], ["Nightjar Engineering Suppl"]),
    "initials": (["Lake Osprey Fire Department"], ["Lake Osprey Fire Dept"]),
    "a rival reading": (["Merlin Oak Roofing", "Merlin O Roofing"], ["Merlin Olive Roofing"]),
    "a shared tax id": ([row("A", "Pipit", tax_id="941234567")], [row("B", "Rook", tax_id="941234567")]),
    "one more payment": (
        [billed("A", "Siskin Glazing"), row("B", "Siskin Glazing Joinery")],
        [billed("B", "Siskin Glazing Joinery")],
    ),
    "a record that turns out pooled": (
        [row("A", "Stonechat Garage"), row("B", "Stonechat Garage")],
        [row("A", name) for name in ("Teal Bakery", "Wren Florist", "Ibis Locks", "Kite Taxis")],
    ),
    "a fifth withheld name": ([row(f"P{n}", "REDACTED") for n in range(4)], [row("P5", "REDACTED")]),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_and_its_undoing_reach_just_those_that_they_bear_on(change, relinked):
    old, new = CHANGES[change]
    before, after = ledger(*OTHERS, *old), ledger(*OTHERS, *old, *new)
    first, second = linked(before), linked(after)
    assert answer(first)[1:] != answer(second)[1:]
    assert answer(linked(after, kept=first)) == answer(second)
    assert answer(linked(before, kept=second)) == answer(first)
    assert len(relinked) == 2 and not set(OTHERS) & set.union(*relinked)


def test_a_third_supplier_that_is_not_linked_again_still_shows_an_amount_to_be_common():
    old = [billed("A", "Siskin Glazing"), row("B", "Siskin Glazing Joinery")]
    old += [billed("C", "Twite Haulage"), row("D", "Twite Haulage Storage")]
    after = ledger(*old, billed("B", "Siskin Glazing Joinery"))
    found = linked(after, kept=linked(ledger(*old)))
    assert answer(found) == answer(linked(after))
    assert found["look_alikes"]["linked"].to_list() == [False, False]


@pytest.mark.parametrize(
    "told",
    [
        {"same_supplier": frozenset({("#V0", "#V1")})},
        {"separate_suppliers": frozenset({("#V3", "#V4")})},
        {"vendors": pl.DataFrame({"vendor": ["V0", "V2"], "tax_id": "941234567"})},
    ],
)
def test_what_people_say_and_unsay_is_followed(told):
    payments, options = ledger(*OTHERS, "Finch Glass", "Finch Glass Ltd"), replace(Options(), **told)
    plain, expected = linked(payments), linked(payments, options)
    assert answer(plain) != answer(expected)
    assert answer(linked(payments, options, plain)) == answer(expected)
    assert answer(linked(payments, kept=expected)) == answer(plain)


def test_a_name_that_is_compared_and_found_unlike_is_not_linked_again(relinked):
    after = ledger(*OTHERS, "Finch Glass North", "Finch Glass", "Finch Glass Ltd")
    assert answer(linked(after, kept=linked(after.head(-1)))) == answer(linked(after))
    assert relinked == [{"Finch Glass", "Finch Glass Ltd"}]


@pytest.mark.parametrize("limit", ["_LONGEST_CHAIN", "_MOST_REACHED"])
def test_a_change_that_reaches_too_far_is_linked_whole(monkeypatch, relinked, limit):
    monkeypatch.setattr(relinking, limit, 1)
    after = ledger(*OTHERS, "Finch Glass", "Finch Glass Ltd")
    assert answer(linked(after, kept=linked(after.head(4)))) == answer(linked(after))
    assert not relinked


def test_month_after_month_of_respelt_names_keeps_to_the_links_of_the_whole(relinked):
    odd_one = pl.col("id") % 7 == 0
    rows = synthetic_ledger(6_000, 3).with_columns(
        payee=pl.when(odd_one).then(pl.col("payee").str.replace("(....)(.)", "${1}")).otherwise("payee"),
        vendor=pl.when(odd_one & (pl.col("id") % 3 > 0)).then(pl.col("vendor") + "9").otherwise("vendor"),
    )
    kept = linked(rows.head(5_400))
    for count in (5_600, 5_800, 6_000):
        kept = linked(rows.head(count), kept=kept)
    whole = linked(rows)
    assert answer(kept)[:2] == answer(whole)[:2] and whole["look_alikes"]["linked"].sum() > 100
    assert max(map(len, relinked)) < rows["payee"].n_unique() / 2
