"""Short digests of values and files. Records hold them, so how they are worked out must never change."""

import hashlib
import json
from pathlib import Path


def digest_of(value: object) -> str:
    """Digest anything that JSON can hold, dataclasses included."""
    return hashlib.sha256(json.dumps(value, default=vars, sort_keys=True).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def file_digests(files: dict[str, Path]) -> dict[str, str]:
    return {name: file_digest(path) for name, path in files.items()}
