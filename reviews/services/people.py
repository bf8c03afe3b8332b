"""Creates organisations and their members."""

from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.core.validators import validate_slug
from django.db import transaction

from ledger.errors import InputError
from ledger.models import Membership, Organisation, Permission, Role, User
from reviews.services import audit
from reviews.services.actors import Actor


def create_organisation(slug: str, name: str = "", currency: str = "USD") -> Organisation:
    try:
        validate_slug(slug)
    except ValidationError:
        raise InputError(f"“{slug}” cannot be a short name. Use letters, digits and hyphens.") from None
    if not (len(currency) == 3 and currency.isascii() and currency.isalpha()):
        raise InputError(f"“{currency}” is not a currency code. Give three letters, such as USD or EUR.")
    with transaction.atomic():
        organisation = Organisation.objects.create(slug=slug, name=name or slug, currency=currency.upper())
        after = {"slug": slug, "name": organisation.name, "currency": organisation.currency}
        audit.record(Actor.system(organisation), "organisation.created", organisation, after=after)
    return organisation


def create_user(username: str, password: str | None, **details: str) -> User:
    try:
        UnicodeUsernameValidator()(username)
    except ValidationError:
        raise InputError(f"“{username}” cannot be a user name. Use letters, digits and @ . + - _") from None
    return User.objects.create_user(username, password=password, **details)


def add_member(actor: Actor, user: User, role: str) -> Membership:
    actor.require(Permission.ADMINISTER)
    if role not in Role.values:
        raise InputError(f"A role is one of: {', '.join(Role.values)}.")
    with audit.writing(actor.organisation):
        membership = Membership.objects.create(organisation=actor.organisation, user=user, role=role)
        audit.record(actor, "member.added", membership, after={"role": role}, user=user.username)
    return membership
