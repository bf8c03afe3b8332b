"""Checks the free text that people add to a pair."""

from ledger.errors import InputError

LONGEST_NOTE = 4_000


def checked_note(text: str) -> str:
    if len(text) > LONGEST_NOTE:
        raise InputError(f"A note holds up to {LONGEST_NOTE:,} characters. Attach anything longer as a file.")
    if any(character == "\x00" or "\ud800" <= character <= "\udfff" for character in text):
        raise InputError("The note holds a character that cannot be stored. Type it again as plain text.")
    return text
