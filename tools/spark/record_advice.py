"""Asks `joinsim tune` about each job, and times it on real Spark with and without the advice, turn and turn about.

Each input line is {"scenario": ...}, or an earlier recording. With "suggestion", the first of tune's suggestions whose
title starts with that text is followed too. Tables with a `path` are read where they lie, as Parquet.
"""

import argparse
import copy
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from pyspark.sql import functions

from event_logs import Event
from record import SESSION_SETTINGS, exported

EMPTY_JOB = {"tables": {"t": {"rows": 1}}, "query": "SELECT * FROM t"}
SIDES = ("before", "after")


def tuned(scenario: Event, joinsim: str) -> Event:
    command = [joinsim, "tune", "-", "--format", "json"]
    return dict(json.loads(subprocess.check_output(command, input=json.dumps(scenario), text=True)))


def is_stored(scenario: Event) -> bool:
    return all("path" in table for table in scenario["tables"].values())


def job_for(scenario: Event, joinsim: str) -> Event:
    if is_stored(scenario):
        return {"query": scenario["query"], "target": None}
    return dict(exported(scenario, joinsim)["JOB"])


def session_for(spark: Any, side: str, scenario: Event, script: dict[str, Any], directory: Path) -> Any:
    """Each side has a database of its own, so that work on one's tables cannot help the other."""
    session = spark.newSession()
    session.sql(f"DROP DATABASE IF EXISTS {side} CASCADE")
    session.sql(f"CREATE DATABASE {side}")
    session.sql(f"USE {side}")
    if is_stored(scenario):
        for name, table in scenario["tables"].items():
            session.catalog.createTable(name, table["path"], "parquet")
        return session
    for name, files in script["set_up"](session, script["JOB"], f"file://{directory}").items():
        if "rows" in scenario["tables"][name]:
            scenario["tables"][name].update(files)
    return session


def follow(suggestion: Event, session: Any, advised: Event) -> None:
    """Runs its statements, and puts each table that they make in the place of its source."""
    advised["query"] = suggestion["code"] or advised["query"]
    for statement in filter(None, str(suggestion["statement"]).split(";\n")):
        session.sql(statement)
        named, source = statement.split()[2], statement.split()[-1]
        if statement.startswith("ANALYZE"):
            advised["tables"][named]["stats"] = {"size": advised["tables"][named]["size"]}
            continue
        session.table(named).createOrReplaceTempView(source)
        advised["tables"][source]["files"] = len(session.table(named).inputFiles())
        if buckets := re.search(r"CLUSTERED BY \((.*?)\) INTO (\d+)", statement):
            advised["tables"][source]["buckets"] = {"count": int(buckets[2]), "by": buckets[1].split(", ")}


def digest(session: Any, job: Event) -> list[int]:
    """The number of rows and the sum of their hashes. Floating-point sums depend on the order, so they are rounded."""
    rows = session.table(job["target"]["local_name"]) if job["target"] else session.sql(job["query"])
    rows = rows.toDF(*(f"c{i}" for i in range(len(rows.columns))))
    values = [f"CAST({name} AS float)" if kind == "double" else name for name, kind in rows.dtypes]
    total = functions.expr(f"coalesce(sum(CAST(xxhash64({', '.join(values)}) AS decimal(38))), 0)")
    return [int(value) for value in rows.agg(functions.count("*"), total).first()]


def forget_compiled_code(session: Any) -> None:
    """A job runs its query once, so no run may find that query's code compiled already."""
    jvm = session._jvm
    generator = getattr(getattr(jvm.org.apache.spark.sql.catalyst.expressions.codegen, "CodeGenerator$"), "MODULE$")
    cache = generator.getClass().getDeclaredField("cache")
    cache.setAccessible(True)
    cache.get(generator).invalidateAll()


def time_both(sides: list[tuple[Any, Event]], script: dict[str, Any], options: argparse.Namespace) -> Event:
    seconds: list[list[float]] = [[], []]
    digests = []
    for turn in range(-options.warm_up, options.runs):
        for side in (0, 1) if turn % 2 else (1, 0):
            session, job = sides[side]
            forget_compiled_code(session)
            taken = script["run_query"](session, job, SIDES[side])
            if turn >= 0:
                seconds[side].append(round(taken, 3))
            elif turn == -options.warm_up:
                digests.append(digest(session, job))
    return {**dict(zip(SIDES, seconds)), "same_rows": digests[0] == digests[1]}


def record(spark: Any, case: Event, options: argparse.Namespace) -> Event:
    scenario = case["scenario"]
    script = exported(EMPTY_JOB if is_stored(scenario) else scenario, options.joinsim)
    before, after = (session_for(spark, side, scenario, script, options.dir) for side in SIDES)
    tuning = tuned(scenario, options.joinsim)
    advice, advised = tuning["changes"], {**tuning["scenario"], "query": tuning["query"] or scenario["query"]}
    advised.pop("rewrites", None)
    wanted = case.get("suggestion")
    for suggestion in [one for one in tuning["suggestions"] if wanted and one["title"].startswith(wanted)][:1]:
        if suggestion["statement"].startswith("ANALYZE"):  # tune weighs it against the job as it was.
            advice, advised = [], copy.deepcopy(scenario)
        follow(suggestion, after, advised)
        advice.append(suggestion)
    if not advice:
        return {**case, "advice": []}
    for session, conf in (before, scenario["conf"]), (after, advised["conf"]):
        for key, value in {**script["DEFAULT_SETTINGS"], **conf, **script["SAFE_SETTINGS"]}.items():
            if session.conf.isModifiable(key) or value != scenario["conf"].get(key, value):
                session.conf.set(key, str(value).lower() if isinstance(value, bool) else str(value))
    sides = [(before, job_for(scenario, options.joinsim)), (after, job_for(advised, options.joinsim))]
    titles = [one["title"] for one in advice]
    return {**case, "advice": titles, "advised": advised, "spark": time_both(sides, script, options)}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", type=Path, help="a file of JSON lines")
    parser.add_argument("--joinsim", default="build/joinsim")
    parser.add_argument("--dir", type=lambda text: Path(text).resolve(), default="build/spark/work")
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="timed runs of each side")
    parser.add_argument("--warm-up", type=int, default=1, choices=range(1, 10), metavar="N")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    lines = [json.loads(line) for line in options.cases.read_text().splitlines() if line.strip()]
    cases = [{key: line[key] for key in ("scenario", "suggestion") if key in line} for line in lines]
    settings = {key: value for key, value in cases[0]["scenario"]["conf"].items() if not key.startswith("spark.sql.")}
    start_spark = exported(EMPTY_JOB, options.joinsim)["start_spark"]
    spark = start_spark({"name": "joinsim", "conf": {**settings, **SESSION_SETTINGS}}, f"file://{options.dir}")
    spark.sparkContext.setLogLevel("ERROR")
    for case in cases:
        print(case["scenario"]["name"], file=sys.stderr)
        print(json.dumps(record(spark, case, options)), flush=True)


if __name__ == "__main__":
    main()
