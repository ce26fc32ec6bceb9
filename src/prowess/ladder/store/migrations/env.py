"""Alembic's entry point. `Database` hands it a connection, inside the transaction that it commits."""

from alembic import context

context.configure(**context.config.attributes)
context.run_migrations()
