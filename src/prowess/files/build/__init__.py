"""Turns a grid and its `Layout` into matches, and accounts for every row."""
