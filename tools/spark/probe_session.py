"""A Spark session on the loopback address with an event log, for the measure_*.py scripts, which import it."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import pyspark
from pyspark.sql import SparkSession

from event_logs import Event


def start(master: str, folder: Path, settings: dict[str, str]) -> Any:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", AWS_EC2_METADATA_DISABLED="true", PYSPARK_PYTHON=sys.executable)
    # local-cluster starts its executors from SPARK_HOME.
    os.environ.update(SPARK_HOME=str(Path(pyspark.__file__).parent), SPARK_WORKER_DIR=str(folder / "work"))
    os.environ["SPARK_SCALA_VERSION"] = "2.12" if pyspark.__version__ < "4" else "2.13"
    (folder / "events").mkdir()
    defaults = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.eventLog.enabled": "true",
        "spark.eventLog.compress": "false",
        "spark.eventLog.rolling.enabled": "false",
        "spark.eventLog.dir": (folder / "events").as_uri(),
        "spark.sql.warehouse.dir": (folder / "warehouse").as_uri(),
    }
    spark = SparkSession.builder.master(master).config(map={**defaults, **settings}).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    return spark


def stop(spark: Any, folder: Path) -> list[Event]:
    """Returns the session's events."""
    spark.stop()
    (log,) = (path for path in (folder / "events").iterdir() if not path.name.startswith("."))
    return [json.loads(line) for line in log.read_text().splitlines()]


def report(case: Event, found: Event) -> None:
    print(json.dumps({"case": {"spark": pyspark.__version__, **case}, "spark": found}), flush=True)
