"""Writes the benchmark's tables as CSV with Polars, and as Parquet with pyarrow: tables.py DIRECTORY ROWS."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow.parquet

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


def shop_tables(rows: int) -> dict[str, Columns]:
    """Wide, with dates, decimals, NULLs, and text that is long or needs quotes."""
    customers, products = rows // 10, max(rows // 1000, 100)

    def choice(values: str, size: int) -> pl.Series:
        return pl.Series(values.split("/")).gather(random.integers(0, values.count("/") + 1, size))

    def numbers(low: int, high: int, size: int = rows) -> pl.Series:
        return pl.Series(random.integers(low, high, size))

    def with_nulls(column: pl.Series, share: float) -> pl.Series:
        return pl.select(pl.when(pl.Series(random.random(len(column)) >= share)).then(column)).to_series()

    def times() -> pl.Series:
        return (numbers(1_640_000_000, 1_735_000_000) * 10**6).cast(pl.Datetime("us"))

    def email(ids: pl.Series) -> pl.Series:
        return "user." + (ids * 7919).cast(pl.String) + "@mail" + (ids % 97).cast(pl.String) + ".example"

    ids = pl.Series(random.permutation(customers))
    remarks = 'leave at the door/fragile, this side up/call first/gift, no invoice/12" box/ring twice/café next door'
    return {
        "orders": {
            "order_id": np.arange(rows) + 10**10,
            "customer_id": (customers * random.random(rows) ** 2).astype(np.int64),
            "product_id": numbers(0, products).cast(pl.Int32),
            "ordered_on": numbers(19_000, 20_000).cast(pl.Date),
            "shipped_at": with_nulls(times(), 0.2),
            "quantity": numbers(1, 20).cast(pl.Int32),
            "price": (numbers(100, 100_000) / 100).cast(pl.Decimal(12, 2)),
            "discount": with_nulls(numbers(1, 50) / 100, 0.6),
            "status": choice("delivered/" * 7 + "pending/returned/cancelled", rows),
            "channel": choice("web/app/store/marketplace", rows),
            "is_paid": random.random(rows) < 0.9,
            "weight": random.uniform(0, 30, rows).round(3),
            "tracking": "TRK" + numbers(10**11, 10**12).cast(pl.String),
            "note": with_nulls(choice(remarks, rows) + " (flat " + numbers(1, 500).cast(pl.String) + ")", 0.3),
        },
        "customers": {
            "customer_id": ids,
            "email": email(ids),
            "name": "Family" + numbers(0, 5000, customers).cast(pl.String) + ", Given" + (ids % 700).cast(pl.String),
            "country": choice("Brazil/Canada/France/Germany/India/Indonesia/Japan/Kenya/New Zealand/Türkiye", customers),
            "segment": choice("consumer/business/education/government/staff", customers),
            "joined_on": numbers(15_000, 19_000, customers).cast(pl.Date),
        },
        "products": {
            "product_id": np.arange(products, dtype=np.int32),
            "title": "Product number " + numbers(0, 10**6, products).cast(pl.String),
            "category": choice("books/garden/electronics/toys/home and kitchen/sports", products),
        },
        "visits": {"email": email(numbers(0, customers + customers // 4)), "seen_at": times(), "pages": numbers(1, 40)},
    }


def write(frame: pl.DataFrame, stem: Path) -> None:
    frame.write_csv(stem.with_suffix(".csv"), datetime_format="%Y-%m-%d %H:%M:%S")
    table = frame.to_arrow(compat_level=pl.CompatLevel.oldest())
    pyarrow.parquet.write_table(table, stem.with_suffix(".parquet"), store_schema=False)


def main(directory: Path, rows: int) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    for name, columns in (h2o_tables(rows) | other_tables(rows)).items():
        frame = pl.DataFrame(columns)
        value = "v1" if name in ("x", "points") or name.endswith("facts") else "v2"
        write(frame.with_columns(pl.Series(value, random.uniform(0, 100, frame.height).round(6))), directory / name)
    for name, columns in shop_tables(rows).items():
        write(pl.DataFrame(columns), directory / name)
    (directory / "tables-complete").touch()


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
