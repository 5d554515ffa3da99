"""One set of unit costs for the recordings of several machines, each of which has a speed of its own."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from fit_runs import Case, LoggedStage
from scipy.optimize import least_squares

Costs = dict[str, float]

# Standard deviations of logarithms: of a cost from its start, of one stage's time, and of a query's on each machine.
COST_DOUBT, STAGE_NOISE = 0.7, 0.25
QUERY_NOISE = {"cluster": 0.03, "local": 0.15, "benchmark": 0.1}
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


def observations_of(case: Case, costs: Costs) -> list[Observation]:
    """Its times as linear in the costs, near those with which it was last predicted."""
    def observed(amounts: dict[str, float], predicted: float, seconds: float, noise: float) -> Observation:
        return Observation(case, amounts, predicted - sum(costs[name] * amount for name, amount in amounts.items()), seconds, noise)

    stages = case.answer["stages"]
    first_start = min(stage["start"] for stage in stages)
    serial = Counter({"query_start": 1.0, "plan_node": (first_start - costs["query_start"]) / costs["plan_node"]})
    found = [observed(dict(serial), first_start + costs["stage_start"], case.first_task, 1)]
    parallel: Counter[str] = Counter()
    for stage in stages:
        parallel.update(task_work(stage))
        serial.update(stage.get("driver_work", {}))
    running = max(0, case.predicted - sum(costs[name] * amount for name, amount in serial.items()))
    pace = running / sum(sum(stage["time"].values()) for stage in stages)
    serial.update({name: amount * pace for name, amount in parallel.items()})
    found.append(observed(dict(serial), case.predicted, case.seconds, QUERY_NOISE[case.machine]))
    for logged, ours in like_stages(case):
        found.append(observed(task_work(ours), sum(ours["time"].values()), logged.seconds, STAGE_NOISE * math.sqrt(1 + 1 / logged.seconds)))
    return found


def fit_across_machines(observations: list[Observation], start: Costs) -> Costs:
    """The costs are those of the cluster's machine. Wild observations lose weight."""
    names, machines = list(start), list(QUERY_NOISE)
    parts = np.array([[start[name] * each.amounts.get(name, 0) for name in names] for each in observations])
    rest, seconds, noise = np.array([(each.rest, each.seconds, each.noise) for each in observations]).T
    on_machine = np.array([[each.case.machine == machine for machine in machines[1:]] for each in observations])

    def misses(logs: Any) -> Any:
        own, speeds = logs[: len(names)], logs[len(names) :]
        predicted = np.maximum(rest + parts @ np.exp(own), 0) * np.exp(on_machine @ speeds)
        return np.concatenate([np.log((predicted + SHORT) / (seconds + SHORT)) / noise, own / COST_DOUBT, speeds])

    logs = least_squares(misses, np.zeros(len(names) + len(machines) - 1), loss="soft_l1").x
    return {name: float(f"{start[name] * math.exp(log):.4g}") for name, log in zip(names, logs)}
