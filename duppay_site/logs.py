"""Keeps payment data out of the logs."""

import logging
import traceback
from typing import Any


class PrivateFormatter(logging.Formatter):
    """Gives an exception's kind and place, but not its own words, which may quote a payment."""

    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None  # another handler may have cached the whole text
        if record.name.startswith("celery") and record.exc_info:
            record.msg, record.args = "A task or connection failed.", ()  # Celery's message repeats the words
        return super().format(record)

    def formatException(self, exc_info: Any) -> str:
        error = exc_info[1]
        parts: list[str] = []
        while error is not None and len(parts) < 5:
            place = "".join(traceback.format_tb(error.__traceback__))
            parts.append(f"{place}{type(error).__module__}.{type(error).__name__}")
            error = error.__cause__
        return "\ncaused by\n".join(parts)
