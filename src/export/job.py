"""Builds a joinsim scenario's tables, runs its query on real Spark, and leaves an event log.

    spark-submit --master MASTER --driver-memory SIZE job.py [--dir DIR] [--warm-up N] [--runs N]

The job has a catalog of its own, in memory, and writes only under DIR.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import math
import os
import re
import statistics
import sys
import time
import uuid
import zlib
from typing import Any, Callable, Dict

from pyspark import SparkConf, SparkContext
from pyspark.sql import DataFrame, SparkSession

Spec = Dict[str, Any]
true, false, null = True, False, None

JOB: Spec = {}

# The tables must come out the same under any of the scenario's settings.
BUILD_SETTINGS = {"spark.sql.adaptive.enabled": "false", "spark.sql.ansi.enabled": "false"}
SESSION_CATALOG_PLUGIN = "spark.sql.catalog.spark_catalog"
SAFE_SETTINGS = {
    "spark.sql.catalogImplementation": "in-memory",
    "spark.sql.defaultCatalog": "spark_catalog",
    "spark.sql.variable.substitute": "false",
}
# Spark's own default is the machine's zone.
DEFAULT_SETTINGS = {"spark.sql.session.timeZone": "UTC"}


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def literal(text: str | None) -> str:
    return "NULL" if text is None else "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def name_list(names: list[str]) -> str:
    return ", ".join(map(quoted, names))


def schema_of(columns: list[Spec]) -> str:
    return ", ".join(f"{quoted(column['name'])} {column['type']}" for column in columns)


def casts_of(columns: list[Spec]) -> list[str]:
    return [f"CAST(col{i} AS {column['type']}) AS {quoted(column['name'])}" for i, column in enumerate(columns, 1)]


def say(text: str) -> None:
    print("".join(c if c.isprintable() else "?" for c in text), flush=True)


def hadoop_path(spark: Any, location: str) -> tuple[Any, Any]:
    path = spark._jvm.org.apache.hadoop.fs.Path(location)
    return path.getFileSystem(spark._jsc.hadoopConfiguration()), path


def file_options(files: Spec) -> dict[str, str]:
    options = {"compression": "gzip"} if files["format"].endswith(".gz") else {}
    if files["format"].startswith("csv"):
        options.update(header="true", escape='"', ignoreLeadingWhiteSpace="false", ignoreTrailingWhiteSpace="false")
        if any("\n" in (cell or "") for row in files.get("data", []) for cell in row):
            options["multiLine"] = "true"
    return options


def source_of(files: Spec) -> str:
    return str(files["format"].split(".")[0])


def rows_of(spark: SparkSession, files: Spec) -> DataFrame:
    columns = files["columns"]
    if "data" in files:
        texts = ", ".join(f"col{i + 1} string" for i in range(len(columns)))
        return spark.createDataFrame(files["data"], texts).selectExpr(*casts_of(columns)).coalesce(1)
    rows = spark.range(0, files["rows"], 1, files["count"] if is_plain(files) else None)
    return rows.selectExpr(*(f"{column['sql']} AS {quoted(column['name'])}" for column in columns))


def is_plain(files: Spec) -> bool:
    return not files["partitioned_by"] and "buckets" not in files


def write_files(spark: SparkSession, files: Spec, location: str) -> None:
    rows, buckets = rows_of(spark, files), files.get("buckets")
    partition_columns = [quoted(name) for name in files["partitioned_by"]]
    options = file_options(files)
    if not is_plain(files):
        groups = (rows.select(*partition_columns).distinct().count() if partition_columns else 1) or 1
        groups *= buckets["count"] if buckets else 1
        if files["count"] > groups:  # The slack keeps chance from adding a small last file to each group.
            options["maxRecordsPerFile"] = str(math.ceil(files["rows"] / (files["count"] - groups / 4)))
        # A bucket's hash is a shuffle's, so each task writes one bucket.
        tasks = buckets["count"] if buckets else min(groups, 4 * spark.sparkContext.defaultParallelism)
        rows = rows.repartition(tasks, *(map(quoted, buckets["by"]) if buckets else partition_columns))
    writer = rows.write.format(source_of(files)).options(**options).mode("overwrite")
    writer = writer.partitionBy(*files["partitioned_by"]) if partition_columns else writer
    if not buckets:
        writer.save(location)
        return
    writer = writer.bucketBy(buckets["count"], *buckets["by"])
    writer = writer.sortBy(*buckets["by"]) if buckets["sorted"] else writer
    writer.option("path", location).saveAsTable("joinsim_bucketed")
    spark.sql("DROP TABLE joinsim_bucketed")


def build_files(spark: SparkSession, table: Spec, directory: str, fresh: bool) -> tuple[str, Spec]:
    """Where the table's files are, and their size and number. Those of an earlier run are used again."""
    zone = spark.conf.get("spark.sql.session.timeZone")
    digest = hashlib.sha256(json.dumps([table["files"], zone]).encode()).hexdigest()[:16]
    location = f"{directory}/tables/{uuid.uuid4().hex if fresh else digest}"
    filesystem, marker = hadoop_path(spark, location + "/_SUCCESS")
    if not filesystem.exists(marker):
        write_files(spark, table["files"], location)
    found = filesystem.globStatus(
        hadoop_path(spark, location + "/*" * len(table["files"]["partitioned_by"]) + "/part-*")[1]
    )
    lengths = [status.getLen() for status in found or []]
    return location, {"size": sum(lengths), "files": len(lengths)}


