"""Writes many rows at once. The ORM's bulk methods spend far longer building SQL than running it."""

import io
import json
from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl
from django.db import connection, connections, models


def insert_rows(model: type[models.Model], rows: pl.DataFrame) -> None:
    """`rows` has database column names. Columns that it lacks take their database defaults."""
    if connection.vendor != "postgresql":
        plain = rows.with_columns(pl.col(pl.Date).cast(pl.String), pl.col(pl.Boolean).cast(pl.Int8))
        _insert(model, rows.columns, zip(*(column.to_list() for column in plain), strict=True))
        return
    text = io.BytesIO()
    rows.write_csv(text, include_header=False, quote_style="non_numeric")
    statement = f"COPY {_target(model, rows.columns)} FROM STDIN (FORMAT csv)"
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.cursor.copy(statement) as copy,
    ):
        copy.write(text.getbuffer())


def insert_instances(instances: Sequence[models.Model]) -> None:
    """Like `bulk_create`, for instances of one model, which are not told their ids."""
    if instances:
        model = type(instances[0])
        fields = [field for field in model._meta.concrete_fields if not field.primary_key]
        _insert(model, [str(field.column) for field in fields], _database_values(instances, fields))


def update_instances(instances: Sequence[models.Model], names: Iterable[str]) -> None:
    """Like `bulk_update`."""
    if not instances:
        return
    meta, quote, names = instances[0]._meta, connection.ops.quote_name, set(names)
    fields = [field for field in meta.concrete_fields if field.name in names]
    assignments = ", ".join(f"{quote(str(field.column))} = %s" for field in fields)
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {quote(meta.db_table)} SET {assignments} WHERE id = %s",
            _database_values(instances, [*fields, meta.pk]),
        )


def _database_values(
    instances: Sequence[models.Model], fields: Sequence["models.Field[Any, Any]"]
) -> list[tuple[Any, ...]]:
    database = connections[connection.alias]  # the proxy is slow to look through for every value
    columns = []
    for field in fields:
        if isinstance(field, models.DateField):  # and DateTimeField, which may stamp itself
            columns.append([field.get_db_prep_save(field.pre_save(i, True), database) for i in instances])
        elif isinstance(field, models.JSONField):
            columns.append([json.dumps(getattr(i, field.attname)) for i in instances])
        else:
            columns.append([getattr(i, field.attname) for i in instances])
    return list(zip(*columns, strict=True))


def _target(model: type[models.Model], columns: Sequence[str]) -> str:
    quote = connection.ops.quote_name
    return f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"


def _insert(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.cursor.copy(f"COPY {_target(model, columns)} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            marks = ", ".join("?" * len(columns))
            connection.connection.executemany(f"INSERT INTO {_target(model, columns)} VALUES ({marks})", rows)
