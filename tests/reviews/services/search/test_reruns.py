"""Decisions last: whatever arrives later, a decided pair is neither changed nor asked again."""

from reviews.models import Pair, SelfCorrection
from reviews.models.findings import current_run
from reviews.services import audit
from reviews.services.jobs import runs
from reviews.services.money import exposure
from reviews.services.pairs import decisions
from reviews.services.registers import intake
from reviews.services.search import finishing, lots
from tests.team import THREE_PAIRS

JANUARY = "6001,2025-01-07,Finch Glass,V40,30918,2025-01-02,Fleet,4075.63"
MARCH = "7001,2025-03-04,Finch Glass,V40,30918,2025-01-02,Fleet,4075.63"
APRIL = "7900,2025-04-22,Finch Glass,V40,30918,2025-01-02,Fleet,4075.63"
CREDIT = "8100,2025-05-06,Finch Glass,V40,CM30918,2025-01-02,Fleet,-4075.63"


def rerun(team):
    runs.request_detection(team.manager)
    team.work()


def figures(team):
    return exposure.totals(team.organisation)["USD"]


def documents(pair):
    return pair.a.document, pair.b.document


def confirm_during_the_next_run(team, monkeypatch):
    last_look = finishing.reasons_to_retire

    def decide_meanwhile(*arguments):
        retire = last_look(*arguments)
        monkeypatch.setattr(finishing, "reasons_to_retire", last_look)
        team.decide(team.pairs()[0])
        return retire

    monkeypatch.setattr(finishing, "reasons_to_retire", decide_meanwhile)


def test_a_run_stores_each_pair_best_first_with_its_exposure(team):
    team.load(THREE_PAIRS)
    assert [(pair.reason, pair.tier, pair.exposure) for pair in team.pairs()] == [
        ("same_key", "likely", 407563),
        ("reference_variant", "likely", 184317),
        ("payee_variant", "likely", 66018),
    ]


def test_a_rerun_changes_nothing(team):
    team.load(THREE_PAIRS)
    team.decide(team.pairs()[0])
    team.decide(team.pairs()[1], "rejected")
    before = list(Pair.objects.order_by("id").values())
    rerun(team)
    assert list(Pair.objects.order_by("id").values()) == before


def test_an_earlier_month_asks_only_about_the_new_copy(team):
    team.load(f"{MARCH}\n{APRIL}")
    team.decide(team.pairs()[0])
    team.load(JANUARY)

    assert [documents(pair) for pair in team.pairs(state="open")] == [("6001", "7001")]
    assert (figures(team)["suspected"], figures(team)["confirmed"]) == (407563, 407563)


def test_an_open_pair_gives_way_to_pairs_with_an_earlier_copy(team):
    team.load(f"{MARCH}\n{APRIL}")
    team.load(JANUARY)

    assert sorted(map(documents, team.pairs(state="open"))) == [("6001", "7001"), ("6001", "7900")]
    assert "earlier copy" in team.pairs(state="retired")[0].state_note
    assert figures(team)["suspected"] == 2 * 407563


def test_a_credit_retires_an_open_pair_and_counts_as_self_corrected(team):
    team.load(f"{MARCH}\n{APRIL}")
    team.load(CREDIT)

    (pair,) = team.pairs()
    assert (pair.state, pair.exposure, pair.version) == ("retired", 0, 2)
    assert "credit" in pair.state_note
    assert SelfCorrection.objects.filter(run=current_run(team.organisation)).count() == 1
    assert (
        audit.events_of(team.organisation).filter(action="pair.retired", subject=f"pair:{pair.pk}").exists()
    )


def test_a_credit_leaves_a_confirmed_pair_alone(team):
    team.load(f"{MARCH}\n{APRIL}")
    decided = team.decide(team.pairs()[0])
    team.load(CREDIT)
    assert [(pair.state, pair.version, pair.exposure) for pair in team.pairs()] == [
        ("confirmed", decided.version, 407563)
    ]


