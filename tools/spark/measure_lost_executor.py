"""Kills one of two executors midway through a reduce stage, and prints what Spark ran again. Needs Linux.

usage: python measure_lost_executor.py >> tests/recordings/limits.jsonl

Times are seconds after the kill. Executors may not read each other's folders, as if they were on different hosts.
"""

import os
import signal
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import probe_session
from event_logs import Event, kind

MAPS, REDUCERS = 8, 16
QUERY = f"""SELECT k, n, reflect('java.lang.Thread', 'sleep', 50L)
            FROM (SELECT id % {REDUCERS * 20} AS k, count(*) AS n FROM range(0, 100000, 1, {MAPS}) GROUP BY 1)"""
SETTINGS = {
    "spark.sql.shuffle.partitions": str(REDUCERS),
    "spark.sql.adaptive.coalescePartitions.enabled": "false",
    "spark.shuffle.readHostLocalDisk": "false",
}


def executors_under(pid: int) -> Iterator[int]:
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in children.read_text().split():
            if "CoarseGrainedExecutorBackend" in Path(f"/proc/{child}/cmdline").read_text():
                yield int(child)


def is_midway(spark: Any) -> bool:
    tracker = spark.sparkContext.statusTracker()
    stages = (tracker.getStageInfo(stage) for stage in tracker.getActiveStageIds())
    return any(s and s.numTasks == REDUCERS and s.numCompletedTasks >= REDUCERS // 2 for s in stages)


def findings_of(events: list[Event], killed: float) -> Event:
    def since(milliseconds: int) -> float:
        return round(milliseconds / 1000 - killed, 2)

    ends = [event for event in events if kind(event) == "TaskEnd"]
    lost = next(event for event in events if kind(event) == "ExecutorRemoved")
    done = [e for e in ends if e["Task End Reason"]["Reason"] == "Success"]
    maps, reducers = ([e["Task Info"] for e in done if e["Task Type"] == t] for t in ("ShuffleMapTask", "ResultTask"))
    found: Event = {"executor_removed": since(lost["Timestamp"])}
    found["executor_added"] = since([e for e in events if kind(e) == "ExecutorAdded"][-1]["Timestamp"])
    for name, tasks in (("maps", maps), ("reducers", reducers)):
        before = [task for task in tasks if since(task["Finish Time"]) <= 0]
        found[name] = {
            "done_before": len(before),
            "of_them_on_the_killed": sum(task["Executor ID"] == lost["Executor ID"] for task in before),
            "done_twice": len(tasks) - len({task["Partition ID"] for task in tasks}),
        }
    found["failed_tasks"] = [
        {
            "reason": e["Task End Reason"]["Reason"],
            "message": e["Task End Reason"].get("Message", "").split("\n")[0],
            "start": since(e["Task Info"]["Launch Time"]),
            "end": since(e["Task Info"]["Finish Time"]),
        }
        for e in ends
        if e not in done
    ]
    succeeded = Counter((e["Stage ID"], e["Stage Attempt ID"]) for e in done)
    found["stage_attempts"] = [
        {
            "stage": s["Stage ID"],
            "attempt": s["Stage Attempt ID"],
            "tasks": s["Number of Tasks"],
            "succeeded": succeeded[s["Stage ID"], s["Stage Attempt ID"]],
            "failed": "Failure Reason" in s,
            "start": since(s["Submission Time"]),
            "end": since(s["Completion Time"]),
        }
        for s in (event["Stage Info"] for event in events if kind(event) == "StageCompleted")
    ]
    return found


def main() -> None:
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor() as pool:
        spark = probe_session.start("local-cluster[2,1,1024]", Path(name), SETTINGS)
        while spark._jsc.sc().getExecutorMemoryStatus().size() < 3:
            time.sleep(0.1)
        query = pool.submit(spark.sql(QUERY).collect)
        while not is_midway(spark):
            if query.done():
                raise SystemExit(f"The query ended before the kill: {query.exception()}")
            time.sleep(0.05)
        time.sleep(0.3)
        os.kill(next(executors_under(spark.sparkContext._gateway.proc.pid)), signal.SIGKILL)
        killed = time.time()
        query.result()
        found = findings_of(probe_session.stop(spark, Path(name)), killed)
    probe_session.report({"what": "lost executor", "executors": 2, "maps": MAPS, "reducers": REDUCERS}, found)


if __name__ == "__main__":
    main()
