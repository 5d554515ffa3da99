"""From a command's arguments to a request."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Protocol, TypedDict, runtime_checkable

from joinsim import _core
from joinsim._dataframe import scenario_of
from joinsim._stores import Stores

Path = str | os.PathLike[str]


@runtime_checkable
class DataFrame(Protocol):
    """PySpark's, classic or over Spark Connect."""

    def explain(self) -> None: ...
    def inputFiles(self) -> list[str]: ...  # noqa: N802


Job = Path | Mapping[str, Any] | DataFrame
"""A DataFrame; a scenario as a dict; the text of a plan; or the path of a scenario, a plan or an event log."""


class Options(TypedDict, total=False):
    """What every command takes. Those that the `joinsim` command has mean the same here."""

    scale: float
    conf: Mapping[str, Any]
    cluster: Mapping[str, Any]
    tables: Mapping[str, Mapping[str, Any]]
    set: Mapping[str, Any]
    measure: bool
    strategy: Literal["broadcast", "merge", "shuffle_hash", "nested_loop"]
    join: int
    query: int | Literal["all"]
    variant: str
    sql: Path
    properties_file: Path
    model: Path
    seed: int


def json_text(value: Any) -> str:
    def plain(other: Any) -> Any:
        # NumPy's numbers have `item`. Dates and paths are right as text.
        return other.item() if hasattr(other, "item") else dict(other) if isinstance(other, Mapping) else str(other)

    return json.dumps(value, default=plain)


def typed(value: Any) -> str:
    """As it would stand after the = of an option."""
    return value if isinstance(value, str) else json_text(value)


def add_job(call: _core.Call, name: str, job: Job, options: Options) -> None:
    if isinstance(job, Mapping):
        call.add_text(str(job.get("name", f"the {name}dict")), json_text(job))
    elif isinstance(job, str) and "\n" in job:
        call.add_text(f"the {name}text", job)
    elif isinstance(job, str | os.PathLike):
        call.add_file(job)
    elif isinstance(job, DataFrame):
        scenario = scenario_of(job, call, options.get("measure", False), options.get("scale", 1) != 1)
        call.add_text(f"the {name}DataFrame", json_text(scenario))
        if leaves_laptop(scenario, options):
            call.overrides.conf = [("spark.master", "null"), *call.overrides.conf]
    else:
        raise _core.InputError(
            f"joinsim takes a DataFrame, a dict, a plan's text or a path, and this is a {type(job).__name__}"
        )


def leaves_laptop(scenario: Mapping[str, Any], options: Options) -> bool:
    """A local session has no executors or hosts, so to name some is to ask about a cluster."""
    names_executors = any(
        key.startswith(("spark.executor.", "spark.dynamicAllocation.")) for key in options.get("conf", {})
    )
    names_cluster = "properties_file" in options or not {"instance", "hosts"}.isdisjoint(options.get("cluster", {}))
    return scenario["conf"].get("spark.master", "").startswith("local") and (names_executors or names_cluster)


def set_options(call: _core.Call, options: Options) -> None:
    overrides = call.overrides
    overrides.conf = [(key, typed(value)) for key, value in options.get("conf", {}).items()]
    edits = {f"cluster.{key}": value for key, value in options.get("cluster", {}).items()} | dict(
        options.get("set", {})
    )
    overrides.set = [(key, typed(value)) for key, value in edits.items()]
    overrides.patch = json_text({"tables": options["tables"]}) if "tables" in options else ""
    overrides.scale = float(options.get("scale", 1))
    overrides.join = options.get("join", 0)
    overrides.sql = options.get("sql")
    overrides.variants = [options["variant"]] if "variant" in options else []
    overrides.properties_files = [options["properties_file"]] if "properties_file" in options else []
    query = options.get("query")
    overrides.all_queries = query == "all"
    overrides.query = None if query is None or query == "all" else query
    if "strategy" in options:
        overrides.force(options["strategy"])
    call.simulation.model = options.get("model")
    call.simulation.seed = options.get("seed", 0)


def ask(jobs: Sequence[Job], options: Options, command: Callable[[_core.Call], _core.Report]) -> _core.Report:
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(
            f"there is no option '{min(unknown)}'. There are: {', '.join(sorted(Options.__optional_keys__))}"
        )
    call = _core.Call(Stores())
    try:
        set_options(call, options)
    except _core.InputError:
        raise
    except (TypeError, ValueError, AttributeError):
        raise _core.InputError(
            f"one of these options has a value of the wrong type: {', '.join(options)}. See joinsim.Options"
        ) from None
    for place, job in enumerate(jobs, 1):
        add_job(call, f"#{place} " if len(jobs) > 1 else "", job, options)
    report = command(call)
    for warning in call.warnings():
        warnings.warn(warning, stacklevel=3)
    return report
