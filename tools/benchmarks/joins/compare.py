"""Times joinsim, DuckDB and Polars from files to a file, each run in a new process, and prints Markdown tables."""

import argparse
import json
import math
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean, median

import polars as pl
from queries import JOINS, QUERIES, SET_ASIDE, Query

HERE = Path(__file__).parent
FORMATS = {"csv": "CSV", "parquet": "Parquet"}
PEERS = ("duckdb", "polars")


@dataclass(frozen=True, order=True)
class Run:
    seconds: float  # of the whole process
    working_seconds: float  # without starting and ending Python, and importing the engine
    is_disturbed: bool

    def __str__(self) -> str:
        return f"{self.seconds * 1000:,.0f}" + ("†" if self.is_disturbed else "")


@dataclass(frozen=True)
class Race:
    query: Query
    rows: int
    format: str
    runs: dict[str, Run]

    def speed_up(self, counts_start: bool = True) -> float:
        times = [self.runs[peer].seconds if counts_start else self.runs[peer].working_seconds for peer in PEERS]
        return min(times) / self.runs["joinsim"].seconds


def busy_seconds() -> float:
    """The processor time that the whole machine has used."""
    user, nice, system = map(int, Path("/proc/stat").read_text().split()[1:4])
    return (user + nice + system) / os.sysconf("SC_CLK_TCK")


def run_once(engine: str, query: Query, directory: Path, output: Path, options: argparse.Namespace) -> Run:
    command: list[object] = [sys.executable, HERE / "peer.py", engine, query.name, directory, output, options.threads]
    if engine == "joinsim":
        scenario = directory / "scenario.json"
        tables = {table: {"path": table + output.suffix} for table in query.tables}
        scenario.write_text(json.dumps({"tables": tables, "query": query.sql}))
        command = [options.joinsim, "exec", scenario, "--output", output, "--threads", options.threads]
    busy, before, start = busy_seconds(), os.times(), time.perf_counter()
    printed = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, check=True).stdout
    seconds, after = time.perf_counter() - start, os.times()
    others = busy_seconds() - busy - (sum(after[:4]) - sum(before[:4]))
    return Run(seconds, seconds if engine == "joinsim" else float(printed), others > 0.05 + seconds / 5)


def fingerprint(file: Path) -> tuple[int, int]:
    """The number of rows, and a hash of their values that ignores their order and the last digits of sums."""
    rows = pl.scan_parquet(file) if file.suffix == ".parquet" else pl.scan_csv(file, try_parse_dates=True)

    def comparable(column: pl.Expr, kind: pl.DataType) -> pl.Expr:
        if kind.is_float() or kind.is_decimal():  # The factor keeps round amounts away from ties in rounding.
            return (column.cast(pl.Float64) * math.pi).cast(pl.Float32)
        return column if kind == pl.String else column.cast(pl.Int64)

    columns = [comparable(pl.nth(i), kind) for i, kind in enumerate(rows.collect_schema().dtypes())]
    count, total = rows.select(pl.len(), pl.struct(columns).hash().sum()).collect(engine="streaming").row(0)
    return count, total


def race(query: Query, rows: int, format: str, options: argparse.Namespace) -> Race:
    directory = options.data / str(rows)
    output = directory / f"answer.{format}"
    for table in query.tables:  # The first engine would otherwise be the only one to wait for the disk.
        subprocess.run(["cat", directory / f"{table}.{format}"], stdout=subprocess.DEVNULL, check=True)
    runs: dict[str, list[Run]] = {engine: [] for engine in ("joinsim", *PEERS)}
    answers = {}
    for _ in range(options.repeat or (1 if rows > 10**6 else 3)):
        for engine, own in runs.items():
            own.append(run_once(engine, query, directory, output, options))
            if engine not in answers:
                answers[engine] = fingerprint(output)
            output.unlink()
    if len(set(answers.values())) > 1:
        sys.exit(f"{query.name}, {format}: the answers differ: {answers}")
    return Race(query, rows, format, {engine: sorted(own)[len(own) // 2] for engine, own in runs.items()})


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def races_at(rows: int, options: argparse.Namespace) -> list[Race]:
    directory = options.data / str(rows)
    if not (directory / "tables-complete").exists():
        print(f"Writing tables of {rows:,} rows to {directory}", file=sys.stderr)
        subprocess.run([sys.executable, HERE / "tables.py", directory, str(rows)], check=True)
        os.sync()
    formats = options.formats.split(",")
    print(f"\n### {rows:,} rows\n")
    print_row("Query", *(title for format in formats
                         for title in (f"{FORMATS[format]}: joinsim", "DuckDB", "Polars", "Speed-up")))
    print_row("---", *["--:"] * 4 * len(formats))
    races = []
    for name in options.only.split(","):
        own = [race(QUERIES[name], rows, format, options) for format in formats]
        print_row(name, *(cell for one in own
                          for cell in (*one.runs.values(), f"{one.speed_up():.1f}× ({one.speed_up(False):.1f}×)")))
        races += own
    return races


def print_summary(races: list[Race], threads: int) -> None:
    groups = {"All": races}
    for one in races:
        groups.setdefault(f"{FORMATS[one.format]}, {one.rows:,} rows", []).append(one)
    for title, queries in (("The joins that it was tuned on", JOINS), ("The queries set aside", SET_ASIDE)):
        groups[title] = [one for one in races if one.query in queries]
    print("\n### Summary\n")
    print_row("Cases", "Speed-up", "Least", "Without Python's start", "Least")
    print_row("---", *["--:"] * 4)
    for title, group in groups.items():
        columns = [[one.speed_up(counts_start) for one in group] for counts_start in (True, False)]
        if group:
            print_row(title, *(f"{figure:.2f}×" for own in columns for figure in (geometric_mean(own), min(own))))
    duckdb, polars = (1000 * median(one.runs[peer].seconds - one.runs[peer].working_seconds for one in races)
                      for peer in PEERS)
    print(f"\nPython's start, import and exit take {duckdb:.0f} ms with DuckDB {version('duckdb')}, and {polars:.0f} ms "
          f"with Polars {version('polars')}, in the median. Each engine had {threads} threads.")
    print("Times are in milliseconds. A † marks one that other programs disturbed.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/bench exec", description=__doc__)
    parser.add_argument("--joinsim", required=True, help="the program")
    parser.add_argument("--data", type=Path, required=True, help="where the tables are kept")
    parser.add_argument("--rows", default="100000,10000000", help="sizes of the largest table")
    parser.add_argument("--formats", default=",".join(FORMATS))
    parser.add_argument("--only", default=",".join(QUERIES), help="some of: %(default)s")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--repeat", type=int, help="take the median of this many runs")
    options = parser.parse_args()
    races = [one for rows in options.rows.split(",") for one in races_at(int(float(rows)), options)]
    print_summary(races, options.threads)


if __name__ == "__main__":
    main()
