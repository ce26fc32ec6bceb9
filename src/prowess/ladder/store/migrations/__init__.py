"""The steps from an empty database to the present stored format. Alembic runs them."""
