"""Asks `joinsim tune` about each job, and times it on real Spark with and without the advice, turn and turn about.

Each input line is a scenario, or an earlier recording of one. Tables with a `path` are read where they lie, as Parquet.
Where tune changes nothing, its first suggestion is tried in place of that.
"""

import argparse
import copy
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from pyspark.sql import functions

from event_logs import Event
from record import SESSION_SETTINGS, exported

EMPTY_JOB = {"tables": {"t": {"rows": 1}}, "query": "SELECT * FROM t"}


def tuned(scenario: Event, joinsim: str) -> Event:
    command = [joinsim, "tune", "-", "--format", "json"]
    return dict(json.loads(subprocess.check_output(command, input=json.dumps(scenario), text=True)))


def set_up(session: Any, scenario: Event, options: argparse.Namespace) -> dict[str, Any]:
    """Makes the tables, puts their measured files in the scenario, and returns the names of its job.py."""
    is_stored = all("path" in table for table in scenario["tables"].values())
    script = exported(EMPTY_JOB if is_stored else scenario, options.joinsim)
    if is_stored:
        for name, table in scenario["tables"].items():
            session.catalog.createTable(name, table["path"], "parquet")
        return script
    for name, files in script["set_up"](session, script["JOB"], f"file://{options.dir}").items():
        if "rows" in scenario["tables"][name]:
            scenario["tables"][name].update(files)
    return script


def follow(suggestion: Event, session: Any, advised: Event) -> None:
    """Runs its statements, and puts each table that they make in the place of its source."""
    advised["query"] = suggestion["code"] or advised["query"]
    for statement in filter(None, suggestion["statement"].split(";\n")):
        session.sql(statement)
        made, source = statement.split()[2], statement.split()[-1]
        session.table(made).createOrReplaceTempView(source)
        advised["tables"][source]["files"] = len(session.table(made).inputFiles())


def digest(session: Any, job: Event) -> list[int]:
    """The number of rows and the sum of their hashes. Floating-point sums depend on the order, so they are rounded."""
    rows = session.table(job["target"]["local_name"]) if job["target"] else session.sql(job["query"])
    rows = rows.toDF(*(f"c{i}" for i in range(len(rows.columns))))
    texts = [f"format_string('%.4e', {name})" if kind == "double" else name for name, kind in rows.dtypes]
    total = functions.expr(f"coalesce(sum(CAST(xxhash64({', '.join(texts)}) AS decimal(38))), 0)")
    return [int(value) for value in rows.agg(functions.count("*"), total).first()]


def record(spark: Any, scenario: Event, options: argparse.Namespace) -> Event:
    before, after = spark.newSession(), spark.newSession()
    script = set_up(before, scenario, options)
    tuning = tuned(scenario, options.joinsim)
    advice = tuning["changes"] or [one for one in tuning["suggestions"] if not one["title"].startswith("Bucket")][:1]
    if not advice:
        return {"scenario": scenario, "advice": []}
    advised = copy.deepcopy(tuning["scenario"])
    advised.pop("rewrites", None)
    advised["query"] = tuning["query"] or scenario["query"]
    for session, conf in (before, scenario["conf"]), (after, advised["conf"]):
        for key, value in {**script["DEFAULT_SETTINGS"], **conf, **script["SAFE_SETTINGS"]}.items():
            if session.conf.isModifiable(key) or value != scenario["conf"].get(key, value):
                session.conf.set(key, str(value).lower() if isinstance(value, bool) else str(value))
    if not tuning["changes"]:
        follow(advice[0], after, advised)
    sides = [(before, {**script["JOB"], "query": scenario["query"]}), (after, {**script["JOB"], "query": advised["query"]})]
    seconds: list[list[float]] = [[], []]
    digests = []
    for turn in range(-options.warm_up, options.runs):
        for side in (0, 1) if turn % 2 else (1, 0):
            session, job = sides[side]
            taken = script["run_query"](session, job, scenario["name"])
            if turn >= 0:
                seconds[side].append(round(taken, 3))
            elif turn == -options.warm_up:
                digests.append(digest(session, job))
    return {
        "scenario": scenario,
        "advice": [one["title"] for one in advice],
        "advised": advised,
        "spark": {"before": seconds[0], "after": seconds[1], "same_rows": digests[0] == digests[1]},
    }


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", type=Path, help="a file of JSON lines")
    parser.add_argument("--joinsim", default="build/joinsim")
    parser.add_argument("--dir", type=lambda text: Path(text).resolve(), default="build/spark/work")
    parser.add_argument("--runs", type=int, default=5, metavar="N", help="timed runs of each side")
    parser.add_argument("--warm-up", type=int, default=1, choices=range(1, 10), metavar="N")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    lines = [json.loads(line) for line in options.cases.read_text().splitlines() if line.strip()]
    scenarios = [line.get("scenario", line) for line in lines]
    settings = {key: value for key, value in scenarios[0]["conf"].items() if not key.startswith("spark.sql.")}
    start_spark = exported(EMPTY_JOB, options.joinsim)["start_spark"]
    spark = start_spark({"name": "joinsim", "conf": {**settings, **SESSION_SETTINGS}}, f"file://{options.dir}")
    spark.sparkContext.setLogLevel("ERROR")
    for scenario in scenarios:
        print(scenario["name"], file=sys.stderr)
        print(json.dumps(record(spark, scenario, options)), flush=True)
        for row in spark.sql("SHOW TABLES").collect():
            spark.sql(f"DROP TABLE `{row.tableName}`")


if __name__ == "__main__":
    main()
