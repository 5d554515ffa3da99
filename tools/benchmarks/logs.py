#!/usr/bin/env python3
"""Times `joinsim inspect` on a large event log, beside a Python loop over json.loads that takes the same totals."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SAMPLE = Path(__file__).resolve().parents[2] / "tests/eventlog/logs/hot-key-no-aqe.zstd"
NUMBERED = ("executionId", "rootExecutionId", "Job ID", "Stage ID")


def renumbered(value: object, offset: int, key: str = "") -> object:
    """The event as a later query of the same application would have logged it."""
    if isinstance(value, dict):
        return {name: renumbered(item, offset, name) for name, item in value.items()}
    if isinstance(value, list):
        return [renumbered(item, offset, "Stage ID" if key == "Stage IDs" else "") for item in value]
    if key == "spark.sql.execution.id":
        return str(int(str(value)) + offset)
    return value + offset if key in NUMBERED and isinstance(value, int) else value


def write_log(path: Path, sample: Path, size: int) -> None:
    """Repeats the sample's query, each time under new ids."""
    lines = subprocess.run(["zstd", "-dcf", sample], check=True, capture_output=True, text=True).stdout.splitlines()
    first = next(i for i, line in enumerate(lines) if "SQLExecutionStart" in line[:100])
    events = [json.loads(line) for line in lines[first:]]
    with path.open("w") as log:
        log.writelines(line + "\n" for line in lines[:first])
        offset = 0
        while log.tell() < size:
            for line, event in zip(lines[first:], events):
                if event["Event"].startswith("SparkListenerTask"):
                    stage = event["Stage ID"]
                    log.write(line.replace(f'"Stage ID":{stage},', f'"Stage ID":{stage + offset},', 1) + "\n")
                else:
                    log.write(json.dumps(renumbered(event, offset), separators=(",", ":")) + "\n")
            offset += 1000


def python_totals(path: Path) -> tuple[int, int]:
    tasks = shuffled = 0
    with path.open() as log:
        for line in log:
            event = json.loads(line)
            if event["Event"] == "SparkListenerTaskEnd":
                tasks += 1
                if event["Task End Reason"]["Reason"] == "Success":
                    shuffled += event["Task Metrics"]["Shuffle Write Metrics"]["Shuffle Bytes Written"]
    return tasks, shuffled


@dataclass
class Reading:
    totals: tuple[int, int]
    seconds: float
    cpu_seconds: float
    megabytes: float = 0


def read_with_python(path: Path) -> Reading:
    start, cpu_start = time.perf_counter(), time.process_time()
    totals = python_totals(path)
    return Reading(totals, time.perf_counter() - start, time.process_time() - cpu_start)


def read_with_joinsim(path: Path) -> Reading:
    start = time.perf_counter()
    with subprocess.Popen([os.environ["JOINSIM"], "inspect", path, "--format", "json"], stdout=subprocess.PIPE) as child:
        assert child.stdout is not None
        answer = child.stdout.read()
        usage = os.wait4(child.pid, 0)[2]
    seconds = time.perf_counter() - start
    totals = json.loads(answer)["totals"]
    return Reading((totals["tasks"], totals["shuffle_bytes"]), seconds, usage.ru_utime + usage.ru_stime,
                   usage.ru_maxrss * 1024 / 1e6)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000, help="the size of the log (default 1000)")
    parser.add_argument("--sample", type=Path, default=SAMPLE, help="a plain or zstd log whose queries are repeated")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "log"
        write_log(path, options.sample, options.megabytes * 10**6)
        megabytes = path.stat().st_size / 1e6
        rounds = [(read_with_joinsim(path), read_with_python(path)) for _ in range(3)]
    ours = min((pair[0] for pair in rounds), key=lambda reading: reading.seconds)
    theirs = min((pair[1] for pair in rounds), key=lambda reading: reading.seconds)
    if ours.totals != theirs.totals:
        print(f"joinsim counts {ours.totals} tasks and bytes, and Python {theirs.totals}", file=sys.stderr)
        return 1
    print(f"A plain log of {megabytes:,.0f} MB with {ours.totals[0]:,} tasks, in the page cache; best of 3\n")
    print("| Reader | Seconds | CPU seconds | Peak memory |\n|---|--:|--:|--:|")
    print(f"| `joinsim inspect` | {ours.seconds:.2f} | {ours.cpu_seconds:.2f} | {ours.megabytes:.0f} MB |")
    print(f"| Python {sys.version.split()[0]}, `json.loads` | {theirs.seconds:.2f} | {theirs.cpu_seconds:.2f} | |")
    print(f"| Ratio | {theirs.seconds / ours.seconds:.1f} | {theirs.cpu_seconds / ours.cpu_seconds:.1f} | |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
