"""Reads settings from the environment, and keeps the generated secret."""

import json
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import platformdirs
from django.core.exceptions import ImproperlyConfigured


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def words(name: str) -> list[str]:
    return text(name).replace(",", " ").split()


def flag(name: str) -> bool:
    value = text(name, "0").lower()
    if value not in {"0", "1", "true", "false", "yes", "no"}:
        raise ImproperlyConfigured(f"{name} is “{value}”. Set it to 1 or 0.")
    return value in {"1", "true", "yes"}


def choice(name: str, choices: list[str]) -> str:
    """The first is the default."""
    value = text(name, choices[0]).lower()
    if value not in choices:
        raise ImproperlyConfigured(f"{name} is “{value}”. Set it to one of: {', '.join(choices)}.")
    return value


def number(name: str, default: int) -> int:
    value = text(name, str(default))
    if not value.isdecimal():
        raise ImproperlyConfigured(f"{name} is “{value}”. Set it to a whole number.")
    return int(value)


def openid_providers() -> list[dict[str, Any]]:
    """The OpenID Connect provider, as allauth wants it, if one is set."""
    names = ["DUPPAY_OIDC_ISSUER", "DUPPAY_OIDC_CLIENT_ID", "DUPPAY_OIDC_CLIENT_SECRET"]
    issuer, client_id, secret = values = [text(name) for name in names]
    if not any(values):
        return []
    if not all(values):
        raise ImproperlyConfigured(f"{names[values.index('')]} is not set. Set all of {', '.join(names)}.")
    address = urlsplit(issuer)
    on_this_machine = address.scheme == "http" and address.hostname in {"127.0.0.1", "localhost", "::1"}
    if address.scheme != "https" and not on_this_machine:
        raise ImproperlyConfigured(f"DUPPAY_OIDC_ISSUER is “{issuer}”. Set it to an https address.")
    provider = {"provider_id": "sso", "name": text("DUPPAY_OIDC_NAME", "single sign-on")}
    return [
        provider | {"client_id": client_id, "secret": secret, "settings": {"server_url": issuer.rstrip("/")}}
    ]


def mapping(name: str) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(value := json.loads(text(name, "{}")), dict):
            return value
    raise ImproperlyConfigured(f'{name} is not a JSON object. Write it like {{"name": "value"}}.')


def data_folder() -> Path:
    folder = Path(text("DUPPAY_DATA_DIR") or platformdirs.user_data_dir("duppay")).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot create {folder} ({error.strerror}). Set DUPPAY_DATA_DIR to a folder that you can write."
        ) from error
    return folder


def kept_secret(path: Path) -> str:
    """The secret in a file, generated on first use."""
    if not path.exists():
        # Linked into place whole, so that a process that starts at the same time never reads half of it.
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
            draft.write(secrets.token_urlsafe(48))
        with suppress(FileExistsError):
            os.link(draft.name, path)
        Path(draft.name).unlink()
    return path.read_text().strip()
