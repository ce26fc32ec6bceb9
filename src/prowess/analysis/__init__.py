"""Questions asked of rating systems: which forecasts best, with what settings, and who should play whom."""
