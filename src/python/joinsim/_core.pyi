import enum
from collections.abc import Sequence
from os import PathLike

from joinsim._stores import Stores

_Path = str | PathLike[str]

version: str

class InputError(ValueError): ...

class Overrides:
    query: int | None
    all_queries: bool
    variants: list[str]
    sql: _Path | None
    properties_files: list[_Path]
    conf: list[tuple[str, str]]
    set: list[tuple[str, str]]
    join: int
    patch: str
    scale: float
    def force(self, strategy: str, /) -> None: ...

class Simulation:
    model: _Path | None
    seed: int

class Check:
    is_wanted: bool
    headroom: float
    baseline: _Path | None

class Format(enum.Enum):
    text = ...
    markdown = ...
    csv = ...
    json = ...
    html = ...

class Report:
    def render(self, format: Format, /) -> str: ...
    def sheet(self) -> tuple[list[str], list[list[str | float]]]: ...

class Layout:
    rows: int
    size: float
    files: float

class PlanSource:
    name: str
    format: str
    keys: set[str]
    table: str
    path: str
    stated_size: float

class Call:
    overrides: Overrides
    simulation: Simulation
    check: Check
    def __init__(self, stores: Stores, /) -> None: ...
    def warnings(self) -> list[str]: ...
    def add_file(self, path: _Path, /) -> None: ...
    def add_text(self, name: str, text: str, /) -> None: ...
    def run(self) -> Report: ...
    def explain(self) -> Report: ...
    def compare(self) -> Report: ...
    def sweep(self, vary: Sequence[str], /) -> Report: ...
    def tune(self, cost: bool, resize: bool, deadline: str | None, /) -> Report: ...
    def inspect(self) -> Report: ...
    def describe(
        self,
        paths: Sequence[_Path],
        output: _Path,
        queries: Sequence[_Path],
        keep: Sequence[str],
        hide: Sequence[str],
        /,
    ) -> Report: ...
    def layout_of(self, table: _Path, /) -> Layout: ...

def sources_of_plan(text: str, /) -> list[PlanSource]: ...
def is_setting(key: str, /) -> bool: ...
def run_in_terminal(words: Sequence[str], /) -> int: ...
