#!/usr/bin/env python3
"""Records the event logs of two small applications on real Spark, for the tests of whole applications.

Each has queries that overlap, idle time, a job outside SQL, a slow subquery, gzipped CSV beside Parquet, a cache, a write
and Iceberg tables. The second run has more data and no broadcasts. Executors come and go by dynamic allocation.
"""

import argparse
import json
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from event_logs import anonymous, kind, without_machine
from pyspark.sql import SparkSession

ICEBERG = "org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.12.0"
JOINED = "FROM sales JOIN shops USING (shop) GROUP BY region"
UNREAD = ("TaskStart", "StageExecutorMetrics", "BlockUpdated")


def session(scratch: Path, jar: Path | None, settings: dict[str, str]) -> SparkSession:
    builder = SparkSession.builder.config("spark.ui.enabled", "false")
    catalog = {"": "org.apache.iceberg.spark.SparkCatalog", ".type": "hadoop", ".warehouse": str(scratch / "lake")}
    settings = settings | {f"spark.sql.catalog.lake{key}": value for key, value in catalog.items()}
    settings |= {"spark.jars": str(jar)} if jar else {"spark.jars.packages": ICEBERG}
    for key, value in settings.items():
        builder = builder.config(key, value)
    return builder.getOrCreate()


def write_tables(spark: SparkSession, folder: Path, rows: int) -> None:
    sales = spark.range(rows, numPartitions=4).selectExpr("id", "pmod(hash(id), 20000) shop", "rand(1) * 100 amount")
    shops = spark.range(20000, numPartitions=1).selectExpr("id shop", "id % 12 region", "md5(string(id)) name")
    sales.write.parquet(str(folder / "sales"))
    shops.write.parquet(str(folder / "shops"))
    sales.limit(rows // 8).coalesce(1).write.option("compression", "gzip").csv(str(folder / "refunds"))
    sales.writeTo("lake.db.sales").createOrReplace()
    shops.writeTo("lake.db.shops").createOrReplace()


def run_queries(spark: SparkSession, folder: Path) -> None:
    def run(name: str, sql: str) -> None:
        spark.sparkContext.setJobDescription(name)
        spark.sql(sql).collect()

    for table in ("sales", "shops"):
        spark.read.parquet(str(folder / table)).createOrReplaceTempView(table)
    spark.read.schema("id long, shop int, amount double").csv(str(folder / "refunds")).createOrReplaceTempView("refunds")
    slow = "SELECT avg(length(sha2(string(amount), 512))) / 2 FROM sales"
    run("subquery", f"SELECT region, count_if(amount > ({slow})) {JOINED}")
    run("gzip", "SELECT count(*), sum(sales.amount - refunds.amount) FROM sales JOIN refunds USING (id)")
    time.sleep(4)
    with ThreadPoolExecutor() as threads:
        list(threads.map(run, ("first of two", "second of two"),
                         (f"SELECT region, max(amount) {JOINED}", f"SELECT region, count(DISTINCT id) {JOINED}")))
    spark.sparkContext.setJobDescription("outside SQL")
    spark.sparkContext.parallelize(range(200000), 2).map(lambda n: (n % 100, n)).reduceByKey(max).count()
    run("iceberg", "SELECT region, sum(amount) FROM lake.db.sales JOIN lake.db.shops USING (shop) GROUP BY region")
    run("fill the cache", "CACHE TABLE large AS SELECT * FROM sales WHERE amount > 50")
    run("read the cache", "SELECT region, sum(amount) FROM large JOIN shops USING (shop) GROUP BY region")
    spark.sparkContext.setJobDescription("write")
    spark.sql("SELECT * FROM sales JOIN shops USING (shop) WHERE amount < 10").write.parquet(str(folder / "out"))


def record(output: Path, jar: Path | None, rows: int, settings: dict[str, str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        spark = session(scratch, jar, {"spark.master": "local[2]"})
        write_tables(spark, scratch, rows)
        spark.stop()
        (scratch / "log").mkdir()
        spark = session(scratch, jar, settings | {
            "spark.master": "local-cluster[2,1,1024]",
            "spark.eventLog.enabled": "true",
            "spark.eventLog.dir": str(scratch / "log"),
            "spark.eventLog.compress": "false",
            "spark.eventLog.rolling.enabled": "false",
            "spark.dynamicAllocation.enabled": "true",
            "spark.dynamicAllocation.minExecutors": "1",
            "spark.dynamicAllocation.maxExecutors": "2",
            "spark.dynamicAllocation.shuffleTracking.enabled": "true",
            "spark.sql.shuffle.partitions": "16",
        })
        run_queries(spark, scratch)
        spark.stop()
        with next((scratch / "log").glob("app-*")).open(encoding="utf-8") as lines:
            events = [without_machine(event) for event in map(json.loads, lines) if kind(event) not in UNREAD]
        text = "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in events)
        subprocess.run(["zstd", "-19qfo", str(output)], input=anonymous(text, name).encode(), check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="for the two logs")
    parser.add_argument("--iceberg", type=Path, help="Iceberg's Spark runtime, if Spark should not fetch it")
    options = parser.parse_args()
    record(options.folder / "monday.zstd", options.iceberg, 2_000_000, {})
    record(options.folder / "tuesday.zstd", options.iceberg, 4_000_000, {"spark.sql.autoBroadcastJoinThreshold": "-1"})


if __name__ == "__main__":
    main()
