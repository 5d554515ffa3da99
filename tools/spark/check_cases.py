"""Holds the rows and columns in case files to real Spark, and fills in those that are left blank.

Tables are built as `joinsim export` builds them, in one session for all the files. Spark draws other random values
than `joinsim exec`, so only tables with `data` or `path`, or with nothing left to chance, give the same rows.
"""

import argparse
import json
import re
import runpy
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from record import SESSION_SETTINGS

INDENT = "  "
LARGEST_TABLE = 64 << 20
FROM_SPARK = ("rows", "ordered-rows", "columns")
SHOWN = ("analyzed", "optimized", "initial", "final", "error", "exec-error")


@dataclass
class Entry:
    keyword: str
    lines: list[str]
    start: int
    end: int

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


@dataclass(frozen=True)
class Scenario:
    folder: Path
    text: str = "{}"
    settings: tuple[str, ...] = ()

    def with_setting(self, setting: str) -> "Scenario":
        return replace(self, settings=(*self.settings, setting))


@dataclass
class Case:
    name: str
    scenario: Scenario
    query: str = ""
    expectations: list[Entry] = field(default_factory=list)


def entries_of(lines: list[str]) -> list[Entry]:
    entries: list[Entry] = []
    for index, line in enumerate(lines):
        if line.startswith(INDENT):
            entries[-1].lines.append(line[len(INDENT) :])
            entries[-1].end = index + 1
        elif line and not line.startswith("#"):
            keyword, *rest = line.split(" ", 1)
            entries.append(Entry(keyword, rest, index, index + 1))
    return entries


def cases_of(lines: list[str], folder: Path) -> list[Case]:
    cases: list[Case] = []
    shared, in_case = Scenario(folder), False
    for entry in entries_of(lines):
        if entry.keyword == "scenario":
            file, in_case = folder / entry.text, False
            shared = Scenario(folder, entry.text) if entry.text[0] == "{" else Scenario(file.parent, file.read_text())
        elif entry.keyword == "case":
            cases.append(Case(entry.text, shared))
            in_case = True
        elif not in_case:
            shared = shared.with_setting(entry.text)
        elif entry.keyword == "set":
            cases[-1].scenario = cases[-1].scenario.with_setting(entry.text)
        elif entry.keyword == "query":
            cases[-1].query = entry.text
        else:
            cases[-1].expectations.append(entry)
    return cases


class Spark:
    """One session, which holds the tables and settings of one scenario at a time."""

    def __init__(self, joinsim: Path, work: str) -> None:
        self.joinsim, self.work = joinsim, work
        self.root: Any = None
        self.session: Any = None
        self.holds: list[Any] = []

    def exported(self, scenario: Scenario, query: str) -> dict[str, Any]:
        with tempfile.TemporaryDirectory() as folder:
            command = [str(self.joinsim), "export", "-", "-o", folder]
            for setting in (*scenario.settings, f"query={query}"):
                command += ["--conf" if setting.startswith("spark.") else "--set", setting]
            subprocess.run(
                command, input=scenario.text, cwd=scenario.folder, text=True, capture_output=True, check=True
            )
            return runpy.run_path(f"{folder}/job.py")

    def script_for(self, case: Case) -> dict[str, Any]:
        try:
            return self.exported(case.scenario, case.query)
        except subprocess.CalledProcessError:  # Spark's answer matters even where joinsim refuses the query.
            tables = json.loads(re.sub(r"(?m)^\s*//.*$", "", case.scenario.text))["tables"]
            script = self.exported(case.scenario, f"SELECT 1 FROM {next(iter(tables))}")
            script["JOB"]["query"] = case.query
            return script

    def result_of(self, case: Case) -> Any:
        script = self.script_for(case)
        needs = [script["JOB"][key] for key in ("conf", "tables", "functions")]
        if needs != self.holds:
            self.set_up(script)
            self.holds = needs
        return self.session.sql(script["JOB"]["query"])

    def set_up(self, script: dict[str, Any]) -> None:
        if any(table["size"] > LARGEST_TABLE for table in script["JOB"]["tables"]):
            raise ValueError("a table is too large to build for one case")
        if self.root is None:
            settings = {**SESSION_SETTINGS, "spark.master": "local[1]"}
            self.root = script["start_spark"]({"name": "cases", "conf": settings}, self.work)
            self.root.sparkContext.setLogLevel("OFF")
        for row in self.root.sql("SHOW TABLES").collect():
            self.root.sql(f"DROP TABLE `{row.tableName}`")
        self.session, self.holds = self.root.newSession(), []
        script["set_up"](self.session, script["JOB"], self.work)


