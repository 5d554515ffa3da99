#!/usr/bin/env python3
"""Holds joinsim.run(spark.sql(query)) to Spark's own first plan, and times it beside Spark's planning.

It needs the joinsim package and PySpark in this Python.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import joinsim
from pyspark.sql import SparkSession

JOINS = ("SortMergeJoin", "BroadcastHashJoin", "ShuffledHashJoin", "BroadcastNestedLoopJoin", "CartesianProduct")


def nodes_of(node: Any) -> Iterator[Any]:
    """Children first, as joinsim lists joins. Subqueries are no children."""
    children = node.children()
    for place in range(children.size()):
        yield from nodes_of(children.apply(place))
    yield node


def sparks_shape(plan: Any) -> tuple[Any, ...]:
    nodes = [
        (node.nodeName(), node)
        for node in nodes_of(plan.initialPlan() if plan.nodeName() == "AdaptiveSparkPlan" else plan)
    ]
    joins = [
        (name, node.buildSide().toString().removeprefix("Build").lower() if "Hash" in name or "Loop" in name else None)
        for name, node in nodes
        if name in JOINS
    ]
    names = [name for name, _ in nodes]
    return joins, names.count("Exchange"), names.count("BroadcastExchange"), names.count("Sort")


def our_shape(answer: joinsim.Prediction) -> tuple[Any, ...]:
    plan = answer.to_dict()["plan"]["initial"]
    return (
        [(join["operator"], join["build"]) for join in plan["joins"]],
        plan["exchanges"],
        plan["broadcasts"],
        plan["sorts"],
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "folders", nargs="+", type=Path, help="in pairs: a folder of Parquet tables, and one of queries"
    )
    parser.add_argument("--threshold", default="10m", help="spark.sql.autoBroadcastJoinThreshold")
    parser.add_argument("--at-least", type=float, default=0, help="fail if a smaller share of the plans agree")
    options = parser.parse_args()
    builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false")
    spark = builder.config("spark.sql.autoBroadcastJoinThreshold", options.threshold).getOrCreate()
    planning, added, misses = [], {}, []
    for tables, queries in zip(options.folders[::2], options.folders[1::2], strict=True):
        for table in tables.iterdir():
            spark.read.parquet(str(table)).createOrReplaceTempView(table.name)
        for query in sorted(queries.glob("*.sql")):
            name = f"{queries.name}/{query.stem}"
            frame = spark.sql(query.read_text())
            start = time.perf_counter()
            plan = frame._jdf.queryExecution().executedPlan()
            planned = time.perf_counter()
            answer = joinsim.run(frame)
            planning.append(planned - start)
            added[name] = time.perf_counter() - planned - planning[-1]
            if our_shape(answer) != sparks_shape(plan):
                misses.append(name)
                print(f"{name}\n  Spark   {sparks_shape(plan)}\n  joinsim {our_shape(answer)}")
    slow = {name: round(seconds, 2) for name, seconds in added.items() if seconds > 0.3}
    print(f"Spark's plan in {len(added) - len(misses)} of {len(added)} queries")
    print(f"Spark plans in {statistics.median(planning):.3f} s at the median")
    print(f"A call adds {statistics.median(added.values()):.3f} s at the median")
    print(f"It adds over 0.3 s to {len(slow)}: {slow}")
    return int(len(misses) > (1 - options.at_least) * len(added))


if __name__ == "__main__":
    sys.exit(main())
