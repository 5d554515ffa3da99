"""Runs one query from files to a file in DuckDB or Polars: peer.py ENGINE QUERY DIRECTORY OUTPUT THREADS.

It prints the seconds that this took once Python had started and had imported the engine.
"""

import os
import sys
import time

from queries import QUERIES, Query


def run_duckdb(query: Query, files: list[str], output: str, threads: str) -> float:
    import duckdb

    start = time.perf_counter()
    database = duckdb.connect(config={"threads": threads, "preserve_insertion_order": False})
    tables = ", ".join(f"{table} AS NOT MATERIALIZED (FROM '{file}')" for table, file in zip(query.tables, files))
    options = "(COMPRESSION snappy)" if output.endswith(".parquet") else ""
    database.execute(f"COPY (WITH {tables} {query.sql}) TO '{output}' {options}")
    return time.perf_counter() - start


def run_polars(query: Query, files: list[str], output: str, threads: str) -> float:
    os.environ["POLARS_MAX_THREADS"] = threads
    import polars as pl

    start = time.perf_counter()
    if output.endswith(".parquet"):
        query.frame(pl, *map(pl.scan_parquet, files)).sink_parquet(output, compression="snappy", maintain_order=False)
    else:
        scans = [pl.scan_csv(file, try_parse_dates=True) for file in files]
        query.frame(pl, *scans).sink_csv(output, maintain_order=False)
    return time.perf_counter() - start


def main(engine: str, name: str, directory: str, output: str, threads: str) -> None:
    query = QUERIES[name]
    files = [f"{directory}/{table}{os.path.splitext(output)[1]}" for table in query.tables]
    print({"duckdb": run_duckdb, "polars": run_polars}[engine](query, files, output, threads))


if __name__ == "__main__":
    main(*sys.argv[1:])
