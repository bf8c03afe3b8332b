"""Authenticator keys and recovery codes cannot be hashed, so they are encrypted with the secret key."""

import base64

from allauth.mfa.adapter import DefaultMFAAdapter
from cryptography.fernet import Fernet, InvalidToken
from django.core.exceptions import ValidationError
from django.utils.crypto import salted_hmac

_ENCRYPTED = "fernet:"


class EncryptingAdapter(DefaultMFAAdapter):
    def encrypt(self, text: str) -> str:
        return _ENCRYPTED + _cipher().encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return _cipher().decrypt(encrypted_text.removeprefix(_ENCRYPTED)).decode()
        except InvalidToken:
            raise ValidationError(
                "No code can be checked, because this server's secret key has changed since you turned on "
                "two-step verification. Ask your admin for a reset link."
            ) from None


def _cipher() -> Fernet:
    key = salted_hmac("duppay.two-step", "key", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))
