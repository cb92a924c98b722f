"""Running `msprof op`, and reading what it wrote."""
import csv
import json
import os
import struct
import subprocess
import sys
from pathlib import Path

from product import BUILD, only
from service import Job, as_user

SCRIPT = Path(__file__).parent / "programs/op_script.py"
GROUPS = ["ArithmeticUtilization", "L2Cache", "Memory", "MemoryL0", "MemoryUB", "PipeUtilization",
          "ResourceConflictRatio"]
# One pass and no warm-up, for tests that are not about counters.
QUICK = ["--aic-metrics=BasicInfo", "--warm-up=0"]


class OpJob(Job):
    @property
    def root(self):
        return only(self.output.glob("OPPROF_*"))

    @property
    def places(self):
        """The kernel directories, relative to the root."""
        return sorted(str(path.parent.relative_to(self.root)) for path in self.root.rglob("dump"))

    @property
    def measured(self):
        """The name and launch number of each launch that the console says was measured."""
        lines = [line.split() for line in self.console.splitlines() if "] Measuring " in line]
        return [(words[2], int(words[words.index("launch") + 1])) for words in lines]


def build_kernels(source, path):
    subprocess.run([os.environ.get("CC", "cc"), "-xc", "-", "-shared", "-fPIC", "-o", path,
                    f"-I{BUILD}/lib/msprof/sim/include"], input=source.encode(), check=True)
    return path


def script(site, steps):
    return [sys.executable, "-B", "-S", SCRIPT, site.tree / "examples/kernels.o", *steps.split()]


def op(site, application, *options, output=None, uid=None, **popen):
    """Starts msprof op on a command, or on the script's steps; on the test's daemon, if any."""
    output = output or site.path / f"out{next(site.numbers)}"
    if isinstance(application, str):
        application = script(site, application)
    place = [f"--socket={site.socket}"] if site.socket else []
    job = site.start([site.tree / "bin/msprof", "op", "--sim", *place, f"--output={output}",
                      *options, *application], OpJob, **as_user(uid), **popen)
    job.output = output
    return job


def finished(site, application, *options, status=0, **popen):
    job = op(site, application, *options, **popen)
    job.end(status)
    return job


def rows(directory, name):
    path = only([*directory.glob(f"{name}.csv"), *directory.glob(f"{name}_[0-9]*.csv")])
    with open(path, newline="", encoding="utf-8") as file:
        return [{key: cell for key, cell in row.items() if key} for row in csv.DictReader(file)]


def column(directory, name, heading):
    return [float(row[heading]) for row in rows(directory, name)]


def block(directory, wanted):
    """The JSON of a block of visualize_data.bin, or None."""
    data, at = (directory / "visualize_data.bin").read_bytes(), 0
    while at < len(data):
        length, kind, padding = struct.unpack_from("<QBB", data, at)
        at += 12 + (4096 if kind == 1 else 0)
        if kind == wanted:
            return json.loads(data[at:at + length - padding])
        at += length
    return None


def passes(directory):
    return len(list(directory.glob("dump/DeviceProf*.bin")))
