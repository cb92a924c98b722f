"""An unmodified PyTorch script under msprof. MSPROF_TORCH_PYTHON picks another PyTorch."""
import collections
import json
import os
import shlex
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from product import TIMEOUT, behind_preload, capture_in, msprof, only, summary, timeline, verdict
from scenario import Scenario, ask

PYTHON = os.environ.get("MSPROF_TORCH_PYTHON", sys.executable)
WORKLOAD = Path(__file__).with_name("pytorch") / "workload.py"
FIND_TORCH = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('torch'))"
STEPS = 3
TENSOR_COLUMNS = ("Input Shapes", "Input Data Types", "Output Shapes", "Output Data Types")

pytestmark = pytest.mark.skipif(subprocess.run([PYTHON, "-c", FIND_TORCH]).returncode != 0,
                                reason=f"{PYTHON} has no PyTorch")


def calls_in_database(capture):
    with sqlite3.connect(only(capture.glob("msprof_*.db"))) as db:
        db.row_factory = sqlite3.Row
        strings = dict(map(tuple, db.execute("SELECT id, value FROM STRING_IDS")))
        calls = {row["callId"]: dict(row) for row in db.execute("SELECT * FROM PYTORCH_API")}
    for call in calls.values():
        for column in ("name", "role", "inputShapes", "outputShapes"):
            call[column] = strings.get(call[column])
        call["parent"] = calls.get(call["parentId"])
    return list(calls.values())


def ancestors(call):
    return [call["parent"]["name"], *ancestors(call["parent"])] if call["parent"] else []


def tensors_of(rows, name):
    return [tuple(row[column].strip('"') for column in TENSOR_COLUMNS)
            for row in rows if row["Op Name"] == name]


def run_workload(folder):
    """Behind a shell that replaces PYTHONPATH, and once more without msprof."""
    command = shlex.join([PYTHON, str(WORKLOAD), str(folder / "profiled.json")])
    msprof("--strict", f"--output={folder}", "sh", "-c", f"PYTHONPATH=. exec {command}")
    subprocess.run([PYTHON, WORKLOAD, folder / "plain.json"], check=True, timeout=TIMEOUT)
    *workers, capture = sorted(folder.glob("PROF_*"), key=lambda each: len(timeline(each)))
    return SimpleNamespace(folder=folder, capture=capture, workers=workers,
                           rows=summary(capture, "op_summary"), calls=calls_in_database(capture))


def check_results_are_unchanged(run):
    profiled, plain = (json.loads((run.folder / name).read_text())
                       for name in ("profiled.json", "plain.json"))
    assert profiled == plain
    assert "cannot be multiplied" in plain["failure"] and plain["own_profiler"]


def check_stats_lists_cpu_operators_only_without_an_npu(run):
    assert sum(group["count"] for group in ask("stats", run.capture)["groups"]) == len(run.rows)
    with tempfile.TemporaryDirectory() as job:
        for name in "a", "z":
            shutil.copytree(run.capture, Path(job, name, run.capture.name))
        Scenario().kernel().write(Path(job, "m"))
        stats = ask("stats", job)
    assert only(stats["groups"])["percent"] == 100 and stats["cpu_processes_left_out"] == 2


def check_only_outermost_operators_are_listed(run):
    counts = collections.Counter(row["Op Name"] for row in run.rows)
    assert counts["aten::conv2d"] == counts["aten::convolution_backward"] == STEPS
    assert counts["aten::sin"] == counts["aten::conv_transpose2d"] == 1
    assert counts["aten::add_"] + counts["aten::_foreach_add_"] >= STEPS  # in the optimizer's step
    assert not {"aten::convolution", "aten::type_as", "aten::atleast_1d"} & set(counts)
    assert all(name.startswith("aten::") for name in counts)
    assert {(row["Device_id"], row["Task Type"]) for row in run.rows} == {("host", "HOST_CPU")}
    assert len({row["Stream ID"] for row in run.rows}) == 2  # and no thread of the pool

    statistics = summary(run.capture, "op_statistic")
    assert {row["OP Type"]: int(row["Count"]) for row in statistics} == counts
    assert sum(float(row["Ratio(%)"]) for row in statistics) == pytest.approx(100, abs=0.05)


