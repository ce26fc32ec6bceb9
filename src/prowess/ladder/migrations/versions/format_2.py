"""Stored format 2."""

from prowess.ladder.migrations.club_tables import create_tables

revision = "2"
down_revision = "1"


def upgrade() -> None:
    create_tables()
