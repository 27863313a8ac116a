"""Find a course's gradebook, and begin a new one in nbgrader's place.

nbgrader learns its format's version by running `alembic` on a file that it writes in the locale's encoding. That fails
if the environment is not activated, and on Windows if nbgrader's path has a letter that the code page lacks.
"""

from pathlib import Path

import sqlalchemy as sql
from nbgrader import api
from nbgrader.coursedir import CourseDirectory
from nbgrader.dbutil import ALEMBIC_DIR

VERSIONS = sql.Table("alembic_version", sql.MetaData(), sql.Column("version_num", sql.String(32), nullable=False))


def url(course: CourseDirectory) -> sql.URL:
    """Return the gradebook's address. The course's own path is no part of a URL, whatever signs it has."""
    before, root, after = course.db_url.partition(course.root)
    found = sql.make_url(f"{before}ROOT{after}" if root else before)
    if found.get_backend_name() != "sqlite" or not found.database:
        return found
    return found.set(
        database=str(Path(course.root, found.database.replace("ROOT", root, 1) if root else found.database))
    )


def graded_assignments(course: CourseDirectory) -> set[str]:
    """Name the assignments that have submissions in the gradebook, without making or changing one."""
    address, assignments, submissions = url(course), api.Assignment.__table__, api.SubmittedAssignment.__table__
    if address.get_backend_name() == "sqlite" and not Path(address.database or "").is_file():
        return set()
    with sql.create_engine(address, poolclass=sql.NullPool).connect() as connection:
        if not sql.inspect(connection).has_table(submissions.name):
            return set()
        return set(connection.scalars(sql.select(assignments.c.name).join(submissions).distinct()))


def begin(address: sql.URL) -> None:
    """Give an empty database its version. nbgrader adds its tables when it opens it."""
    engine = sql.create_engine(address, poolclass=sql.NullPool)
    with engine.begin() as connection:
        if not sql.inspect(connection).get_table_names():
            from alembic.script import ScriptDirectory  # it is slow to import, and seldom needed

            version = ScriptDirectory(ALEMBIC_DIR).get_current_head()
            VERSIONS.create(connection)
            connection.execute(sql.insert(VERSIONS), {"version_num": version})
