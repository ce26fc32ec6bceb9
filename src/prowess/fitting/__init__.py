"""Fits to a whole history at once: `smooth` follows each player through time, and `rank` ignores order.

All strengths in this package are in logits, and become rating points only in the results.
"""
