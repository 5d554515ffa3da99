#!/usr/bin/env python3
"""Measures on real Spark what one call of a function costs, and how large a full sketch is.

Run it with a Python that has PySpark 4.1. Each class's median over a plain operator's time is the ratio of their
costs in models/starting.json. The sizes stand in src/function/sketches.cpp.
Times are the executor's CPU time, less that of reading the same column.
"""

import statistics
import tempfile
from typing import Any

from pyspark.sql import SparkSession

ROWS, RUNS, PLAIN_OPERATORS = 1_000_000, 3, 40
COLUMNS = {
    "n": "abs(xxhash64(id)) % 100000000",
    "x": "rand(1) * 1000",
    "s": "concat('User-', hex(hash(id) & 1048575), '@Example-', id % 997, '.org')",
    "t": "timestamp_seconds(1600000000 + abs(hash(id)) % 100000000)",
    "d": "date_from_unix_date(18000 + abs(hash(id)) % 2000)",
    "w": "string(timestamp_seconds(1600000000 + abs(hash(id)) % 100000000))",
    "j": "to_json(named_struct('id', id, 'kind', 'click', 'at', named_struct('page', hex(id), 'x', id % 997)))",
}
# Each class's calls, by the column that they read.
CALLS = {
    "text_call": {
        "s": ["substr(s, 6, 5)", "upper(s)", "concat(s, '-', s)", "concat_ws('-', s, s)", "lpad(s, 40, '0')",
              "trim(s)", "replace(s, '-', '_')", "instr(s, '@')", "base64(s)"],
        "x": ["round(x, 2)"],
    },
    "calendar_call": {
        "d": ["year(d)", "weekofyear(d)", "add_months(d, 3)", "trunc(d, 'month')"],
        "t": ["hour(t)", "date_trunc('day', t)", "from_utc_timestamp(t, 'Europe/Paris')"],
    },
    "pattern_call": {
        "s": ["int(s RLIKE '-[0-9]+[.]org$')", "regexp_extract(s, '@([^.]+)')", "regexp_replace(s, '[0-9]+', '#')",
              "size(split(s, '[-@]'))", "split_part(s, '@', 2)"],
    },
    "parse_call": {
        "j": ["get_json_object(j, '$.at.page')", "from_json(j, 'id bigint').id"],
        "t": ["date_format(t, 'yyyy-MM-dd')"],
        "w": ["to_timestamp(w, 'yyyy-MM-dd HH:mm:ss')"],
        "n": ["format_string('%010d', n)"],
    },
    "digest_call": {"s": ["md5(s)", "sha1(s)", "sha2(s, 256)"]},
}
SKETCHES = [
    "approx_count_distinct(n)", "approx_percentile(x, 0.5)", "histogram_numeric(x, 100)", "approx_top_k(n)",
    "count_min_sketch(n, 0.01D, 0.95D, 1)", "hll_sketch_agg(n)", "theta_sketch_agg(n)", "kll_sketch_agg_double(x)",
    "kll_sketch_agg_float(float(x))", "bitmap_construct_agg(n % 32768)", "schema_of_variant_agg(parse_json(j))",
]


def first_stage(spark: Any, aggregate: str) -> Any:
    """Runs the aggregate, and gives the metrics of the stage that reads the table."""
    spark.sql(f"SELECT {aggregate} FROM sample").collect()
    context = spark.sparkContext._jsc.sc()
    context.listenerBus().waitUntilEmpty()
    tracker = spark.sparkContext.statusTracker()
    return context.statusStore().lastStageAttempt(min(tracker.getJobInfo(max(tracker.getJobIdsForGroup())).stageIds))


def nanoseconds(spark: Any, expression: str) -> float:
    """For one row, once the code is compiled."""
    kind = spark.sql(f"SELECT {expression} FROM sample").schema[0].dataType.simpleString()
    number = f"octet_length({expression})" if kind == "string" else f"hash({expression})"
    return float(min(first_stage(spark, f"bit_xor({number})").executorCpuTime() for _ in range(RUNS))) / ROWS


def main() -> None:
    settings = {"spark.ui.enabled": "false", "spark.sql.adaptive.enabled": "false", "spark.shuffle.compress": "false",
                "spark.sql.session.timeZone": "UTC", "spark.sql.files.maxPartitionBytes": "1g"}
    spark = SparkSession.builder.master("local[1]").config(map=dict(settings)).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    with tempfile.TemporaryDirectory() as folder:
        rows = spark.range(ROWS).selectExpr(*(f"{made} AS {name}" for name, made in COLUMNS.items()))
        rows.write.parquet(folder, mode="overwrite", compression="none")
        spark.read.parquet(folder).createTempView("sample")
        reading = {column: nanoseconds(spark, column) for column in COLUMNS}
        chain = "(" * (PLAIN_OPERATORS // 2) + "n" + " * 3 - n)" * (PLAIN_OPERATORS // 2)
        print(f"{(nanoseconds(spark, chain) - reading['n']) / PLAIN_OPERATORS:8.1f} ns  a plain operator")
        for name, calls in CALLS.items():
            costs = {call: nanoseconds(spark, call) - reading[column] for column in calls for call in calls[column]}
            print(f"{statistics.median(costs.values()):8.1f} ns  {name}")
            for call, cost in costs.items():
                print(f"{cost:8.1f} ns    {call}", flush=True)
        for sketch in SKETCHES:
            print(f"{first_stage(spark, sketch).shuffleWriteBytes():8} B   {sketch}", flush=True)


if __name__ == "__main__":
    main()
