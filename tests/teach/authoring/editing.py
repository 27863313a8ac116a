"""What an instructor does to a notebook's cells."""

from copy import deepcopy

from nnkit.teach.authoring import find_base

NEURON = "02-neuron/neuron.ipynb"


def first_release(key=NEURON):
    return deepcopy(find_base.releases()[0].notebooks[key].cells)


def today(key=NEURON):
    return deepcopy(find_base.releases()[-1].notebooks[key].cells)


def named(cells, cell_id):
    (found,) = [cell for cell in cells if cell["id"] == cell_id]
    return found


def without(cells, *ids):
    assert set(ids) <= {cell["id"] for cell in cells}
    return [cell for cell in cells if cell["id"] not in ids]


def set_points(cells, cell_id, points):
    named(cells, cell_id)["metadata"]["nbgrader"]["points"] = points


def text_of(cells):
    return "\n".join(cell["source"] for cell in cells)


def contents(root):
    found = (path for path in root.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in found}
