"""The mathematics of `rank`. Start at `newton`, which finds the ratings; `intervals` says how sure they are."""
