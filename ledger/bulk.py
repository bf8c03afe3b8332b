"""Writes a table of many rows straight to the database, with no model instances."""

import io

import polars as pl
from django.db import connection, models


def insert_rows(model: type[models.Model], rows: pl.DataFrame) -> None:
    """`rows` has database column names. Columns that it lacks take their database defaults."""
    table = connection.ops.quote_name(model._meta.db_table)
    columns = ", ".join(map(connection.ops.quote_name, rows.columns))
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            text = io.BytesIO()
            rows.write_csv(text, include_header=False, quote_style="non_numeric")
            with cursor.cursor.copy(f"COPY {table} ({columns}) FROM STDIN (FORMAT csv)") as copy:
                copy.write(text.getbuffer())
        else:
            marks = ", ".join("?" * rows.width)
            values = rows.with_columns(pl.col(pl.Date).cast(pl.String)).iter_rows(buffer_size=10_000)
            connection.connection.executemany(f"INSERT INTO {table} ({columns}) VALUES ({marks})", values)
