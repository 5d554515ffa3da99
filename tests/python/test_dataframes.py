import re

import joinsim
import pytest
from pyspark.sql import Window
from pyspark.sql import functions as F

PRODUCTION = {"spark.executor.instances": 50, "spark.executor.cores": 4, "spark.executor.memory": "16g"}


def latest_first():
    return F.row_number().over(Window.partitionBy("customer_id").orderBy(F.desc("day")))


def doubled(column):
    return F.udf(lambda value: value * 2, "bigint")(column)


# Each takes orders, customers and shops.
FRAMES = {
    "star": lambda o, c, s: o.join(c, "customer_id").join(s, "shop_id").groupBy("region").agg(F.max("name")),
    "hint": lambda o, c, s: o.join(F.broadcast(c), "customer_id", "left").join(s.hint("shuffle_hash"), "shop_id"),
    "udf": lambda o, c, s: o.withColumn("k", doubled("customer_id")).join(c, F.col("k") == c.customer_id),
    "udf in a filter": lambda o, c, s: o.where(doubled("order_id") > 10).join(s, "shop_id"),
    "apply in pandas": lambda o, c, s: (
        s.groupBy("region").applyInPandas(lambda rows: rows, s.schema).join(o, "shop_id")
    ),
    "map in arrow": lambda o, c, s: c.mapInArrow(lambda rows: rows, c.schema).join(o, "customer_id"),
    "cache": lambda o, c, s: o.join(c.where("customer_id < 100").cache(), "customer_id").join(s.cache(), "shop_id"),
    "window": lambda o, c, s: o.withColumn("n", latest_first()).where("n = 1").join(c, "customer_id"),
    "nested": lambda o, c, s: o.join(s, o.address.city == s.region).select("address.city", "region"),
    "explode": lambda o, c, s: o.select(F.explode("tags").alias("customer_id")).join(c, "customer_id"),
    "self join": lambda o, c, s: c.alias("a").join(c.alias("b"), "name").select("a.customer_id", "b.customer_id"),
    "no equality": lambda o, c, s: o.join(s, o.amount < s.shop_id).groupBy("region").count(),
    "union and anti": lambda o, c, s: (
        c.union(c).distinct().join(o, "customer_id", "left_anti").orderBy("name").limit(5)
    ),
    "pivot": lambda o, c, s: o.join(s, "shop_id").groupBy("day").pivot("region", ["0", "1"]).sum("amount"),
    "repartition": lambda o, c, s: o.repartition(7, "customer_id").join(c, "customer_id").coalesce(2),
    "typed in": lambda o, c, s: o.join(o.sparkSession.createDataFrame([(1, "a")], "shop_id int, x string"), "shop_id"),
    "range": lambda o, c, s: o.join(o.sparkSession.range(10**7).toDF("order_id"), "order_id"),
    "catalog": lambda o, c, s: o.join(o.sparkSession.table("people"), "customer_id"),
}


def joins_of(answer):
    return [join["operator"] for join in answer.to_dict()["plan"]["initial"]["joins"]]


def jobs_so_far(classic):
    return classic.sparkContext._jsc.sc().dagScheduler().numTotalJobs()


@pytest.mark.parametrize("name", FRAMES)
def test_a_frame_gets_sparks_plan_and_starts_no_job(name, tables, classic, capsys):
    frame = FRAMES[name](*tables)
    before = jobs_so_far(classic)
    answer = joinsim.run(frame)
    assert jobs_so_far(classic) == before
    frame.explain()
    printed = capsys.readouterr().out
    assert sorted(joins_of(answer)) == sorted(re.findall(r"- (\w+Join|CartesianProduct)\b", printed))
    assert answer.to_dict()["plan"]["initial"]["exchanges"] == len(re.findall(r"- Exchange ", printed))
    assert answer.outcome == "ok"


def test_the_session_is_read_and_left_as_it_was(spark, tables):
    orders, _, shops = tables
    frame = orders.join(shops, "shop_id")
    assert joins_of(joinsim.run(frame)) == ["BroadcastHashJoin"]
    spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "-1")
    try:
        settings = spark.sql("SET").collect()
        tuning = joinsim.tune(frame)
        assert spark.sql("SET").collect() == settings
        assert joins_of(joinsim.run(frame)) == ["SortMergeJoin"]
        assert "hunter2" not in tuning.render("json")
    finally:
        spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "100k")


def test_a_sample_grows_to_production(tables):
    orders, _, shops = tables
    frame = orders.join(shops, "shop_id")
    answer = joinsim.run(frame, scale=1000, conf=PRODUCTION, cluster={"instance": "r7g.4xlarge"})
    assert joins_of(answer) == ["SortMergeJoin"]
    assert answer.seconds < joinsim.run(frame, scale=1000).seconds / 3
    assert joins_of(joinsim.run(frame, tables={"orders": {"scale": 1000}})) == ["BroadcastHashJoin"]


@pytest.mark.parametrize("measure", [False, True])
def test_only_measuring_finds_a_hot_key(tables, measure):
    orders, customers, _ = tables
    conf = PRODUCTION | {"spark.sql.adaptive.enabled": False}
    answer = joinsim.run(orders.join(customers, "customer_id"), scale=2000, conf=conf, measure=measure)
    assert ("skew" in [finding["kind"] for finding in answer.to_dict()["findings"]]) == measure


def test_advice_is_pyspark_that_runs(spark, tables):
    orders, customers, _ = tables
    conf = PRODUCTION | {"spark.sql.shuffle.partitions": 2, "spark.sql.adaptive.enabled": False}
    tuning = joinsim.tune(orders.join(customers, "customer_id"), scale=1000, conf=conf)
    assert "spark.conf.set(" in tuning.pyspark
    compile(tuning.pyspark, "advice", "exec")


def test_the_other_commands_take_a_frame(tables):
    orders, customers, _ = tables
    frame = orders.join(customers, "customer_id")
    assert "SortMergeJoin" in repr(joinsim.explain(frame))
    assert len(joinsim.compare(frame).to_pandas()) == 5
    assert len(joinsim.compare(frame, orders.join(F.broadcast(customers), "customer_id")).to_pandas()) == 2
    assert len(joinsim.sweep(frame, {"spark.sql.shuffle.partitions": [10, 100, 1000]}).to_pandas()) == 3


def test_a_stream_is_refused(spark):
    with pytest.raises(joinsim.InputError, match="stream"):
        joinsim.run(spark.readStream.format("rate").load())


def test_describe_takes_a_path_and_a_catalogs_table(spark, lake):
    tables = joinsim.describe([lake / "orders", "people"], spark=spark)
    assert tables["tables"]["people"]["rows"] == 50_000
    answer = joinsim.explain({**tables, "query": "SELECT * FROM orders JOIN people USING (customer_id)"})
    assert answer.to_dict()["joins"][0]["rows"] == pytest.approx(200_000, rel=0.1)
