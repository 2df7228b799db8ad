"""Alembic's entry point. The ledger hands in a connection whose transaction it has locked."""

from alembic import context

from bots.ledger.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
