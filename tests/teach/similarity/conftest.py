import shutil

import pytest

from nnkit.runtime.notebooks.shipped import BUILT
from nnkit.teach.course.assignment import Assignment
from nnkit.teach.similarity.sources import Sources


@pytest.fixture(scope="session")
def sources_of(tmp_path_factory):
    """The sources of one of nnkit's worksheets, in a course of its own."""
    made = {}

    def sources(chapter):
        if chapter not in made:
            root = tmp_path_factory.mktemp("evidence")
            shutil.copytree(BUILT / "solutions" / chapter, root / "source" / chapter)
            (root / "nbgrader_config.py").write_text("c = get_config()")
            assignment = Assignment(root, chapter)
            made[chapter] = Sources(assignment, assignment.worksheets[0])
        return made[chapter]

    return sources
