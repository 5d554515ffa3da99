"""Predicts what a Spark join will do: its plan, its time, whether it fails, and what to change.

>>> answer = joinsim.run(df, scale=100, conf={"spark.executor.instances": 50})
>>> answer.outcome, answer.seconds
"""

import os
import sys

from joinsim._answers import Answer, Prediction, Tuning
from joinsim._commands import check, compare, explain, inspect, run, sweep, tune
from joinsim._core import InputError
from joinsim._core import version as __version__
from joinsim._describe import Description, describe
from joinsim._request import Job, Options

# Delta's and Iceberg's packages are in this environment, which may not be the one on the PATH.
if sys.executable:
    os.environ.setdefault("JOINSIM_PYTHON", sys.executable)

__all__ = [
    "Answer",
    "Description",
    "InputError",
    "Job",
    "Options",
    "Prediction",
    "Tuning",
    "__version__",
    "check",
    "compare",
    "describe",
    "explain",
    "inspect",
    "run",
    "sweep",
    "tune",
]
