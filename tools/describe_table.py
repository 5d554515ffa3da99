"""Prints a table's description, ready to paste under "tables" in a joinsim scenario.

    spark-submit describe_table.py sales.orders [--columns customer_id,day]
    spark-submit describe_table.py s3a://bucket/orders --format parquet

In a notebook, paste this file and call `print(describe(spark, "sales.orders"))`. It only reads: one pass for the
counts, and one over a sample for the most frequent values. The output holds those values, and each column's range.
"""

from __future__ import annotations

import argparse
import json
import re
import sys
from datetime import date
from typing import Any, Dict

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

Entry = Dict[str, Any]

SCALAR = re.compile(r"(tiny|small|big)?int|float|double|decimal\(.*|date|timestamp(_ntz)?|boolean|string")
DISTINCT_ERROR = 0.02
SAMPLE_ROWS = 1_000_000
WIDEST_KEY = 40  # Wider unique text is taken for a payload, which does not compress as a padded number would.
MOST_VALUES = 20
LEAST_SHARE = 0.001


def measurable(table: DataFrame, name: str) -> tuple[Column, str]:
    """The column and its type. One that joinsim has no type for becomes text of about its size."""
    column, kind = F.col("`" + name.replace("`", "``") + "`"), table.schema[name].dataType.simpleString()
    if SCALAR.fullmatch(kind):
        return column, kind
    return column.cast("string"), "string"


def measures_of(column: Column, kind: str) -> Column:
    fields = [F.count(column).alias("present"), F.approx_count_distinct(column, DISTINCT_ERROR).alias("distinct")]
    if kind == "string":
        return F.struct(*fields, F.avg(F.length(column.cast("binary"))).alias("width"))
    if kind in ("float", "double"):
        column = F.when(F.abs(column) < float("inf"), column)
    return F.struct(*fields, F.min(column).cast("string").alias("min"), F.max(column).cast("string").alias("max"))


def values_within(span: int, distinct: int, highest: Any) -> Entry:
    """A range that the values nearly fill is taken as full, so that a key's two sides come out alike."""
    return {"distinct": span} if distinct >= span / 2 else {"distinct": distinct, "max": highest}


def spread_of(kind: str, measured: Any) -> Entry:
    """The keys that say where the column's ordinary values lie."""
    distinct = max(min(measured["distinct"], measured["present"]), 1)
    is_unique = distinct >= (1 - 3 * DISTINCT_ERROR) * measured["present"]
    if kind == "string":
        width = max(round(measured["width"]), 1)
        if not is_unique:
            return {"distinct": distinct, "width": width}
        return {"unique": True, "width": width} if width <= WIDEST_KEY else {"width": width}
    if kind == "boolean" or measured["min"] is None:
        return {}
    if kind == "date":
        days = (date.fromisoformat(measured["max"]) - date.fromisoformat(measured["min"])).days + 1
        if is_unique and days == measured["present"]:
            return {"unique": True, "min": measured["min"]}
        return {**values_within(days, distinct, measured["max"]), "min": measured["min"]}
    if kind.startswith("timestamp"):
        return {"min": measured["min"], "max": measured["max"]}
    if not kind.endswith("int"):
        return {"min": float(measured["min"]), "max": float(measured["max"])}
    low, high = int(measured["min"]), int(measured["max"])
    if is_unique and high - low + 1 >= measured["present"]:
        step = (high - low + 1) // measured["present"]
        return {"unique": True, "min": low, **({"step": step} if step > 1 else {})}
    return {**values_within(high - low + 1, distinct, high), "min": low}


def frequent_values(table: DataFrame, columns: list[Column], rows: int) -> list[dict[str, float]]:
    """For each column, its most frequent values with their shares of the rows."""
    sample = table.sample(fraction=min(1.0, SAMPLE_ROWS / rows), seed=1)
    cells = sample.select(F.posexplode(F.array(*(column.cast("string") for column in columns))))
    counts = cells.groupBy("pos", "col").count().cache()
    sampled = counts.where("pos = 0").agg(F.sum("count")).collect()[0][0] or 1
    found: list[dict[str, float]] = [{} for _ in columns]
    frequent = counts.where(F.col("col").isNotNull() & (F.col("count") >= max(LEAST_SHARE * sampled, 2)))
    for place, value, count in frequent.orderBy(F.desc("count"), "col").collect():
        if len(found[place]) < MOST_VALUES:
            found[place][value] = count / sampled
    counts.unpersist()
    return found


