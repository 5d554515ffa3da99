"""Prints how much one Python worker can allocate under spark.executor.pyspark.memory=600m. Needs Linux.

usage: python measure_python_cap.py CORES >> tests/recordings/limits.jsonl
"""

import re
import resource
import sys
import tempfile
from pathlib import Path

from py4j.protocol import Py4JJavaError

import probe_session

CAP = "600m"


def fill(_: int) -> dict[str, int]:
    sizes = dict(re.findall(r"(Vm\w+):\s+(\d+)", Path("/proc/self/status").read_text()))
    blocks: list[bytearray] = []
    try:
        while len(blocks) < 2000:
            blocks.append(bytearray(1 << 20))
    except MemoryError:
        blocks.pop()
    return {
        "address_space_limit_mib": resource.getrlimit(resource.RLIMIT_AS)[0] >> 20,
        "address_space_at_start_mib": int(sizes["VmSize"]) >> 10,
        "resident_at_start_mib": int(sizes["VmRSS"]) >> 10,
        "allocated_mib": len(blocks),
    }


def main() -> None:
    cores = int(sys.argv[1])
    settings = {"spark.executor.cores": str(cores), "spark.executor.pyspark.memory": CAP}
    with tempfile.TemporaryDirectory() as name:
        spark = probe_session.start(f"local-cluster[1,{cores},2048]", Path(name), settings)
        task = spark.sparkContext.parallelize([0], 1)
        (found,) = task.map(fill).collect()
        try:
            task.map(lambda _: len(bytearray(700 << 20))).collect()
        except Py4JJavaError as error:
            message = error.java_exception.getMessage()
            found["error"] = re.findall(r"^Job aborted.*? times|\S+\.PythonException|^MemoryError.*", message, re.M)
        spark.stop()
    probe_session.report({"what": "python cap", "cap": CAP, "executor_cores": cores}, found)


if __name__ == "__main__":
    main()
