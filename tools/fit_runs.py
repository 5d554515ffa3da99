"""Recorded runs of real Spark, and joinsim's predictions of them."""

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
    log: Path
    runs: list[float] = field(default_factory=list)
    stages: list[LoggedStage] = field(default_factory=list)
    first_task: float = 0  # seconds from the query's start
    shuffle_bytes: float = 0
    answer: dict[str, Any] = field(default_factory=dict)

    @property
    def predicted(self) -> float:
        return float(self.answer["seconds"])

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
        read_stages(cases[-1].log, {ONLY_QUERY: cases[-1]})
    return cases


def benchmark_cases(folder: Path, folds: int, scratch: Path) -> list[Case]:
    """The runs in `recorded.jsonl`, each to be predicted from a description of the sample in `data`."""
    cases = []
    for run in read_lines(folder / "recorded.jsonl"):
        description = scratch / f"{run['benchmark']}.json"
        if not description.exists():
            subprocess.run([JOINSIM, "describe", folder / "data" / run["benchmark"], "-o", description], check=True, capture_output=True)
        own = {}
        for name, spark in run["queries"].items():
            query = (folder / "queries" / run["benchmark"] / f"{name}.sql").read_text(encoding="utf-8")
            scenario = {**run["scenario"], "name": f"{run['name']}/{name}", "include": [str(description)], "query": query}
            fold = int(re.sub(r"\D", "", name)) // 2 % folds
            own[spark["query"]] = Case("benchmark", f"fold {fold}", scenario, spark["seconds"], folder / run["log"], shuffle_bytes=spark["shuffle_bytes"])
        read_stages(folder / run["log"], own)
        cases += own.values()
    return cases


def predict(cases: list[Case], model: Path) -> None:
    def one(case: Case) -> None:
        command = [str(JOINSIM), "run", "-", "--model", str(model), "--format", "json"]
        done = subprocess.run(command, input=json.dumps(case.scenario), check=True, capture_output=True, text=True)
        case.answer = json.loads(done.stdout)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(one, cases))
