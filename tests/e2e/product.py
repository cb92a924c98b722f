"""Where the built product is, how to run it, and how to read what it wrote."""
import csv
import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MSPROF_BUILD", ROOT / "build"))
SHARED = ROOT.parent / "shared"
SANITIZED = bool(os.environ.get("MSPROF_SANITIZE"))
MSPROF = BUILD / "bin" / "msprof"
PROFD = BUILD / "bin" / "profd"

# Only a hang should reach this.
TIMEOUT = 120


def sanitizer(*options):
    """The variable that gives AddressSanitizer these options besides those of every test."""
    return {"ASAN_OPTIONS": ":".join([os.environ.get("ASAN_OPTIONS", ""), *options])}


def behind_preload():
    """A sanitized program otherwise refuses to start behind a preloaded library."""
    return sanitizer("verify_asan_link_order=0")


def check_clean(console):
    assert "Sanitizer" not in console and "runtime error" not in console, console


def outside_make():
    """The environment for a make of its own, apart from the one that runs the tests."""
    return {key: value for key, value in os.environ.items() if not key.startswith("MAKE")}


def msprof(*args, status=0, env=None, **popen):
    """Runs msprof, checks its exit status unless that is None, and returns its console text."""
    done = subprocess.run(
        [MSPROF, *map(str, args)], env={**os.environ, **(env or {})}, timeout=TIMEOUT,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace", **popen)
    check_clean(done.stdout)
    assert status is None or done.returncode == status, (done.returncode, done.stdout)
    return done.stdout


def only(paths):
    paths = list(paths)
    assert len(paths) == 1, paths
    return paths[0]


def capture_in(output):
    """The one PROF directory under output."""
    return only(Path(output).glob("PROF_*"))


def summary(capture, name):
    """The rows of a summary CSV such as op_summary, as dictionaries."""
    path = only((capture / "mindstudio_profiler_output").glob(f"{name}_[0-9]*.csv"))
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def timeline(capture):
    path = only((capture / "mindstudio_profiler_output").glob("msprof_[0-9]*.json"))
    return json.loads(path.read_text(encoding="utf-8"))


def verdict(capture):
    return json.loads((capture / "verdict.json").read_text(encoding="utf-8"))
