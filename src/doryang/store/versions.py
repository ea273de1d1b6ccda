"""Bring a database to the present schema."""

from pathlib import Path

from sqlalchemy import Column, Connection, MetaData, String, Table, inspect, select

from doryang.records.errors import StoreError
from doryang.store import schema

_version = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))


def stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table(_version.name):
        return None
    revision: str | None = connection.scalar(select(_version.c.version_num))
    return revision


def make_current(connection: Connection) -> None:
    revision = stored_revision(connection)
    if revision is None:
        # Importing Alembic would double the time of a first small run. A test holds this
        # shortcut equal to what the migrations build.
        schema.metadata.create_all(connection, checkfirst=False)
        _version.create(connection, checkfirst=True)
        connection.execute(_version.insert().values(version_num=schema.REVISION))
    elif not revision.isdigit() or revision > schema.REVISION:
        raise StoreError(
            f"The store has format {revision}, but this version of Doryang reads up to "
            f"{schema.REVISION}. Upgrade Doryang, or choose another store."
        )
    elif revision != schema.REVISION:
        upgrade(connection)


def upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    folder = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", folder.replace("%", "%%"))
    command.upgrade(config, "head")
