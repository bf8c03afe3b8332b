import csv
import io
from decimal import Decimal

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ledger.errors import ConflictError, InputError
from reviews.models import Recovery, Settlement
from reviews.services import decisions, hold_lists, letters, proposed_runs, recoveries, registers, runs
from reviews.services.retiring import NEVER_PAID, PAID
from tests.reviews.money.helpers import (
    AGAIN,
    FINCH,
    FRESH,
    HISTORY,
    RUN,
    RUN_HEADER,
    Api,
    actions,
    figures,
    pay,
    propose,
    record,
)
from tests.team import register_text


@pytest.fixture
def run(team):
    team.load(HISTORY)
    return propose(team)


def status(team, register):
    return proposed_runs.load(team.manager, register.pk).status


def hold_list(team, register):
    response = team.client(team.auditor).get(team.url("hold_list", register.pk))
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def test_a_run_is_decided_then_signed_off_and_only_then_gives_its_hold_list(team, run):
    assert status(team, run) == "to_review"
    with pytest.raises(ConflictError, match="still to decide"):
        proposed_runs.sign_off(team.manager, run.pk)

    pair = team.decide(*team.pairs())
    assert figures(team) == {"prevented": FINCH}
    assert not Recovery.objects.exists()
    with pytest.raises(ConflictError, match="must sign the run off first"):
        hold_lists.export(team.manager, run.pk)

    proposed_runs.sign_off(team.manager, run.pk)
    (held,) = hold_list(team, run)
    assert [held[name] for name in ("Row", "Payee", "Hold", "May be paid")] == [
        "2",
        "Finch Glass",
        "4075.63",
        "0.00",
    ]
    assert actions(team)[-2:] == ["proposed_run.signed_off", "export.hold_list"]

    pair = decisions.reopen(team.manager, pair.pk, pair.version)
    team.decide(pair, "rejected")
    assert status(team, run) == "changed"
    with pytest.raises(ConflictError):
        hold_lists.export(team.manager, run.pk)
    proposed_runs.sign_off(team.manager, run.pk)
    assert hold_list(team, run) == []


def test_possible_pairs_pass_only_if_the_manager_says_so_and_approvals_never(team, run):
    run.pairs.update(tier="possible")
    with pytest.raises(InputError, match="possible pairs are undecided"):
        proposed_runs.sign_off(team.manager, run.pk)
    assert proposed_runs.sign_off(team.manager, run.pk, release_possible=True).sign_off.undecided == 1

    team.organisation.approval_amount = 1
    team.decide(*team.pairs())
    with pytest.raises(ConflictError, match="decide or approve"):
        proposed_runs.sign_off(team.manager, run.pk, release_possible=True)


def test_only_the_excess_part_of_a_payment_is_held(team):
    team.load("7001,2025-03-04,Finch Glass,V40,8830918,2025-02-20,Fleet,4075.63")
    run = propose(team, "2025-04-08,Finch Glass,V40,8830918,2025-02-20,Fleet,4890.76")
    team.decide(*team.pairs(), owed=489076)
    proposed_runs.sign_off(team.manager, run.pk)

    assert [(row["Hold"], row["May be paid"]) for row in hold_list(team, run)] == [("4075.63", "815.13")]


def test_a_hold_that_was_kept_stays_prevented_and_no_row_matches_its_paid_self(team, run):
    team.decide(*team.pairs())
    pay(team, FRESH.replace("04-08", "04-10"))

    assert len(team.pairs()) == 1
    assert figures(team) == {"prevented": FINCH}
    assert status(team, run) == "paid"


