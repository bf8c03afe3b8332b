"""In a large ledger only what has changed is judged again, with the pairs that a whole search gives."""

from datetime import timedelta

import polars as pl
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from evals.corpus import hard_folder, monthly_registers
from ledger.models import Vendor
from reviews.detection import detect
from reviews.detection.suppliers import relinking
from reviews.models import Pair, SearchFile, SelfCorrection
from reviews.models.findings import current_run
from reviews.services.jobs import runs
from reviews.services.payments import stored_ledger
from reviews.services.search import lots, scopes
from reviews.services.suppliers import judgements
from tests.reviews.bank_helpers import ALL_CLEARED, FINCH_RETURNED, bring
from tests.team import THREE_PAIRS

JUDGED = ("a", "b", "reason", "tier", "score", "why")
FULL = "8101,2025-04-01,Heron Paving,V81,HP-77310,2025-03-20,Works,1530.40"
PART = "8102,2025-04-08,Heron Paving,V81,HP-77310,2025-03-20,Works,1000.15"
REST = "8103,2025-05-06,Heron Paving,V81,HP-77310,2025-03-20,Works,530.25"
AGAIN = "8104,2025-04-15,Heron Paving,V81,HP-77310,2025-03-20,Works,1530.40"
CREDIT = "8105,2025-05-06,Heron Paving,V81,HP-77310,2025-03-20,Works,-1530.40"
OTHER_NAME = "8106,2025-04-22,Tern Surfaces,V82,HP-77310A,2025-02-01,Works,1530.40"


@pytest.fixture(autouse=True)
def _every_ledger_is_large(settings):
    settings.SHARD_ROWS = 9


def scope(team):
    return current_run(team.organisation).result["scope"]


def open_pairs(team):
    return set(Pair.objects.of(team.organisation).undecided().values_list(*JUDGED))


def as_a_whole_search(team):
    options = stored_ledger.detection_options(team.organisation)
    return detect(stored_ledger.live_ledger(team.organisation), options).pairs


def assert_agrees(team):
    assert scope(team) == "changes"
    assert open_pairs(team) == set(as_a_whole_search(team).select(JUDGED).rows())


def test_every_pair_of_a_new_month_is_that_of_a_whole_search(team, settings):
    settings.SHARD_ROWS = 2_000
    history = list(monthly_registers(hard_folder()))
    late = [history.pop(7), history.pop(5)]
    for path in history:
        team.upload(path.read_text(encoding="utf-8"), accept=True)
    team.work()
    for path in late:
        register = team.upload(path.read_text(encoding="utf-8"), accept=True).register
        team.work()
        first, last = register.id_range
        stored, whole = (
            {pair for pair in pairs if any(first <= id <= last for id in pair[:2])}
            for pairs in (open_pairs(team), as_a_whole_search(team).select(JUDGED).rows())
        )
        assert scope(team) == "changes"
        assert stored == whole
        assert stored


def test_a_new_spelling_is_linked_without_linking_the_other_suppliers_again(team, monkeypatch):
    team.load(f"{THREE_PAIRS}\n{FULL}")
    linked, real = [], relinking.link_parties
    monkeypatch.setattr(
        relinking,
        "link_parties",
        lambda parties, *rest: linked.extend(parties["vendor"]) or real(parties, *rest),
    )
    team.load(AGAIN.replace("Heron Paving,V81", "Heron Paving Ltd,V83"))
    assert sorted(linked) == ["V81", "V83"]
    assert Vendor.objects.get(code="V83").supplier == "#V81"
    assert_agrees(team)


def test_pairs_that_are_staged_in_several_lots_are_published_as_one(team, monkeypatch):
    def stored():
        return list(Pair.objects.order_by("pk").values(*JUDGED, "state", "claim", "exposure", "paid_on"))

    monkeypatch.setattr(lots, "LOT_SIZES", (1, 1))
    team.load(f"{THREE_PAIRS}\n{FULL}\n{AGAIN}")
    assert current_run(team.organisation).result["new"] == 4
    found, (reworded, refreshed, revived, _) = stored(), Pair.objects.values_list("pk", flat=True)
    Pair.objects.filter(pk=reworded).update(why="As an earlier release put it.")
    Pair.objects.filter(pk=refreshed).update(tier="possible", claim=1, exposure=0, paid_on=None)
    Pair.objects.filter(pk=revived).update(state="retired", exposure=0)
    runs.request_detection(team.manager)
    team.work()
    assert stored() == found


def test_a_lot_holds_a_whole_group_and_every_reading_of_two_payments(monkeypatch):
    monkeypatch.setattr(lots, "LOT_SIZES", (1, 1))
    found = pl.DataFrame(
        [(1, 2, 900, 1), (3, 4, 500, 3), (2, 1, 100, 2), (3, 5, 200, 3), (6, 7, 500, 6)],
        schema=["a", "b", "a_amount", "group"],
        orient="row",
    )
    assert [lot["b"].to_list() for lot in lots.in_lots(found, 5)] == [[2, 1], [4, 5], [7]]


