"""usage: python write_tables.py pyarrow|spark

Writes the small tables in tests/store/tables, each with the tool that it is named after. Run it first as `pyarrow`, in
a Python that has pyarrow, duckdb, polars, pandas, deltalake and pyiceberg[sql-sqlite]. Then run it as `spark`, with
PySpark 4.1 and these jars on its class path: delta-spark and delta-storage 4.3.0, and iceberg-spark-runtime 1.11.0.
That also writes down what Spark reads from each table, in tests/store/read_by_spark.txt.
"""

import shutil
import sys
from datetime import date, datetime, time, timezone
from decimal import Decimal
from pathlib import Path
from typing import Any

TESTS = Path(__file__).resolve().parents[2] / "tests" / "store"
TABLES = TESTS / "tables"
# Iceberg's metadata names the place at which a table was written. The tests read it from another.
WAREHOUSE = Path("/tmp/warehouse")
# Spark cannot read these, or not as joinsim does. Their rows are in tests/store/beyond_spark.txt.
BEYOND_SPARK = {
    "pyarrow_widened",
    "pyarrow_nanoseconds",
    "pyarrow_unknown",
    "pyarrow_brotli",
    "duckdb_unknown",
    "paged",
}

SPARK_TYPES = """
    SELECT id, id = 1 AS flag, tinyint(id - 128) AS tiny, smallint(id * 1000) AS small, int(id) AS whole,
           float(id / 4) AS single, double(id / 3) AS wide, decimal(id) / 8 AS wide_decimal,
           CAST(-id * 1.25 AS decimal(5, 2)) AS short_decimal, CAST(id * 1e12 AS decimal(18, 3)) AS long_decimal,
           repeat('é', int(id * 3)) AS text, binary(string(id)) AS bytes, date'1969-12-30' + int(id) AS day,
           timestamp'9999-12-31 23:59:59.123' - make_interval(int(id * 4015)) AS instant,
           timestamp_ntz'2024-03-10 02:30:00' AS wall, make_dt_interval(int(id), 2) AS span,
           make_ym_interval(int(id), 1) AS months, CAST(NULL AS string) AS nothing, array(id, NULL) AS list,
           map(string(id), array(named_struct('x', id))) AS lookup,
           named_struct('a', id, 'b', array()::array<date>) AS pair
    FROM VALUES (0L), (1L), (2L) AS t(id)"""


def place(name: str, file: str = "") -> str:
    path = TABLES / name / file
    path.parent.mkdir(parents=True, exist_ok=True)
    return str(path)


def write_with_pyarrow() -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def write(name: str, file: str, columns: dict[str, Any], **options: Any) -> None:
        pq.write_table(pa.table(columns), place(name, file), **options)

    for i, codec in enumerate(["none", "snappy", "gzip", "brotli", "zstd", "lz4"]):
        write(
            "pyarrow_codecs" if codec != "brotli" else "pyarrow_brotli",
            f"{i}.parquet",
            {"codec": [codec]},
            compression=codec,
        )
    texts, moment = ["", None, "more than twelve bytes"], datetime(1969, 12, 31, 23, 59, 59)
    types = {f"u{bits}": pa.array([0, None, 2**bits - 1], getattr(pa, f"uint{bits}")()) for bits in (8, 16, 32, 64)}
    types |= {str(kind): pa.array(texts, kind) for kind in (pa.large_string(), pa.string_view(), pa.large_binary())}
    for unit in ("s", "ms", "us"):
        types[f"wall_{unit}"] = pa.array([moment, None, moment], pa.timestamp(unit))
        types[f"instant_{unit}"] = pa.array([moment, None, moment], pa.timestamp(unit, "Asia/Tokyo"))
    for digits in (4, 18, 38):
        most = Decimal(f"{'9' * (digits - 2)}.99")
        types[f"decimal{digits}"] = pa.array([most.copy_negate(), None, most], pa.decimal128(digits, 2))
    types["coded"] = pa.array(texts).dictionary_encode()
    types["fixed"] = pa.array([b"ab", None, b"cd"], pa.binary(2))
    types["vector"] = pa.array([[1.0, 2.0], [3.0, None], [5.0, 6.0]], pa.list_(pa.float32(), 2))
    types["lists"] = pa.array([[[], ["a"]], None, [None]], pa.large_list(pa.list_(pa.string())))
    write("pyarrow_types", "0.parquet", types, store_schema=False)

    # Many small pages, of each kind. The tests know each column as a function of `id`.
    ids = range(3000)
    pages = {
        "id": pa.array(ids),
        "gaps": pa.array([None if i % 7 == 0 or 500 <= i < 900 else i for i in ids], pa.int32()),
        "text": pa.array([None if i % 11 == 0 else f"number {i // 3}" for i in ids]),
        "list": pa.array([[i] * (i % 3) for i in ids]),
    }
    small = {"data_page_size": 300, "write_batch_size": 50, "row_group_size": 1100, "compression": "zstd"}
    write("paged", "0.parquet", pages, dictionary_pagesize_limit=1500, write_page_checksum=True, **small)
    deltas = {"id": "DELTA_BINARY_PACKED", "gaps": "BYTE_STREAM_SPLIT", "text": "DELTA_BYTE_ARRAY"}
    write("paged", "1.parquet", pages, data_page_version="2.0", use_dictionary=False, column_encoding=deltas, **small)

    write("pyarrow_later", "0.parquet", {"id": [1], "pair": [{"a": 1}]})
    write("pyarrow_later", "1.parquet", {"id": pa.array([], pa.int64())})
    write("pyarrow_later", "2.parquet", {"later": ["x"], "pair": [{"b": "y", "a": 2}], "ID": [2]})
    Path(place("pyarrow_later", "_temporary/0/4.parquet")).write_text("unfinished")
    Path(place("pyarrow_later", ".hidden")).write_text("notes")
    narrow = {
        "whole": pa.array([1], pa.int16()),
        "real": [1],
        "money": [Decimal("1.5")],
        "late": [None],
        "never": [None],
    }
    write("pyarrow_widened", "0.parquet", narrow | {"time": [date(2024, 1, 2)], "list": [[]], "mixed": [1]})
    wide = {"whole": [2**40], "real": [0.5], "money": [Decimal("100.125")], "late": [date(2024, 1, 1)], "never": [None]}
    write("pyarrow_widened", "1.parquet", wide | {"time": [datetime(2024, 1, 2, 3)], "list": [[7]], "mixed": ["one"]})
    nanos = {
        "wall": pa.array([-1, 1999], pa.timestamp("ns")),
        "instant": pa.array([-1, 1999], pa.timestamp("ns", "UTC")),
    }
    write("pyarrow_nanoseconds", "0.parquet", nanos)
    unknown = {"id": [1], "time": [time(12)], "huge": pa.array([Decimal(1)], pa.decimal256(50)), "times": [[time(1)]]}
    write("pyarrow_unknown", "0.parquet", unknown | {"twice": [1], "TWICE": [2]})


