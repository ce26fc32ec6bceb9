"""The tables of a club's members, sessions and disputes, as of stored format 2."""

TABLES: dict[str, dict[str, str]] = {}
"""Each table's columns with their PostgreSQL types, as in `store/schema.py`. A backup copies these."""


def create_tables() -> None:
    """Runs inside the migration to format 2. Import Alembic in here, since every ladder loads this module."""
