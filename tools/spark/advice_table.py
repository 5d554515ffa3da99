#!/usr/bin/env python3
"""Prints, as Markdown, joinsim's predictions beside Spark's times for the before and after pairs of advice.jsonl."""

import json
import subprocess
from pathlib import Path
from typing import Any

RECORDINGS = Path(__file__).resolve().parents[2] / "tests/recordings/advice.jsonl"


def predicted_seconds(case: dict[str, Any]) -> float:
    command = ["joinsim", "run", "-", "--format", "json"]
    return float(json.loads(subprocess.check_output(command, input=json.dumps(case["scenario"]), text=True))["seconds"])


def gain(before: float, after: float) -> str:
    return f"{before:.2f} s to {after:.2f} s | {before / after:.1f}x"


def main() -> None:
    cases = [json.loads(line) for line in RECORDINGS.read_text().splitlines()]
    print("| Case | Predicted | Gain | Spark | Gain | Same row count |\n|---|--:|--:|--:|--:|---|")
    for before, after in zip(cases[::2], cases[1::2]):
        name = before["scenario"]["name"].split("/")[0]
        predicted = gain(predicted_seconds(before), predicted_seconds(after))
        measured = gain(before["spark"]["seconds"], after["spark"]["seconds"])
        same_rows = before["spark"]["output_rows"] == after["spark"]["output_rows"]
        print(f"| {name} | {predicted} | {measured} | {'yes' if same_rows else 'no'} |")


if __name__ == "__main__":
    main()
