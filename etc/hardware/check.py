#!/usr/bin/env python3
"""Checks collection on one card, and prints a result to send back. See docs/hardware.md."""
from __future__ import annotations

import argparse
import contextlib
import csv
import importlib.util
import json
import platform
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Iterator

HERE = Path(__file__).resolve().parent
BIN = HERE.parents[1] / "bin"
LAUNCHES = 1000
RUN_SECONDS = 600
START_SECONDS = 90
CONSOLE_LINES = 8
VERSION_FILES = ("/usr/local/Ascend/driver/version.info",)


def run(*command: object) -> tuple[int | None, str]:
    """The exit status, or None for a command that hung, and its console."""
    with tempfile.TemporaryFile("w+", errors="replace") as console:
        process = subprocess.Popen(list(map(str, command)), stdout=console, stderr=console)
        status = None
        try:
            status = process.wait(RUN_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
        console.seek(0)
        return status, console.read()


def show(text: str) -> None:
    for line in text.splitlines():
        print("    " + line)


@contextlib.contextmanager
def own_daemon(folder: Path, mode: str, options: argparse.Namespace) -> Iterator[str]:
    """Yields msprof's option for a profd in that mode, which the system's need not be in."""
    (folder / "profd.json").write_text(json.dumps({"task_channels": mode}))
    with tempfile.TemporaryDirectory() as short, open(folder / "profd.log", "w") as log:
        socket = f"--socket={short}/profd.sock"
        daemon = subprocess.Popen(
            [str(BIN / "profd"), socket, f"--config={folder}/profd.json",
             *[f"--sim={options.device + 1}"] * options.sim], stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + START_SECONDS
            while run(BIN / "msprof", "status", socket)[0] != 0:
                if daemon.poll() is not None or time.monotonic() > deadline:
                    sys.exit("profd did not start:\n" + (folder / "profd.log").read_text())
                time.sleep(0.05)
            yield socket
        finally:
            daemon.terminate()
            daemon.wait()


def rows(folder: Path, pattern: str) -> list[dict[str, str]]:
    return [row for path in folder.rglob(pattern)
            for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines())]


def has_figure(row: dict[str, str], column_ending: str) -> bool:
    return any(column.endswith(column_ending) and cell.strip().replace(".", "", 1).isdigit()
               and float(cell) > 0 for column, cell in row.items())


def judge_capture(output: Path) -> tuple[bool, str]:
    adds = [row for row in rows(output, "op_summary_*.csv") if "Add" in row["Op Name"]]
    timed = sum(has_figure(row, "Task Duration(us)") for row in adds)
    counted = sum(has_figure(row, "total_cycles") for row in adds)
    return (len(adds) == timed == counted == LAUNCHES,
            f"{len(adds)} rows of {LAUNCHES}, {timed} with a time, {counted} with counters")


def judge_replay(output: Path) -> tuple[bool, str]:
    launches = rows(output, "OpBasicInfo.csv")
    blocks = rows(output, "PipeUtilization.csv")
    counted = sum(has_figure(row, "total_cycles") for row in blocks)
    return (len(launches) == 1 and has_figure(launches[0], "Task Duration(us)")
            and 0 < counted == len(blocks),
            f"{len(launches)} launches of 1, {counted} of {len(blocks)} blocks with counters")


def check(name: str, socket: str, folder: Path, options: argparse.Namespace) -> bool:
    """`name` is a workload to profile, or "op" to replay a kernel of the ACL workload."""
    output, replay = folder / name, name == "op"
    status, console = run(
        BIN / "msprof", "op" if replay else "--strict", socket, f"--output={output}",
        f"--devices={options.device}", *["--sim"] * options.sim, sys.executable,
        HERE / "workload.py", "acl" if replay else name, options.device, LAUNCHES)
    (folder / f"{name}.log").write_text(console)
    whole, counts = (judge_replay if replay else judge_capture)(output)
    passed = whole and status == 0
    print(f"{'PASS' if passed else 'FAIL'} {folder.name:7} {name:5} "
          f"{'hung' if status is None else f'status {status}'}, {counts}", flush=True)
    if not passed:
        show("\n".join([line for line in console.splitlines()
                        if not line.startswith("[INFO]")][-CONSOLE_LINES:]))
        for path in output.glob("*/verdict.json"):
            show(json.dumps(json.loads(path.read_text()).get("devices")))
    return passed


def describe_machine(socket: str, simulated: bool) -> None:
    print(f"{run(BIN / 'msprof', '--version')[1].strip()} on {platform.platform()}, "
          f"{'SIMULATED devices' if simulated else 'real devices'}")
    for path in filter(Path.exists, map(Path, VERSION_FILES)):
        show(path.read_text(errors="replace"))
    show(run(BIN / "msprof", "doctor", socket)[1])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", type=int, choices=range(64), default=0, metavar="N",
                        help="the card to use, which nobody else may be profiling (default: 0)")
    parser.add_argument("--sim", action="store_true", help="try the check on the software device")
    options = parser.parse_args()
    names = ["acl", "op"]
    if not options.sim and importlib.util.find_spec("torch_npu"):
        names.insert(1, "torch")

    results = Path(tempfile.mkdtemp(prefix="msprof-hardware-"))
    passed: dict[str, bool] = {}
    for mode in ("process", "daemon"):
        (results / mode).mkdir()
        with own_daemon(results / mode, mode, options) as socket:
            if not passed:
                describe_machine(socket, options.sim)
            passed[mode] = all([check(name, socket, results / mode, options) for name in names])
    for mode, works in passed.items():
        print(f"task_channels={mode} {'works' if works else 'does not work'} here.")
    print(f"Send back this text, and if you may, the captures and logs in {results}")
    # Only this mode must work: whether a card allows the other is what the check finds out.
    return 0 if passed["process"] else 1


if __name__ == "__main__":
    sys.exit(main())
