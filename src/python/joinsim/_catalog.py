"""What Spark's catalog says of a table. Spark answers these commands on its driver, with no job."""

import re
from typing import Any

from joinsim._spread import Entry, Measures, column_entry

FORMATS = ("parquet", "delta", "iceberg", "orc", "csv", "json")


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def description_of(spark: Any, table: str, column: str | None = None) -> list[tuple[str, str]]:
    """The rows of DESCRIBE, or none if the catalog cannot give them."""
    from pyspark.errors import PySparkException

    parts = [
        part[1:-1].replace("``", "`") if part[0] == "`" else part
        for part in re.findall(r"`(?:[^`]|``)+`|[^.`]+", table)
    ]
    try:
        rows = spark.sql(
            f"DESCRIBE TABLE EXTENDED {'.'.join(map(quoted, parts))} {quoted(column) if column else ''}"
        ).collect()
    except PySparkException:
        return []
    return [(row[0], row[1]) for row in rows]


def details_in(description: list[tuple[str, str]]) -> dict[str, str]:
    """The table's columns come first, and may have the same names."""
    titles = [key for key, _ in description]
    start = titles.index("# Detailed Table Information") if "# Detailed Table Information" in titles else len(titles)
    return dict(description[start:])


def statistics_in(details: dict[str, str]) -> Entry:
    figures = re.findall(r"(\d+) (bytes|rows)", details.get("Statistics", ""))
    return {"size" if unit == "bytes" else "rows": int(figure) for figure, unit in figures}


def catalog_table(spark: Any, table: str) -> tuple[Entry, str]:
    """Its rows and size as far as they were analysed, and where its files are."""
    details = details_in(description_of(spark, table))
    return statistics_in(details), details.get("Location", "")


def catalog_layout(spark: Any, table: str) -> Entry:
    """Its format, partitions and buckets."""
    description = description_of(spark, table)
    details, titles = details_in(description), [key for key, _ in description]
    entry: Entry = {}
    if (provider := details.get("Provider", "").lower()) in FORMATS:
        entry["format"] = provider
    if "# Partition Information" in titles:
        below = [*titles[titles.index("# Partition Information") + 2 :], ""]
        entry["partitioned_by"] = below[: below.index("")]
    if "Num Buckets" in details:
        by = re.findall(r"`([^`]+)`", details["Bucket Columns"])
        entry["buckets"] = {
            "count": int(details["Num Buckets"]),
            "by": by,
            "sorted": "`" in details.get("Sort Columns", ""),
        }
    return entry


def catalog_columns(spark: Any, table: str, names: list[str], rows: int) -> dict[str, Entry]:
    """Those of these columns that ANALYZE TABLE has measured."""
    columns = {}
    for name in names:
        told = {key: value for key, value in description_of(spark, table, name) if value != "NULL"}
        if rows and "distinct_count" in told:
            present = max(rows - int(told.get("num_nulls", 0)), 0)
            measures = Measures(
                present,
                int(told["distinct_count"]),
                float(told.get("avg_col_len", 0)),
                told.get("min"),
                told.get("max"),
            )
            columns[name] = column_entry(told["data_type"], measures, rows)
    return columns
