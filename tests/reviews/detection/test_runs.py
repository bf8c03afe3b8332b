"""However a ledger is ordered, cut up or approached, the answer is the same."""

import io
import zipfile

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from evals.corpus import hard_folder, monthly_registers
from ledger.errors import InputError
from ledger.frame import LEDGER_SCHEMA, VOID
from ledger.matching.overlap import merge_registers
from ledger.reading import read_register
from reviews.detection import (
    Findings,
    Part,
    Survey,
    combine,
    detect,
    detect_part,
    detect_touching,
    recheck,
    split,
)
from reviews.detection.output.outcomes import LISTED_PER_VETO
from reviews.detection.results import NO_OPTIONS, PAIR_SCHEMA, SELF_CORRECTED_SCHEMA, SET_ASIDE_SCHEMA
from tests.reviews.detection.ledgers import OTHER, OWN, detected, ledger_of, listed, paid

MANY = 20_000


@pytest.fixture(scope="module")
def ledger():
    return merge_registers([read_register(path).payments for path in monthly_registers(hard_folder())])[0]


@pytest.fixture(scope="module")
def full(ledger):
    return detect(ledger)


def assert_same(one, other):
    for name in ("pairs", "set_aside", "self_corrected"):
        assert_frame_equal(getattr(one, name), getattr(other, name))
    assert (one.set_aside_counts, one.notes) == (other.set_aside_counts, other.notes)


def touching(pairs, ids):
    return pairs.filter(pl.col("a_lines").list.concat("b_lines").list.set_intersection(ids).list.len() > 0)


def test_the_order_of_the_rows_changes_nothing(ledger, full):
    assert_same(detect(ledger.sample(fraction=1, shuffle=True, seed=1)), full)


def test_numbering_the_rows_the_other_way_gives_the_same_pairs(ledger, full):
    columns = ["reason", "tier", "score", "exposure", "why"]

    backwards = detect(ledger.with_columns(id=-pl.col("id")))

    assert_frame_equal(backwards.pairs.select(columns), full.pairs.select(columns), check_row_order=False)


def test_parts_judged_apart_and_sent_as_bytes_give_the_full_answer(ledger, full):
    survey, parts = split(ledger, NO_OPTIONS, 5)

    sent = [detect_part(Part.from_bytes(part.to_bytes())).to_bytes() for part in parts]

    assert_same(combine(Survey.from_bytes(survey.to_bytes()), map(Findings.from_bytes, reversed(sent))), full)


@pytest.mark.parametrize("register", [3, 7, 9])
def test_an_incremental_run_gives_the_full_runs_pairs_for_its_rows(ledger, full, register):
    ids = ledger.filter(register=register)["id"].to_list()

    pairs = detect_touching(ledger, ids).pairs

    assert pairs.height
    assert_frame_equal(pairs, touching(full.pairs, ids))


def test_the_recheck_upholds_the_engines_own_pairs(ledger, full):
    assert_frame_equal(recheck(ledger, full.pairs).pairs.select(*PAIR_SCHEMA), full.pairs)


def test_a_proposed_payment_counts_as_paid_last():
    found = detect_touching(ledger_of(paid(None, document=None, proposed=True), paid(0)), [1])

    assert found.pairs.select("a", "b", "tier", "excess").rows() == [(2, 1, "likely", 1)]
    assert found.pairs["why"].item().endswith("paid on 4 Mar 2025 and now proposed again.")


@pytest.mark.parametrize(("day", "first_is_proposed"), [(0, False), (10, False), (0, True)])
def test_a_document_that_is_proposed_again_is_a_likely_pair(day, first_is_proposed):
    first = paid(0, dated=-9, document="7001", proposed=first_is_proposed)
    again = paid(day, dated=-9, document="7001", proposed=True, register=1)

    assert listed(detect_touching(ledger_of(first, again), [2]), "likely") == [(1, 2, "same_key")]


def test_an_empty_ledger_has_no_pairs():
    empty = LEDGER_SCHEMA.to_frame()

    assert detect(empty).pairs.shape == detect_touching(empty, []).pairs.shape == (0, len(PAIR_SCHEMA))


