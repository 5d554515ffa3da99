"""A DataFrame as a scenario: its plan, its session's settings and its tables. Nothing here starts a Spark job."""

import os
import re
import threading
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from joinsim import _core
from joinsim._catalog import catalog_columns, catalog_table
from joinsim._spark_measures import measured_table
from joinsim._spread import Entry
from joinsim._stores import local_path

WHOLE_TEXT = {"spark.sql.debug.maxToStringFields": "2000", "spark.sql.maxMetadataStringLength": "100000"}
ROUNDING_OF_SIZES = 1.06  # Spark prints a size with as few as two digits.

changing_settings = threading.Lock()


def is_classic(spark: Any) -> bool:
    return ".connect." not in type(spark).__module__


@contextmanager
def printing_whole(spark: Any, settings: dict[str, str]) -> Iterator[None]:
    """Spark cuts lists and paths short, unless its settings say otherwise."""
    try:
        for key, value in WHOLE_TEXT.items():
            spark.conf.set(key, value)
        yield
    finally:
        for key in WHOLE_TEXT:
            spark.conf.set(key, settings[key]) if key in settings else spark.conf.unset(key)


def plan_of(frame: Any) -> str:
    spark = frame.sparkSession
    if not is_classic(spark):
        return str(frame._explain_string(mode="cost"))
    # A DataFrame keeps its first plan. A new one follows today's settings, and leaves the user's unplanned.
    return str(spark._jvm.PythonSQLUtils.explainString(frame.alias("joinsim")._jdf.queryExecution(), "cost"))


def executors_of(spark: Any, conf: dict[str, str]) -> dict[str, str]:
    """What the settings leave to the cluster's manager. Spark Connect does not tell."""
    if not is_classic(spark):
        return {}
    context = spark.sparkContext
    if context.master.startswith("local[*"):
        return {"spark.master": context.master.replace("*", str(spark._jvm.Runtime.getRuntime().availableProcessors()))}
    if re.match(r"local($|\[)", context.master) or conf.get("spark.dynamicAllocation.enabled", "").lower() == "true":
        return {}
    count = len(context._jsc.sc().statusTracker().getExecutorInfos()) - 1  # The driver is listed too.
    found = {"spark.executor.instances": count}
    if count and "spark.default.parallelism" not in conf:
        found["spark.executor.cores"] = max(context.defaultParallelism // count, 1)
    return {key: str(value) for key, value in found.items() if count and key not in conf}


def local_files(source: _core.PlanSource, address: str, call: _core.Call) -> Entry:
    """From the footers of Parquet files on this machine."""
    path = local_path(address)
    if not path or source.format != "parquet" or os.path.exists(os.path.join(path, "_delta_log")):
        return {}
    try:
        layout = call.layout_of(path)
    except _core.InputError:
        return {}  # Spark's own figure will do.
    # Under Spark Connect, the path may be another machine's. Only a catalog's size may be that of some partitions.
    ratio = layout.size / (source.stated_size or layout.size or 1)
    if ratio < 1 / ROUNDING_OF_SIZES or (ratio > ROUNDING_OF_SIZES and not source.table):
        return {}
    return {"rows": layout.rows, "size": layout.size, "files": max(layout.files, 1)}


def table_of(spark: Any, source: _core.PlanSource, call: _core.Call, measure: bool) -> Entry:
    listed, address = catalog_table(spark, source.table) if source.table else ({}, source.path)
    files = local_files(source, address, call)
    if measure and files:
        return {"path": local_path(address), "catalog": False}
    if measure and source.keys and (source.table or address):
        frame = spark.table(source.table) if source.table else read_again(spark, source)
        if frame is not None:
            size = listed.get("size") or (None if source.table else source.stated_size) or None
            return measured_table(frame, sorted(source.keys)) | {"size": size, "format": source.format or None}
    if measure and source.keys:
        warnings.warn(
            f"{source.name} is not measured, since Spark's plan does not say how to read it again", stacklevel=2
        )
    entry = listed | files
    if "rows" in listed and source.keys:
        entry["columns"] = catalog_columns(spark, source.table, sorted(source.keys), listed["rows"])
    return entry and entry | {"catalog": False, "format": source.format or None}


def read_again(spark: Any, source: _core.PlanSource) -> Any:
    """Text files need the options that they were read with, which no plan shows."""
    return spark.read.format(source.format).load(source.path) if source.format in ("parquet", "orc") else None


def scenario_of(frame: Any, call: _core.Call, measure: bool, is_scaled: bool) -> Entry:
    if frame.isStreaming:
        raise _core.InputError("the DataFrame is a stream, and joinsim predicts batch queries. Pass one batch of it")
    spark = frame.sparkSession
    with changing_settings:
        settings = {row[0]: row[1] for row in spark.sql("SET").collect()}
        with printing_whole(spark, settings):
            plan = plan_of(frame)
    if is_scaled and re.search(r"\bRange \(", plan):
        warnings.warn("spark.range() keeps its rows whatever the scale. Give it the larger number itself", stacklevel=5)
    conf = {key: value for key, value in settings.items() if _core.is_setting(key)}
    sources = _core.sources_of_plan(plan)
    with ThreadPoolExecutor() as threads:
        entries = list(threads.map(lambda source: table_of(spark, source, call, measure), sources))
    return {
        "spark": ".".join(spark.version.split(".")[:2]),
        "conf": conf | executors_of(spark, conf),
        "tables": {source.name: entry for source, entry in zip(sources, entries, strict=True)},
        "plan": plan,
    }