def column_entry(kind: str, measured: Any, frequent: dict[str, float], rows: int) -> Entry:
    nulls = 1 - measured["present"] / rows
    entry: Entry = {"type": kind, **(spread_of(kind, measured) if measured["present"] else {})}
    listed = frequent
    if len(frequent) < measured["distinct"]:  # Unless the list is whole, keep only what chance does not explain.
        listed = {value: share for value, share in frequent.items() if share > 5 / measured["distinct"]}
    if listed:
        # The shares come from a sample and the NULLs from the whole table, so together they could pass 1.
        fit = min(1.0, (1 - nulls) / sum(listed.values()))
        entry["values"] = {value: int(share * fit * 1e6) / 1e6 for value, share in listed.items()}
    if nulls:
        entry["nulls"] = int(nulls * 1e6) / 1e6
    return entry


def files_of(spark: Any, table: DataFrame) -> Entry:
    """From the listing that Spark has already made, which a source that is not plain files lacks."""
    leaf = table._jdf.queryExecution().optimizedPlan()
    if leaf.nodeName() != "LogicalRelation" or "HadoopFsRelation" not in leaf.relation().getClass().getName():
        return {}
    relation, paths = leaf.relation(), table.inputFiles()
    index = relation.location()
    if "CatalogFileIndex" in index.getClass().getName():
        index = index.filterPartitions(spark._jvm.PythonUtils.toSeq([]))
    entry: Entry = {"size": index.sizeInBytes(), "files": max(len(paths), 1)}
    source = relation.fileFormat().toString().lower()
    if source in ("orc", "csv", "json"):
        entry["format"] = source + (".gz" if source != "orc" and paths and paths[0].endswith(".gz") else "")
    if partitions := list(relation.partitionSchema().fieldNames()):
        entry["partitioned_by"] = partitions
    if relation.bucketSpec().isDefined():
        spec = relation.bucketSpec().get()
        by = spec.bucketColumnNames().mkString("\n").split("\n")
        entry["buckets"] = {"count": spec.numBuckets(), "by": by, "sorted": spec.sortColumnNames().nonEmpty()}
    return entry


def describe(spark: SparkSession, source: str, names: list[str] | None = None, file_format: str = "parquet") -> str:
    """`source` is a table's name, or a path if it holds a slash. `names` limits the columns that are measured."""
    is_path = "/" in source
    table = spark.read.load(source, file_format, header=True, inferSchema=True) if is_path else spark.table(source)
    entry = files_of(spark, table)
    needed = [*(names or table.columns), *entry.get("partitioned_by", []), *entry.get("buckets", {}).get("by", [])]
    wanted = {name.lower() for name in needed}
    if missing := wanted - {name.lower() for name in table.columns}:
        raise ValueError(f"{source} has no column {', '.join(sorted(missing))}")
    columns = {name: measurable(table, name) for name in table.columns if name.lower() in wanted}

    rows, *measured = table.agg(F.count("*"), *(measures_of(*column) for column in columns.values())).collect()[0]
    frequent = frequent_values(table, [column for column, _ in columns.values()], max(rows, 1))
    entry = {"rows": rows, **entry, **({"catalog": False} if is_path else {})}
    if others := len(table.columns) - len(columns):
        entry["more_columns"] = {"count": others}
    lines = [
        f"    {json.dumps(name)}: {json.dumps(column_entry(kind, measured[i], frequent[i], rows) if rows else kind)}"
        for i, (name, (_, kind)) in enumerate(columns.items())
    ]
    name = source.rstrip("/").rsplit("/", 1)[-1].split(".")[0] if is_path else source
    return f'{json.dumps(name)}: {{\n  {json.dumps(entry)[1:-1]},\n  "columns": {{\n' + ",\n".join(lines) + "\n  }\n}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="+", metavar="TABLE", help="a table's name, or a path with a slash in it")
    parser.add_argument("--columns", type=lambda text: text.split(","), help="measure only these; count the others")
    parser.add_argument("--format", default="parquet", help="of a path")
    options = parser.parse_args()
    spark = SparkSession.builder.appName("joinsim describe_table").getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    spark.conf.set("spark.sql.session.timeZone", "UTC")
    print(",\n".join(describe(spark, table, options.columns, options.format) for table in options.tables))


if __name__ == "__main__" and sys.argv[0].endswith("describe_table.py"):
    main()
