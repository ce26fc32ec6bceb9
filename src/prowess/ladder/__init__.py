"""Ladders: durable match logs in which every mistake can be undone exactly."""
