"""Bank accounts are only ever compared, so only a keyed hash of each is stored."""

import polars as pl
from django.utils.crypto import salted_hmac

from ledger.models import Organisation


def hash_accounts(rows: pl.DataFrame, organisation: Organisation) -> pl.DataFrame:
    accounts = rows["bank_account"].drop_nulls().unique().to_list()
    if not accounts:
        return rows
    hashes = {account: _hash(account, organisation) for account in accounts}
    return rows.with_columns(
        pl.col("bank_account").replace_strict(hashes, default=None, return_dtype=pl.String)
    )


def _hash(account: str, organisation: Organisation) -> str | None:
    plain = "".join(filter(str.isalnum, account)).upper()
    if not any(digit in plain for digit in "123456789"):
        return None  # a placeholder such as N/A or 0000 would link everybody who has it
    return salted_hmac(f"duppay.bank_account.{organisation.pk}", plain, algorithm="sha256").hexdigest()
