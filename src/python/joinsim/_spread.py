"""From a column's counts and range to its keys in a scenario."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

Entry = dict[str, Any]

SCALAR = re.compile(r"(tiny|small|big)?int|float|double|decimal\(.*|date|timestamp(_ntz)?|boolean|string")
DISTINCT_ERROR = 0.02
WIDEST_KEY = 40  # Wider unique text is taken for a payload, which does not compress as a padded number would.


class Measures(NamedTuple):
    present: int  # rows that are not NULL
    distinct: int
    width: float = 0
    min: str | None = None
    max: str | None = None


def values_within(span: int, distinct: int, highest: Any) -> Entry:
    """A range that the values nearly fill is taken as full, so that a key's two sides come out alike."""
    return {"distinct": span} if distinct >= span / 2 else {"distinct": distinct, "max": highest}


def spread_of(kind: str, measured: Measures) -> Entry:
    """The keys that say where the column's ordinary values lie."""
    distinct = max(min(measured.distinct, measured.present), 1)
    is_unique = distinct >= (1 - 3 * DISTINCT_ERROR) * measured.present
    if kind == "string":
        width = max(round(measured.width), 1)
        if not is_unique:
            return {"distinct": distinct, "width": width}
        return {"unique": True, "width": width} if width <= WIDEST_KEY else {"width": width}
    if kind == "boolean" or measured.min is None or measured.max is None:
        return {}
    if kind == "date":
        days = (date.fromisoformat(measured.max) - date.fromisoformat(measured.min)).days + 1
        if is_unique and days == measured.present:
            return {"unique": True, "min": measured.min}
        return {**values_within(days, distinct, measured.max), "min": measured.min}
    if kind.startswith("timestamp"):
        return {"min": measured.min[:19], "max": measured.max[:19]}
    if not kind.endswith("int"):
        return {"min": float(measured.min), "max": float(measured.max)}
    low, high = int(measured.min), int(measured.max)
    if is_unique and high - low + 1 >= measured.present:
        step = (high - low + 1) // measured.present
        return {"unique": True, "min": low, **({"step": step} if step > 1 else {})}
    return {**values_within(high - low + 1, distinct, high), "min": low}


def stand_ins(kind: str, spread: Entry, count: int) -> list[str]:
    """Values of the described column, to take the place of real ones, which may be personal or secret."""
    count = min(count, spread.get("distinct", 0))
    if kind == "string":
        return [str(number + 1).zfill(spread["width"]) for number in range(count)]
    if kind == "date":
        return [str(date.fromordinal(date.fromisoformat(spread["min"]).toordinal() + day)) for day in range(count)]
    return [str(spread["min"] + number) for number in range(count)] if kind.endswith("int") else []


def column_entry(kind: str, measured: Measures, rows: int, frequent: Sequence[float] = ()) -> Entry:
    """`frequent` has the shares of its most frequent values, largest first."""
    kind = kind if SCALAR.fullmatch(kind) else "string"
    nulls = 1 - measured.present / rows
    entry: Entry = {"type": kind, **(spread_of(kind, measured) if measured.present else {})}
    hot = [share for share in frequent if share > 5 / max(measured.distinct, 1) or share > 0.6]
    if listed := dict(zip(stand_ins(kind, entry, len(hot)), hot, strict=False)):
        # The shares come from a sample and the NULLs from the whole table, so together they could pass 1.
        fit = min(1.0, (1 - nulls) / sum(listed.values()))
        entry["values"] = {value: int(share * fit * 1e6) / 1e6 for value, share in listed.items()}
    if nulls:
        entry["nulls"] = int(nulls * 1e6) / 1e6
    return entry
