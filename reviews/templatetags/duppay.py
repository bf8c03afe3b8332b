"""Filters and tags that every template has."""

from datetime import date, datetime
from decimal import Decimal

from django import template
from django.template import Context
from django.urls import reverse
from django.utils import timezone
from django.utils.dateformat import format as format_date

from ledger import money as amounts
from reviews.detection import catalogue

register = template.Library()


@register.filter
def money(amount: int | None, currency: str) -> str:
    return "" if amount is None else amounts.display(amount, currency).replace("-", "−")


@register.filter
def grouped(number: Decimal | str) -> str:
    """A plain decimal with its thousands marked, and every decimal kept."""
    return f"{Decimal(number):,f}".replace("-", "−")


@register.filter
def day(value: date | str | None) -> str:
    """A date that nobody can read the wrong way round: 4 Mar 2025."""
    if not value:
        return ""
    if isinstance(value, datetime):
        value = timezone.localtime(value)
    return format_date(date.fromisoformat(value) if isinstance(value, str) else value, "j M Y")


@register.filter
def moment(value: datetime | None) -> str:
    return format_date(timezone.localtime(value), "j M Y, H:i") if value else ""


@register.filter
def label(code: str) -> str:
    """The plain words for a reason, a veto or a near miss."""
    for known in (catalogue.REASONS, catalogue.VETOES, catalogue.NEAR_MISSES):
        if code in known:
            return known[code].label
    return code.replace("_", " ").capitalize()


@register.simple_tag(takes_context=True)
def page_url(context: Context, name: str, *arguments: object) -> str:
    """Like `url`, for a page of the current organisation."""
    return reverse(name, args=[context["organisation"].slug, *arguments])