def test_an_unknown_rule_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"no rule called “colour”.*same_key"):
        detected(paid(0), without=frozenset({"colour"}))


def repeated(**columns):
    ledger = ledger_of(paid(0)).select(pl.all().gather([0] * MANY))
    return ledger.with_columns(
        id=pl.int_range(MANY), document=pl.int_range(1, MANY + 1).cast(pl.String), **columns
    )


def test_thousands_of_equal_payments_are_compared_with_a_few_each_and_the_run_says_so():
    found = detect(repeated(reference=(pl.int_range(MANY) + 500_000).cast(pl.String)))

    assert found.pairs.filter(tier="likely").is_empty()
    assert 0 < sum(found.set_aside_counts.values()) < 4 * MANY
    assert found.set_aside.height <= LISTED_PER_VETO * len(found.set_aside_counts)
    assert found.notes[0].startswith(f"{MANY:,} payments have an amount")


def test_thousands_of_copies_are_one_pair_each():
    assert detect(repeated()).pairs["a"].to_list() == [0] * (MANY - 1)


def test_a_reference_that_thousands_of_suppliers_share_is_one_comparison_each():
    parties = {"vendor": pl.int_range(MANY).cast(pl.String), "payee": pl.lit(None, pl.String)}
    dates = {
        "invoice_date": "paid_on",
        "paid_on": pl.col("paid_on") + pl.duration(days=pl.int_range(MANY) // 300),
    }

    found = detect(repeated(**parties, **dates))

    assert (found.pairs.height, found.set_aside_counts) == (0, {"different_suppliers": MANY - 1})


payments = st.builds(
    lambda party, **fields: paid(**fields, **party),
    day=st.sampled_from([None, 0, 7, 30, 60]),
    reference=st.sampled_from([None, "N/A", "48213", "048213", "48231", "48213A", "STMT", "7", "請求"]),
    amount=st.sampled_from(["100.10", "200.20", "300.30", "120.12", "-100.10", "0", "9" * 15]),
    dated=st.sampled_from([None, -9, 21, -700_000]),
    document=st.sampled_from([OWN, OWN, None, "1"]),
    description=st.sampled_from([None, None, "Invoice 48213", "K7714, May", "K7290 deposit, June"]),
    cost_centre=st.sampled_from([None, "Fleet", "Parks"]),
    status=st.sampled_from([None, None, None, VOID]),
    proposed=st.sampled_from([False, False, False, True]),
    party=st.sampled_from(
        [{}, {}, OTHER, {"payee": None, "vendor": None}, {"currency": "EUR"}, {"register": 1}]
    ),
)


@settings(max_examples=15)
@given(st.lists(payments, min_size=6, max_size=25))
def test_any_ledger_gives_whole_results_that_never_expose_more_than_was_paid(rows):
    ledger = ledger_of(*rows)

    found = detect(ledger)

    schemas = [frame.schema for frame in (found.pairs, found.set_aside, found.self_corrected)]
    assert schemas == [PAIR_SCHEMA, SET_ASIDE_SCHEMA, SELF_CORRECTED_SCHEMA]
    assert not any(column.has_nulls() for frame in (found.pairs, found.set_aside) for column in frame)
    assert all(
        item["text"] and item["points"] is not None for items in found.pairs["evidence"] for item in items
    )
    assert (found.pairs["exposure"] >= 0).all()
    assert found.pairs["exposure"].sum() <= ledger.filter(pl.col("amount") > 0)["amount"].sum()
    survey, parts = split(ledger, NO_OPTIONS, 2)
    assert_same(combine(survey, map(detect_part, parts)), found)


def test_a_part_that_an_earlier_release_saved_as_arrow_is_judged_the_same():
    survey, (part,) = split(ledger_of(paid(0), paid(14)), NO_OPTIONS, 1)
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        for name in ("lines", "likeness", "incidents"):
            archive.writestr(f"{name}/0", getattr(part, name).write_ipc(None, compression="lz4").getvalue())
        archive.writestr("values.json", '{"without": []}')
    assert listed(combine(survey, [detect_part(Part.from_bytes(saved.getvalue()))]), "likely") == [
        (1, 2, "same_key")
    ]