def write_with_others() -> None:
    import duckdb
    import pandas as pd
    import polars as pl

    rows = """SELECT i AS id, i % 2 AS odd, ['a/b', NULL, 'x =%'][i + 1] AS kind, (i * 1.5)::decimal(20, 1) AS money,
              [i, NULL] AS list, {'x': i} AS pair, MAP {'k': i} AS lookup, 'on'::ENUM('on', 'off') AS state,
              '{"a": 1}'::JSON AS doc, TIMESTAMPTZ '2024-01-01 00:00:00+02' AS instant FROM range(3) t(i)"""
    duckdb.sql(f"COPY ({rows}) TO '{place('duckdb_partitioned')}' (FORMAT parquet, PARTITION_BY (odd, kind))")
    odd = "SELECT 1 AS id, INTERVAL 1 DAY AS span, '41414141-4141-4141-4141-414141414141'::UUID AS key"
    duckdb.sql(f"COPY ({odd}) TO '{place('duckdb_unknown', 'data_0.parquet')}'")

    columns: dict[str, Any] = {
        "day": [date(2024, 1, 1), None, date(2024, 1, 2)],
        "id": [1, 2, 3],
        "kind": ["a", None, "a"],
    }
    frame = pl.DataFrame(columns | {"money": [Decimal("1.50"), None, Decimal("-2.25")], "list": [["x"], [], None]})
    frame.with_columns(pl.col("kind").cast(pl.Categorical)).write_parquet(
        place("polars_partitioned"), partition_by="day"
    )

    table = pd.DataFrame(columns | {"score": [0.5, float("nan"), 2.0]}, index=[10, 30, 20]).astype({"kind": "category"})
    table.to_parquet(place("pandas_indexed", "0.parquet"))


def write_lakes_with_python() -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq
    from deltalake import DeltaTable, write_deltalake
    from pyiceberg.catalog.sql import SqlCatalog

    moment = datetime(2024, 1, 1, 12, tzinfo=timezone.utc)
    rows = pa.table(
        {"id": [1, 2, 3], "kind": ["a b%20/", None, "c"], "at": [moment] * 3, "money": [Decimal("1.50")] * 3}
    )
    write_deltalake(place("delta_python"), rows, partition_by=["kind", "at", "money"])
    DeltaTable(place("delta_python")).delete("id = 3")

    catalog = SqlCatalog("local", uri="sqlite:///:memory:", warehouse=WAREHOUSE.as_uri())
    catalog.create_namespace("python")
    table = catalog.create_table("python.iceberg_python", rows.schema)
    table.append(rows)
    table.delete("id = 3")

    # A file from elsewhere has no field ids.
    rows = pa.table({"id": [1], "pair": [{"a": "x"}], "list": [[{"b": 2}]]})
    table = catalog.create_table("python.iceberg_migrated", rows.schema)
    pq.write_table(rows, WAREHOUSE / "python" / "iceberg_migrated" / "0.parquet")
    table.add_files([f"{table.location()}/0.parquet"])
    table.update_schema().rename_column("id", "key").rename_column("pair.a", "c").commit()


