"""Signing in: with a key, or with a link that works once."""
