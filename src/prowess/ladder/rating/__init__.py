"""From the log to ratings: in place for the latest matches, and as a new generation for a long stretch."""
