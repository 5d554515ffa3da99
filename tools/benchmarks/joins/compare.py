"""Times joinsim, DuckDB and Polars on the same joins, each in a process of its own, and prints Markdown tables."""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from queries import QUERIES, Query, schema_of

HERE = Path(__file__).parent
Figures = dict[str, Any]


def busy_seconds() -> float:
    """The processor time that the whole machine has used."""
    user, nice, system = map(int, Path("/proc/stat").read_text().split()[1:4])
    return (user + nice + system) / os.sysconf("SC_CLK_TCK")


def measure(attempts: int, *command: object) -> Figures:
    """Measures again when other programs took a tenth of a core or more, and says so if they never stop."""
    for _ in range(max(attempts, 1)):
        figures = measure_once(*command)
        if not figures["disturbed"]:
            break
    return figures


def measure_once(*command: object) -> Figures:
    """The command's JSON, and its peak resident memory."""
    start, busy = time.perf_counter(), busy_seconds()
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    figures: Figures = json.loads(output)
    others = busy_seconds() - busy - usage.ru_utime - usage.ru_stime
    return figures | {"MiB": usage.ru_maxrss / 1024, "disturbed": others > 0.03 + (time.perf_counter() - start) / 10}


def run_joinsim(options: argparse.Namespace, query: Query, directory: Path, repeat: int, strategy: str) -> Figures:
    tables = {
        name: {"path": f"{table}.csv", "columns": schema_of(f"{directory}/{table}.csv", table)}
        for name, table in (("l", query.left), ("r", query.right))
    }
    scenario = directory / f"{query.name}.json"
    scenario.write_text(json.dumps({"tables": tables, "query": query.sql}))
    forced = ["--strategy", strategy] if strategy and query.keys else []
    return measure(options.attempts, options.joinsim, "exec", scenario, "--output", "none", "--format", "json",
                   "--threads", options.threads, "--repeat", repeat, *forced)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def milliseconds(figures: Figures, key: str = "seconds") -> str:
    value = figures[key] * 1000
    return (f"{value:.2f}" if value < 10 else f"{value:.0f}") + ("†" if figures["disturbed"] else "")


def compare_at(rows: int, options: argparse.Namespace) -> list[float]:
    """Prints one table, and returns the speed-ups over the faster peer."""
    directory = options.data / str(rows)
    if not (directory / "complete").exists():
        print(f"Writing tables of {rows:,} rows to {directory}", file=sys.stderr)
        subprocess.run([sys.executable, HERE / "tables.py", directory, str(rows)], check=True)
    repeat = options.repeat or (3 if rows > 10**6 else 20)
    print(f"\n{rows:,} rows, {options.threads} threads, fastest of {repeat} runs\n")
    print_row("Query", "Algorithm", "joinsim ms", "DuckDB ms", "Polars ms", "Speed-up",
              "Peak MiB: joinsim / DuckDB", "CSV load ms: joinsim / DuckDB")
    print_row("---", "---", *["---:"] * 6)
    speed_ups, notes = [], []
    for query in QUERIES:
        if options.only and query.name not in options.only.split(","):
            continue
        ours = run_joinsim(options, query, directory, repeat, options.strategy)
        duckdb, polars = (measure(options.attempts, sys.executable, "-B", HERE / "peer.py", engine, query.name,
                                  directory, options.threads, repeat) for engine in ("duckdb", "polars"))
        if not ours["row_count"] == duckdb["row_count"] == polars["row_count"]:
            sys.exit(f"{query.name}: the row counts differ: {ours}, {duckdb}, {polars}")
        speed_ups.append(min(duckdb["seconds"], polars["seconds"]) / ours["seconds"])
        print_row(query.name, ours["joins"][0], milliseconds(ours), milliseconds(duckdb), milliseconds(polars),
                  f"{speed_ups[-1]:.1f}×", f"{ours['MiB']:.0f} / {duckdb['MiB']:.0f}",
                  f"{milliseconds(ours, 'load_seconds')} / {milliseconds(duckdb, 'load_seconds')}")
        if query.name == "sparse":
            times = {name: run_joinsim(options, query, directory, repeat, name)
                     for name in ("broadcast", "shuffle_hash", "merge")}
            notes.append("Sparse keys, by strategy: " + ", ".join(f"{name} {milliseconds(figures)} ms"
                                                                  for name, figures in times.items()))
            notes.append(f"DuckDB {duckdb['version']}, Polars {polars['version']}")
    print(f"\nGeometric mean {geometric_mean(speed_ups):.1f}×, least {min(speed_ups):.1f}×", *notes, sep=". ")
    return speed_ups


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/bench exec", description=__doc__)
    parser.add_argument("--joinsim", required=True, help="the program")
    parser.add_argument("--data", type=Path, required=True, help="where the CSV files are kept")
    parser.add_argument("--rows", default="100000,10000000", help="sizes of the left table")
    parser.add_argument("--only", help="some of: " + ",".join(query.name for query in QUERIES))
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--repeat", type=int)
    parser.add_argument("--attempts", type=int, default=3, help="at a measurement that other programs disturb")
    parser.add_argument("--strategy", help="in place of the algorithm that Spark would choose")
    options = parser.parse_args()
    speed_ups = [ratio for rows in options.rows.split(",") for ratio in compare_at(int(float(rows)), options)]
    print(f"\nOver the faster peer: {geometric_mean(speed_ups):.1f}× in the geometric mean, least {min(speed_ups):.1f}×")
    print("A † marks a time that other programs disturbed.")


if __name__ == "__main__":
    main()
