"""One of each thing that a URL can name, made in order for a team that has loaded THREE_PAIRS."""

from datetime import date, timedelta

from django.core.files.base import ContentFile

from reviews.models import Rule
from reviews.services import discussion, invitations, rules, samples, tokens


def _admins_token(team):
    tokens.issue(team.admin, team.admin.membership, "Nightly upload")
    return team.admin.membership.tokens.latest("pk").pk


def _attachment(team):
    pair = team.pairs()[0]
    discussion.comment(team.reviewer, pair.pk, "", ContentFile(b"An invoice", "invoice.txt"))
    return pair.attachments.get().pk


def _rule(team):
    rule = Rule(why="Intercompany", payee_contains="Holdings", expires_on=date.today() + timedelta(days=30))
    return rules.add(team.manager, rule).pk


def _sample(team):
    # A sample is named by its place in its own chain, so the two teams' must not be at the same place.
    if team.organisation.slug != "linden":
        samples.draw(team.auditor, "spacer", 1)
    return samples.draw(team.auditor, "7", 5).sequence


# Each gives the id. The first pair stays open; use the others for things that need a verdict.
THINGS = {
    "wrong_secret": lambda team: "not-a-secret",
    "register": lambda team: team.organisation.registers.get().pk,
    "run": lambda team: team.organisation.runs.first().pk,
    "pair": lambda team: team.pairs()[0].pk,
    "payment": lambda team: team.pairs()[0].a_id,
    "other_payment": lambda team: team.pairs()[0].b_id,
    "rule": _rule,
    "attachment": _attachment,
    "member": lambda team: team.reviewer.membership.pk,
    "invitation": lambda team: invitations.invite(team.admin, "Ines Varga", "reviewer")[0].pk,
    "admins_token": _admins_token,
    "sample": _sample,
}
