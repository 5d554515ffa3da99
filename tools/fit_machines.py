"""One set of unit costs for the recordings of several machines, each of which has a speed of its own."""

import itertools
import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from fit_runs import Case, LoggedStage
from scipy.optimize import least_squares

Figures = dict[str, float]  # a model's costs, and its SPEEDS

SPEEDS = ("speed", "speed_gain")
WAITS = ("store_request", "store_byte", "hdfs_request", "hdfs_byte")  # which no processor shortens

# Standard deviations of logarithms: of a cost from its start, of one stage's time, and of a query's on each machine.
COST_DOUBT, SPEED_DOUBT, STAGE_NOISE = 0.7, 0.3, 0.25
QUERY_NOISE = {"cluster": 0.03, "local": 0.15, "benchmark": 0.1}
PUBLISHED_NOISE = 0.45  # several clusters ran the same queries on the same files, and so repeat the same misses
SHORT = 0.2  # seconds; a miss on less than this is mostly noise


@dataclass
class Observation:
    """A measured time, whose prediction is `rest` plus each amount times its cost."""

    case: Case
    amounts: dict[str, float]
    rest: float
    seconds: float
    noise: float


def distance(logged: LoggedStage, ours: dict[str, Any]) -> float:
    """How unlike two stages are, as a sum of logarithms of ratios."""
    def apart(a: float, b: float, few: float) -> float:
        return abs(math.log((a + few) / (b + few)))

    shuffles = ours["shuffle_write_bytes"] > 0
    if logged.reads_files != (ours["input_bytes"] > 0) or (logged.shuffled_rows > 0) != shuffles:
        return math.inf
    few = 1e4 + logged.input_rows / 20
    written = apart(logged.shuffled_rows, ours["output_rows"] if shuffles else 0, few)
    return apart(logged.input_rows, ours["input_rows"], 1e4) + (written + apart(logged.tasks, ours["tasks"], 2)) / 2


def like_stages(case: Case) -> list[tuple[LoggedStage, dict[str, Any]]]:
    """Only stages whose rows were predicted well, so that a wrong count is not taken for a wrong cost."""
    ours, pairs = case.answer["stages"], list[tuple[int, int]]()
    candidates = itertools.product(range(len(case.stages)), range(len(ours)))
    for apart, i, j in sorted((distance(case.stages[i], ours[j]), i, j) for i, j in candidates):
        if apart < 0.4 and all(i != logged and j != own for logged, own in pairs):
            pairs.append((i, j))
    return [(case.stages[i], ours[j]) for i, j in pairs]


def task_work(stage: dict[str, Any]) -> dict[str, float]:
    return {**stage["work"], "task_launch": stage["tasks"], "disk_byte": stage["shuffle_write_bytes"] + stage["spill_bytes"]}


def task_time(stage: dict[str, Any]) -> float:
    return float(sum(stage["time"].values()))


def paces(stages: list[dict[str, Any]]) -> list[float]:
    """For each stage, the query's seconds for one second of its tasks. Stages that overlap share the time by their slots."""
    slots = [task_time(stage) / max(stage["end"] - stage["start"], 1e-9) for stage in stages]
    shares = [0.0] * len(stages)
    for start, end in itertools.pairwise(sorted({stage[edge] for stage in stages for edge in ("start", "end")})):
        running = [i for i, stage in enumerate(stages) if stage["start"] <= start and stage["end"] >= end]
        for i in running:
            shares[i] += (end - start) * slots[i] / max(sum(slots[j] for j in running), 1e-9)
    return [share / max(task_time(stage), 1e-9) for share, stage in zip(shares, stages)]


def observations_of(case: Case, model: Figures) -> list[Observation]:
    """Its times as linear in the costs, near those with which it was last predicted."""
    factor = math.pow(model["speed"] / case.speed, model["speed_gain"]) if case.speed else 1

    def price(amounts: Mapping[str, float]) -> float:
        return sum(model[name] * amount * (1 if name in WAITS else factor) for name, amount in amounts.items())

    def observed(amounts: Mapping[str, float], predicted: float, seconds: float, noise: float) -> Observation:
        return Observation(case, dict(amounts), predicted - price(amounts), seconds, noise)

    stages = case.answer["stages"]
    first_start = min(stage["start"] for stage in stages) - case.answer["planning_seconds"]
    planning = {"query_start": 1.0, "plan_node": (first_start / factor - model["query_start"]) / model["plan_node"]}
    whole, tasks = Counter(planning), Counter[str]()
    for stage, pace in zip(stages, paces(stages)):
        tasks.update(task_work(stage))
        whole.update({name: amount * pace for name, amount in task_work(stage).items()})
        whole.update(stage.get("driver_work", {}))
    # The driver's work goes on beside other stages, so the parts can add up to more than the whole.
    overlap = max(1, price(whole) / case.predicted)
    noise = QUERY_NOISE.get(case.machine, PUBLISHED_NOISE)
    found = [observed({name: amount / overlap for name, amount in whole.items()}, case.predicted, case.seconds, noise)]
    if case.first_task:
        found.append(observed(planning, first_start + model["stage_start"], case.first_task, 1))
    if case.task_seconds:
        found.append(observed(tasks, sum(map(task_time, stages)), case.task_seconds, PUBLISHED_NOISE))
    for logged, ours in like_stages(case):
        found.append(observed(task_work(ours), task_time(ours), logged.seconds, STAGE_NOISE * math.sqrt(1 + 1 / logged.seconds)))
    return found


def fit_across_machines(observations: list[Observation], start: Figures) -> Figures:
    """The costs are those of the cluster's machine. Wild observations lose weight.

    A named host's speed follows from its processor's, by `speed` and `speed_gain`. Any other machine has one of its own.
    """
    names = [name for name in start if name not in SPEEDS]
    machines = sorted({each.case.machine for each in observations if not each.case.speed} - {"cluster"})
    parts = np.array([[start[name] * each.amounts.get(name, 0) for name in names] for each in observations])
    is_wait = np.array([name in WAITS for name in names])
    rest, seconds, noise, speeds = np.array([(each.rest, each.seconds, each.noise, each.case.speed) for each in observations]).T
    on_machine = np.array([[each.case.machine == machine for machine in machines] for each in observations])

    def misses(logs: Any) -> Any:
        own, (speed, gain), factors = logs[: len(names)], logs[len(names) : len(names) + 2], logs[len(names) + 2 :]
        named = (start["speed"] * np.exp(speed) / np.where(speeds > 0, speeds, 1)) ** (start["speed_gain"] * np.exp(gain))
        working, waiting = parts @ (np.exp(own) * ~is_wait), parts @ (np.exp(own) * is_wait)
        busy = np.where(speeds > 0, rest + working * named, (rest + working) * np.exp(on_machine @ factors))
        apart = np.log((np.maximum(busy + waiting, 0) + SHORT) / (seconds + SHORT))
        return np.concatenate([apart / noise, own / COST_DOUBT, [speed / SPEED_DOUBT, gain / SPEED_DOUBT], factors])

    logs = least_squares(misses, np.zeros(len(names) + 2 + len(machines)), loss="soft_l1").x
    return {name: float(f"{start[name] * math.exp(log):.4g}") for name, log in zip([*names, *SPEEDS], logs)}
