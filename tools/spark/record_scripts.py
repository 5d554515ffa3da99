"""Runs scripts and changes to Delta and Iceberg tables on real Spark, and prints what Spark did with each.

Each input line is a scenario, or an earlier recording of one. Each output line is {"scenario": ..., "spark": ...}.
--jars is a folder that holds iceberg-spark-runtime, delta-spark and delta-storage for this Spark, and a JDBC driver.
--jdbc names an empty database of your own, in which the JDBC tables are made.
"""

import argparse
import copy
import json
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession

import event_logs
from event_logs import Event
from record import SESSION_SETTINGS, exported

EXTENSIONS = "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions,io.delta.sql.DeltaSparkSessionExtension"
MERGE_ON_READ = {
    "delta": {"delta.enableDeletionVectors": "true"},
    "iceberg": {f"write.{command}.mode": "merge-on-read" for command in ("merge", "update", "delete")},
}
READS_A_TABLE = re.compile(r"spark_catalog\.default\.|BatchScan|mergeMaterializedSource|In-memory table \w+ |JDBC")


def start_spark(options: argparse.Namespace, folder: Path) -> SparkSession:
    builder = SparkSession.builder.master("local[2]")
    for key, value in {
        **SESSION_SETTINGS,
        "spark.driver.memory": "3g",
        "spark.driver.extraClassPath": f"{options.jars}/*",
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": str(folder),
        "spark.eventLog.rolling.enabled": "false",
        "spark.sql.ui.explainMode": "simple",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": str(folder / "tables"),
        "spark.sql.extensions": EXTENSIONS,
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.lake.type": "hadoop",
        "spark.sql.catalog.lake.warehouse": str(folder / "tables"),
        "spark.databricks.delta.snapshotPartitions": "2",
    }.items():
        builder = builder.config(key, value)
    spark = builder.getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    return spark


def data_files(folder: Path) -> dict[Path, int]:
    """Rows and deletes, without any format's log."""
    found = (path for path in (folder / "tables").rglob("*") if path.suffix in (".parquet", ".bin", ".puffin"))
    return {path: path.stat().st_size for path in found if "_delta_log" not in path.parts}


class Tables:
    """Builds each table once, and takes it back to its first version after a case has changed it."""

    def __init__(self, spark: SparkSession, folder: Path, options: argparse.Namespace):
        self.spark, self.folder, self.options = spark, folder, options
        self.built: dict[str, tuple[str, Event]] = {}

    def get(self, table: Event) -> tuple[str, Event]:
        """Its name in Spark, and its size and files."""
        table = {key: value for key, value in table.items() if key != "size"}
        key = json.dumps(table, sort_keys=True)
        if key not in self.built:
            self.built[key] = self.build(table, f"stored_{len(self.built)}")
        return self.built[key]

    def build(self, table: Event, name: str) -> tuple[str, Event]:
        plain = {key: table[key] for key in ("rows", "files", "columns")}
        script = exported({"tables": {"t": plain}, "query": "SELECT * FROM t"}, self.options.joinsim)
        rows = script["rows_of"](self.spark, script["JOB"]["tables"][0]["files"])
        if "clustered_by" in table:
            rows = rows.repartitionByRange(table["files"], *table["clustered_by"])
            rows = rows.sortWithinPartitions(*table["clustered_by"])
        kind = table.get("format", "parquet")
        if kind == "jdbc":
            return name, self.load_into_database(rows, table, name)
        name = f"lake.db.{name}" if kind == "iceberg" else name
        writer = rows.writeTo(name).using(kind).option("distribution-mode", "none")
        if "partitioned_by" in table:
            writer = writer.partitionedBy(*table["partitioned_by"])
        if table.get("row_changes") == "merge-on-read":
            for key, value in MERGE_ON_READ[kind].items():
                writer = writer.tableProperty(key, value)
        before = data_files(self.folder)
        writer.create()
        sizes = [size for path, size in data_files(self.folder).items() if path not in before]
        return name, {"size": sum(sizes), "files": len(sizes)}

    def load_into_database(self, rows: Any, table: Event, name: str) -> Event:
        rows.write.option("batchsize", 10000).jdbc(self.options.jdbc, name, mode="overwrite")
        reader = self.spark.read.format("jdbc").options(url=self.options.jdbc, dbtable=name, fetchsize=10000)
        for column in table.get("partitioned_by", []):
            low, high = rows.selectExpr(f"min({column})", f"max({column})").first()
            reader = reader.options(partitionColumn=column, lowerBound=low, upperBound=high)
            reader = reader.options(numPartitions=table["files"])
        reader.load().createTempView(name)
        return {}

    def undo(self, name: str, kind: str) -> Event:
        """Returns the format's own count of the files that the change replaced."""
        if kind == "delta":
            metrics = self.spark.sql(f"DESCRIBE HISTORY {name} LIMIT 1").collect()[0].operationMetrics
            self.spark.sql(f"RESTORE TABLE {name} TO VERSION AS OF 0")
            return {"removed_files": int(metrics.get("numTargetFilesRemoved", metrics.get("numRemovedFiles", 0)))}
        snapshots = self.spark.sql(f"SELECT * FROM {name}.snapshots ORDER BY committed_at").collect()
        self.spark.sql(f"CALL lake.system.set_current_snapshot('{name}', {snapshots[0].snapshot_id})")
        return {"removed_files": int(snapshots[-1].summary.get("deleted-data-files", 0))}


