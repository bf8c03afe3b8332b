"""A survey that starts from an earlier one's marks knows just what a fresh survey would."""

from dataclasses import replace

import polars as pl
import pytest
from polars import col
from polars.testing import assert_frame_equal

from evals.corpus import hard_folder, monthly_registers
from ledger.matching.overlap import merge_registers
from ledger.reading import read_register
from reviews.detection import changes
from reviews.detection.bundles import Held, InMemory
from reviews.detection.results import NO_OPTIONS, Options
from reviews.detection.stages import Search
from reviews.detection.survey.focus import Focus
from reviews.detection.survey.pieces import piece_of
from reviews.detection.survey.staleness import Earlier
from tests.reviews.detection.ledgers import OTHER, ledger_of, paid

RUN = 99  # the register of a proposed run


@pytest.fixture(scope="module")
def ledger():
    return merge_registers([read_register(path).payments for path in monthly_registers(hard_folder())])[0]


@pytest.fixture(scope="module")
def whole(ledger):
    return searched([ledger])


def searched(tables, options=NO_OPTIONS, earlier=None, focus=None):
    search = Search([Held(piece_of(table)) for table in tables], InMemory(), 2, earlier)
    search.link(options)
    search.aim(options, focus)
    search.run()
    return search


def left_by(search, *registers, proposed=()):
    marks = search.earlier.marks if search.earlier else [*map(Held, changes.marks_to_keep(search))]
    return Earlier(Held(changes.to_keep(search, proposed)), marks, registers)


def known(search):
    lines = pl.concat(search.part(at).lines for at in range(search.buckets))
    marked = ["ref_users", "ref_is_code", "charge_rows", "shared", "slip_group", "amount_payments"]
    return lines.select("id", "lists_lines", *marked).sort("id"), search.survey.incidents


def assert_as_if_fresh(search, tables, options=NO_OPTIONS):
    for own, fresh in zip(known(search), known(searched(tables, options)), strict=True):
        assert_frame_equal(own, fresh)


def copies(ledger, register, every):
    """Rows that repeat references and amounts of the ledger, under other suppliers."""
    rows = ledger.gather_every(every)
    return rows.with_columns(
        col("vendor", "payee").reverse(),
        id=col("id") + register * 10**9,
        register=pl.lit(register, rows["register"].dtype),
        proposed=register == RUN,
    )


def test_months_that_come_one_by_one_are_marked_as_if_they_had_come_together(ledger):
    late = [5, 7]
    tables = [ledger.filter(~col("register").is_in(late))]
    search = searched(tables)
    for register in late:
        tables.append(ledger.filter(register=register))
        search = searched(tables, earlier=left_by(search, register))
    assert search.survey.incidents.height
    assert_as_if_fresh(search, tables)


def test_a_proposed_run_is_all_that_is_marked_again_and_leaves_no_trace(ledger, whole):
    run = copies(ledger, RUN, 400)
    with_run = searched([ledger, run], earlier=left_by(whole, RUN))
    marked, every = (sum(each["references"].height for each in one.marks) for one in (with_run, whole))
    assert 0 < marked < every / 4
    for kept in (with_run, searched([ledger, run])):
        assert_as_if_fresh(searched([ledger], earlier=left_by(kept, proposed=[RUN])), [ledger])


@pytest.mark.parametrize(
    ("other", "answer"),
    [
        (paid(9, amount="500", **OTHER), "same_supplier"),
        (paid(9, "A771", "500", payee="Finch Glass Joinery", vendor="V88"), "separate_suppliers"),
    ],
)
def test_an_answer_about_two_suppliers_is_followed_into_the_marks(other, answer):
    tables, options = (
        [ledger_of(paid(0, amount="500"), other)],
        Options(**{answer: frozenset({("#V40", "#V88")})}),
    )
    before = searched(tables)
    search = searched(tables, options, left_by(before))
    assert known(before)[0]["shared"].all() and not known(search)[0]["shared"].any()
    assert_as_if_fresh(search, tables, options)


def test_a_register_of_lines_stays_one_when_some_of_its_references_are_marked_again():
    lines = [paid(0, reference, amount) for reference in ("48213", "50117") for amount in ("10.01", "20.02")]
    ledger = ledger_of(*lines, paid(30, register=1))
    tables = ledger.partition_by("register")
    assert searched(tables, earlier=left_by(searched(tables[:1]), 1)).summary["levels"] == [(0, True)]


def test_a_row_whose_outside_facts_changed_is_judged_though_its_marks_still_hold(ledger, whole):
    pairs = whole.finish().pairs
    focus = replace(Focus(ledger.select("id").clear()), changed=pairs.head(1).select(id="b"))
    found = searched([ledger], earlier=left_by(whole), focus=focus).finish().pairs
    assert pairs.select("a", "b", "score").row(0) in found.select("a", "b", "score").rows()
