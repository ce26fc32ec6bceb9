"""Matches as columns in; standings, history and forecasts out."""
