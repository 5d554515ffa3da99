#!/usr/bin/env python3
"""Replays every finished query with a join in the given event logs, and compares the result with its real time."""

import argparse
import json
import os
import statistics
import subprocess
from pathlib import Path
from typing import Any


def joinsim(*arguments: object) -> Any:
    command = [os.environ["JOINSIM"], *map(str, arguments), "--format", "json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="+", type=Path, metavar="LOG")
    errors = []
    print("| Log | Query | Measured | Replayed | Error |\n|---|--:|--:|--:|--:|")
    for log in parser.parse_args().logs:
        for query in sorted(joinsim("inspect", log)["queries"], key=lambda query: int(query["id"])):
            if not query["joins"] or query["outcome"] != "ok":
                continue
            seconds = joinsim("run", log, "--query", query["id"])["seconds"]
            errors.append(seconds / query["seconds"] - 1)
            print(f"| {log.name} | {query['id']} | {query['seconds']:.2f} s | {seconds:.2f} s | {errors[-1]:+.0%} |")
    sizes = [abs(error) for error in errors]
    if sizes:
        print(f"\n{len(sizes)} queries: mean error {statistics.fmean(sizes):.1%}, median {statistics.median(sizes):.1%}, "
              f"worst {max(sizes):.0%}.")


if __name__ == "__main__":
    main()