def create_catalog_table(spark: SparkSession, name: str, files: Spec, location: str) -> None:
    options = ", ".join(f"{key} {literal(value)}" for key, value in {**file_options(files), "path": location}.items())
    statement = f"CREATE TABLE {name} ({schema_of(files['columns'])}) USING {source_of(files)} OPTIONS ({options})"
    if files["partitioned_by"]:
        statement += f" PARTITIONED BY ({name_list(files['partitioned_by'])})"
    if buckets := files.get("buckets"):
        order = f" SORTED BY ({name_list(buckets['by'])})" if buckets["sorted"] else ""
        statement += f" CLUSTERED BY ({name_list(buckets['by'])}){order} INTO {buckets['count']} BUCKETS"
    spark.sql(statement)
    if files["partitioned_by"]:
        spark.sql(f"ALTER TABLE {name} RECOVER PARTITIONS")


def store_statistics(spark: Any, name: str, stats: Spec) -> None:
    """SQL cannot set a false size, so this goes to the session's catalog."""
    jvm, state = spark._jvm, spark._jsparkSession.sessionState()

    # Py4J turns a bare Scala BigInt into a Python int, so each stays in the Option that a range's row count comes in.
    def big(number: int) -> Any:
        return spark.range(number)._jdf.queryExecution().analyzed().stats().rowCount()

    arguments = jvm.java.util.ArrayList()
    arguments.addAll(jvm.scala.collection.JavaConverters.seqAsJavaList(big(stats["size"]).toList()))
    arguments.add(jvm.scala.Option.empty() if stats["rows"] is None else big(stats["rows"]))
    arguments.add(jvm.PythonUtils.toScalaMap({}))
    statistics_class = jvm.java.lang.Class.forName("org.apache.spark.sql.catalyst.catalog.CatalogStatistics")
    believed = statistics_class.getConstructors()[0].newInstance(arguments.toArray())
    state.catalog().alterTableStats(state.sqlParser().parseTableIdentifier(name), jvm.scala.Some(believed))


