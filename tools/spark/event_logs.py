"""Cuts one query out of a Spark event log, and reads its plan shapes and totals."""

import json
import re
from collections.abc import Iterator
from typing import Any

Event = dict[str, Any]

APPLICATION_EVENTS = (
    "LogStart ResourceProfileAdded BlockManagerAdded EnvironmentUpdate ApplicationStart ExecutorAdded".split()
)
JOINS = ("BroadcastHashJoin", "SortMergeJoin", "ShuffledHashJoin", "BroadcastNestedLoopJoin", "CartesianProduct")
JOIN_TYPE = re.compile(r"\b(Inner|Cross|LeftOuter|RightOuter|FullOuter|LeftSemi|LeftAnti|ExistenceJoin)\b")
SPARK_SETTING = re.compile(
    r"spark\.(master|(driver|executor)\.(memory|cores|id)|sql\.(?!warehouse)|scheduler\.|default\.|dynamicAllocation\.)"
)


def kind(event: Event) -> str:
    return str(event["Event"]).rsplit("SparkListener", 1)[-1]


def executions_named(events: list[Event], description: str) -> set[int]:
    """A write is an execution nested in another, and both carry the description."""
    return {e["executionId"] for e in events if kind(e) == "SQLExecutionStart" and e["description"] == description}


def events_of(events: list[Event], executions: set[int]) -> list[Event]:
    jobs, stages, kept = set(), set(), []
    for event in events:
        if kind(event) == "JobStart" and int(event["Properties"].get("spark.sql.execution.id", -1)) in executions:
            jobs.add(event["Job ID"])
            stages.update(event["Stage IDs"])
        stage = event.get("Stage ID", event.get("Stage Info", {}).get("Stage ID"))
        if event.get("executionId") in executions or event.get("Job ID") in jobs or stage in stages:
            kept.append(event)
    return kept


def without_machine(event: Event) -> Event:
    """Drops what describes the machine rather than the query."""
    event = dict(event)
    for key in ("Properties", "Spark Properties"):
        if key in event:
            event[key] = {name: value for name, value in event[key].items() if SPARK_SETTING.match(name)}
    for key in ("Hadoop Properties", "System Properties", "Metrics Properties", "Classpath Entries"):
        if key in event:
            event[key] = {}
    if "JVM Information" in event:
        event["JVM Information"] = {"Java Version": event["JVM Information"]["Java Version"]}
    if "User" in event:
        event["User"] = "spark"
    return event


def anonymous(text: str, directory: str) -> str:
    return re.sub(r" at /[^\s\"]*/", " at ", text.replace(directory, "/data"))


def cut_log(events: list[Event], query: list[Event], directory: str) -> str:
    """A log that holds the one query, with every path made anonymous."""
    end = {"Event": "SparkListenerApplicationEnd", "Timestamp": query[-1]["time"]}
    kept = [event for event in events if kind(event) in APPLICATION_EVENTS] + query + [end]
    text = "".join(json.dumps(without_machine(event), separators=(",", ":")) + "\n" for event in kept)
    return anonymous(text, directory)


def nodes_of(plan: Event) -> Iterator[Event]:
    """Children first, without subqueries and without the inside of a reused exchange."""
    if "Subquery" in plan["nodeName"]:
        return
    if plan["nodeName"] not in ("ReusedExchange", "EmptyRelation"):
        for child in plan["children"]:
            yield from nodes_of(child)
    yield plan


def join_of(node: Event) -> Event:
    text = node["simpleString"]
    found, build = JOIN_TYPE.search(text), re.search(r"\bBuild(Left|Right)\b", text)
    return {
        "operator": node["nodeName"].split("(")[0],
        "type": found[1].replace("Cross", "Inner") if found else "Inner",
        "build": build[1].lower() if build else None,
        "skew": "skew=true" in node["nodeName"],
    }


def shape_of(plan: Event) -> Event:
    nodes = list(nodes_of(plan))
    names = [node["nodeName"] for node in nodes]
    return {
        "joins": [join_of(node) for node in nodes if node["nodeName"].startswith(JOINS)],
        "exchanges": names.count("Exchange"),
        "broadcasts": names.count("BroadcastExchange"),
        "sorts": names.count("Sort"),
    }


def plans_of(query: list[Event]) -> tuple[Event, Event]:
    """The events that hold the first and last plan of the execution that does the work."""
    starts = [event for event in query if kind(event) == "SQLExecutionStart"]
    first = max(starts, key=lambda event: len(list(nodes_of(event["sparkPlanInfo"]))))
    return first, [e for e in query if "sparkPlanInfo" in e and e["executionId"] == first["executionId"]][-1]


def seconds_of(query: list[Event]) -> float:
    times = [event["time"] for event in query if kind(event) in ("SQLExecutionStart", "SQLExecutionEnd")]
    return float(max(times) - min(times)) / 1000


def totals_of(query: list[Event]) -> Event:
    ends = [event for event in query if kind(event) == "TaskEnd"]
    tasks = [event["Task Metrics"] for event in ends if event["Task End Reason"]["Reason"] == "Success"]
    return {
        "tasks": len(tasks),
        "shuffle_bytes": sum(task["Shuffle Write Metrics"]["Shuffle Bytes Written"] for task in tasks),
        "spill_bytes": sum(task["Disk Bytes Spilled"] for task in tasks),
        "max_task_shuffle_rows": max((task["Shuffle Read Metrics"]["Total Records Read"] for task in tasks), default=0),
    }
