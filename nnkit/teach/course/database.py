"""Begin a new gradebook in nbgrader's place.

nbgrader learns its format's version by running `alembic` on a file that it writes in the locale's encoding. That fails
if the environment is not activated, and on Windows if nbgrader's path has a letter that the code page lacks.
"""

import sqlalchemy as sql
from nbgrader.dbutil import ALEMBIC_DIR

VERSIONS = sql.Table("alembic_version", sql.MetaData(), sql.Column("version_num", sql.String(32), nullable=False))


def begin(url: str) -> None:
    """Give an empty database its version. nbgrader adds its tables when it opens it."""
    engine = sql.create_engine(url, poolclass=sql.NullPool)
    with engine.begin() as connection:
        if not sql.inspect(connection).get_table_names():
            from alembic.script import ScriptDirectory  # it is slow to import, and seldom needed

            version = ScriptDirectory(ALEMBIC_DIR).get_current_head()
            VERSIONS.create(connection)
            connection.execute(sql.insert(VERSIONS), {"version_num": version})
