"""Amounts, currencies, dates and text, each decided for a whole column."""