def check_shapes(run):
    high_rank = "1,2,3,1,2,3,4"
    expected = {
        "aten::conv2d": ("2,3,8,8;4,3,3,3;4", "FLOAT;FLOAT;FLOAT", "2,4,6,6", "FLOAT"),
        "aten::cat": ("2,300;5,300", "FLOAT;FLOAT", "7,300", "FLOAT"),
        "aten::unbind": ("2,3", "INT16", "3;3", "INT16;INT16"),
        "aten::neg": (high_rank, "DT_BF16", high_rank, "DT_BF16"),
        "aten::max": ("4,6", "FLOAT", "4;4", "FLOAT;INT64"),
        "aten::index": ("4,6;2", "FLOAT;INT64", "4,2", "FLOAT"),
        "aten::exp": ("", "DOUBLE", "", "DOUBLE"),
        "aten::layer_norm": ("2,9", "FLOAT", "2,9", "FLOAT"),
        "aten::t": (str(1 << 40), "FLOAT", str(1 << 40), "FLOAT"),
        "aten::mm": ("2,3;2,3", "FLOAT;FLOAT", "N/A", "N/A"),  # it raised
        "aten::sinh": ("7", "FLOAT", "7", "FLOAT"),  # TorchScript
        "aten::ones": ("N/A", "N/A", "11", "FLOAT"),
    }
    for name, tensors in expected.items():
        assert tensors in tensors_of(run.rows, name), name
    shapes, types, output, _ = only(tensors_of(run.rows, "aten::stack"))
    assert shapes.endswith(";1;...") and types.endswith(";FLOAT;...") and output == "6000,1"


def check_nesting(run):
    named = collections.defaultdict(list)
    for call in run.calls:
        named[call["name"]].append(call)
        assert call["depth"] == len(ancestors(call))
    assert ancestors(named["aten::_convolution"][0]) == [
        "aten::convolution", "aten::conv2d", "training"]
    backward = named["aten::convolution_backward"][0]["parent"]
    assert (backward["role"], backward["parent"]["role"]) == ("backward", "wrapper")
    assert backward["inputShapes"] == "2,4,6,6"
    assert backward["sequenceNumber"] == named["aten::conv2d"][0]["sequenceNumber"] >= 0
    assert ancestors(only(named["aten::sin"])) == ['my::scope, "quoted"\n=算子']
    assert only(named["aten::cos"])["globalTid"] != only(named["handed over"])["globalTid"]
    assert ancestors(only(named["handed over"])) == ["threads"]


def check_timeline(run):
    spans = [event for event in timeline(run.capture) if event["ph"] == "X"]
    assert [(span["name"], int(span["ts"].replace(".", "")), span["args"].get("Output Shapes"))
            for span in spans] == [
        (call["name"], call["startNs"], call["outputShapes"]) for call in run.calls]
    assert {span["cat"] for span in spans if span["name"] == "training"} == {"user_annotation"}


def check_forked_workers(run):
    assert len(run.workers) == 2
    for worker in run.workers:
        assert tensors_of(summary(worker, "op_summary"), "aten::square") == [
            ("2", "INT64", "2", "INT64")] * 2
        calls = calls_in_database(worker)
        assert "workers" not in {call["name"] for call in calls}
        assert not {call["globalTid"] % 2**32 for call in calls} & {
            call["globalTid"] % 2**32 for call in run.calls}


def test_workload(tmp_path):
    """One test, so that parallel test processes do not each repeat the run."""
    run = run_workload(tmp_path)
    assert verdict(run.capture)["complete"] and not verdict(run.capture)["notes"]
    check_results_are_unchanged(run)
    check_only_outermost_operators_are_listed(run)
    check_stats_lists_cpu_operators_only_without_an_npu(run)
    check_shapes(run)
    check_nesting(run)
    check_timeline(run)
    check_forked_workers(run)