def slowed(rows: DataFrame, table: Spec) -> DataFrame:
    """Spreads the table's `read_time` over its rows as about twenty pauses a file."""
    count = max(table["files"]["rows"], 1)
    every = max(count // table["files"]["count"] // 20, 1)
    pause = f"java_method('java.lang.Thread', 'sleep', {round(1000 * table['read_seconds'] * every / count)}L)"
    return rows.where(f"if(monotonically_increasing_id() % {2**33} % {every} = {every - 1}, {pause}, '') IS NOT NULL")


def values_of(spark: SparkSession, files: Spec) -> DataFrame:
    rows = files["data"] or [[None] * len(files["columns"])]
    values = ", ".join("(" + ", ".join(f"CAST({literal(cell)} AS string)" for cell in row) + ")" for row in rows)
    limit = "" if files["data"] else " LIMIT 0"
    return spark.sql(f"SELECT {', '.join(casts_of(files['columns']))} FROM VALUES {values}{limit}")


def is_target(job: Spec, table: Spec) -> bool:
    return bool(job["target"] and job["target"]["local_name"].lower() == table["local_name"].lower())


def add_table(spark: SparkSession, job: Spec, table: Spec, directory: str) -> Spec:
    """Makes the table known under its name, and returns what its files measure."""
    files, name = table["files"], table["local_name"]
    measured: Spec = {}
    # A catalog takes only plain names, and anything else goes behind a view.
    is_direct = (
        bool(re.fullmatch(r"\w+", name, re.ASCII)) and table["source"] == "catalog" and "read_seconds" not in table
    )
    if table["source"] == "values":
        rows = values_of(spark, files)
    else:
        location, measured = build_files(spark, table, directory, fresh=is_target(job, table))
        if table["source"] == "path":
            reader = spark.read.format(source_of(files)).options(**file_options(files))
            rows = reader.schema(schema_of(files["columns"])).load(location)
        else:
            stored = quoted(name) if is_direct else f"joinsim_{uuid.uuid4().hex}"
            create_catalog_table(spark, stored, files, location)
            if "stats" in table:
                store_statistics(spark, stored, table["stats"])
            elif job["conf"].get("spark.sql.cbo.enabled", "").strip().lower() == "true":
                spark.sql(f"ANALYZE TABLE {stored} COMPUTE STATISTICS FOR ALL COLUMNS")
            rows = spark.table(stored)
    if not is_direct:
        (slowed(rows, table) if "read_seconds" in table else rows).createOrReplaceTempView(quoted(name))
    return measured


def stand_in(function: Spec) -> Callable[..., Any]:
    """A function that takes the stated time and memory, and keeps the stated share or returns its first argument."""
    kind, seconds = function["returns"], function["seconds_per_row"]
    held: list[bytes] = []

    def call(*arguments: Any) -> Any:
        end = time.perf_counter() + seconds
        if function["worker_bytes"] and not held:
            held.append(b"\1" * function["worker_bytes"])
        first = arguments[0] if arguments else None
        if kind == "boolean":
            first = zlib.crc32(repr(arguments).encode()) * 2654435761 % 2**32 < function["keeps"] * 2**32
        elif kind in ("double", "bigint", "int") and first is not None:
            number = first if isinstance(first, (int, float)) else zlib.crc32(repr(first).encode()) >> 1
            first = float(number) if kind == "double" else int(number)
        while time.perf_counter() < end:
            pass
        return first

    return call


def set_up(spark: SparkSession, job: Spec, directory: str) -> dict[str, Spec]:
    """Builds the tables, registers the functions and applies the query's settings. Returns each table's files."""
    if spark.conf.get("spark.sql.catalogImplementation") != "in-memory":
        raise SystemExit("This session shares a real catalog, where the job's tables could replace real ones.")
    spark.conf.unset(SESSION_CATALOG_PLUGIN)
    for key, default in DEFAULT_SETTINGS.items():
        spark.conf.set(key, job["conf"].get(key, default))
    spark.sparkContext.setJobDescription("build tables")
    before = {key: spark.conf.get(key) for key in BUILD_SETTINGS}
    for key, value in BUILD_SETTINGS.items():
        spark.conf.set(key, value)
    measured = {table["name"]: add_table(spark, job, table, directory) for table in job["tables"]}
    for key, value in {**before, **job["conf"], **SAFE_SETTINGS}.items():
        if spark.conf.isModifiable(key) and key != SESSION_CATALOG_PLUGIN:
            spark.conf.set(key, value)
    for name, function in job["functions"].items():
        if function["python"] or not spark.catalog.functionExists(quoted(name)):
            spark.udf.register(name, stand_in(function), function["returns"])
    return measured


def reset_target(spark: SparkSession, job: Spec) -> None:
    """Each run writes a table that the scenario does not describe from scratch."""
    target = job["target"]
    if any(is_target(job, table) for table in job["tables"]):
        return
    name = quoted(target["local_name"])
    spark.sql(f"DROP TABLE IF EXISTS {name}")
    if not target["created"]:
        partitions = f" PARTITIONED BY ({name_list(target['partitioned_by'])})" if target["partitioned_by"] else ""
        spark.sql(f"CREATE TABLE {name} ({schema_of(target['columns'])}) USING parquet{partitions}")


def run_query(spark: SparkSession, job: Spec, description: str) -> float:
    """Seconds to produce the result's rows and drop them, or to write them."""
    if job["target"]:
        spark.sparkContext.setJobDescription("build tables")
        reset_target(spark, job)
    spark.sparkContext.setJobDescription(description)
    start = time.perf_counter()
    result = spark.sql(job["query"])
    if not job["target"]:
        result.write.format("noop").mode("overwrite").save()
    return time.perf_counter() - start


def start_spark(job: Spec, directory: str) -> SparkSession:
    settings = {
        "spark.app.name": job["name"],
        "spark.sql.legacy.createHiveTableByDefault": "false",
        **DEFAULT_SETTINGS,
        **job["conf"],
        **SAFE_SETTINGS,
        "spark.eventLog.enabled": "true",
        "spark.eventLog.rolling.enabled": "false",
        "spark.eventLog.dir": re.sub("^file://", "", f"{directory}/events"),  # As a URL it could not hold a space.
        "spark.sql.warehouse.dir": f"{directory}/written/{uuid.uuid4().hex}",
    }
    if "PYSPARK_GATEWAY_PORT" in os.environ:  # spark-submit has chosen the master and started the driver.
        settings.pop("spark.master", None)
        settings.pop("spark.driver.memory", None)
    conf = SparkConf().setAll(list(settings.items()))
    SparkContext._ensure_initialized(conf=conf)
    jvm: Any = SparkContext._jvm
    events = jvm.org.apache.hadoop.fs.Path(f"{directory}/events")
    hadoop = jvm.org.apache.spark.deploy.SparkHadoopUtil.get().newConfiguration(jvm.org.apache.spark.SparkConf())
    events.getFileSystem(hadoop).mkdirs(events)
    return SparkSession.builder.config(conf=conf).getOrCreate()


def report_differences(spark: SparkSession, job: Spec, measured: dict[str, Spec]) -> None:
    """Where this run is not the scenario, a prediction needs the same change."""
    context = spark.sparkContext
    if not spark.version.startswith(job["spark"]):
        say(f"The scenario is for Spark {job['spark']}, and this is {spark.version}.")
    master = str(context.master)
    if re.match(r"local(\[|$)", master) and job["conf"].get("spark.master") != master:
        say(f"To predict this run, add --conf 'spark.master={master}'")
    heap = context.getConf().get("spark.driver.memory", "1g")
    if heap != job["conf"].get("spark.driver.memory", "1g").strip():
        say(f"To predict this run, add --conf spark.driver.memory={heap}")
    for table in job["tables"]:
        if files := measured[table["name"]]:
            say(f"{table['name']}: {files['size']} bytes in {files['files']} files; the scenario has {table['size']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--dir", help="for tables and event logs; on a cluster, a URL that every host can reach")
    parser.add_argument("--warm-up", type=int, default=1, metavar="N", help="runs that are not timed (default 1)")
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="timed runs (default 3)")
    options = parser.parse_args()
    directory = options.dir or os.path.join(os.path.dirname(os.path.abspath(__file__)), "work")
    directory = directory.rstrip("/") if "://" in directory else "file://" + os.path.abspath(directory)

    spark = start_spark(JOB, directory)
    try:
        if not options.dir and not str(spark.sparkContext.master).startswith("local"):
            sys.exit("On a cluster, add --dir with a place that every host can reach, such as hdfs:///tmp/joinsim")
        spark.sparkContext.setLogLevel("WARN")
        report_differences(spark, JOB, set_up(spark, JOB, directory))
        say(f"Event log: {directory}/events/{spark.sparkContext.applicationId}*")
        for _ in range(options.warm_up):
            run_query(spark, JOB, f"{JOB['name']} (warm-up)")
        seconds = [run_query(spark, JOB, JOB["name"]) for _ in range(max(options.runs, 1))]
        say(f"Median {statistics.median(seconds):.2f} s of " + ", ".join(f"{run:.2f}" for run in seconds))
    finally:
        spark.stop()


if __name__ == "__main__":
    main()
