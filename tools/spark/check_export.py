"""Runs an exported job with the command that export printed, and holds Spark's rows and joins to joinsim's."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import pyspark

STORES = 'store,region\n1,1\n2,2\n3,"3"\n4,\n' + "".join(f"{store},{store % 3 + 1}\n" for store in range(5, 41))
QUERY = """
SELECT /*+ MERGE(s) */ r.name, r.opened, count(*) AS orders, sum(o.id) AS total
FROM orders o JOIN stores s ON o.store = s.store LEFT JOIN regions r ON s.region = r.region
GROUP BY r.name, r.opened"""
# Columns that count up have the same values in Spark as in exec. Drawn ones do not.
SCENARIO = {
    "name": "check",
    "conf": {
        "spark.master": "local[2]",
        "spark.sql.shuffle.partitions": 4,
        "spark.sql.adaptive.enabled": False,
        "spark.ui.enabled": False,
    },
    "tables": {
        "orders": {"rows": 50_000, "files": 3, "columns": {"id": {"unique": True}, "store": {"repeat": 1000}}},
        "stores": {"path": "stores.csv"},
        "regions": {
            "columns": {"region": "int", "name": "string", "opened": "date"},
            "data": [[1, "it's \"north\" \\", "2024-02-29"], [2, "Zürich\n", None], [3, "", "1999-12-31"]],
        },
    },
    "query": QUERY,
}
WRITING = ["--set", f"query=CREATE TABLE result USING json AS {QUERY}"]


def output_of(command: list[str], folder: str) -> str:
    """Spark's own scripts come first on the path, and it listens only on this machine."""
    home = Path(pyspark.__file__).parent
    path = f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "SPARK_HOME": str(home), "SPARK_LOCAL_IP": "127.0.0.1"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", check=False)
    if done.returncode != 0:
        sys.exit(f"{shlex.join(command)} exited with {done.returncode}:\n{done.stdout}{done.stderr[-5000:]}")
    return done.stdout


def written_rows(folder: str, columns: list[str]) -> list[list[Any]]:
    files = Path(folder).glob("job/work/written/*/*/part-*.json")
    records = [json.loads(line) for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    return [[record.get(column) for column in columns] for record in records]


def main() -> int:
    joinsim = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as folder:

        def answer(*arguments: str) -> Any:
            return json.loads(output_of([joinsim, *arguments, "--format", "json"], folder))

        Path(folder, "stores.csv").write_text(STORES, encoding="utf-8")
        Path(folder, "job.json").write_text(json.dumps(SCENARIO), encoding="utf-8")
        submit = shlex.split(output_of([joinsim, "export", "job.json", *WRITING, "-o", "job"], folder))
        output_of([*submit, "--warm-up", "0", "--runs", "1"], folder)

        executed = answer("exec", "job.json")
        (log,) = Path(folder).glob("job/work/events/local-*")
        logged = [join for query in answer("inspect", str(log))["queries"] for join in query["joins"]]
        comparisons = {
            "rows": (sorted(executed["rows"], key=str), sorted(written_rows(folder, executed["columns"]), key=str)),
            "joins": (
                [join["operator"] for join in answer("run", "job.json", *WRITING)["plan"]["final"]["joins"]],
                [join["final"] for join in logged],
            ),
        }
    faults = [
        f"The {what} differ or are missing.\n  joinsim: {ours}\n  Spark:   {sparks}"
        for what, (ours, sparks) in comparisons.items()
        if ours != sparks or not ours
    ]
    print("\n".join(faults) or f"Spark {pyspark.__version__} gave joinsim's rows and joins.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
