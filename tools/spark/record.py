"""Runs scenarios on real Spark through `joinsim export`, in one session, and prints what Spark did with each.

Each input line is a scenario, or an earlier recording of one. Each output line is {"scenario": ..., "spark": ...}.
Scenarios for another release than this Spark's are passed over. Start-up settings are those of the first one.
"""

import argparse
import json
import runpy
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import pyspark

import event_logs
from event_logs import Event

SESSION_SETTINGS = {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.host": "localhost",
    "spark.eventLog.compress": "false",
    "spark.sql.maxMetadataStringLength": "1000",
}


def exported(scenario: Event, joinsim: str) -> dict[str, Any]:
    """The names that the scenario's job.py defines."""
    with tempfile.TemporaryDirectory() as folder:
        command = [joinsim, "export", "-", "-o", folder]
        subprocess.run(command, input=json.dumps(scenario), text=True, stdout=subprocess.DEVNULL, check=True)
        return runpy.run_path(f"{folder}/job.py")


def time_runs(spark: Any, script: dict[str, Any], name: str, options: argparse.Namespace) -> None:
    for run in range(-options.warm_up, max(options.runs, 1)):
        script["run_query"](spark, script["JOB"], f"{name} run {run}")


def run_case(spark: Any, scenario: Event, options: argparse.Namespace) -> Event:
    """Runs it, puts its tables' measured files in the scenario, and returns what no event log holds."""
    script = exported(scenario, options.joinsim)
    job, session = script["JOB"], spark.newSession()
    try:
        for name, files in script["set_up"](session, job, f"file://{options.dir}").items():
            if "rows" in scenario["tables"][name]:
                scenario["tables"][name].update(files)
        time_runs(session, script, scenario["name"], options)
        session.sparkContext.setJobDescription("count rows")
        return {} if job["target"] else {"output_rows": session.sql(job["query"]).count()}
    finally:
        for row in spark.sql("SHOW TABLES").collect():
            spark.sql(f"DROP TABLE `{row.tableName}`")


def write_log(events: list[Event], query: list[Event], name: str, options: argparse.Namespace) -> str:
    path = options.logs / (name.replace("/", "-") + ".zstd")
    path.parent.mkdir(parents=True, exist_ok=True)
    text = event_logs.cut_log(events, query, str(options.dir))
    subprocess.run(["zstd", "-qf19", "-o", str(path)], input=text.encode(), check=True)
    return f"{options.logs.name}/{path.name}"


def findings_of(events: list[Event], name: str, options: argparse.Namespace) -> Event:
    """From the run of median time."""
    executions = [event_logs.executions_named(events, f"{name} run {run}") for run in range(max(options.runs, 1))]
    runs = sorted((event_logs.events_of(events, ids) for ids in executions), key=event_logs.seconds_of)
    query, seconds = runs[len(runs) // 2], [event_logs.seconds_of(run) for run in runs]
    first, last = event_logs.plans_of(query)
    shapes = {
        "initial": event_logs.shape_of(first["sparkPlanInfo"]),
        "final": event_logs.shape_of(last["sparkPlanInfo"]),
    }
    if options.plans:
        (options.plans / (name.replace("/", "-") + ".txt")).write_text(last["physicalPlanDescription"])
    if not options.runs:
        return {"plan": shapes}
    found = {
        "outcome": "ok",
        "seconds": statistics.median(seconds),
        "plan": shapes,
        **event_logs.totals_of(query),
        "runs": seconds,
    }
    if options.logs:
        found.update(log=write_log(events, query, name, options), log_seconds=event_logs.seconds_of(query))
    return found


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", type=Path, help="a file of JSON lines")
    parser.add_argument("--joinsim", default="build/joinsim")
    parser.add_argument(
        "--dir", type=lambda text: Path(text).resolve(), default="build/spark/work", help="for the tables"
    )
    parser.add_argument("--master", default="local[2]")
    parser.add_argument("--runs", type=int, default=0, metavar="N", help="timed runs; 0 records only plans and rows")
    parser.add_argument("--warm-up", type=int, default=0, metavar="N", help="runs before the timed ones")
    parser.add_argument("--logs", type=Path, metavar="DIR", help="keep each timed case's event log here")
    parser.add_argument("--plans", type=Path, metavar="DIR", help="keep each case's plan, as Spark prints it, here")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    lines = [json.loads(line) for line in options.cases.read_text().splitlines() if line.strip()]
    scenarios = [line.get("scenario", line) for line in lines]
    scenarios = [scenario for scenario in scenarios if pyspark.__version__.startswith(scenario.get("spark", "4.1"))]
    if not scenarios:
        return 0
    first = exported(scenarios[0], options.joinsim)
    settings = {key: value for key, value in first["JOB"]["conf"].items() if not key.startswith("spark.sql.")}
    if options.plans:
        settings["spark.sql.ui.explainMode"] = "extended"
    settings.update(SESSION_SETTINGS, **{"spark.master": options.master})
    spark = first["start_spark"]({"name": "joinsim", "conf": settings}, f"file://{options.dir}")
    spark.sparkContext.setLogLevel("ERROR")
    log = options.dir / "events" / spark.sparkContext.applicationId
    done = []
    for scenario in scenarios:
        print(scenario["name"], file=sys.stderr)
        try:
            done.append((scenario, run_case(spark, scenario, options)))
        except Exception as error:  # One case that Spark refuses must not lose the others.
            print(f"{scenario['name']} FAILED: {str(error)[:500]}", file=sys.stderr)
    spark.stop()
    with log.open(encoding="utf-8") as log_lines:
        events = [json.loads(line) for line in log_lines]
    for scenario, counted in done:
        print(
            json.dumps({"scenario": scenario, "spark": {**findings_of(events, scenario["name"], options), **counted}})
        )
    return len(done) < len(scenarios)


if __name__ == "__main__":
    sys.exit(main())
