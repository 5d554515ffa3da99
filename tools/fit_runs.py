"""Recorded runs of real Spark, and joinsim's predictions of them."""

import csv
import json
import os
import re
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
JOINSIM = Path(os.environ.get("JOINSIM_BUILD", ROOT / "build")) / "joinsim"
ONLY_QUERY = -1  # in place of its number


@dataclass
class LoggedStage:
    tasks: int = 0
    seconds: float = 0  # added up over its tasks
    input_rows: float = 0
    shuffled_rows: float = 0
    reads_files: bool = False


@dataclass
class Case:
    machine: str
    study: str  # a fit leaves out all of a study's cases together
    scenario: dict[str, Any]
    seconds: float
    log: Path | None = None
    runs: list[float] = field(default_factory=list)
    stages: list[LoggedStage] = field(default_factory=list)
    first_task: float = 0  # seconds from the query's start
    shuffle_bytes: float = 0
    task_seconds: float = 0
    speed: float = 0  # of its processor, if its hosts are named
    answer: dict[str, Any] = field(default_factory=dict)

    @property
    def predicted(self) -> float:
        return float(self.answer["seconds"] - self.answer["planning_seconds"])

    @property
    def error(self) -> float:
        return abs(self.predicted / self.seconds - 1)


def read_lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def read_stages(log: Path, cases: dict[int, Case]) -> None:
    """Fills in the stages of the cases, which are keyed by their queries' numbers in the log."""
    starts: dict[int, int] = {}
    query_of_stage: dict[int, int] = {}
    stages: dict[int, LoggedStage] = defaultdict(LoggedStage)
    launches: dict[int, list[int]] = defaultdict(list)
    for line in subprocess.run(["zstd", "-dc", log], check=True, capture_output=True).stdout.splitlines():
        event = json.loads(line)
        if event["Event"].endswith("SQLExecutionStart"):
            starts[event["executionId"]] = event["time"]
        elif event["Event"] == "SparkListenerJobStart":
            for number in event["Stage IDs"]:
                query_of_stage.setdefault(number, int(event["Properties"].get("spark.sql.execution.id", -1)))
        elif event["Event"] == "SparkListenerTaskEnd":
            stage, info, metrics = stages[event["Stage ID"]], event["Task Info"], event.get("Task Metrics")
            launches[query_of_stage[event["Stage ID"]]].append(info["Launch Time"])
            stage.tasks += 1
            stage.seconds += (info["Finish Time"] - info["Launch Time"]) / 1000
            if metrics:
                stage.reads_files |= metrics["Input Metrics"]["Records Read"] > 0
                stage.input_rows += metrics["Input Metrics"]["Records Read"] + metrics["Shuffle Read Metrics"]["Total Records Read"]
                stage.shuffled_rows += metrics["Shuffle Write Metrics"]["Shuffle Records Written"]
    for key, case in cases.items():
        query = max(launches) if key == ONLY_QUERY else key
        case.stages = [stage for number, stage in stages.items() if query_of_stage[number] == query]
        case.first_task = (min(launches[query]) - starts[query]) / 1000


def own_cases(machine: str, folder: Path) -> list[Case]:
    cases = []
    for record in read_lines(folder / "runtimes.jsonl"):
        scenario, spark = record["scenario"], record["spark"]
        cases.append(Case(machine, scenario["name"].split("/")[0], scenario, spark["seconds"], folder / spark["log"], spark["runs"]))
        read_stages(folder / spark["log"], {ONLY_QUERY: cases[-1]})
    return cases


def scenario_of(folder: Path, run: dict[str, Any], name: str, scratch: Path) -> dict[str, Any]:
    """One query of a benchmark's run, to be predicted from a description of the sample in `data`."""
    description = scratch / f"{run['benchmark']}.json"
    if not description.exists():
        subprocess.run([JOINSIM, "describe", folder / "data" / run["benchmark"], "-o", description], check=True, capture_output=True)
    query = (folder / "queries" / run["benchmark"] / f"{name}.sql").read_text(encoding="utf-8")
    return {**run["scenario"], "name": f"{run['name']}/{name}", "include": [str(description)], "query": query}


def benchmark_cases(folder: Path, folds: int, scratch: Path) -> list[Case]:
    cases: list[Case] = []
    for run in read_lines(folder / "recorded.jsonl"):
        own = {}
        for name, spark in run["queries"].items():
            fold = int(re.sub(r"\D", "", name)) // 2 % folds
            scenario = scenario_of(folder, run, name, scratch)
            own[spark["query"]] = Case("benchmark", f"fold {fold}", scenario, spark["seconds"], shuffle_bytes=spark["shuffle_bytes"])
        read_stages(folder / run["log"], own)
        cases += own.values()
    return cases


def speed_of(instance: str) -> float:
    def look_up(table: str, name: str, column: str) -> str:
        with open(ROOT / "models" / table, encoding="utf-8") as lines:
            return next(row[column] for row in csv.DictReader(lines) if row["name"] == name)

    return float(look_up("processors.csv", look_up("instances.csv", instance, "processor"), "speed"))


def published_cases(folder: Path, scratch: Path) -> list[Case]:
    """Other people's runs. Each cluster is a machine and a study of its own."""
    cases = []
    for run in read_lines(folder / "published.jsonl"):
        instance = run["scenario"]["cluster"].get("instance")
        for name, spark in run["queries"].items():
            case = Case(run["name"], run["name"], scenario_of(folder, run, name, scratch), spark["seconds"])
            case.task_seconds, case.speed = spark.get("task_seconds", 0), speed_of(instance) if instance else 0
            cases.append(case)
    return cases


def predict(cases: list[Case], model: Path) -> None:
    def one(case: Case) -> None:
        command = [str(JOINSIM), "run", "-", "--model", str(model), "--format", "json"]
        done = subprocess.run(command, input=json.dumps(case.scenario), check=True, capture_output=True, text=True)
        case.answer = json.loads(done.stdout)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(one, cases))