def test_new_words_never_overwrite_a_pair_that_was_decided_meanwhile(team, monkeypatch):
    team.load(THREE_PAIRS)
    Pair.objects.update(why="What the reviewer read.")
    stage = lots.stage
    monkeypatch.setattr(lots, "stage", lambda *given: (team.decide(team.pairs()[0]), stage(*given)))
    runs.request_detection(team.manager)
    team.work()
    assert [pair.state for pair in team.pairs(why="What the reviewer read.")] == ["confirmed"]


def test_a_last_part_also_raises_the_earlier_part(team):
    team.load(f"{THREE_PAIRS}\n{FULL}\n{PART}")
    team.load(REST)
    assert len(team.pairs(reason="amount_split", state="open")) == 2
    assert_agrees(team)


def test_a_credit_retires_an_old_pair_and_the_rest_are_not_written(team):
    team.load(f"{THREE_PAIRS}\n{FULL}\n{AGAIN}")
    Pair.objects.exclude(payee="Heron Paving").update(why="Not judged again.")
    team.load(CREDIT)
    assert [pair.state for pair in team.pairs(payee="Heron Paving")] == ["retired"]
    assert {pair.why for pair in team.pairs(state="open")} == {"Not judged again."}
    team.load("8201,2025-05-13,Avocet Signs,V90,AS-1182,2025-05-01,Works,75.10")
    assert SelfCorrection.objects.filter(run=current_run(team.organisation)).count() == 1


def test_an_answer_about_two_suppliers_reaches_their_old_payments(team):
    team.load(f"{THREE_PAIRS}\n{FULL}\n{OTHER_NAME}")
    before = open_pairs(team)
    judgements.judge(team.manager, tuple(Vendor.objects.get(code=code).pk for code in ("V81", "V82")), True)
    team.work()
    assert open_pairs(team) > before
    assert_agrees(team)


def test_a_statement_reaches_the_pairs_that_it_speaks_of(team):
    team.load(THREE_PAIRS)
    bring(team, *ALL_CLEARED, FINCH_RETURNED)
    assert scope(team) == "changes"
    assert [pair.state for pair in team.pairs(payee="Finch Glass")] == ["retired"]


def test_a_proposed_payment_gives_way_to_its_paid_self(team):
    team.load(f"{THREE_PAIRS}\n{FULL}")
    team.load(",," + AGAIN.split(",", 2)[2], kind="proposed")
    assert len(team.pairs(unpaid=True, state="open")) == 1
    team.load(AGAIN.replace("2025-04-15", str(team.organisation.runs.first().created_at.date())))
    assert not team.pairs(unpaid=True, state="open")
    assert_agrees(team)


def test_overlapping_registers_give_each_payment_once(team):
    team.load(f"{THREE_PAIRS}\n{FULL}")
    team.load(f"{FULL}\n{AGAIN}")
    assert (
        current_run(team.organisation).result["payments"]
        == stored_ledger.live_ledger(team.organisation).height
    )
    assert_agrees(team)


def test_a_whole_search_follows_once_when_it_is_due(team, monkeypatch):
    team.load(THREE_PAIRS)
    monkeypatch.setattr(scopes, "WHOLE_SEARCH_AFTER", timedelta(0))
    team.load(FULL)
    before = team.organisation.runs.count()
    for _ in range(2):
        scopes.search_whole_when_due()
        team.work()
    assert (scope(team), team.organisation.runs.count()) == ("whole", before + 1)


@pytest.mark.parametrize("content", [None, b"half a file"])
def test_lost_or_damaged_pieces_are_made_again(team, content):
    team.load(f"{THREE_PAIRS}\n{FULL}")
    for path in SearchFile.objects.values_list("path", flat=True):
        default_storage.delete(path)
        if content:
            default_storage.save(path, ContentFile(content))
    team.load(AGAIN)
    assert open_pairs(team) == set(as_a_whole_search(team).select(JUDGED).rows())


def test_a_whole_search_packs_small_pieces(team, settings):
    settings.SHARD_ROWS = 60
    team.load(THREE_PAIRS)
    for number in range(9):
        team.load(f"83{number},2025-05-13,Avocet Signs,V90,AS-{number * 37},2025-05-01,Works,7{number}.10")
    assert SearchFile.objects.filter(folder="pieces").count() == 10
    runs.request_detection(team.manager)
    team.work()
    assert SearchFile.objects.filter(folder="pieces").count() == 1
    assert (
        current_run(team.organisation).result["payments"]
        == stored_ledger.live_ledger(team.organisation).height
    )
