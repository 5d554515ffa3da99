#!/usr/bin/env python3
"""Checks that each folder of src/ includes only the folders that its CMakeLists.txt USES, and that those form no circle."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "src"


def declared_uses(folder: Path) -> set[str]:
    uses = re.search(r"\bUSES\b([^)]*?)(?:\bLINKS\b|\))", (folder / "CMakeLists.txt").read_text())
    return set(uses[1].split()) if uses else set()


def stray_includes(folder: Path, allowed: set[str]) -> Iterator[str]:
    for path in sorted([*folder.glob("*.h"), *folder.glob("*.cpp")]):
        for used in re.findall(r'^#include "([^"/]+)/', path.read_text(), re.MULTILINE):
            if used not in allowed:
                yield f"src/{folder.name}/{path.name} includes {used}/, which is not among its folder's USES"


def main() -> int:
    arrows = {path.parent.name: declared_uses(path.parent) for path in sorted(SOURCE.glob("*/CMakeLists.txt"))}
    faults = [fault for name, uses in arrows.items() for fault in stray_includes(SOURCE / name, uses | {name, "core"})]
    try:
        graphlib.TopologicalSorter(arrows).prepare()
    except graphlib.CycleError as error:
        faults.append("these folders use each other in a circle: " + ", ".join(error.args[1]))
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
