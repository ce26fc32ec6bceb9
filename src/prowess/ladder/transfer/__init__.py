"""Whole logs in and out, and the check of a ladder against its log."""
