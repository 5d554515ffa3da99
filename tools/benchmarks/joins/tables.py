"""Writes the benchmark's tables as CSV files: tables.py DIRECTORY ROWS."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

Columns = dict[str, Any]
random = np.random.default_rng(1)


def split_keys(count: int) -> tuple[Any, Any]:
    """Keys for a left and a right table that have 90% in common, as in the H2O db-benchmark."""
    keys = random.permutation(count + count // 10) + 1
    return keys[:count], keys[count // 10 :]


def draw(keys: Any, rows: int) -> Any:
    """Every key once, the rest at random, and all shuffled."""
    return random.permutation(np.concatenate([keys, random.choice(keys, rows - len(keys))]))


def h2o_tables(rows: int) -> dict[str, Columns]:
    sizes = [max(rows // 10**6, 10), max(rows // 10**3, 10), rows]
    lefts, rights = zip(*map(split_keys, sizes))

    def table(keys: tuple[Any, ...], size: int) -> Columns:
        numbers = [pl.Series(draw(some, size)) for some in keys]
        texts = {f"id{i + 4}": "id" + column.cast(pl.String) for i, column in enumerate(numbers)}
        return {f"id{i + 1}": column for i, column in enumerate(numbers)} | texts

    return {"x": table(lefts, rows)} | {
        name: table(rights[: i + 1], sizes[i]) for i, name in enumerate(["small", "medium", "big"])
    }


def other_tables(rows: int) -> dict[str, Columns]:
    keys = rows // 10
    left, right = split_keys(keys)
    sparse = random.integers(-(2**63), 2**63 - 1, 2 * keys)
    pairs = random.choice(10**9, 2 * keys, replace=False)
    weights = 1 / np.arange(1, keys + 1)
    pair_facts = pairs[draw(left, rows)]
    starts = random.integers(0, 10**9, rows // 100)
    return {
        "sparse_facts": {"k": sparse[draw(left, rows)]},
        "sparse_keys": {"k": sparse[right]},
        "zipf_facts": {"k": random.choice(right, rows, p=weights / weights.sum())},
        "keys": {"k": random.permutation(right)},
        "pair_facts": {"a": pair_facts // 10**5, "b": pair_facts % 10**5},
        "pair_keys": {"a": pairs[right] // 10**5, "b": pairs[right] % 10**5},
        "facts": {"k": draw(left, rows)},
        "repeated_facts": {"k": draw(left[: keys // 4], rows)},
        "repeated_keys": {"k": draw(left[: keys // 4], keys)},
        "some_keys": {"k": draw(left[: keys // 2], keys)},
        "shifted_keys": {"k": right},
        "points": {"t": random.integers(0, 10**9, rows)},
        "intervals": {"lo": starts, "hi": starts + random.integers(1, 2 * 10**9 // len(starts), len(starts))},
    }


def main(directory: Path, rows: int) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    for name, columns in (h2o_tables(rows) | other_tables(rows)).items():
        frame = pl.DataFrame(columns)
        value = "v1" if name in ("x", "points") or name.endswith("facts") else "v2"
        frame.with_columns(pl.Series(value, random.uniform(0, 100, frame.height).round(6))).write_csv(
            directory / f"{name}.csv"
        )
    (directory / "complete").touch()


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
