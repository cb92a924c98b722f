"""Time and memory of an export, beside the vendor's parser on a fresh copy of the same capture."""
import argparse
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

from product import BUILD, MSPROF, SHARED, capture_in, only, verdict

GENERATOR = SHARED / "tools/make-capture"
TINY, MEDIUM, LARGE, HUGE = 25, 100_000, 1_000_000, 3_000_000
ROUNDS = {TINY: 21, MEDIUM: 7, LARGE: 3}
TINY_PEER_ROUNDS = 3
OPERATOR_RECORD_BYTES = 64
MB = 1e6

# For estimates: the vendor's plain Python against its native library, and ten times the tasks.
PYTHON_OVER_NATIVE = {TINY: 1.5, MEDIUM: 2.4, LARGE: 2.4}
LARGE_OVER_MEDIUM = 11


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int = 0
    estimated: bool = False


def measure(command):
    began = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, (command, status)
    return Cost(time.monotonic() - began, usage.ru_maxrss * 1024)


def summarize(costs):
    return Cost(median(cost.seconds for cost in costs), max(cost.peak_bytes for cost in costs))


def make_input(inputs, tasks):
    """Returns the PROF directory. A kept one appears under its name only when it is whole."""
    kept = inputs / f"{'llm' if GENERATOR.exists() else 'add'}-{tasks}"
    if not kept.exists():
        with tempfile.TemporaryDirectory(dir=inputs) as scratch:
            made = Path(scratch, "made")
            measure([GENERATOR, "llm", made, f"--tasks={tasks}"] if GENERATOR.exists() else
                    [MSPROF, "--sim", "--on-full=wait", "--strict", "--formats=csv",
                     f"--output={made}", BUILD / "examples/add", f"--launches={tasks}"])
            made.rename(kept)
    return capture_in(kept)


@contextmanager
def fresh_copy(capture):
    """The raw files alone, in the page cache, with no earlier run's writes still pending."""
    with tempfile.TemporaryDirectory(dir=capture.parent.parent) as scratch:
        copy = Path(scratch, capture.name)
        shutil.copytree(capture, copy, ignore=shutil.ignore_patterns("mindstudio_*", "msprof_*"))
        os.sync()
        yield copy


def export_command(capture, *options):
    return [MSPROF, "--export=on", f"--output={capture}", *options]


def check_rows(capture):
    """Every operator that the host described has its row. Returns their number."""
    described = sum(path.stat().st_size for path in capture.glob(
        "host/data/*.node_basic_info.slice_*[0-9]")) // OPERATOR_RECORD_BYTES
    rows = 0
    for path in capture.glob("mindstudio_profiler_output/op_summary_*.csv"):
        with open(path, "rb") as lines:
            rows += sum(1 for _ in lines) - 1
    assert rows == described > 0, (rows, described)
    return rows


def time_export(capture, tasks, *options):
    costs = []
    for _ in range(ROUNDS[tasks]):
        with fresh_copy(capture) as copy:
            costs.append(measure(export_command(copy, *options)))
            check_rows(copy)
    return summarize(costs)


def time_peer(peer, capture, tasks):
    """Its cost with its native library, measured if it has that and else converted."""
    costs = []
    for _ in range(TINY_PEER_ROUNDS if tasks == TINY else 1):
        with fresh_copy(capture) as copy:
            # -E, since modules on the bench's PYTHONPATH would hide the peer's of the same name.
            steps = [measure([sys.executable, "-E", peer / "msprof/msprof.py", "export", step,
                              "-dir", copy]) for step in ("timeline", "summary")]
            check_rows(copy)
        costs.append(Cost(sum(step.seconds for step in steps), summarize(steps).peak_bytes))
    cost = summarize(costs)
    if (peer / "lib64/msprof_analysis.so").exists():
        return cost
    print(f"{tasks:,} tasks, the peer's plain Python: {cost.seconds:.2f} s")
    return Cost(cost.seconds / PYTHON_OVER_NATIVE[tasks], estimated=True)


def report(work, ours, theirs, target):
    line = f"{work}: {ours.seconds:.3f} s"
    if theirs:
        line += (f", peer {theirs.seconds:.2f} s{' (estimate)' * theirs.estimated}: "
                 f"{theirs.seconds / ours.seconds:.0f} times faster, target {target}")
    print(line)


def unreclaimable_bytes(pid):
    fields = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").open())
    return sum(int(fields.get(name, "0").split()[0]) for name in ("RssAnon", "RssShmem")) * 1024


def watch_huge(capture):
    with fresh_copy(capture) as copy:
        began, peak = time.monotonic(), 0
        with subprocess.Popen(export_command(copy), stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                peak = max(peak, unreclaimable_bytes(process.pid))
                time.sleep(0.005)
        seconds = time.monotonic() - began
        assert process.returncode == 0 and verdict(copy)["complete"]
        rows = check_rows(copy)
        with closing(sqlite3.connect(only(copy.glob("msprof_*.db")))) as db:
            assert db.execute("SELECT count(*) FROM TASK JOIN COMPUTE_TASK_INFO "
                              "USING (globalTaskId)").fetchone() == (rows,)
    print(f"{HUGE:,} tasks: {seconds:.1f} s, all {rows:,} operators present, RssAnon + RssShmem "
          f"{peak / MB:.0f} MB, target at most 512")


def run(inputs, peer, peer_tasks):
    ours, theirs = {}, {}
    for tasks in TINY, MEDIUM, LARGE:
        capture = make_input(inputs, tasks)
        ours[tasks] = time_export(capture, tasks)
        csv = time_export(capture, tasks, "--formats=csv") if tasks != TINY else None
        if peer and tasks <= peer_tasks:
            theirs[tasks] = time_peer(peer, capture, tasks)
        elif tasks == LARGE and MEDIUM in theirs:
            theirs[tasks] = Cost(theirs[MEDIUM].seconds * LARGE_OVER_MEDIUM, estimated=True)
        report(f"{tasks:,} tasks", ours[tasks], theirs.get(tasks), 40 if tasks == TINY else 25)
        if csv:
            report(f"{tasks:,} tasks, CSV alone", csv, theirs.get(tasks), 100)
    print(f"Ten times the tasks: {ours[LARGE].seconds / ours[MEDIUM].seconds:.1f} times the time, "
          "target at most 12")
    peer_peak = theirs.get(LARGE, Cost(0)).peak_bytes
    print(f"Peak RSS at {LARGE:,} tasks: {ours[LARGE].peak_bytes / MB:.0f} MB, " + (
        f"peer {peer_peak / MB:.0f} MB, target a tenth" if peer_peak else "target at most 700"))
    watch_huge(make_input(inputs, HUGE))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", default="")
    parser.add_argument("--peer-tasks", type=int, default=MEDIUM)
    parser.add_argument("--inputs", default="")
    options = parser.parse_args()
    peer = Path(options.peer).resolve() if options.peer else None
    if peer and not (peer / "msprof/msprof.py").is_file():
        sys.exit(f"{peer} has no msprof/msprof.py; set EXPORT_PEER to the vendor's analysis folder")
    sys.stdout.reconfigure(line_buffering=True)
    print(f"Export of captures from {GENERATOR if GENERATOR.exists() else 'the software device'}"
          f"{'' if peer else '; set EXPORT_PEER for ratios'}")
    with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
        inputs = Path(options.inputs or scratch).resolve()
        inputs.mkdir(parents=True, exist_ok=True)
        # The peer gets compiled modules, as when it is installed, but not inside its own tree.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(scratch, "bytecode").resolve())
        run(inputs, peer, options.peer_tasks)


if __name__ == "__main__":
    main()
