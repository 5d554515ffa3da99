"""The benchmark's joins. Each reads two CSV files, as `l` and `r`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Query:
    name: str
    left: str
    right: str
    kind: str  # inner, left, full, semi or anti
    keys: tuple[str, ...]  # none for the range join

    @property
    def sql(self) -> str:
        """The same text for joinsim and for DuckDB."""
        if not self.keys:
            return "SELECT * FROM l JOIN r ON l.t >= r.lo AND l.t < r.hi"
        return f"SELECT * FROM l {self.kind.upper()} JOIN r USING ({', '.join(self.keys)})"


QUERIES = [
    Query("small-int", "x", "small", "inner", ("id1",)),
    Query("medium-int", "x", "medium", "inner", ("id2",)),
    Query("medium-outer", "x", "medium", "left", ("id2",)),
    Query("medium-string", "x", "medium", "inner", ("id5",)),
    Query("big-int", "x", "big", "inner", ("id3",)),
    Query("sparse", "sparse_facts", "sparse_keys", "inner", ("k",)),
    Query("zipf", "zipf_facts", "keys", "inner", ("k",)),
    Query("many-to-many", "repeated_facts", "repeated_keys", "inner", ("k",)),
    Query("two-columns", "pair_facts", "pair_keys", "inner", ("a", "b")),
    Query("semi", "facts", "some_keys", "semi", ("k",)),
    Query("anti", "facts", "some_keys", "anti", ("k",)),
    Query("full-outer", "facts", "shifted_keys", "full", ("k",)),
    Query("range", "points", "intervals", "inner", ()),
]


def column_type(table: str, column: str) -> str:
    """A spelling that both joinsim and DuckDB know."""
    if column.startswith("v"):
        return "double"
    if column in ("id4", "id5", "id6"):
        return "string"
    return "int" if column.startswith("id") or table.startswith("pair") else "bigint"


def schema_of(path: str, table: str) -> dict[str, str]:
    with open(path, encoding="utf-8") as lines:
        return {name: column_type(table, name) for name in lines.readline().strip().split(",")}
