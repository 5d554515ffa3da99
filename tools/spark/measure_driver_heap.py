"""Prints the driver's heap for each map status and each listed file, from histograms of its live objects.

usage: python measure_driver_heap.py >> tests/recordings/limits.jsonl   (with the JDK's jcmd on the PATH)
"""

import subprocess
import tempfile
import time
import uuid
from pathlib import Path
from typing import Any

import probe_session

MAPS, FILES = 1000, 5000
SETTINGS = {
    "spark.driver.memory": "2g",
    "spark.sql.adaptive.enabled": "false",
    # These only make the map tasks quick.
    "spark.shuffle.compress": "false",
    "spark.shuffle.sort.bypassMergeThreshold": "0",
    "spark.sql.execution.sortBeforeRepartition": "false",
}


def live_bytes(spark: Any) -> int:
    """Once two histograms in a row agree, since Spark frees some things only after a collection."""
    command, last = ["jcmd", str(spark.sparkContext._gateway.proc.pid), "GC.class_histogram"], 0
    while True:
        total = int(subprocess.check_output(command).split()[-1])
        if abs(total - last) < 10_000:
            return total
        last = total


def map_statuses(spark: Any, reducers: int, blocks: str) -> None:
    """What the heap loses when the tracker forgets the map outputs, and Spark's own estimate of the same objects."""
    if blocks == "full":
        frame = spark.range(0, MAPS * reducers, 1, MAPS).repartition(reducers)
    else:
        frame = spark.range(0, int(MAPS * reducers * 0.69), 1, MAPS).repartition(reducers, "id")
    context, shuffle = spark._jsc.sc(), frame._jdf.queryExecution().executedPlan().shuffleDependency()
    stage, tracker = context.submitMapStage(shuffle), context.env().mapOutputTracker()
    while not stage.isCompleted():
        time.sleep(0.1)
    status = tracker.shuffleStatuses().apply(shuffle.shuffleId())
    estimate = spark._jvm.org.apache.spark.util.SizeEstimator.estimate(status.mapStatuses())
    held = live_bytes(spark)
    tracker.unregisterAllMapAndMergeOutput(shuffle.shuffleId())
    kept = status.mapStatusesDeleted()  # The tracker keeps what it unregisters.
    for index in range(MAPS):
        kept[index] = None
    found = {"bytes_each": (held - live_bytes(spark)) // MAPS, "size_estimator_bytes_each": estimate // MAPS}
    probe_session.report({"what": "map status", "maps": MAPS, "reducers": reducers, "blocks": blocks}, found)


def listed_files(spark: Any, folder: Path) -> dict[str, int]:
    folder.mkdir()
    for n in range(FILES):
        file = folder / f"part-{n:05}-{uuid.uuid4()}-c000.snappy.parquet"
        file.write_text("x")
    before = live_bytes(spark)
    frame = spark.read.schema("id long").parquet(str(folder))
    listed = live_bytes(spark)
    frame._jdf.queryExecution().toRdd().getNumPartitions()
    return {
        "path_length": len(str(file)),
        "bytes_each": (listed - before) // FILES,
        "bytes_each_with_a_planned_scan": (live_bytes(spark) - before) // FILES,
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        spark = probe_session.start("local[2]", Path(name), SETTINGS)
        listed_files(spark, Path(name, "warm-up"))
        for table in ("t", "t" * 101):
            probe_session.report({"what": "listed file", "files": FILES}, listed_files(spark, Path(name, table)))
        for reducers, blocks in ((200, "full"), (2000, "full"), (5000, "full"), (5000, "half empty")):
            map_statuses(spark, reducers, blocks)
        spark.stop()


if __name__ == "__main__":
    main()
