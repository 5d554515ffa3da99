"""Times one query in DuckDB or Polars, and prints JSON: peer.py ENGINE QUERY DIRECTORY THREADS REPEAT."""

import json
import os
import sys
import time
from collections.abc import Callable
from typing import Any

from queries import QUERIES, Query, schema_of


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def run_duckdb(query: Query, directory: str, threads: int, repeat: int) -> dict[str, Any]:
    import duckdb

    database = duckdb.connect(config={"threads": threads, "preserve_insertion_order": False})

    def load(name: str, table: str) -> None:
        path = f"{directory}/{table}.csv"
        source = "read_csv(?, header = true, auto_detect = false, columns = ?)"
        database.execute(f"CREATE TABLE {name} AS FROM {source}", [path, schema_of(path, table)])

    load_seconds = timed(lambda: load("l", query.left))[0] + timed(lambda: load("r", query.right))[0]
    times = []
    for _ in range(repeat):
        database.execute("DROP TABLE IF EXISTS answer")
        times.append(timed(lambda: database.execute(f"CREATE TEMP TABLE answer AS {query.sql}"))[0])
    rows = database.execute("SELECT count(*) FROM answer").fetchall()[0][0]
    return {"version": duckdb.__version__, "load_seconds": load_seconds, "seconds": min(times), "row_count": rows}


def run_polars(query: Query, directory: str, threads: int, repeat: int) -> dict[str, Any]:
    os.environ["POLARS_MAX_THREADS"] = str(threads)
    import polars as pl

    types = {"int": pl.Int32, "bigint": pl.Int64, "double": pl.Float64, "string": pl.String}

    def load(table: str) -> Any:
        path = f"{directory}/{table}.csv"
        schema = {name: types[kind] for name, kind in schema_of(path, table).items()}
        return pl.read_csv(path, schema=schema).rechunk().lazy()

    load_seconds, (left, right) = timed(lambda: (load(query.left), load(query.right)))
    if query.keys:
        plan = left.join(right, on=query.keys, how=query.kind, coalesce=True)
    else:
        plan = left.join_where(right, pl.col("t") >= pl.col("lo"), pl.col("t") < pl.col("hi"))

    def run_once(engine: str) -> tuple[float, int]:
        seconds, answer = timed(lambda: plan.collect(engine=engine))
        return seconds, answer.height

    seconds, rows = min(run_once(engine) for engine in ("in-memory", "streaming") for _ in range(repeat))
    return {"version": pl.__version__, "load_seconds": load_seconds, "seconds": seconds, "row_count": rows}


if __name__ == "__main__":
    run = {"duckdb": run_duckdb, "polars": run_polars}[sys.argv[1]]
    chosen = next(query for query in QUERIES if query.name == sys.argv[2])
    print(json.dumps(run(chosen, sys.argv[3], int(sys.argv[4]), int(sys.argv[5]))))
