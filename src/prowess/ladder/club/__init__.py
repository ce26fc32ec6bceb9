"""A club's rules: who is signed in, what a member may do with a result, and who hears of a dispute."""

from prowess.ladder.club.links import first_run_secret

__all__ = ["first_run_secret"]
