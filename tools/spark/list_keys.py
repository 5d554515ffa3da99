"""Prints every configuration key that the Spark it runs on declares.

src/conf/spark_keys.txt is the sorted union of its output under spark-submit on each supported release.
"""

from pyspark import SparkContext

DECLARING_OBJECTS = [
    "internal.config." + name
    for name in "package Deploy History Kryo Network Python R Status Streaming Tests UI Worker".split()
] + ["sql.internal.SQLConf", "sql.internal.StaticSQLConf", "sql.hive.HiveUtils"]


def main() -> None:
    SparkContext._ensure_initialized()
    jvm = SparkContext._jvm
    for name in DECLARING_OBJECTS:
        jvm.java.lang.Class.forName(f"org.apache.spark.{name}$")
    registry = getattr(getattr(jvm.org.apache.spark.internal.config, "ConfigEntry$"), "MODULE$")
    print("\n".join(sorted(key for key in registry.knownConfigs().keySet() if key.startswith("spark."))))


if __name__ == "__main__":
    main()
