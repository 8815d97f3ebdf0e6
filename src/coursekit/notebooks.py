"""Notebook files as plain JSON. nbformat is too slow to import for every command."""

import json
import os
from pathlib import Path
from typing import Any

from . import CourseError

Notebook = dict[str, Any]


def read(path: Path) -> Notebook:
    try:
        return dict(json.loads(path.read_bytes()))
    except ValueError as error:
        raise CourseError(f"{path} is not a readable notebook: {error}") from None


def as_text(notebook: Notebook) -> str:
    return json.dumps(notebook, indent=1, ensure_ascii=False, sort_keys=True) + "\n"


def write(path: Path, notebook: Notebook) -> None:
    """All or nothing, so that an interrupt never leaves half a notebook."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    draft.write_text(as_text(notebook), "utf-8", newline="\n")
    os.replace(draft, path)


def cleared(notebook: Notebook) -> Notebook:
    blank: Notebook = {"outputs": [], "execution_count": None}
    return {**notebook, "cells": [cell | blank if cell["cell_type"] == "code" else cell for cell in notebook["cells"]]}


def sources(notebook: Notebook) -> list[str]:
    return ["".join(cell["source"]) for cell in notebook["cells"]]


def tags(cell: Notebook) -> list[str]:
    return list(cell.get("metadata", {}).get("tags", []))
