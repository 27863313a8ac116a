"""Record a release's worksheets: `python -m tools.past NAME FOLDER`, where FOLDER is that release's exercises/.

With their fingerprints, nnkit tells the release's own lines from what a student typed. With their solved versions,
it tells them from what an instructor changed. Later releases keep both records themselves, but an editor
may drop a cell's metadata, so record a release before rewording its worksheets.
"""

import gzip
import json
import sys
from pathlib import Path

from nnkit.runtime.notebooks.cells import read
from nnkit.runtime.notebooks.releases import PAST, Edition
from nnkit.runtime.notebooks.shipped import find_notebooks
from nnkit.teach.authoring import find_base
from nnkit.teach.course import merge_bases


def main(name: str, folder: Path) -> None:
    editions = [vars(Edition.of(read(path))) for path in find_notebooks(folder)]
    PAST.mkdir(exist_ok=True)
    (PAST / f"{name}.json").write_text(json.dumps(editions, indent=1) + "\n")
    solved = merge_bases.as_json(merge_bases.shipped(folder.with_name("solutions")))
    (find_base.PAST / f"{name}.json.gz").write_bytes(gzip.compress(solved.encode(), mtime=0))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
