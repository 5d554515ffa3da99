#!/usr/bin/env python3
"""Describes a folder of tables, and compares each join's rows as predicted from the description with exec's.

Queries that joinsim refuses are counted and left out. Rows under 1 count as 1.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Join:
    name: str
    actual: float
    predicted: float

    @property
    def factor(self) -> float:
        low, high = sorted((max(self.actual, 1), max(self.predicted, 1)))
        return high / low


def joinsim(*arguments: object, scenario: object = None) -> Any:
    """The JSON answer, or None for a refusal."""
    command = [os.environ["JOINSIM"], *map(str, arguments), "--format", "json"]
    done = subprocess.run(command, input=json.dumps(scenario), capture_output=True, text=True, check=False)
    if done.returncode not in (0, 2):
        sys.exit(f"{' '.join(command)} ended with {done.returncode}: {done.stderr}")
    return json.loads(done.stdout) if done.returncode == 0 else None


def joins_of(query: Path, real: dict[str, Any], described: dict[str, Any]) -> list[Join] | None:
    # Runtime filters would thin a join's input, and AQE would drop joins. exec has neither.
    conf = {"spark.sql.adaptive.enabled": False, "spark.sql.optimizer.dynamicPartitionPruning.enabled": False,
            "spark.sql.optimizer.runtime.bloomFilter.enabled": False, "spark.executor.memory": "64g",
            "spark.driver.memory": "64g", "spark.sql.autoBroadcastJoinThreshold": -1}  # fmt: skip
    common = {"conf": conf, "query": query.read_text()}
    executed = joinsim("exec", "-", "--whole-joins", "--output", "none", scenario=real | common)
    explained = executed and joinsim("explain", "-", scenario=described | common)
    if not explained:
        return None
    actual = {join["number"]: join["rows"] for join in reversed(executed["join_rows"])}
    return [Join(f"{query.stem} join {join['number']}", actual[join["number"]], join["rows"] or 0)
            for join in explained["joins"] if join["number"] in actual]  # fmt: skip


def measure(tables: Path, queries: Path, options: argparse.Namespace, scratch: Path) -> tuple[list[Join], int, int]:
    real: dict[str, Any] = {"tables": {path.stem: {"path": str(path.resolve())} for path in tables.iterdir()}}
    description = scratch / f"{tables.name}.json"
    given = ["--queries", queries] if options.give_queries else []
    described: dict[str, Any] = real if options.by_path else {"include": [str(description)]}
    if not options.by_path:
        start = time.perf_counter()
        assert joinsim("describe", options.sample or tables, *given, "-o", description), "describe refused the tables"
        print(f"Described {tables.name} in {time.perf_counter() - start:.1f} s.", file=sys.stderr)
    if options.sample:
        whole = scratch / "whole.json"
        assert joinsim("describe", tables, "-o", whole), "describe refused the tables"
        sizes = json.loads(whole.read_text())["tables"]
        described["tables"] = {name: {"rows": table["rows"]} for name, table in sizes.items()}
    with ThreadPoolExecutor(options.jobs) as pool:
        answers = list(pool.map(lambda query: joins_of(query, real, described), sorted(queries.glob("*.sql"))))
    return [join for joins in answers for join in joins or []], len(answers) - answers.count(None), len(answers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="TABLES QUERIES", help="one pair of folders, or more")
    parser.add_argument("--give-queries", action="store_true", help="let describe see the queries")
    parser.add_argument("--by-path", action="store_true", help="predict from the tables themselves")
    parser.add_argument("--sample", type=Path, help="describe these smaller tables, and let them stand for TABLES")
    parser.add_argument("--at-least", type=float, default=0, help="fail if a smaller share of the joins is within 2x")
    parser.add_argument("--misses", action="store_true", help="list the joins that are not")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    everything: list[Join] = []
    print("| Tables | Queries run | Joins | Within 2× | Median factor |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for tables, queries in zip(options.folders[::2], options.folders[1::2], strict=True):
            joins, answered, asked = measure(tables, queries, options, Path(scratch))
            near, median = sum(join.factor <= 2 for join in joins), statistics.median(join.factor for join in joins)
            print(f"| {tables.name} | {answered} of {asked} | {len(joins)} | {near / len(joins):.1%} | {median:.2f} |")
            everything += [Join(f"{tables.name}/{join.name}", join.actual, join.predicted) for join in joins]
    misses = [join for join in everything if join.factor > 2]
    for join in misses if options.misses else []:
        print(f"{join.name}: {join.actual:,.0f} rows, predicted {join.predicted:,.1f}")
    share = 1 - len(misses) / len(everything)
    print(f"\n{share:.1%} of {len(everything)} joins are within 2×.")
    sys.exit(share < options.at_least)


if __name__ == "__main__":
    main()