def test_failed_calibration_keeps_names_and_times(tmp_path):
    """Also: a wrapper replaced LD_PRELOAD, and the parent, which only imports, has no data."""
    script = ("import os, msprof_torch_hook as hook\n"
              "hook.SAMPLES += (('int8', 99, (2,)),)\n"
              "import torch\n"
              "os.wait() if os.fork() else torch.ones(3).sin()")
    console = msprof(f"--output={tmp_path}", "env", "LD_PRELOAD=", PYTHON, "-c", script)
    capture = capture_in(tmp_path)
    assert "names and times only" in console
    assert "dtype of a tensor was not found" in only(verdict(capture)["notes"])
    rows = summary(capture, "op_summary")
    assert [row["Op Name"] for row in rows] == ["aten::ones", "aten::sin"]
    assert all(float(row["Task Duration(us)"]) > 0 for row in rows)
    assert {row[column] for row in rows for column in TENSOR_COLUMNS} == {"N/A"}


def test_isolated_python_is_not_missed_silently(tmp_path):
    console = msprof(f"--output={tmp_path}", PYTHON, "-I", "-c", "import torch; torch.ones(3)",
                     status=None)
    assert "PyTorch operators are not recorded" in console and "-I" in console


def test_exec_and_kill_beside_the_users_own_hooks(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('their sitecustomize')")
    script = tmp_path / "stages.py"
    script.write_text(
        "import os, sys, torch\n"
        "print('their library:', '/libanl.so' in open('/proc/self/maps').read(), flush=True)\n"
        "getattr(torch.ones(len(sys.argv)), sys.argv[1])()\n"
        "if sys.argv[2:]:\n"
        "    os.execv(sys.executable, [sys.executable, __file__, *sys.argv[2:]])\n"
        "os.kill(os.getpid(), 9)")
    theirs = {"PYTHONPATH": str(tmp_path), "LD_PRELOAD": "libanl.so.1",
              **behind_preload()}  # a sanitized msprof is preloaded too
    console = msprof(f"--output={tmp_path}", PYTHON, script, "sin", "cos", status=137, env=theirs)
    assert console.count("their sitecustomize") == console.count("their library: True") == 2
    assert sorted((row["Op Name"], row["Input Shapes"]) for capture in tmp_path.glob("PROF_*")
                  for row in summary(capture, "op_summary")[1:]) == [
        ("aten::cos", '"2"'), ("aten::sin", '"3"')]


def test_each_window_has_its_own_operators_and_a_child_forked_between_them_joins(site):
    """The script takes its orders from a FIFO, since msprof reads standard input."""
    os.mkfifo(site.path / "orders")
    script = ("import os, torch\n"
              "for name in map(str.strip, open('orders')):\n"
              "    if name == 'fork' and os.fork():\n"
              "        os._exit(os.wait()[1])\n"
              "    getattr(torch.ones(2), name.replace('fork', 'abs'))()\n"
              "    print('ran', name, flush=True)")
    job = site.job([PYTHON, "-c", script], "--dynamic=on")
    with open(os.open(site.path / "orders", os.O_RDWR), "w", buffering=1) as orders:
        for step in "neg start sin stop exp start cos stop log fork start tan stop".split():
            if step in ("start", "stop"):
                answers = job.console.count(f"{step} success")
                job.type(step).wait_for(f"{step} success", answers + 1)
            else:
                print(step, file=orders)
                job.wait_for(f"ran {step}")
    job.end()
    assert [[row["Op Name"] for row in summary(capture, "op_summary")]
            for capture in sorted(job.output.glob("PROF_*"))] == [
        ["aten::ones", f"aten::{name}"] for name in ("sin", "cos", "tan")]


def test_framework_off(tmp_path):
    console = msprof(f"--output={tmp_path}", "--framework=off", PYTHON, "-c",
                     "import torch; print('sum', int(torch.ones(3).sum()))", status=255)
    assert "sum 3" in console and "[WARNING]" not in console
    assert not list(tmp_path.glob("PROF_*"))
