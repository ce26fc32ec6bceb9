"""Writes files safely."""
