"""Counts the requests that Spark sends to an object store through S3A, for tests/recordings/object_store.jsonl.

usage: python measure_store.py MINIO JARS [--trace FILE]

MINIO is the server's program. JARS is a folder with the hadoop-aws of this Spark's Hadoop, and the AWS jars it needs.
Each case runs without a delay and with 30 ms added to each request. Its requests are split into those before the first
task, in tasks, and after the last. "serial" is the time that the delay added, in delays. "rounds" is the same seen from
the proxy: the longest chain of requests that each start a delay or more after the one before.
"""

import argparse
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow.parquet

import local_store
import probe_session
from event_logs import Event, kind
from local_store import Request

DELAY = 0.03
ROOT = f"s3a://{local_store.BUCKET}"
FILES = 6
Case = tuple[Event, Callable[[], object]]
COLUMNS = [[0], [0, 1, 2], [0, 2, 4], [0, 2, 4, 6, 8, 10]]
FILTERS = [([0], 1), ([0, 1, 2], 1), ([0, 1, 2], 3), ([0, 2, 4], 3)]
ONE_SPLIT = 1 << 30


def rows_of(spark: Any, rows: int, tasks: int = 1) -> Any:
    """Twelve columns of random longs."""
    return spark.range(0, rows, 1, tasks).selectExpr(*(f"xxhash64(id, {c}) AS c{c}" for c in range(12)))


def upload(spark: Any, file: Path, names: list[str]) -> None:
    path = spark._jvm.org.apache.hadoop.fs.Path
    store = path(ROOT).getFileSystem(spark._jsc.hadoopConfiguration())
    for name in names:
        store.copyFromLocalFile(path(file.as_uri()), path(f"{ROOT}/{name}"))


def make_table(spark: Any, folder: Path, name: str, files: int, rows: int, group_bytes: int = ONE_SPLIT) -> Event:
    form = "csv" if name == "csv" else "parquet"
    rows_of(spark, rows).write.option("parquet.block.size", group_bytes).format(form).save(str(folder / name))
    (file,) = (folder / name).glob("part-*")
    upload(spark, file, [f"{name}/{n}.{form}" for n in range(files)])
    table = {"table": name, "format": form, "files": files, "file_bytes": file.stat().st_size}
    if form == "parquet":
        footer = pyarrow.parquet.read_metadata(file)
        table.update(row_groups=footer.num_row_groups, chunk_bytes=footer.row_group(0).column(0).total_compressed_size)
    return table


def scan(spark: Any, table: Event, vectored: bool, columns: list[int], filtered: int = 0, splits: int = 1) -> Case:
    split_bytes = ONE_SPLIT if splits == 1 else table["file_bytes"] // splits + 1
    session = spark.newSession()
    session.conf.set("spark.sql.files.maxPartitionBytes", split_bytes)
    if not vectored:
        session.conf.set("parquet.hadoop.vectored.io.enabled", "false")
    frame = session.read.schema(rows_of(spark, 0).schema).format(table["format"]).load(f"{ROOT}/{table['table']}")
    for column in columns[:filtered]:
        frame = frame.where(f"c{column} IS NOT NULL")
    writer = frame.select(*(f"c{column}" for column in columns)).write.format("noop").mode("append")
    case = {"what": "scan", **table, "vectored": vectored, "columns": columns, "not_null": filtered, "splits": splits}
    return case, writer.save


def scans(spark: Any, folder: Path) -> Iterator[Case]:
    small, large = make_table(spark, folder, "small", FILES, 1000), make_table(spark, folder, "large", FILES, 40_000)
    groups, csv = make_table(spark, folder, "groups", 1, 200_000, 4 << 20), make_table(spark, folder, "csv", FILES, 999)
    single = make_table(spark, folder, "single", 1, 400_000)
    for _ in range(8):
        scan(spark, large, True, COLUMNS[3], 3)[1]()  # Warms the JVM.
    for vectored in (True, False) if spark.version >= "4" else (False,):
        for table in (small, large):
            yield from (scan(spark, table, vectored, columns) for columns in COLUMNS)
            yield from (scan(spark, table, vectored, columns, filtered) for columns, filtered in FILTERS)
        yield from (scan(spark, groups, vectored, columns) for columns in COLUMNS)
        yield scan(spark, groups, vectored, [0, 1, 2], 3)
        yield scan(spark, single, vectored, [0, 1, 2, 3])
        yield from (scan(spark, single, vectored, [0], splits=splits) for splits in (1, 9))
    yield scan(spark, csv, False, [0])


