"""The questions that are answered by simulating."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, Unpack

from joinsim import _core
from joinsim._answers import Answer, Prediction, Tuning
from joinsim._request import Job, Options, Path, ask, typed


def run(job: Job, **options: Unpack[Options]) -> Prediction:
    """What will happen? The outcome, the time, the stages and what to change."""
    return Prediction(ask([job], options, _core.Call.run))


def explain(job: Job, **options: Unpack[Options]) -> Answer:
    """Which plan, and why?"""
    return Answer(ask([job], options, _core.Call.explain))


def compare(job: Job, *others: Job, **options: Unpack[Options]) -> Answer:
    """Which is best? It compares several jobs, or one job's variants, or else its join strategies."""
    return Answer(ask([job, *others], options, _core.Call.compare))


def sweep(job: Job, vary: Mapping[str, str | Iterable[Any]], **options: Unpack[Options]) -> Answer:
    """How does it move? `vary` gives each key a list of values, or a range such as "10MB..10GB"."""
    axes = [
        f"{key}={values if isinstance(values, str) else ','.join(map(typed, values))}" for key, values in vary.items()
    ]
    return Answer(ask([job], options, lambda call: call.sweep(axes)))


def tune(
    job: Job,
    *,
    goal: Literal["time", "cost"] = "time",
    resize: bool = False,
    deadline: str | float | None = None,
    **options: Unpack[Options],
) -> Tuning:
    """What should I set? With `resize`, the hosts and executors may change too. A deadline is "20min", or seconds."""
    if goal not in ("time", "cost"):
        raise _core.InputError("goal: it must be 'time' or 'cost'")
    limit = deadline if deadline is None or isinstance(deadline, str) else f"{deadline}s"
    return Tuning(ask([job], options, lambda call: call.tune(goal == "cost", resize, limit)))


def inspect(log: Path, query: int | None = None) -> Answer:
    """What did this real application's joins do?"""
    return Answer(ask([log], {} if query is None else {"query": query}, _core.Call.inspect))


def check(
    job: Job,
    *,
    headroom: float = 0.1,
    max_seconds: float | None = None,
    baseline: Path | None = None,
    **options: Unpack[Options],
) -> Prediction:
    """For tests. Raises an AssertionError if the job fails, comes within `headroom` of a fatal limit, or is too slow.

    `baseline` is a file with an earlier answer's JSON. The job must keep those joins, and that time within `headroom`.
    """
    __tracebackhide__ = True  # so that pytest points at the caller

    def checked_run(call: _core.Call) -> _core.Report:
        call.check.is_wanted, call.check.headroom, call.check.baseline = True, headroom, baseline
        return call.run()

    answer = Prediction(ask([job], options, checked_run))
    if answer.outcome != "ok":
        raise AssertionError(answer.verdict)
    reasons = answer.to_dict()["check"]["reasons"]
    if max_seconds is not None and answer.seconds > max_seconds:
        reasons.append(f"it does not end within {max_seconds:g} s")
    if reasons:
        raise AssertionError(
            f"{answer.verdict} The check fails: {'; '.join(reason.rstrip('.') for reason in reasons)}."
        )
    return answer
