"""Running `msprof op`, and reading what it wrote."""
import os
import subprocess
import sys
from pathlib import Path

from board_dump import Results
from product import BUILD, ROOT, only
from service import Job, as_user
from simulator_logs import opprof_in

SCRIPT = Path(__file__).parent / "programs/op_script.py"
# One pass and no warm-up, for tests that are not about counters.
QUICK = ["--aic-metrics=BasicInfo", "--warm-up=0"]


class OpJob(Job):
    @property
    def root(self):
        return opprof_in(self.output)

    @property
    def places(self):
        """The kernel directories, relative to the root."""
        return sorted(str(path.parent.relative_to(self.root)) for path in self.root.rglob("dump"))

    @property
    def measured(self):
        """The name and launch number of each launch that the console says was measured."""
        lines = [line.split() for line in self.console.splitlines() if "] Measuring " in line]
        return [(words[2], int(words[words.index("launch") + 1])) for words in lines]


def build_library(source, path, *flags):
    subprocess.run([os.environ.get("CC", "cc"), "-xc", "-", "-shared", "-fPIC", "-o", path, *flags],
                   input=source.encode(), check=True)
    return path


def build_kernels(source, path):
    return build_library(source, path, f"-I{BUILD}/lib/msprof/sim/include")


def line_of(path, text):
    lines = (ROOT / path).read_text().splitlines()
    return f"{ROOT / path}:{only(n for n, line in enumerate(lines, 1) if text in line)}"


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
    return Results(directory).rows(name)


def column(directory, name, heading):
    return [float(row[heading]) for row in rows(directory, name)]


def passes(directory):
    return len(list(directory.glob("dump/DeviceProf*.bin")))
