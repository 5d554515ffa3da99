"""These tests need the installed package and PySpark, so `tools/check-wheel` runs them and `tools/test` does not."""

import socket

import pytest
from pyspark.sql import SparkSession
from pyspark.sql.connect.session import SparkSession as ConnectSession


@pytest.fixture(scope="session")
def lake(tmp_path_factory):
    return tmp_path_factory.mktemp("lake")


@pytest.fixture(scope="session")
def classic(lake):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    spark = (
        SparkSession.builder.master("local[2]")
        .config("spark.ui.enabled", "false")
        .config("spark.sql.warehouse.dir", str(lake / "warehouse"))
        .config("spark.sql.autoBroadcastJoinThreshold", "100k")
        .config("spark.plugins", "org.apache.spark.sql.connect.SparkConnectPlugin")
        .config("spark.connect.grpc.binding.address", "127.0.0.1")
        .config("spark.connect.grpc.binding.port", port)
        .config("spark.my.password", "hunter2")
        .getOrCreate()
    )
    spark.range(200_000, numPartitions=2).selectExpr(
        "id AS order_id",
        "if(id % 10 < 6, 7, id % 50000) AS customer_id",
        "int(id % 100) AS shop_id",
        "rand(1) * 100 AS amount",
        "date_add(DATE'2024-01-01', int(id % 10)) AS day",
        "named_struct('city', string(id % 50), 'street', sha1(string(id))) AS address",
        "array(id % 3, id % 5) AS tags",
    ).write.parquet(str(lake / "orders"))
    customers = spark.range(50_000, numPartitions=1).selectExpr("id AS customer_id", "md5(string(id)) AS name")
    customers.write.parquet(str(lake / "customers"))
    customers.write.format("orc").saveAsTable("people")
    spark.sql("ANALYZE TABLE people COMPUTE STATISTICS FOR ALL COLUMNS")
    shops = spark.range(100, numPartitions=1).selectExpr("int(id) AS shop_id", "string(id % 4) AS region")
    shops.write.parquet(str(lake / "shops"))
    yield spark
    spark.stop()


@pytest.fixture(scope="session")
def connect(classic):
    port = classic.conf.get("spark.connect.grpc.binding.port")
    spark = ConnectSession.builder.remote(f"sc://127.0.0.1:{port}").create()
    yield spark
    spark.stop()


@pytest.fixture(params=["classic", "connect"])
def spark(request, monkeypatch):
    session = request.getfixturevalue(request.param)
    # PySpark's functions make one kind of column or the other, by this variable.
    monkeypatch.delenv("SPARK_CONNECT_MODE_ENABLED", raising=False)
    if request.param == "connect":
        monkeypatch.setenv("SPARK_CONNECT_MODE_ENABLED", "1")
    return session


@pytest.fixture
def tables(spark, lake):
    # With no schema given, Spark Connect runs a job to find it whenever it analyses the plan.
    paths = [str(lake / name) for name in ("orders", "customers", "shops")]
    yield [spark.read.schema(spark.read.parquet(path).schema).parquet(path) for path in paths]
    spark.catalog.clearCache()
