"""Signs of misconduct in a history, for a moderator to look into. A module tests for each kind.

Each test asks how often an honest player would leave such a record, and flags only where that is rare. Between
them they are meant to flag fewer than one honest player in a hundred. Nothing here changes a rating.
"""
