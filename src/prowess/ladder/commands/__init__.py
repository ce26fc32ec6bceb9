"""Everything that changes a ladder."""
