#!/usr/bin/env python3
"""Prints, as Markdown, the gains that joinsim promises beside those that record_advice.py measured."""

import argparse
import json
import statistics
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

RECORDINGS = Path(__file__).resolve().parents[2] / "tests/recordings/advice.jsonl"


class Job(NamedTuple):
    case: dict[str, Any]
    promised: float
    before: float
    after: float

    @property
    def measured(self) -> float:
        return self.before / self.after

    @property
    def miss(self) -> float:
        return max(self.promised / self.measured, self.measured / self.promised) - 1


def predicted_seconds(scenario: dict[str, Any]) -> float:
    command = ["joinsim", "explain", "-", "--format", "json"]
    return float(json.loads(subprocess.check_output(command, input=json.dumps(scenario), text=True))["seconds"])


def job_of(case: dict[str, Any]) -> Job:
    promised = predicted_seconds(case["scenario"]) / predicted_seconds(case["advised"])
    return Job(case, promised, statistics.median(case["spark"]["before"]), statistics.median(case["spark"]["after"]))


def print_jobs(jobs: list[Job]) -> None:
    print("| Job | Advice | Promised | Measured | On Spark |\n|---|---|--:|--:|--:|")
    for job in jobs:
        scenario, advice = job.case["scenario"], "; ".join(job.case["advice"])
        print(
            f"| {scenario.get('description', scenario['name'])} | {advice} | {job.promised:.1f}× | {job.measured:.1f}× "
            f"| {job.before:.2f} s to {job.after:.2f} s |"
        )


def print_summary(jobs: list[Job]) -> None:
    print("| Figure | |\n|---|--:|")
    for name, value in {
        "Jobs": len(jobs),
        "With the same rows afterwards": sum(job.case["spark"]["same_rows"] for job in jobs),
        "Slower afterwards": sum(job.measured < 1 for job in jobs),
        "Median gain, promised": f"{statistics.median(job.promised for job in jobs):.2f}×",
        "Median gain, measured": f"{statistics.median(job.measured for job in jobs):.2f}×",
        "Median miss of one job's gain": f"{statistics.median(job.miss for job in jobs):.0%}",
        "Largest miss": f"{max(job.miss for job in jobs):.0%}",
    }.items():
        print(f"| {name} | {value} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["jobs", "summary"])
    parser.add_argument("recordings", type=Path, nargs="?", default=RECORDINGS)
    options = parser.parse_args()
    cases = [json.loads(line) for line in options.recordings.read_text().splitlines()]
    jobs = [job_of(case) for case in cases if case["advice"]]
    (print_jobs if options.table == "jobs" else print_summary)(jobs)


if __name__ == "__main__":
    main()
