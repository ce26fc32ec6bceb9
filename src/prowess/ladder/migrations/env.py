"""Alembic's entry point. `Database` hands it a connection, inside the transaction that it commits."""

from alembic import context

from prowess.ladder.store.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
