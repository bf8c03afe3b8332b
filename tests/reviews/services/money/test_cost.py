"""Counting costs what has changed. Work is counted in queries and rows here, never in time."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from reviews.models import Pair, Recovery
from reviews.models.pairs import HANGS_ON_CREDITS, SEVERAL_LINES
from reviews.services import audit
from reviews.services.jobs import runs
from reviews.services.money import exposure, reach
from reviews.services.money.recount import miscounted
from reviews.services.pairs import decisions
from reviews.services.payments import stored_ledger
from reviews.services.proposals import settling
from reviews.services.registers import importing, intake
from reviews.services.search import lots, recounting
from tests.team import THREE_PAIRS, register_text

CONFIRMED = decisions.Verdict("confirmed")
FINCH, ALDER, QUILL = 407_563, 184_317, 66_018
FINCH_CREDIT = "7500,2025-04-08,Finch Glass,V40,CN-30918,2025-04-01,Fleet,-75.63"


def paid_twice(count):
    return "\n".join(
        f"{first + n},2025-03-{day},Finch Glass,V40,{30918 + 7919 * n},2025-02-20,Fleet,{1000 + 37 * n}.63"
        for first, day in ((7000, "04"), (8000, "18"))
        for n in range(count)
    )


def confirm(team, pairs):
    return decisions.decide_many(team.reviewer, {pair.pk: pair.version for pair in pairs}, CONFIRMED)


def figures(team):
    return {name: amount for name, amount in exposure.totals(team.organisation)["USD"].items() if amount}


def test_thirty_verdicts_take_the_queries_of_one_and_each_has_its_event_and_recovery(team):
    team.load(paid_twice(31))
    first, *rest = team.pairs()
    with CaptureQueriesContext(connection) as one:
        confirm(team, [first])
    with CaptureQueriesContext(connection) as many:
        done, refused = confirm(team, rest)

    assert (len(done), refused, len(many)) == (30, {}, len(one))
    pairs = team.pairs(state="confirmed")
    assert dict(Recovery.objects.values_list("pair", "due")) == {pair.pk: pair.b_amount for pair in pairs}
    assert all(pair.claims[0]["recovery"] == Recovery.objects.get(pair=pair).pk for pair in pairs)
    assert all((pair.decision.pair_id, pair.decision.at) == (pair.pk, pair.decided_at) for pair in pairs)
    events = audit.events_of(team.organisation).filter(action="pair.confirmed")
    assert sorted(event.subject for event in events) == sorted(f"pair:{pair.pk}" for pair in pairs)


def test_debts_that_credits_quote_look_for_their_rivals_in_one_query(team):
    credits = (
        f"9{n},2025-04-08,Finch Glass,V40,CN-{30918 + 7919 * n},2025-04-01,Fleet,-5.0{n}" for n in range(4)
    )
    team.load("\n".join([paid_twice(4), *credits]))
    assert sorted(pair.credited for pair in team.pairs()) == [500, 501, 502, 503]
    with CaptureQueriesContext(connection) as queries:
        assert miscounted(team.organisation, [pair.a_id for pair in team.pairs()])[0] == []
    assert sum('"folded_reference" IN' in query["sql"] for query in queries) == 1


def test_a_register_reaches_only_the_debt_that_its_credit_quotes(team):
    team.load(THREE_PAIRS)
    confirm(team, team.pairs())
    april = team.load(f"{FINCH_CREDIT}\n7501,2025-04-08,Alder Paper Ltd,V12,0671003,2025-04-01,Parks,12.00")

    ids, suppliers = reach.of_changes(team.organisation, [], [april.pk], [])
    assert (ids, suppliers) == ([team.pairs(b_amount=FINCH)[0].a_id], {"#V40"})


def test_a_large_organisation_is_counted_in_a_run_after_its_search(team, monkeypatch):
    monkeypatch.setattr(recounting, "PAIRS_AT_ONCE", 2)
    monkeypatch.setattr(recounting, "DEBTS_PER_TURN", 1)
    team.load(THREE_PAIRS)
    confirm(team, team.pairs(b_amount=FINCH))
    team.load(f"{FINCH_CREDIT}\n7502,2025-04-08,Finch Glass,V40,30918,2025-02-20,Fleet,4075.63")

    assert [run.state for run in team.organisation.runs.filter(kind="recount")] == ["done", "done"]
    suspected = FINCH - 7563 + ALDER + QUILL  # the credit comes off the copy that is not confirmed yet
    assert figures(team) == {"suspected": suspected, "confirmed": FINCH, "outstanding": FINCH}
    assert Recovery.objects.get().suggestions.count() == 1


def test_a_run_takes_the_lock_only_for_the_debts_that_are_miscounted(team, monkeypatch):
    team.load(THREE_PAIRS)
    confirm(team, team.pairs(b_amount__in=[FINCH, ALDER]))
    before, ids = figures(team), [pair.a_id for pair in team.pairs()]
    assert miscounted(team.organisation, ids) == ([], {"#V12", "#V40"})

    Recovery.objects.filter(due=FINCH).update(due=1)
    Pair.objects.filter(b_amount=QUILL).update(exposure=0)
    wrong = {pair.a_id for pair in team.pairs(b_amount__in=[FINCH, QUILL])}
    assert {debt[0] for debt in miscounted(team.organisation, ids)[0]} == wrong
    assert figures(team) != before
    runs.request(team.manager, "recount")
    team.work()
    assert figures(team) == before


def test_a_large_withdrawal_is_counted_by_a_run(team, monkeypatch):
    monkeypatch.setattr(settling, "PAYMENTS_AT_ONCE", 5)
    monkeypatch.setattr(recounting, "DEBTS_PER_TURN", 2)
    register = team.load(THREE_PAIRS)
    confirm(team, team.pairs(reason__in=["same_key", "reference_variant", "payee_variant"]))
    intake.withdraw(team.manager, register.pk, "The wrong company's")
    assert figures(team)["confirmed"] == FINCH + ALDER + QUILL

    team.organisation.runs.filter(kind="detect", state="queued").delete()
    team.work()
    run = team.organisation.runs.get(kind="recount")
    assert (run.state, run.register, figures(team)) == ("done", register, {})


def test_a_later_month_is_imported_without_reading_an_earlier_one(team, monkeypatch):
    team.load(THREE_PAIRS)
    read, real = [], stored_ledger._snapshot
    monkeypatch.setattr(stored_ledger, "_snapshot", lambda *given: read.append(given[0]) or real(*given))
    monkeypatch.setattr(importing.runs, "queue_search_of_changes", lambda actor: None)
    april = team.upload(
        register_text("7501,2025-04-08,Finch Glass,V40,31077,2025-04-01,Fleet,12.00")
    ).register
    team.work()

    april.refresh_from_db()
    assert (april.state, set(read) - {april}) == ("imported", set())


@pytest.mark.parametrize(
    ("condition", "index"),
    [(SEVERAL_LINES, "pair_of_several_lines"), (HANGS_ON_CREDITS, "pair_hangs_on_credits")],
)
def test_sqlite_finds_a_suppliers_unusual_pairs_by_their_index(db, condition, index):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL reads a small table whole")
    assert index in Pair.objects.filter(condition, supplier__in=["#V40"]).explain()


def test_a_verdict_during_a_search_does_not_ask_for_another_search(team, monkeypatch):
    team.load(THREE_PAIRS)
    first, real = team.pairs()[:1], lots.sides_by_id
    monkeypatch.setattr(lots, "sides_by_id", lambda ids: confirm(team, first) and real(ids))
    runs.request_detection(team.manager)
    team.work()

    assert (len(team.pairs(state="confirmed")), team.organisation.runs.filter(kind="detect").count()) == (
        1,
        2,
    )
