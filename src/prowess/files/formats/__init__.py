"""Turns bytes into a grid of cells, with one parser for each format."""
