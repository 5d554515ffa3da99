"""What the commands return."""

from __future__ import annotations

import html
import json
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from joinsim import _core

if TYPE_CHECKING:
    import pandas

Format = Literal["text", "markdown", "csv", "json", "html"]


class Answer:
    """A command's report. It prints as text, and shows as a page in a notebook."""

    def __init__(self, report: _core.Report) -> None:
        self._report = report

    def render(self, format: Format = "text") -> str:
        """What the command prints with this `--format`."""
        if format not in _core.Format.__members__:
            raise _core.InputError(f"format: it must be one of {', '.join(_core.Format.__members__)}")
        return self._report.render(_core.Format[format])

    def to_dict(self) -> Any:
        """The command's JSON."""
        return json.loads(self.render("json"))

    def to_pandas(self, table: str | None = None) -> pandas.DataFrame:
        """The table that CSV holds, or the list under that key of the JSON, such as "stages"."""
        import pandas

        if table is None:
            header, rows = self._report.sheet()
            return pandas.DataFrame([[None if cell == "" else cell for cell in row] for row in rows], columns=header)
        tables = {
            key: rows
            for key, rows in self._json.items()
            if isinstance(rows, list) and all(isinstance(row, dict) for row in rows)
        }
        if table not in tables:
            raise _core.InputError(f"this answer has no table '{table}'. It has: {', '.join(tables)}")
        return pandas.json_normalize(tables[table])

    @cached_property
    def _json(self) -> Any:
        return self.to_dict()

    def __repr__(self) -> str:
        return self.render().rstrip()

    def _repr_html_(self) -> str:
        # In a frame, the page's styles and the notebook's leave each other alone.
        page = html.escape(self.render("html"))
        style = "width:100%;height:40em;border:0;resize:vertical"
        return f'<iframe sandbox title="joinsim" style="{style}" srcdoc="{page}"></iframe>'


class Prediction(Answer):
    """The answer of `run`."""

    @property
    def outcome(self) -> str:
        """ "ok", or the kind of failure, such as "executor_oom"."""
        return str(self._json["outcome"])

    @property
    def seconds(self) -> float:
        """Until the job ends, or fails."""
        return float(self._json["seconds"])

    @property
    def verdict(self) -> str:
        return str(self._json["verdict"])


class Tuning(Answer):
    """The answer of `tune`."""

    @property
    def conf(self) -> dict[str, str]:
        """The settings to change."""
        return {key: str(value) for change in self._json["changes"] for key, value in change["conf"].items()}

    @property
    def pyspark(self) -> str:
        """The changes as lines of PySpark."""
        lines = []
        for change in self._json["changes"]:
            lines.append(f"# {' '.join(change['title'].split())}")
            for key, value in change["conf"].items():
                arguments = f"{json.dumps(key)}, {json.dumps(str(value))}"
                is_live = key.startswith("spark.sql.")
                lines.append(
                    f"spark.conf.set({arguments})"
                    if is_live
                    else f"builder.config({arguments})  # before the session starts"
                )
            lines += [
                line.removeprefix("DataFrame:").strip()
                for line in change["code"].splitlines()
                if line.startswith("DataFrame:")
            ]
        if self._json["query"]:
            lines.append(f"df = spark.sql({self._json['query']!r})")
        return "\n".join(lines)

    def __repr__(self) -> str:
        code = "".join(f"\n  {line}" for line in self.pyspark.splitlines())
        return super().__repr__() + (code and f"\n\nIn PySpark{code}")

    def _repr_html_(self) -> str:
        return super()._repr_html_() + (self.pyspark and f"<pre>{html.escape(self.pyspark)}</pre>")
