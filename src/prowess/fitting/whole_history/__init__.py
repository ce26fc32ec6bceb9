"""The mathematics of `smooth`. Start at `propagation`, which runs the fit; `beliefs` answers questions after it."""
