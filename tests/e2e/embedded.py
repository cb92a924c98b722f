"""Programs that profile themselves, and what they leave behind."""
import json
import re

from product import behind_preload, summary, verdict
from service import Job

TASK_TIME = 0x2
OK, INVALID_PARAM, REPEATED_INIT, INVALID_FILE, INVALID_CONFIG = 0, 100000, 100002, 100003, 100010
ALREADY_RUN, UNSUPPORTED, MODULES_UNSUPPORTED, FAILURE = 100042, 200006, 200007, 500005


class Program(Job):
    def results(self, step):
        """What each such step of tests/embedded/steps.c returned."""
        return [int(code) for code in re.findall(f"^{step} -> (-?[0-9]+)$", self.console, re.M)]

    def lines(self, level):
        return [line for line in self.console.splitlines() if line.startswith(f"[{level}]")]


def start(site, command, env, **popen):
    place = {"PROFD_SOCKET": str(site.socket)} if site.socket else {}
    program = site.start(command, Program, env={**place, **behind_preload(), **env}, **popen)
    program.output = site.path / "out"
    return program


def linked(site, steps, env=None, **popen):
    words = steps.split() if isinstance(steps, str) else steps
    return start(site, [site.tree / "tests/self_profiling", *words], env or {}, **popen)


def preloaded(site, command, env=None):
    """LD_PRELOAD cannot spell the space in the tree's name, so it names a link."""
    link = site.path / "probe.so"
    if not link.exists():
        link.symlink_to(site.tree / "lib/libmsprof_probe.so")
    command = site.workload(command) if isinstance(command, str) else command
    return start(site, command, {"LD_PRELOAD": "./probe.so", **(env or {})})


def acl_json(site, dump=None, **keys):
    """Writes an acl.json that profiles to out/, and returns the step that names it."""
    document = {"profiler": {"switch": "on", "output": "out", **keys}}
    if dump:
        document["dump"] = dump
    (site.path / "acl.json").write_text(json.dumps(document))
    return "config=acl.json"


def environment(**keys):
    return {"PROFILING_MODE": "true", "PROFILING_OPTIONS": json.dumps({"output": "out", **keys})}


def captures(output):
    return sorted(output.glob("PROF_*"))


def launches(output):
    """How many operators each capture has; all must be complete."""
    for capture in captures(output):
        assert verdict(capture)["complete"], verdict(capture)
    return [len(summary(capture, "op_summary")) for capture in captures(output)]


def tables(capture):
    return {re.sub(r"_\d+$", "", path.stem)
            for path in (capture / "mindstudio_profiler_output").glob("*.csv")}


def call_levels(capture):
    return {row["Level"] for row in summary(capture, "api_statistic")}
