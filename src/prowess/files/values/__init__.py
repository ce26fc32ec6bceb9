"""Reads what a cell says: a number, a date, a result or a name."""