def listings(spark: Any, folder: Path) -> Iterator[Case]:
    (file,) = (folder / "small").glob("part-*")
    for partitions, files in ((0, 100), (20, 20), (100, 100)):
        name = f"list{partitions}"
        upload(spark, file, [f"{name}/p={n}/0.parquet" if partitions else f"{name}/{n}.parquet" for n in range(files)])
        for schema in (True, False):
            reader = spark.read.schema(rows_of(spark, 0).schema) if schema else spark.read
            case = {"what": "list", "partitions": partitions, "files": files, "schema_given": schema}
            yield case, partial(reader.parquet, f"{ROOT}/{name}")


def write(spark: Any, tasks: int, files: int, partitioned: bool) -> None:
    frame = spark.range(0, files, 1, tasks).selectExpr("id", "id AS p")
    writer = frame.write.partitionBy("p") if partitioned else frame.write.option("maxRecordsPerFile", 1)
    writer.parquet(f"{ROOT}/out/{time.time_ns()}")


def writes(spark: Any) -> Iterator[Case]:
    write(spark, 2, 6, False)  # Warms the JVM.
    for tasks, files, partitioned in ((1, 1, False), (1, 5, False), (5, 5, False), (1, 5, True), (1, 9, True)):
        case = {"what": "write", "tasks": tasks, "files": files, "partitioned": partitioned}
        yield case, partial(write, spark, tasks, files, partitioned)


def timed(proxy: local_store.Proxy, action: Callable[[], object], delay: float) -> tuple[float, float]:
    proxy.delay, start = delay, time.time()
    action()
    proxy.delay = 0
    return start, time.time()


def phases_of(run: tuple[float, float], tasks: list[Event]) -> dict[str, list[tuple[float, float]]]:
    spans = [(t["Launch Time"] / 1000, t["Finish Time"] / 1000) for t in tasks]
    spans = [span for span in spans if run[0] <= span[0] < run[1]]
    if not spans:
        return {"before": [run]}
    return {"before": [(run[0], min(spans)[0])], "tasks": spans, "after": [(max(end for _, end in spans), run[1])]}


def rounds_of(requests: list[Request]) -> int:
    rounds, last = 0, 0.0
    for request in requests:
        if request.time >= last + DELAY:
            rounds, last = rounds + 1, request.time
    return rounds


def findings_of(runs: list[tuple[float, float]], tasks: list[Event], requests: list[Request]) -> Event:
    *quick, slow = (phases_of(run, tasks) for run in runs)
    found: Event = {}
    for phase, spans in slow.items():
        if sent := [r for r in requests if any(start <= r.time < end for start, end in spans)]:
            base = min(sum(end - start for start, end in run[phase]) for run in quick)
            added = sum(end - start for start, end in spans) - base
            found[phase] = {"requests": Counter(r.kind for r in sent), "serial": round(added / DELAY, 1)}
            found[phase].update({"rounds": rounds_of(sent)} if len(spans) == 1 else {"tasks": len(spans)})
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minio")
    parser.add_argument("jars", type=Path)
    parser.add_argument("--trace", type=argparse.FileType("w"), help="gets each request of the delayed runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, local_store.serve(options.minio, Path(name) / "store") as proxy:
        folder = Path(name)
        settings = {"spark.driver.extraClassPath": f"{options.jars.resolve()}/*", "spark.driver.memory": "2g"}
        settings["spark.sql.files.minPartitionNum"] = "1"
        spark = probe_session.start("local[2]", folder, {**settings, **local_store.s3a_settings(proxy)})
        measured = [
            (case, [timed(proxy, action, delay) for delay in (0, 0, DELAY)])
            for cases in (scans(spark, folder), listings(spark, folder), writes(spark))
            for case, action in cases
        ]
        tasks = [event["Task Info"] for event in probe_session.stop(spark, folder) if kind(event) == "TaskEnd"]
    for case, runs in measured:
        probe_session.report(case, findings_of(runs, tasks, proxy.requests))
        if options.trace:
            start, end = runs[-1]
            sent = (f"  {r.time - start:.3f} {r.kind} {r.detail}" for r in proxy.requests if start <= r.time < end)
            print(case, *sent, sep="\n", file=options.trace)


if __name__ == "__main__":
    main()
