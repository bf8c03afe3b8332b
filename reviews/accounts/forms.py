"""Forms for getting in, in DupPay's words."""

from typing import Any

from allauth.account import forms as account_forms
from allauth.mfa.base.forms import AuthenticateForm
from allauth.mfa.totp.forms import ActivateTOTPForm
from django import forms
from django.contrib.auth.password_validation import validate_password

from ledger.models import User

PASSWORD_HINT = "At least 12 characters. A few unrelated words make a good one."


class Reworded(forms.Form):
    """Gives one of allauth's forms our labels and hints, and puts the cursor in its first field."""

    labels: dict[str, str] = {}
    hints: dict[str, str] = {}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            field.label, field.help_text = self.labels.get(name, field.label), self.hints.get(name, "")
            field.widget.attrs.pop("placeholder", None)
        next(iter(self.fields.values())).widget.attrs |= {"autofocus": True, "autocapitalize": "none"}


class SignInForm(Reworded, account_forms.LoginForm):
    labels = {"login": "User name", "remember": "Stay signed in for two weeks"}


class ConfirmPasswordForm(Reworded, account_forms.ReauthenticateForm):
    pass


class ChangePasswordForm(Reworded, account_forms.ChangePasswordForm):
    labels = {
        "oldpassword": "Current password",
        "password1": "New password",
        "password2": "New password again",
    }
    hints = {"password1": PASSWORD_HINT}


class CodeForm(Reworded, AuthenticateForm):
    def clean_code(self) -> str:
        self.cleaned_data["code"] = self.cleaned_data["code"].replace(" ", "")  # apps show it as 123 456
        return super().clean_code()


class FirstCodeForm(Reworded, ActivateTOTPForm):
    labels = {"code": "Code"}


def _password_field(label: str, hint: str = "") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(label=label, help_text=hint, strip=False, widget=widget)


class NewPasswordForm(forms.Form):
    password = _password_field("Password", PASSWORD_HINT)
    password_again = _password_field("Password again")

    def __init__(self, *args: Any, user: User | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user

    def clean_password(self) -> str:
        password = self.cleaned_data["password"]
        validate_password(password, self.user or User(username=self.data.get("username", "")))
        return password

    def clean_password_again(self) -> str:
        again = self.cleaned_data["password_again"]
        if again != self.data.get("password"):
            raise forms.ValidationError("The two passwords differ. Type them again.")
        return again


class NewAccountForm(NewPasswordForm):
    username = forms.CharField(
        label="User name",
        help_text="You sign in with it, and the audit trail shows it. It cannot be changed.",
        max_length=150,
        widget=forms.TextInput({"autocomplete": "username", "autocapitalize": "none"}),
    )
    field_order = ["username"]


class SetUpForm(NewAccountForm):
    organisation_name = forms.CharField(label="Organisation", max_length=200)
    currency = forms.CharField(
        help_text="Such as USD, EUR or GBP. It applies to files that name no currency.", max_length=3
    )
    name = forms.CharField(label="Your full name", max_length=150)
    field_order = ["organisation_name", "currency", "name", "username"]
