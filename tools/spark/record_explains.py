#!/usr/bin/env python3
"""Prints what real Spark's df.explain() gives for a few queries, in each mode, before and after AQE, as JSON lines."""

import contextlib
import io
import json
import tempfile

from pyspark.sql import DataFrame, SparkSession

QUERIES = {
    "star": "SELECT region, sum(amount) FROM sales JOIN shops USING (shop) LEFT JOIN refunds USING (id) GROUP BY region",
    "subquery": "SELECT * FROM sales WHERE amount > (SELECT avg(amount) FROM sales JOIN refunds USING (id)) "
                "AND shop IN (SELECT shop FROM shops WHERE name LIKE 'a,(%')",
    "reuse": "SELECT a.id, rank() OVER (PARTITION BY a.shop ORDER BY b.amount) FROM sales a JOIN sales b USING (id)",
    "range": "SELECT count(*) FROM refunds LEFT JOIN shops ON id BETWEEN shop AND shop + 1 AND region = 3",
}


def printed(frame: DataFrame, mode: str) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as text:
        frame.explain(mode=mode)
    return text.getvalue()


def main() -> None:
    spark = SparkSession.builder.master("local[1]").config("spark.sql.autoBroadcastJoinThreshold", "20k").getOrCreate()
    tables = {
        "sales": spark.range(100000).selectExpr("id", "id % 100 shop", "rand(1) amount"),
        "refunds": spark.range(50000).selectExpr("id * 2 id"),
        "shops": spark.range(100).selectExpr("id shop", "id % 12 region", "md5(string(id)) name"),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, table in tables.items():
            table.write.parquet(f"{folder}/{name}")
            spark.read.parquet(f"{folder}/{name}").createOrReplaceTempView(name)
        for name, sql in QUERIES.items():
            frame = spark.sql(sql)
            for moment in ("before", "after"):
                for mode in ("simple", "extended", "cost", "formatted"):
                    text = printed(frame, mode).replace(folder, "/data")
                    print(json.dumps({"query": name, "mode": f"{mode} {moment}", "text": text}))
                frame.collect()


if __name__ == "__main__":
    main()
