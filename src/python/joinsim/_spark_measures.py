"""Measures a table with Spark jobs, for one that joinsim cannot read itself."""

from typing import Any

from joinsim._catalog import quoted
from joinsim._spread import DISTINCT_ERROR, SCALAR, Entry, Measures, column_entry

SAMPLE_ROWS = 1_000_000
MOST_VALUES = 20
LEAST_SHARE = 0.001


def measures_of(column: str, kind: str) -> str:
    """One SQL struct, with the fields of Measures."""
    counts = f"count({column}), approx_count_distinct({column}, {DISTINCT_ERROR}D)"
    if kind == "string":
        return f"struct({counts}, avg(octet_length({column})))"
    if kind in ("float", "double"):
        column = f"if(abs({column}) < double('inf'), {column}, NULL)"
    return f"struct({counts}, 0, string(min({column})), string(max({column})))"


def frequent_shares(table: Any, columns: list[str], rows: int) -> list[list[float]]:
    """For each column, the shares of its most frequent values. The values themselves stay on the cluster."""
    fraction = min(1.0, SAMPLE_ROWS / rows)
    cells = table.sample(fraction=fraction, seed=1).selectExpr(
        f"posexplode(array({', '.join(f'string({column})' for column in columns)}))"
    )
    counts = cells.where("col IS NOT NULL").groupBy("pos", "col").count()
    shares: list[list[float]] = [[] for _ in columns]
    for place, count in (
        counts.where(f"count >= {max(LEAST_SHARE * rows * fraction, 2)}").select("pos", "count").collect()
    ):
        shares[place].append(count / (rows * fraction))
    return [sorted(each, reverse=True)[:MOST_VALUES] for each in shares]


def measured_table(table: Any, names: list[str]) -> Entry:
    """Its rows, and those of these columns that it has. A binary or nested column becomes text of about its size."""
    wanted = {name.lower() for name in names}
    kinds = {name: kind for name, kind in table.dtypes if name.lower() in wanted}
    columns = [quoted(name) if SCALAR.fullmatch(kind) else f"string({quoted(name)})" for name, kind in kinds.items()]
    kinds = {name: kind if SCALAR.fullmatch(kind) else "string" for name, kind in kinds.items()}
    rows, *measured = table.selectExpr("count(*)", *map(measures_of, columns, kinds.values())).collect()[0]
    if not rows or not kinds:
        return {"rows": rows, "columns": kinds}
    entries = zip(kinds.items(), measured, frequent_shares(table, columns, rows), strict=True)
    return {
        "rows": rows,
        "columns": {
            name: column_entry(kind, Measures(*figures), rows, shares) for (name, kind), figures, shares in entries
        },
    }
