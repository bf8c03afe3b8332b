import pytest

from reviews.models import Recovery, Settlement
from reviews.services.proposals import proposed_runs, settling
from reviews.services.proposals.paid_rows import Proposals
from reviews.services.recoveries import entries, letters
from reviews.services.registers import intake
from reviews.services.search.retiring import NEVER_PAID, PAID
from tests.reviews.money_helpers import (
    AGAIN,
    FINCH,
    FRESH,
    HISTORY,
    RUN,
    RUN_HEADER,
    actions,
    figures,
    pay,
    propose,
    record,
    status,
)
from tests.team import register_text


def test_a_hold_that_was_kept_stays_prevented_and_no_row_matches_its_paid_counterpart(team, run):
    team.decide(*team.pairs())
    pay(team, FRESH.replace("04-08", "04-10"))

    assert len(team.pairs()) == 1
    assert figures(team) == {"prevented": FINCH}
    assert status(team, run) == "paid"


@pytest.mark.parametrize("decided_meanwhile", [False, True])
def test_paid_rows_are_matched_under_the_lock_only_after_a_new_verdict(
    team, run, monkeypatch, decided_meanwhile
):
    newly_paid, beforehand, calls = Proposals.newly_paid, settling.match_beforehand, []

    def matching(register):
        matched = beforehand(register)
        monkeypatch.setattr(Proposals, "newly_paid", lambda self: calls.append(1) or newly_paid(self))
        if decided_meanwhile:
            team.decide(*team.pairs())
        return matched

    if not decided_meanwhile:
        team.decide(*team.pairs())
    monkeypatch.setattr(settling, "match_beforehand", matching)
    pay(team, AGAIN, FRESH)

    assert len(calls) == decided_meanwhile
    assert figures(team) == {"confirmed": FINCH, "outstanding": FINCH}


def test_a_hold_that_was_paid_anyway_is_raised_and_is_to_be_recovered(team, run):
    team.decide(*team.pairs())
    paid = pay(team, AGAIN, FRESH)

    assert len(team.pairs()) == 1
    assert figures(team) == {"confirmed": FINCH, "outstanding": FINCH}
    assert "pair.paid_anyway" in actions(team)
    assert b"1 held payment paid anyway" in team.client(team.manager).get(team.url("organisation")).content
    recovery = Recovery.objects.get()
    assert "(our payment 8001)" in letters.draft(team.reviewer, recovery.pk).text

    entry = record(team, recovery, "refund", 100)
    intake.withdraw(team.manager, paid.pk, "Wrong file")
    assert figures(team) == {"prevented": FINCH, "recovered": 100}
    assert "recovery.over_recorded" in actions(team)
    entries.reverse(team.manager, recovery.pk, entry.pk, "Wrong file")
    assert figures(team) == {"prevented": FINCH}
    assert not Settlement.objects.exists()


def test_a_rejected_pair_is_not_asked_again_once_it_is_paid(team, run):
    team.decide(*team.pairs(), "rejected")
    pay(team, AGAIN, FRESH)

    assert [pair.state for pair in team.pairs()] == ["rejected"]


def test_an_undecided_pair_gives_way_to_one_on_the_paid_payment(team, run):
    pay(team, AGAIN, FRESH)

    assert [pair.state_note for pair in team.pairs(state="retired")] == [PAID]
    assert [(pair.excess.document, pair.unpaid) for pair in team.pairs(state="open")] == [("8001", False)]
    assert figures(team) == {"suspected": FINCH}


def test_a_row_that_was_proposed_once_and_paid_twice_is_a_duplicate(team):
    propose(team, FRESH)
    pay(team, FRESH, FRESH.replace("04-08", "04-15"))

    assert [(pair.a.document, pair.b.document) for pair in team.pairs()] == [("8001", "8002")]


@pytest.mark.parametrize(("copies_paid", "figure"), [(1, "prevented"), (2, "confirmed")])
def test_of_two_equal_rows_in_a_run_one_may_be_paid(team, copies_paid, figure):
    propose(team, f"{AGAIN}\n{AGAIN}")
    team.decide(*team.pairs())
    pay(team, *[AGAIN] * copies_paid)

    assert figures(team)[figure] == FINCH
    assert len(team.pairs()) == 1


def test_holding_the_other_of_two_copies_is_still_prevention(team):
    rekeyed = AGAIN.replace("30918", "30918A")
    propose(team, f"{AGAIN}\n{rekeyed}")
    pair = team.decide(*team.pairs())
    pay(team, rekeyed if pair.excess.reference == "30918A" else AGAIN)

    assert figures(team) == {"prevented": FINCH}


def test_a_run_that_is_proposed_again_after_it_was_paid_is_flagged(team, run):
    team.decide(*team.pairs())
    assert team.upload(register_text(RUN, RUN_HEADER), kind="proposed").repeat
    pay(team, AGAIN, FRESH)
    again = propose(team)

    assert (again.pk != run.pk, again.overlap_count) == (True, 0)
    flagged = proposed_runs.load(team.manager, again.pk).blocking
    assert sorted(pair.payee for pair in flagged) == ["Finch Glass", "Heron Fuel"]
    assert not Settlement.objects.filter(proposed__register=again).exists()


@pytest.mark.parametrize("dated", [True, False])
def test_history_that_is_loaded_after_a_run_is_not_taken_for_its_payment(team, dated):
    rows = RUN if dated else RUN.replace("2025-04-08,", "")
    propose(team, rows, RUN_HEADER if dated else RUN_HEADER.removeprefix("Payment date,"))
    team.load(HISTORY)

    assert [(pair.payee, pair.unpaid) for pair in team.pairs()] == [("Finch Glass", True)]


def test_a_run_with_no_dates_is_recognised_in_another_layout(team):
    team.load(HISTORY)
    run = propose(team, "HERON FUEL,882140,1290.44\nIbis Signs,4410,75.20", "Supplier,Invoice,Amount")
    pay(team, FRESH)

    assert team.pairs() == []
    assert proposed_runs.load(team.manager, run.pk).paid_count == 1


def test_an_old_payment_that_is_exported_again_in_other_words_is_no_paid_counterpart(team):
    team.load("7001,2025-04-07,Finch Glass,V40,30918,2025-02-20,Fleet,4075.63")
    propose(team)
    team.decide(*team.pairs())
    team.load("7001,2025-04-07,Finch Glass Ltd,V40,30918,2025-02-20,Fleet,4075.63")

    assert not Settlement.objects.exists()
    assert figures(team) == {"prevented": FINCH}


def test_closing_a_run_retires_the_pairs_of_rows_that_were_never_paid(team, run):
    proposed_runs.close(team.manager, run.pk)
    team.work()

    assert [pair.state_note for pair in team.pairs()] == [NEVER_PAID]
    assert status(team, run) == "closed"


def test_a_run_lapses_as_the_ledger_moves_on_but_its_holds_are_still_watched(team, run):
    team.decide(*team.pairs())
    june = "9001,2025-06-30,Wren Joinery,V33,5601,2025-06-20,Parks,91.00"
    intake.withdraw(team.manager, team.load(june).pk, "Wrong dates")
    team.work()
    assert status(team, run) == "ready"
    team.load(june)
    assert status(team, run) == "closed"
    assert figures(team) == {"prevented": FINCH}

    pay(team, AGAIN.replace("04-08", "07-02"), FRESH.replace("04-08", "07-02"))
    assert len(team.pairs()) == 1
    assert figures(team) == {"confirmed": FINCH, "outstanding": FINCH}
