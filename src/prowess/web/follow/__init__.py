"""Follows a ladder's feed of changes, and passes each on: the work of `prowess ladder follow`."""