def test_a_hold_that_was_paid_anyway_is_raised_and_is_to_be_recovered(team, run):
    team.decide(*team.pairs())
    paid = pay(team, AGAIN, FRESH)

    assert len(team.pairs()) == 1
    assert figures(team) == {"confirmed": FINCH, "outstanding": FINCH}
    assert "pair.paid_anyway" in actions(team)
    assert b"1 held payment paid anyway" in team.client(team.manager).get(team.url("dashboard")).content
    recovery = Recovery.objects.get()
    assert "(our payment 8001)" in letters.draft(team.reviewer, recovery.pk).text

    entry = record(team, recovery, "refund", 100)
    with pytest.raises(ConflictError, match="Reverse those entries first"):
        registers.withdraw(team.manager, paid.pk, "Wrong file")
    recoveries.reverse(team.manager, recovery.pk, entry.pk, "Wrong file")
    registers.withdraw(team.manager, paid.pk, "Wrong file")
    team.work()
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


def test_a_held_row_that_a_corrected_run_lists_again_is_held_there_too_and_counts_once(team, run):
    team.decide(*team.pairs())
    corrected = propose(
        team, f"{FRESH}\n{FRESH.replace('882140', '107').replace('1290.44', '55.10')}\n{AGAIN}"
    )
    proposed_runs.sign_off(team.manager, corrected.pk)

    assert [row["Row"] for row in hold_list(team, corrected)] == ["4"]
    assert figures(team) == {"prevented": FINCH}


def test_between_two_runs_the_later_one_holds(team):
    propose(team, FRESH)
    later = propose(team, FRESH.replace("04-08", "04-01"))

    assert [pair.excess.register for pair in team.pairs()] == [later]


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


def test_an_old_payment_that_is_exported_again_in_other_words_is_no_paid_self(team):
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
    registers.withdraw(team.manager, team.load(june).pk, "Wrong dates")
    assert status(team, run) == "ready"
    team.load(june)
    assert status(team, run) == "closed"
    assert figures(team) == {"prevented": FINCH}

    pay(team, AGAIN.replace("04-08", "07-02"), FRESH.replace("04-08", "07-02"))
    assert len(team.pairs()) == 1
    assert figures(team) == {"confirmed": FINCH, "outstanding": FINCH}


def test_a_scheduler_uploads_waits_and_learns_whether_any_pair_is_likely(team):
    team.load(HISTORY + "7120,2025-03-18,Wren Joinery,V33,5512,2025-02-25,Parks,880.00")
    api = Api(team, team.manager)
    file = SimpleUploadedFile("run.csv", register_text(RUN, RUN_HEADER).encode())
    run_id = api.client.post(f"{api.base}registers/", {"file": file, "kind": "proposed"}).json()["id"]
    path = f"proposed-runs/{run_id}/"

    def answer():
        return [api.get(path).json()[name] for name in ("status", "any_likely")]

    assert answer() == ["checking", None]
    team.work()
    assert answer() == ["to_review", True]
    (pair,) = api.get(f"pairs/?proposed_run={run_id}").json()["results"]
    assert api.get("pairs/?state=open").json()["results"][0]["id"] == pair["id"]
    assert [api.post(f"{path}sign-off/").status_code, api.get(f"{path}hold-list/").status_code] == [409, 409]

    api.post(f"pairs/{pair['id']}/decision/", verdict="confirmed", version=pair["version"])
    assert answer() == ["ready", True]
    assert api.post(f"{path}sign-off/", note="Go").json()["status"] == "signed_off"
    (hold,) = api.get(f"{path}hold-list/").json()
    assert (hold["row"], Decimal(hold["hold"]), hold["payment"]["reference"]) == (
        2,
        Decimal("4075.63"),
        "30918",
    )


def test_a_run_whose_check_failed_is_never_taken_for_clean(team):
    run = propose(team, FRESH)
    assert Api(team, team.auditor).get(f"proposed-runs/{run.pk}/").json()["any_likely"] is False

    runs.end_without_result(team.manager, run.runs.get(kind="detect"), "failed", "The disk is full.")
    answer = Api(team, team.admin).get(f"proposed-runs/{run.pk}/").json()
    assert (answer["status"], answer["any_likely"]) == ("check_failed", None)
    with pytest.raises(ConflictError):
        proposed_runs.sign_off(team.manager, run.pk)