def write_with_spark(spark: Any) -> None:
    types = spark.sql(SPARK_TYPES).unionByName(spark.sql("SELECT 3L AS id"), allowMissingColumns=True).coalesce(1)
    types.write.parquet(place("spark_types"))
    spark.conf.set("spark.sql.parquet.writeLegacyFormat", True)
    types.select("id", "short_decimal", "list", "lookup").write.parquet(place("spark_legacy"), compression="lz4")
    spark.conf.unset("spark.sql.parquet.writeLegacyFormat")
    types.select("id", "text").limit(0).write.parquet(place("spark_empty"))
    keys = """SELECT * FROM VALUES
              (1, 7, 1, '1.5', date'2024-02-29', timestamp'2024-01-01 10:00:00', 'a:b/c', '1', true),
              (2, NULL, 5000000000, '2', NULL, NULL, '7', '123456789012345678901', false)
              AS t(id, i, l, d, day, at, s, big, b)"""
    spark.sql(keys).coalesce(1).write.partitionBy("i", "l", "d", "day", "at", "s", "big", "b").parquet(
        place("spark_partitioned")
    )


def write_lakes_with_spark(spark: Any) -> None:
    rows = """SELECT /*+ COALESCE(1) */ int(id), named_struct('a', id, 'b', 'old') pair, id % 2 odd,
              timestamp'2024-01-01' at FROM range(12)"""
    delta = f"delta.`{place('delta_spark')}`"
    features = "'delta.columnMapping.mode' = 'name', 'delta.enableDeletionVectors' = true"
    features += ", 'delta.checkpointInterval' = 4"
    spark.sql(f"CREATE TABLE {delta} USING delta PARTITIONED BY (odd) TBLPROPERTIES ({features}) AS {rows}")
    by_id = f"delta.`{place('delta_by_id')}`"
    spark.sql(f"CREATE TABLE {by_id} USING delta TBLPROPERTIES ('delta.columnMapping.mode' = 'id') AS {rows} LIMIT 2")
    spark.sql(f"ALTER TABLE {by_id} RENAME COLUMN pair.a TO c")
    for version in (2, 3):
        features = f"'format-version' = {version}, 'write.delete.mode' = 'merge-on-read'"
        storage = f"USING iceberg PARTITIONED BY (odd, day(at)) TBLPROPERTIES ({features})"
        spark.sql(f"CREATE TABLE ice.iceberg_v{version} {storage} AS {rows}")
    for table in (delta, "ice.iceberg_v2", "ice.iceberg_v3"):
        spark.sql(f"DELETE FROM {table} WHERE id IN (0, 4, 6, 11)")
        if table.endswith("v3"):
            continue
        # A new column takes an old one's name, at the top and inside a struct.
        for change in ("RENAME COLUMN id TO key", "RENAME COLUMN pair.b TO c", "ADD COLUMNS (id string, pair.b int)"):
            spark.sql(f"ALTER TABLE {table} {change}")
        if table != delta:  # deltalake gives no deletion vectors for a table whose types may widen.
            spark.sql(f"ALTER TABLE {table} ALTER COLUMN key TYPE bigint")
        spark.sql(f"INSERT INTO {table} VALUES (12, (1, 'new', 2), NULL, NULL, 'new')")


def spark_reading(spark: Any, name: str) -> str:
    kind = name.split("_")[0] if name.startswith(("delta", "iceberg")) else "parquet"
    if kind == "iceberg":
        newest = max((TABLES / name / "metadata").glob("*.metadata.json"))
        frame = spark.read.format(kind).load(str(newest))
    else:
        frame = spark.read.format(kind).option("mergeSchema", True).load(place(name))
    rows = frame.selectExpr(*(f"coalesce(CAST(`{column}` AS string), 'null')" for column in frame.columns)).collect()
    columns = ", ".join(f"{column} {column_type}" for column, column_type in frame.dtypes)
    return "".join([f"{name}\n  {columns}\n", *sorted(f"  {' | '.join(row)}\n" for row in rows)])


def run_spark() -> None:
    from pyspark.sql import SparkSession

    settings = {
        "spark.ui.enabled": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": "1",
        "spark.databricks.delta.snapshotPartitions": "1",
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.catalog.ice": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.ice.type": "hadoop",
        "spark.sql.catalog.ice.warehouse": str(WAREHOUSE),
    }
    spark = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    write_with_spark(spark)
    write_lakes_with_spark(spark)
    for table in WAREHOUSE.glob("**/iceberg_*"):
        shutil.copytree(table, TABLES / table.name, ignore=shutil.ignore_patterns("*.crc"))
    names = sorted({table.name for table in TABLES.iterdir()} - BEYOND_SPARK)
    (TESTS / "read_by_spark.txt").write_text("\n".join(spark_reading(spark, name) for name in names))
    for checksum in TABLES.glob("delta_*/**/*.crc"):
        checksum.unlink()
    shutil.rmtree(WAREHOUSE)


if __name__ == "__main__":
    if sys.argv[1:] == ["pyarrow"]:
        WAREHOUSE.mkdir()
        shutil.rmtree(TABLES, ignore_errors=True)
        write_with_pyarrow()
        write_with_others()
        write_lakes_with_python()
    elif sys.argv[1:] == ["spark"]:
        run_spark()
    else:
        sys.exit(__doc__)
