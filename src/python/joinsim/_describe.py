"""Measures real tables, so that scenarios can stand on them."""

import json
import os
import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path as LocalPath
from typing import Any

from joinsim import _core
from joinsim._answers import Answer
from joinsim._catalog import catalog_layout, catalog_table
from joinsim._request import Path
from joinsim._spark_measures import measured_table
from joinsim._spread import Entry
from joinsim._stores import Stores, local_path

LAKE_FOLDERS = {"_delta_log": "delta", "metadata": "iceberg"}


class Description(Mapping[str, Any]):
    """A scenario that lacks only a query: `joinsim.run({**description, "query": sql})`."""

    def __init__(self, scenario: Entry, report: Answer | None) -> None:
        self._scenario = scenario
        self.report = report
        """What the `describe` command prints, for the tables that joinsim read itself."""

    def __getitem__(self, key: str) -> Any:
        return self._scenario[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._scenario)

    def __len__(self) -> int:
        return len(self._scenario)

    def __repr__(self) -> str:
        parts = [repr(self.report)] if self.report else []
        return "\n\n".join(parts + ([json.dumps(self["tables"], indent=2)] if "tables" in self else []))


scratch_folders: list[tempfile.TemporaryDirectory[str]] = []  # They go when Python ends.


def session(given: Any, needs_it: str) -> Any:
    try:
        from pyspark.sql import SparkSession

        given = given or SparkSession.getActiveSession()
    except ImportError:
        pass
    if given is None:
        raise _core.InputError(f"{needs_it}. To have Spark read it, pass spark=")
    return given


def format_for_spark(address: str, stores: Stores) -> str | None:
    """joinsim reads the metadata of Delta and Iceberg tables only on this machine."""
    if local_path(address) is not None:
        return None
    try:
        return next(
            (kind for folder, kind in LAKE_FOLDERS.items() if stores.status(f"{address}/{folder}")[0] == "folder"), None
        )
    except OSError as error:
        raise _core.InputError(f"{address}: {error}") from None


def by_spark(spark: Any, source: str, file_format: str | None, columns: Sequence[str] | None) -> Entry:
    from pyspark.errors import AnalysisException

    try:
        table = (
            spark.read.load(source, file_format, header=True, inferSchema=True) if file_format else spark.table(source)
        )
        all_columns = table.columns
    except AnalysisException as error:
        raise _core.InputError(
            f"{source}: it is no file here, and Spark cannot read it: {str(error).splitlines()[0]}"
        ) from None
    entry: Entry = {"format": file_format, "catalog": False} if file_format else catalog_layout(spark, source)
    needed = [*(columns or all_columns), *entry.get("partitioned_by", []), *entry.get("buckets", {}).get("by", [])]
    entry |= measured_table(table, needed)
    if entry.get("format") != "iceberg" and (files := len(table.inputFiles())):
        entry["files"] = files
        size = None if file_format else catalog_table(spark, source)[0].get("size")
        entry["size"] = size or size_of_files(table)
    if others := len(all_columns) - len(entry["columns"]):
        entry["more_columns"] = {"count": others}
    return entry


def size_of_files(table: Any) -> int | None:
    from pyspark.errors import AnalysisException

    try:
        sizes = table.select("_metadata.file_path", "_metadata.file_size").distinct()
        return int(sizes.selectExpr("coalesce(sum(file_size), 0)").collect()[0][0]) or None
    except AnalysisException:
        return None  # A view, or a source that is not plain files.


def describe(
    sources: Path | Sequence[Path],
    output: Path | None = None,
    *,
    spark: Any = None,
    format: str | None = None,
    columns: Sequence[str] | None = None,
    queries: Sequence[Path] = (),
    keep: Sequence[str] = (),
    hide: Sequence[str] = (),
) -> Description:
    """What is in my tables? Each source is a path, here or in a store, or a table's name in Spark's catalog.

    Spark measures a catalog's tables, and paths of the given `format`: all their columns, or those in `columns`.
    joinsim reads the other paths as the `describe` command does, with `queries`, `keep` and `hide`.
    With `output`, the description is also kept in that file.
    """
    stores, paths, tables = Stores(), [], {}
    for given in [sources] if isinstance(sources, str | os.PathLike) else sources:
        source = os.fspath(given)
        is_path = "/" in source or os.path.exists(source)
        file_format = (format or format_for_spark(source.rstrip("/"), stores)) if is_path else None
        if is_path and not file_format:
            paths.append(local_path(source) or source)
            continue
        spark = session(
            spark,
            f"{source}: "
            + (f"joinsim cannot read this {file_format} table itself" if is_path else "there is no such file"),
        )
        name = source.rstrip("/").rsplit("/", 1)[-1].split(".")[0] if is_path else source
        tables[name] = by_spark(spark, source, file_format, columns)
    if not paths and not tables:
        raise _core.InputError("there is nothing to describe. Name a path or a table")
    if tables and output is not None and os.path.lexists(output):
        raise _core.InputError(f"{output}: it exists already. Remove it, or write to another file")
    if output is None:
        scratch_folders.append(tempfile.TemporaryDirectory())
    file = LocalPath(output or f"{scratch_folders[-1].name}/tables.json").absolute()
    measured = file.with_suffix(".files.json") if tables else file
    report = None
    if paths:
        call = _core.Call(stores)
        report = Answer(call.describe(paths, measured, queries, keep, hide))
        for warning in call.warnings():
            warnings.warn(warning, stacklevel=2)
    if tables:
        with file.open("x", encoding="utf-8") as text:
            json.dump(({"include": measured.name} if paths else {}) | {"tables": tables}, text, indent=2)
    return Description(({"include": str(measured)} if paths else {}) | ({"tables": tables} if tables else {}), report)
