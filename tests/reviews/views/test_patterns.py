import json

import pytest

from ledger.errors import ConflictError, InputError
from ledger.models import CostCentre
from reviews.models import AuditEvent, Pair
from reviews.queries.patterns import question
from reviews.services.accounts import tokens
from reviews.services.money import exposure
from reviews.services.pairs import decisions, patterns
from reviews.services.search import lots
from tests.reviews.habit_rows import X, first_payment, reissue, reissues
from tests.team import THREE_PAIRS


@pytest.fixture
def payer(team):
    team.load(THREE_PAIRS + reissues(6))
    return team


def tiers(team):
    return sorted(pair.tier for pair in team.pairs(pattern=X, state="open"))


def listed(team, query=""):
    groups = team.client(team.reviewer).get(team.url("queue") + query).context["groups"]
    return [pair for group in groups for pair, _ in group.rows]


def suspected(team):
    return exposure.totals(team.organisation)[team.organisation.currency]["suspected"]


def test_until_it_is_answered_its_pairs_are_likely_and_folded_under_one_question(payer):
    page = payer.client(payer.reviewer).get(payer.url("queue"))
    assert tiers(payer) == ["likely"] * 6
    assert [pair.pattern for pair in listed(payer)] == [""] * 3
    assert [page.context["tabs"][name].count for name in ("review", "folded")] == [3, 6]
    assert page.text.count("added after the reference") == 1
    assert "4,501.08" in page.text
    assert len(listed(payer, "?folded=true")) == 6


def test_money_that_is_about_to_leave_is_never_folded(payer):
    payer.load(first_payment(6))
    payer.load(reissue(6, paid_on="2025-06-01"), kind="proposed")
    assert (listed(payer)[0].unpaid, listed(payer)[0].pattern) == (True, X)


def test_yes_lowers_present_and_future_pairs_and_withdrawing_it_restores_them(payer):
    manager, before = payer.client(payer.manager), suspected(payer)
    confirmed = payer.decide(payer.pairs(pattern=X)[0])
    order = payer.pairs(state="open")

    page = manager.post(payer.url("pattern", X), {"expected": "yes", "why": "Our reissues"}, follow=True)
    assert "5 pairs moved from likely to possible" in page.text
    assert tiers(payer) == ["possible"] * 5
    assert suspected(payer) == before - 450_108
    assert payer.pairs(state="confirmed")[0].tier == confirmed.tier == "likely"
    patterns.withdraw(payer.manager, X)
    assert payer.pairs(state="open") == order

    patterns.answer(payer.manager, X, True, "Our reissues")
    payer.load(reissues(1, start=6))
    payer.load(first_payment(7))
    payer.load(reissue(7, paid_on="2025-06-01"), kind="proposed")
    assert tiers(payer) == ["possible"] * 7
    manager.post(payer.url("withdraw_pattern_answer", X))
    assert tiers(payer) == ["likely"] * 7
    events = AuditEvent.objects.filter(action__startswith="pattern.").order_by("sequence")
    assert [event.action for event in events] == ["pattern.answered", "pattern.answer_withdrawn"] * 2
    assert "Our reissues" in payer.client(payer.auditor).get(payer.url("audit")).text


def test_no_keeps_them_likely_and_unfolds_them(payer):
    patterns.answer(payer.manager, X, False, "Nobody here adds an X")
    assert tiers(payer) == ["likely"] * 6
    assert len(listed(payer)) == 9


def test_an_answer_given_while_a_search_is_working_still_holds(payer, monkeypatch):
    stage = lots.stage

    def answer_meanwhile(attempt, changes):
        stage(attempt, changes)
        patterns.answer(payer.manager, X, True, "Our reissues")

    monkeypatch.setattr(lots, "stage", answer_meanwhile)
    payer.load(reissues(1, start=6))
    assert tiers(payer) == ["possible"] * 7