def cell_of(text: str | None) -> str:
    if text is None:
        return "NULL"
    is_plain = text not in ("", "NULL", "(none)") and text.strip(" ") == text and not re.search(r'[\x00-\x1f|"]', text)
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def answer_of(keyword: str, result: Any) -> list[str]:
    if keyword == "columns":
        return [", ".join(f"{column.name} {column.dataType.simpleString()}" for column in result.schema)]
    names = [f"c{i}" for i in range(len(result.columns))]
    texts = result.toDF(*names).selectExpr(*(f"CAST({name} AS string)" for name in names))
    rows = [" | ".join(map(cell_of, row)) for row in texts.collect()] or ["(none)"]
    return sorted(rows) if keyword == "rows" else rows


def plan_of(keyword: str, result: Any) -> str:
    execution = result._jdf.queryExecution()
    if keyword in ("final", "exec-error"):
        result.collect()
    plan = {"analyzed": execution.analyzed, "optimized": execution.optimizedPlan}.get(keyword, execution.executedPlan)
    text = plan().toString().split("== Initial Plan ==")[0]
    return re.sub(r" Batched: .*|, \[plan_id=\d+\]|spark_catalog\.default\.", "", text).rstrip(" +-\n")


def first_line(error: Exception) -> str:
    return str(getattr(error, "stderr", None) or error).strip().splitlines()[0][:300]


def written(entry: Entry) -> str:
    separator = " " if len(entry.lines) == 1 else "\n" + INDENT
    return separator.join([entry.keyword, *entry.lines])


def check(entry: Entry, case: Case, spark: Spark) -> str | None:
    """Fills in a blank expectation. For any other, returns how Spark differs."""
    try:
        found = answer_of(entry.keyword, spark.result_of(case))
    except Exception as error:  # One query that Spark refuses must not lose the others.
        return f"Spark cannot answer: {first_line(error)}"
    entry.lines = entry.lines or found
    expected = sorted(entry.lines) if entry.keyword == "rows" else entry.lines
    return None if found == expected else "Spark gives " + written(replace(entry, lines=found))


def show(entry: Entry, case: Case, spark: Spark) -> str:
    """Spark's own plan or error, for a person to compare."""
    try:
        result = spark.result_of(case)
        return plan_of(entry.keyword, result)
    except Exception as error:
        return first_line(error)


def check_file(file: Path, spark: Spark, options: argparse.Namespace) -> bool:
    lines = file.read_text().splitlines()
    blanks: list[Entry] = []
    agrees = True
    for case in cases_of(lines, file.resolve().parent):
        for entry in case.expectations:
            place = f"{file}:{entry.start + 1}: {case.name}"
            if entry.keyword in FROM_SPARK and not (options.blanks and entry.lines):
                blanks += [] if entry.lines else [entry]
                if difference := check(entry, case, spark):
                    print(f"{place}: {difference}", flush=True)
                    agrees = False
            elif options.show and entry.keyword in SHOWN:
                print(f"{place}\n{written(entry)}\nSpark:\n{show(entry, case, spark)}\n", flush=True)
    for entry in reversed(blanks):
        lines[entry.start : entry.end] = [written(entry)]
    if blanks:
        file.write_text("\n".join(lines) + "\n")
    return agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE")
    parser.add_argument("--joinsim", type=lambda text: Path(text).resolve(), default="build/joinsim")
    parser.add_argument("--blanks", action="store_true", help="fill in what is blank, and check nothing else")
    parser.add_argument("--show", action="store_true", help="print Spark's plans and errors beside the approved ones")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        spark = Spark(options.joinsim, f"file://{work}")
        agreements = [check_file(file, spark, options) for file in options.files]
        if spark.root is not None:
            spark.root.stop()
    return not all(agreements)


if __name__ == "__main__":
    sys.exit(main())
