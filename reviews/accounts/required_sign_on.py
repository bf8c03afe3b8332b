"""Where single sign-on is required, a password serves only to connect an identity."""

from collections.abc import Callable

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from ledger.models import User

THROUGH_PROVIDER = "through_provider"  # set in a session that the provider has vouched for
View = Callable[[HttpRequest], HttpResponse]


def must_use_provider(user: User) -> bool:
    return settings.OIDC_REQUIRED and SocialAccount.objects.filter(user=user).exists()


def send_to_provider(request: HttpRequest) -> HttpResponse:
    messages.error(request, "Single sign-on is required here, so a password does not sign you in.")
    return redirect("account_login")


def middleware(view: View) -> View:
    def guarded(request: HttpRequest) -> HttpResponse:
        user = request.user
        if not settings.OIDC_REQUIRED or not isinstance(user, User) or request.session.get(THROUGH_PROVIDER):
            return view(request)
        if must_use_provider(user):  # a session from before it was required, or before they connected
            logout(request)
            return send_to_provider(request)
        if request.path_info.startswith("/accounts/"):
            return view(request)
        return render(request, "accounts/connect_first.html", status=403)

    return guarded