def test_a_pair_that_is_reopened_follows_the_answer_that_stands(payer):
    pair = payer.decide(payer.pairs(pattern=X)[0], "rejected", rejection_reason="cancelled_and_reissued")
    patterns.answer(payer.manager, X, True, "Our reissues")
    decisions.reopen(payer.manager, pair.pk, pair.version)
    assert tiers(payer) == ["possible"] * 6


def test_an_answer_needs_a_reason_and_does_not_overwrite_another(payer):
    with pytest.raises(InputError, match="how you know"):
        patterns.answer(payer.manager, X, True, " ")
    patterns.answer(payer.admin, X, False, "Not ours")
    page = payer.client(payer.manager).post(payer.url("pattern", X), {"expected": "yes", "why": "Ours"})
    assert "withdraw it first" in page.text
    assert tiers(payer) == ["likely"] * 6


def test_a_samples_verdicts_give_a_range_for_the_rest(team):
    team.load(reissues(30))
    queue = team.client(team.reviewer).post(team.url("pattern_sample", X), follow=True)
    sample = [pair for group in queue.context["groups"] for pair, _ in group.rows]
    assert len(sample) == 20
    with pytest.raises(ConflictError, match="still has open pairs"):
        patterns.draw_sample(team.reviewer, X)

    team.decide(sample[0])
    team.decide(sample[1], "rejected", rejection_reason="already_refunded")
    assert "18 of the 20 drawn have no verdict" in team.client(team.auditor).get(team.url("pattern", X)).text
    for pair in sample[2:]:
        team.decide(pair, "rejected", rejection_reason="cancelled_and_reissued")
    team.decide(team.pairs(sampled=False)[0])  # chosen by a person, so it says nothing of the rest

    found = question(team.organisation, X).sample
    assert (found.real.count, found.real.of, found.rest) == (2, 20, 9)
    assert (found.real.low, found.real.high) == (0.0279, 0.301)
    assert found.real_in_rest == {"estimate": 1, "low": 0, "high": 3}
    assert "<strong>0 to 3</strong>" in team.client(team.auditor).get(team.url("pattern", X)).text


def test_one_seed_draws_one_sample(team):
    team.load(reissues(30))

    def draw(seed):
        Pair.objects.update(sampled=False)
        return {pair.pk for pair in patterns.draw_sample(team.reviewer, X, seed)}

    assert draw("7") == draw("7") != draw("8")


def test_the_api_lists_samples_answers_and_withdraws(payer, client):
    headers = {"Authorization": f"Token {tokens.issue(payer.manager, payer.manager.membership, 'Test')}"}

    def get(name, query=""):
        return client.get(payer.url(f"api:{name}") + query, headers=headers).json()["results"]

    def post(name, **body):
        return client.post(payer.url(f"api:{name}", X), json.dumps(body), "application/json", headers=headers)

    (pattern,) = get("patterns")
    assert (pattern["id"], pattern["undecided"], pattern["answer"]) == (X, 6, None)
    assert list(pattern["exposure"].values()) == ["4501.08"]
    assert post("pattern_sample", seed="1").json()["sample"]["drawn"] == 6
    assert post("answer_pattern", why="Ours").status_code == 400
    assert post("answer_pattern", expected=True, why="Ours").json()["answer"]["expected"] is True
    assert post("answer_pattern", expected=False, why="No").status_code == 409
    assert {(pair["tier"], pair["lowered"]) for pair in get("pairs", f"?pattern={X}")} == {("possible", True)}
    assert post("withdraw_pattern_answer").json()["answer"] is None
    assert {pair["pattern"] for pair in get("pairs", "?tier=likely")} == {X, None}


def test_its_page_and_explore_give_cost_centres_by_name(payer):
    code = payer.pairs(pattern=X)[0].a.cost_centre
    CostCentre.objects.create(organisation=payer.organisation, code=code, name="Open spaces")
    client, label = payer.client(payer.reviewer), f"Open spaces ({code})"

    assert label in client.get(payer.url("pattern", X)).text
    assert f"<td>{label}</td>" in client.get(payer.url("explore")).text
