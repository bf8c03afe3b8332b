"""Forms for getting in, in DupPay's words."""

from typing import Any

from allauth.account import forms as account_forms
from django import forms
from django.contrib.auth.password_validation import validate_password

from ledger.models import User

PASSWORD_HINT = "At least 12 characters. A few unrelated words make a good one."


def _relabel(form: forms.Form, **labels: str) -> None:
    for name, label in labels.items():
        field = form.fields[name]
        field.label, field.help_text = label, ""
        field.widget.attrs.pop("placeholder", None)
    next(iter(form.fields.values())).widget.attrs["autofocus"] = True


class SignInForm(account_forms.LoginForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _relabel(self, login="User name", password="Password", remember="Stay signed in for two weeks")
        self.fields["login"].widget.attrs["autocapitalize"] = "none"


class ConfirmPasswordForm(account_forms.ReauthenticateForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _relabel(self, password="Password")


class ChangePasswordForm(account_forms.ChangePasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _relabel(
            self, oldpassword="Current password", password1="New password", password2="New password again"
        )
        self.fields["password1"].help_text = PASSWORD_HINT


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
