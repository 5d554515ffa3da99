#!/usr/bin/env python3
"""Asks real Spark for the expected side of the cases in tests/function, and for its list of functions.

Run it with a Python that has PySpark 4.1. It fills in each case that has no expected side yet.
"""

import argparse
import json
import logging
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession

FOLDER = Path(__file__).resolve().parents[2] / "tests/function"
ARROW = "  =>  "
EXPRESSIONS = "org.apache.spark.sql.catalyst.expressions."
KIND_OF_GROUP = {"agg_funcs": "aggregate", "window_funcs": "window", "generator_funcs": "generator"}
KIND_OF_CLASS = {"aggregate.AggregateFunction": "aggregate", "Generator": "generator"}


def error_class(error: Any) -> str:
    condition = error.getCondition() if hasattr(error, "getCondition") else None
    named = re.search(r"\[([A-Z_]{6,})[].]|java\.[\w.]+\.(\w+)", str(error))
    return str(condition or (named and (named[1] or named[2])) or type(error).__name__).split(".")[0]


def answer(spark: Any, columns: str, section: dict[str, str]) -> str:
    try:
        frame = spark.sql(f"SELECT {columns} FROM {section.get('from', 'one_row')}")
        types = [field.dataType.simpleString() for field in frame.schema]
        if section.get("check") == "type":
            return ", ".join(types)
        names = [f"c{i}" for i in range(len(types))]
        rows = [list(row) for row in frame.toDF(*names).selectExpr(*(f"string({name})" for name in names)).collect()]
    except AnalysisException as error:
        return f"rejected {error_class(error)}"
    except Exception as error:
        return f"fails {error_class(error)}"
    value = rows[0][0] if len(rows) == len(types) == 1 else rows
    return f"{json.dumps(value, ensure_ascii=False, separators=(',', ':'))} {', '.join(types)}"


def answered(spark: Any, lines: list[str], ask_again: bool) -> list[str]:
    spark.sql("CREATE OR REPLACE TEMP VIEW one_row AS VALUES (1)")
    result = []
    section: dict[str, str] = {}
    for line in lines:
        if line.startswith("["):
            section = dict(re.findall(r"(\w+)=([^;]*)", line[1:-1]))
        elif line and not line.startswith("#") and (ask_again or ARROW not in line):
            spark.conf.set("spark.sql.ansi.enabled", section.get("ansi", "true"))
            spark.conf.set("spark.sql.session.timeZone", section.get("zone", "UTC"))
            columns = line.split(ARROW)[0]
            line = columns + ARROW + answer(spark, columns, section)
        result.append(line)
    return result


def function_kinds(spark: Any) -> list[str]:
    """Spark's registry lacks the table-valued functions and pure syntax, which SHOW FUNCTIONS lists too."""
    registry = spark._jsparkSession.sessionState().functionRegistry()
    java_class = spark._jvm.java.lang.Class.forName
    bases = [(java_class(EXPRESSIONS + base), kind) for base, kind in KIND_OF_CLASS.items()]
    lines = []
    for (name,) in spark.sql("SHOW FUNCTIONS").collect():
        found = registry.lookupFunction(spark._jvm.org.apache.spark.sql.catalyst.FunctionIdentifier(name))
        if found.isDefined():
            own = java_class(found.get().getClassName())
            kinds = [kind for base, kind in bases if base.isAssignableFrom(own)]
            lines.append(f"{name} {KIND_OF_GROUP.get(found.get().getGroup(), kinds[0] if kinds else 'scalar')}")
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--check", action="store_true", help="ask about every case, and only print what differs")
    parser.add_argument("files", nargs="*", type=Path, default=sorted(FOLDER.glob("cases/*.txt")))
    options = parser.parse_args()
    logging.disable()  # PySpark logs each error that a case expects.
    with tempfile.TemporaryDirectory() as warehouse:
        settings = {"spark.ui.enabled": False, "spark.sql.shuffle.partitions": 1, "spark.sql.warehouse.dir": warehouse}
        spark = SparkSession.builder.master("local[1]").config(map=dict(settings)).getOrCreate()
        spark.sparkContext.setLogLevel("OFF")
        differences = 0
        for path in [FOLDER / "spark_functions.txt", *options.files]:
            old = path.read_text(encoding="utf-8").splitlines()
            new = answered(spark, old, options.check) if path in options.files else function_kinds(spark)
            for line in sorted(set(new) - set(old)):
                print(f"{path.name}: {line}")
            differences += new != old
            if not options.check:
                path.write_text("\n".join(new) + "\n", encoding="utf-8")
    sys.exit(1 if options.check and differences else 0)


if __name__ == "__main__":
    main()
