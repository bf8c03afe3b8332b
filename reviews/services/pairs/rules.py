"""Rules that hide expected pairs for a while. A hidden pair is kept, counted, and comes back."""

from collections.abc import Collection
from typing import Any

from django.db.models import Exists, OuterRef, Q
from django.shortcuts import get_object_or_404
from django.utils import timezone

from ledger.errors import ConflictError, InputError
from ledger.models import Organisation, Permission
from ledger.money import decimal_string
from ledger.references import fold
from reviews.models import Decision, Pair, Rule
from reviews.models.pairs import PairQuerySet
from reviews.services import audit
from reviews.services.actors import Actor
from reviews.services.money.recount import recount
from reviews.services.pairs.pair_changes import save_shifts, shift

State = Pair.State


def conditions(rule: Rule, suppliers: Collection[str] = ()) -> Q:
    """Both payments must meet each condition: a rule about one supplier never hides another's money."""
    met = Q(reason=rule.reason) if rule.reason else Q()
    # Punctuation that somebody typed is meant: folded, -1 would be any reference with a 1.
    on_reference, reference = "reference__icontains", rule.reference_contains
    if reference.isalnum():
        on_reference, reference = "folded_reference__contains", fold(reference)
    for side in "ab":
        wanted = {
            f"{side}__vendor__supplier__in": [rule.vendor.supplier, *suppliers] if rule.vendor else [],
            f"{side}__payee__icontains": rule.payee_contains,
            f"{side}__{on_reference}": reference,
            f"{side}__cost_centre__iexact": rule.cost_centre,
        }
        met &= Q(**{lookup: value for lookup, value in wanted.items() if value})
    if rule.amount is not None:
        met &= Q(a_amount=rule.amount, b_amount=rule.amount, currency=rule.currency)
    return met


def covered(rule: Rule, suppliers: Collection[str] = ()) -> PairQuerySet:
    """The open and hidden pairs that a rule hides. With `suppliers`, as if its supplier were all of those.

    A person's word outranks a rule: it hides no pair made by hand, and none reopened since it was added.
    """
    pairs = Pair.objects.of(rule.organisation).filter(
        conditions(rule, suppliers), state__in=[State.OPEN, State.HIDDEN]
    )
    if rule.pk:
        reopened = Decision.objects.filter(pair=OuterRef("pk"), at__gt=rule.created_at)
        pairs = pairs.filter(~Exists(reopened))
    return pairs.exclude(source__in=Pair.BY_HAND)


def would_hide(rule: Rule) -> PairQuerySet:
    check(rule)
    return covered(rule).filter(state=State.OPEN)


def check(rule: Rule) -> None:
    if not conditions(rule):
        raise InputError("Set at least one condition: a rule with none would skip every pair.")
    if not rule.why.strip():
        raise InputError("Say why these pairs are expected: the audit trail keeps the reason.")
    if rule.expires_on < timezone.localdate():
        raise InputError("The last day has passed. Choose today or later.")


def add(actor: Actor, rule: Rule) -> Rule:
    actor.require(Permission.MANAGE)
    rule.organisation, rule.created_by = actor.organisation, actor.person
    check(rule)
    with audit.writing(actor.organisation):
        rule.save()
        audit.record(actor, "rule.added", rule, after=_facts(rule))
        apply_rules(actor)
    return rule


def end(actor: Actor, rule_id: int) -> list[Pair]:
    """Returns the pairs that it was hiding, as they stand now."""
    actor.require(Permission.MANAGE)
    with audit.writing(actor.organisation):
        rule = load(actor, rule_id)
        if rule.ended_at:
            raise ConflictError("This rule has already been ended.")
        rule.ended_at = timezone.now()
        rule.save(update_fields=["ended_at"])
        audit.record(actor, "rule.ended", rule, before=_facts(rule))
        hidden = list(rule.pairs.filter(state=State.HIDDEN).values_list("pk", flat=True))
        apply_rules(actor)
        return list(Pair.objects.in_bulk(hidden).values())


def load(actor: Actor, rule_id: int) -> Rule:
    return get_object_or_404(actor.organisation.rules.select_related("vendor", "created_by"), pk=rule_id)


def apply_rules(actor: Actor) -> None:
    """Hide what the rules in force cover, and open what they no longer do. Call it inside `audit.writing`."""
    pairs = Pair.objects.of(actor.organisation)
    in_force = Rule.objects.filter(organisation=actor.organisation).in_force(timezone.localdate())
    if not in_force.exists() and not pairs.filter(state=State.HIDDEN).exists():
        return
    hiders: dict[int, Rule] = {}
    for rule in in_force.select_related("vendor", "organisation").order_by("-id"):
        hiders |= dict.fromkeys(covered(rule).values_list("pk", flat=True), rule)
    entries = []
    for pk, state, rule_id in pairs.filter(state__in=[State.OPEN, State.HIDDEN]).values_list(
        "pk", "state", "rule"
    ):
        hider = hiders.get(pk)
        if hider and (state, rule_id) != (State.HIDDEN, hider.pk):
            pair = pairs.get(pk=pk)
            pair.rule = hider
            entries.append(shift(pair, State.HIDDEN, "pair.hidden", hider.why, rule=hider.pk))
        elif not hider and state == State.HIDDEN:
            entries.append(shift(pairs.get(pk=pk), State.OPEN, "pair.unhidden", rule=rule_id))
    if entries:
        save_shifts(actor, entries)
        moved = [entry.subject.pk for entry in entries if entry.subject]
        recount(actor.organisation, pairs.filter(pk__in=moved).values_list("a", flat=True))


def lapse_expired() -> None:
    """Open the pairs of rules whose last day has passed."""
    expired = Rule.objects.filter(expires_on__lt=timezone.localdate(), pairs__state=State.HIDDEN)
    for organisation in Organisation.objects.filter(pk__in=expired.values("organisation")):
        with audit.writing(organisation):
            apply_rules(Actor.system(organisation))


def _facts(rule: Rule) -> dict[str, Any]:
    names = ("why", "payee_contains", "reference_contains", "cost_centre", "reason", "currency", "expires_on")
    facts = {name: getattr(rule, name) for name in names} | {
        "vendor": rule.vendor.key if rule.vendor else "",
        "amount": "" if rule.amount is None else decimal_string(rule.amount, rule.currency),
    }
    return {name: value for name, value in facts.items() if value}
