import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import joinsim
import pyarrow
import pyarrow.fs
import pyarrow.parquet
import pytest

LOG = Path(__file__).parent.parent / "eventlog" / "logs" / "small-merge.zstd"
COMMAND = Path(sys.executable).with_name("joinsim")
JOB = {
    "conf": {"spark.executor.instances": 10, "spark.executor.cores": 4, "spark.executor.memory": "8g"},
    "tables": {"orders": {"size": "200GB"}, "products": {"size": "20GB"}},
    "query": "SELECT * FROM orders JOIN products USING (product_id)",
}


def test_the_module_and_the_command_give_the_same_json(tmp_path):
    file = tmp_path / "job.json"
    file.write_text(json.dumps(JOB))
    options = ["--conf", "spark.sql.shuffle.partitions=800", "--format", "json"]
    printed = subprocess.run([COMMAND, "run", file, *options], capture_output=True, check=True).stdout
    assert joinsim.run(file, conf={"spark.sql.shuffle.partitions": 800}).to_dict() == json.loads(printed)
    assert joinsim.run(file).seconds == joinsim.run(JOB).seconds


def test_a_log_replays():
    assert joinsim.run(LOG).seconds == pytest.approx(6.617, rel=0.03)
    assert joinsim.inspect(LOG).to_dict()["totals"]["tasks"] > 0


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: joinsim.run("no-such.json"), "no-such.json"),
        (lambda: joinsim.run(5), "this is a int"),
        (lambda: joinsim.run({**JOB, "query": "SELEC 1"}), "SELEC"),
        (lambda: joinsim.run(JOB, conf={"spark.executor.memory": "lots"}), "spark.executor.memory"),
        (lambda: joinsim.run(JOB, scale=-1), "scale"),
        (lambda: joinsim.run(JOB, seed="x"), "seed"),
        (lambda: joinsim.run(JOB, strategy="fast"), "strategy"),
        (lambda: joinsim.tune(JOB, deadline="soon"), "deadline"),
        (lambda: joinsim.run(JOB).to_pandas("nothing"), "stages"),
        (lambda: joinsim.describe([]), "nothing to describe"),
    ],
)
def test_bad_input_names_its_cause(call, words):
    with pytest.raises(joinsim.InputError, match=words):
        call()


def test_an_answer_is_a_page_and_tables():
    answer = joinsim.run({**JOB, "name": '"><script>'})
    assert answer._repr_html_().startswith("<iframe sandbox") and "<script>" not in answer._repr_html_()
    assert len(answer.to_pandas("stages")) == 3


def test_a_check_raises_the_verdict(tmp_path):
    assert joinsim.check(JOB).outcome == "ok"
    with pytest.raises(AssertionError) as raised:
        joinsim.check(JOB, strategy="broadcast")
    assert str(raised.value) == joinsim.run(JOB, strategy="broadcast").verdict
    with pytest.raises(AssertionError, match="does not end within 1 s"):
        joinsim.check(JOB, max_seconds=1)
    baseline = tmp_path / "baseline.json"
    baseline.write_text(joinsim.run(JOB).render("json"))
    with pytest.raises(AssertionError, match="longer"):
        joinsim.check(JOB, baseline=baseline, scale=3)


def test_another_thread_can_run_and_interrupt_a_long_call():
    # The timer fires only if the call has let go of the GIL.
    timer = threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt) as raised:
        joinsim.sweep(JOB, {"tables.orders.size": "1GB..100TB:100", "spark.sql.shuffle.partitions": "10..10000:100"})
    assert "ask" in [frame.name for frame in raised.traceback]


def test_a_table_in_a_store_is_described_as_one_on_disk(tmp_path, monkeypatch):
    (tmp_path / "bucket" / "sales").mkdir(parents=True)
    rows = pyarrow.table({"id": range(1000), "shop": [n % 7 for n in range(1000)]})
    pyarrow.parquet.write_table(rows, tmp_path / "bucket" / "sales" / "part-0.parquet")
    store = pyarrow.fs.SubTreeFileSystem(str(tmp_path), pyarrow.fs.LocalFileSystem())
    monkeypatch.setattr(pyarrow.fs, "FileSystem", type("Mock", (), {"from_uri": lambda uri: (store, "bucket")}))
    remote, local = (joinsim.describe(path) for path in ("s3a://bucket/sales", tmp_path / "bucket" / "sales"))
    assert remote.report.to_dict()["tables"] == local.report.to_dict()["tables"]
    with pytest.raises(joinsim.InputError, match="s3a://bucket/none"):
        joinsim.describe("s3a://bucket/none")