def run_once(spark: SparkSession, tables: Tables, scenario: Event, group: str) -> Event:
    text, changed = scenario["query"], None
    for name, table in scenario["tables"].items():
        stored, measured = tables.get(table)
        table.update(measured)
        if re.search(rf"\b(INTO|UPDATE|DELETE FROM) {name}\b", text):
            changed = (stored, table["format"])
        text = re.sub(rf"\b{name}\b", stored, text)
    settings = {key: str(value).lower() for key, value in scenario["conf"].items() if key.startswith("spark.sql.")}
    for key, value in settings.items():
        spark.conf.set(key, value)
    before, start = data_files(tables.folder), time.perf_counter()
    spark.sparkContext.setJobGroup(group, group)
    for statement in text.split("; "):
        result = spark.sql(statement)
        if statement.startswith("SELECT"):
            result.write.format("noop").mode("overwrite").save()
    found: Event = {"seconds": round(time.perf_counter() - start, 2)}
    spark.sparkContext.setJobGroup("between cases", "between cases")
    written = [size for path, size in data_files(tables.folder).items() if path not in before]
    found.update(written_files=len(written), written_bytes=sum(written))
    if text.startswith("CACHE"):
        caches = spark.sparkContext._jsc.sc().getRDDStorageInfo()
        newest = max(caches, key=lambda cache: int(cache.id()))
        found.update(cached_bytes=newest.memSize() + newest.diskSize())
    for key in settings:
        spark.conf.unset(key)
    spark.catalog.clearCache()
    for made in spark.catalog.listTables():
        if not made.name.startswith("stored_"):
            spark.sql(f"DROP {'VIEW' if made.isTemporary else 'TABLE'} {made.name}")
    return {**found, **(tables.undo(*changed) if changed else {})}


def plans_in(plan: Event) -> Iterator[Event]:
    """Iceberg finds its files in a subquery, which counts as a plan of its own."""
    scans = (node for node in event_logs.nodes_of(plan) if node["nodeName"].startswith("BatchScan"))
    yield from (scan["children"][0]["children"][0] for scan in scans if scan["children"])
    yield plan


def without_side_work(plan: Event, fills_cache: bool) -> Event:
    """Leaves out Delta's join to its own list of files, a new cache's count, and what lies beneath a full cache."""
    caches = [node for node in event_logs.nodes_of(plan) if node["nodeName"].startswith("Scan In-memory")]
    if fills_cache and caches:
        return without_side_work(caches[-1]["children"][0], False)
    if plan["nodeName"].endswith("Join") and "[filePath" in plan["simpleString"]:
        return without_side_work(plan["children"][0], fills_cache)
    if plan["nodeName"].startswith("Scan In-memory"):
        return {**plan, "children": []}
    return {**plan, "children": [without_side_work(child, fills_cache) for child in plan["children"]]}


def cpu_seconds_of(execution: list[Event]) -> float:
    tasks = [event["Task Metrics"] for event in execution if event_logs.kind(event) == "TaskEnd"]
    nanoseconds = sum(task["Executor CPU Time"] + task["Executor Deserialize CPU Time"] for task in tasks)
    return round(float(nanoseconds) / 1e9, 2)


def findings_of(events: list[Event], group: str, starts_with_cache: bool) -> Event:
    """The executions that read a table. The others read and write Delta's log."""
    starts = [e for e in events if event_logs.kind(e) == "SQLExecutionStart" and e.get("jobGroupId") == group]

    def reads(node: Event) -> bool:
        is_scan = "Scan" in node["nodeName"] and READS_A_TABLE.search(node["simpleString"])
        return bool(is_scan) or any(map(reads, node["children"]))

    work = [start for start in starts if reads(start["sparkPlanInfo"])]
    shapes = [
        event_logs.shape_of(without_side_work(plan, starts_with_cache and start is work[0]))
        for start in work
        for plan in plans_in(start["sparkPlanInfo"])
    ]
    own = [event_logs.events_of(events, {start["executionId"]}) for start in work]
    totals = event_logs.totals_of([event for execution in own for event in execution])
    return {
        "steps": [{"joins": shape["joins"], "exchanges": shape["exchanges"]} for shape in shapes],
        "step_seconds": [event_logs.seconds_of(execution) for execution in own],
        "tasks": totals["tasks"],
        "shuffle_bytes": totals["shuffle_bytes"],
        "task_cpu_seconds": [cpu_seconds_of(execution) for execution in own],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", type=Path, help="a file of JSON lines")
    parser.add_argument("--jars", type=Path, required=True, metavar="DIR")
    parser.add_argument("--jdbc", metavar="URL")
    parser.add_argument("--joinsim", default="build/joinsim")
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="the fastest run is kept")
    options = parser.parse_args()
    lines = [json.loads(line) for line in options.cases.read_text().splitlines() if line.strip()]
    scenarios = [copy.deepcopy(line.get("scenario", line)) for line in lines]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        spark = start_spark(options, folder)
        tables, log = Tables(spark, folder, options), folder / spark.sparkContext.applicationId
        runs: dict[str, list[dict[str, Any]]] = {scenario["name"]: [] for scenario in scenarios}
        for run in range(options.runs):
            for scenario in scenarios:
                group = f"{scenario['name']} run {run}"
                runs[scenario["name"]].append({"group": group, **run_once(spark, tables, scenario, group)})
                print(runs[scenario["name"]][-1], file=sys.stderr, flush=True)
        spark.stop()
        with log.open(encoding="utf-8") as log_lines:
            events = [json.loads(line) for line in log_lines]
    for scenario in scenarios:
        seconds = [run["seconds"] for run in runs[scenario["name"]]]
        kept = runs[scenario["name"]][seconds.index(min(seconds))]
        found = findings_of(events, kept.pop("group"), scenario["query"].startswith("CACHE"))
        print(json.dumps({"scenario": scenario, "spark": {**kept, **found, "runs": seconds}}))


if __name__ == "__main__":
    main()
