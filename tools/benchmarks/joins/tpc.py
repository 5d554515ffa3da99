"""Runs TPC-H or TPC-DS in joinsim and DuckDB on tables in memory, compares their rows, and prints a Markdown table."""

import argparse
import json
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from statistics import geometric_mean

import duckdb

SHARED_QUERIES = Path(__file__).resolve().parents[4] / "shared/benchmarks/queries"
NUMBERS = re.compile(r"tinyint|smallint|int|bigint|float|double|decimal\(\d+, ?(\d+)\)")


@dataclass(frozen=True)
class Answer:
    seconds: float
    rows: Sequence[Sequence[object]]
    types: Sequence[str] = ()


def tables_of(options: argparse.Namespace) -> dict[str, Path]:
    directory: Path = options.data / f"{options.benchmark}-{options.scale}"
    if not directory.exists():
        unfinished = directory.with_name(directory.name + "-unfinished")
        subprocess.run([Path(sys.executable).with_name("tpcgen-cli"), options.benchmark, "parquet", "--overwrite",
                        "--scale-factor", options.scale, "--output-dir", unfinished], check=True)
        unfinished.rename(directory)
    return {file.stem: file for file in directory.glob("*.parquet")}


def ask_joinsim(sql: str, tables: dict[str, Path], options: argparse.Namespace) -> Answer:
    scenario = {"tables": {name: {"path": str(file)} for name, file in tables.items()}, "query": sql}
    command = [options.joinsim, "exec", "-", "--format=json", f"--repeat={options.repeat}", f"--threads={options.threads}"]
    done = subprocess.run(command, input=json.dumps(scenario), capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr.strip() or f"status {done.returncode}")
    result = json.loads(done.stdout)
    return Answer(result["seconds"], result["rows"], result["types"])


def ask_duckdb(sql: str, database: duckdb.DuckDBPyConnection, options: argparse.Namespace) -> Answer:
    sql = re.sub(r"(?i)\bround\(", "round_as_written(", re.sub(r"(?i)\) at\b", ") `at`", sql)).replace("`", '"')
    fastest = math.inf
    for _ in range(options.repeat):
        start = time.perf_counter()
        table = database.sql(sql).to_arrow_table()
        fastest = min(fastest, time.perf_counter() - start)
    return Answer(fastest, list(zip(*(column.to_pylist() for column in table.columns))))


def same_rows(ours: Answer, theirs: Answer) -> bool:
    """In any order. DuckDB divides decimals as doubles, so a decimal may differ by its last digit."""
    kinds = [NUMBERS.fullmatch(name) for name in ours.types]
    slack = [10.0 ** -int(kind[1]) if kind and kind[1] else 1e-9 for kind in kinds]

    def plain(rows: Sequence[Sequence[object]]) -> list[list[str | float | None]]:
        cells: list[list[str | float | None]]
        cells = [[None if cell is None else float(Decimal(str(cell))) if kind else str(cell)
                  for cell, kind in zip(row, kinds, strict=True)] for row in rows]
        return sorted(cells, key=lambda row: ([str(cell) for cell, kind in zip(row, kinds) if not kind],
                                              [round(cell, 2) if isinstance(cell, float) else -math.inf for cell in row]))

    def same(a: str | float | None, b: str | float | None, within: float) -> bool:
        return math.isclose(a, b, abs_tol=within) if isinstance(a, float) and isinstance(b, float) else a == b

    return len(ours.rows) == len(theirs.rows) and all(
        all(map(same, a, b, slack)) for a, b in zip(plain(ours.rows), plain(theirs.rows)))


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/bench exec", description=__doc__)
    parser.add_argument("benchmark", choices=("tpch", "tpcds"))
    parser.add_argument("--joinsim", required=True, help="the program")
    parser.add_argument("--queries", type=Path, default=SHARED_QUERIES, help="holds tpch/*.sql and tpcds/*.sql")
    parser.add_argument("--data", type=Path, default=Path(tempfile.gettempdir(), "tpc"), help="where the tables are kept")
    parser.add_argument("--scale", default="1")
    parser.add_argument("--only", help="some of the queries: q1,q5")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--repeat", type=int, default=5, help="take the fastest of this many runs")
    options = parser.parse_args()
    files = [file for file in (options.queries / options.benchmark).glob("q*.sql")
             if not options.only or file.stem in options.only.split(",")]
    if not files:
        sys.exit(f"There are no such queries in {options.queries / options.benchmark}. Name their folder with --queries.")
    tables = tables_of(options)
    database = duckdb.connect(config={"threads": options.threads, "default_null_order": "nulls_first_on_asc_last_on_desc"})
    # Spark rounds the digits that a double prints as, so 0.575 becomes 0.58.
    database.execute("CREATE MACRO round_as_written(x, places) AS round(x::VARCHAR::DECIMAL(38, 20), places)")
    for name, file in tables.items():
        database.read_parquet(str(file)).create(name)

    print("| Query | Rows | joinsim | DuckDB | Speed-up |\n| --- | --: | --: | --: | --: |")
    times, faults = [], []
    for file in sorted(files, key=lambda file: (int(re.sub(r"\D", "", file.stem)), file.stem)):
        sql = file.read_text()
        try:
            ours, theirs = ask_joinsim(sql, tables, options), ask_duckdb(sql, database, options)
            whole = re.sub(r"(?i)\blimit\s+\d+\s*;?\s*$", "", sql)  # Rows that tie at a limit may rightly differ.
            if not same_rows(ours, theirs) and not (len(ours.rows) == len(theirs.rows) and same_rows(
                    ask_joinsim(whole, tables, options), ask_duckdb(whole, database, options))):
                raise RuntimeError("the rows differ")
        except (RuntimeError, duckdb.Error) as error:
            faults.append(f"{file.stem}: {error}")
            continue
        times.append((ours.seconds, theirs.seconds))
        print(f"| {file.stem} | {len(ours.rows):,} | {ours.seconds * 1000:,.1f} | {theirs.seconds * 1000:,.1f} | "
              f"{theirs.seconds / ours.seconds:.1f}× |", flush=True)
    if times:
        own, peer = map(geometric_mean, zip(*times))
        print(f"| Geometric mean of {len(times)} | | {own * 1000:,.1f} | {peer * 1000:,.1f} | {peer / own:.2f}× |")
    print(f"\nTimes are in milliseconds, with {options.threads} threads and DuckDB {duckdb.__version__}.")
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