def test_withdrawing_retires_open_pairs_and_importing_again_brings_the_same_ones_back(team):
    register = team.load(THREE_PAIRS)
    ids = [pair.pk for pair in team.pairs()]
    team.decide(team.pairs()[0])
    intake.withdraw(team.manager, register.pk, "Wrong file")
    team.work()
    assert [pair.state for pair in team.pairs()] == ["confirmed", "retired", "retired"]
    assert "withdrawn" in team.pairs()[1].state_note

    team.load(THREE_PAIRS)
    assert [(pair.pk, pair.state) for pair in team.pairs()] == list(
        zip(ids, ["confirmed", "open", "open"], strict=True)
    )


def test_a_file_read_again_with_other_columns_asks_nothing_twice(team):
    register = team.load(f"{MARCH}\n{APRIL}", options={"columns": {"document": "", "cost_centre": ""}})
    team.decide(team.pairs()[0])
    intake.withdraw(team.manager, register.pk, "Columns were missed")
    team.load(f"{MARCH}\n{APRIL}", options={"columns": {}})
    assert [pair.state for pair in team.pairs()] == ["confirmed"]


def test_an_export_with_a_new_spelling_asks_nothing_twice(team):
    team.load(f"{MARCH}\n{APRIL}")
    team.decide(team.pairs()[0], "rejected")
    team.load(f"{MARCH}\n{APRIL}".replace("Finch Glass", "A Finch Glass Company"))
    assert [pair.state for pair in team.pairs()] == ["rejected"]


def test_a_verdict_given_while_a_run_works_stands(team, monkeypatch):
    team.load(f"{MARCH}\n{APRIL}")
    confirm_during_the_next_run(team, monkeypatch)
    team.load(CREDIT)
    assert [pair.state for pair in team.pairs()] == ["confirmed"]


def test_new_pairs_are_invisible_until_the_run_is_done(team, monkeypatch):
    stage, seen = lots.stage, []

    def look_meanwhile(attempt, changes):
        stage(attempt, changes)
        seen.append((len(team.pairs()), Pair.with_unpublished.count()))

    monkeypatch.setattr(lots, "stage", look_meanwhile)
    team.load(THREE_PAIRS)
    assert (seen, len(team.pairs())) == ([(0, 3)], 3)


def test_a_proposed_run_gets_the_pairs_of_a_full_run_at_the_top_of_the_queue(team):
    team.load(THREE_PAIRS)
    run = team.load(",,Wren Joinery,V33,5512,2025-02-25,Parks,880.00", kind="proposed")
    first = team.pairs()[0]
    assert (first.proposed_run, first.unpaid, first.exposure) == (run, True, 88000)

    before = list(Pair.objects.order_by("id").values_list("a", "b", "state"))
    rerun(team)
    assert list(Pair.objects.order_by("id").values_list("a", "b", "state")) == before


def test_a_credit_comes_off_what_was_overpaid_and_not_off_the_whole_payment(team):
    team.load("\n".join([MARCH, APRIL.replace("4075.63", "4057.63"), CREDIT.replace("4075.63", "1000.00")]))
    assert figures(team)["suspected"] == 305763

    team.decide(team.pairs()[0], owed=600000)
    assert figures(team)["confirmed"] == 407563 + 405763 - 600000 - 100000


def test_a_verdict_given_while_a_run_works_is_not_asked_for_in_another_pair(team, monkeypatch):
    team.load(f"{MARCH}\n{APRIL}")
    confirm_during_the_next_run(team, monkeypatch)
    team.load(JANUARY)
    assert [documents(pair) for pair in team.pairs(state="open")] == [("6001", "7001")]


def test_reopening_a_pair_whose_file_was_read_again_asks_about_the_new_reading(team):
    register = team.load(f"{MARCH}\n{APRIL}", options={"columns": {"cost_centre": ""}})
    decided = team.decide(team.pairs()[0], "rejected")
    intake.withdraw(team.manager, register.pk, "A column was missed")
    team.load(f"{MARCH}\n{APRIL}", options={"columns": {}})

    decisions.reopen(team.manager, decided.pk, decided.version)
    team.work()
    assert [pair.cost_centre for pair in team.pairs(state="open")] == ["Fleet"]
