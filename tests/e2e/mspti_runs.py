"""Starting programs that use msPTI, and reading the lines that they print."""
import re
import sys
from pathlib import Path

from product import behind_preload

HERE = Path(__file__).parent


def environment(site, *preloaded, **more):
    """The libraries go by name, since the tree's path has a space."""
    places = [site.tree / place for place in ("lib", "lib/msprof/sim/lib64", "tests")]
    packages = [HERE, site.tree / "tools/mspti/python", site.tree / "lib/msprof/site-packages"]
    return {"LD_LIBRARY_PATH": ":".join(map(str, places)), "LD_PRELOAD": ":".join(preloaded),
            "PYTHONPATH": ":".join(map(str, packages)), **behind_preload(),
            "PROFD_SOCKET": str(site.socket or ""), **more}


def python_command(script):
    return [sys.executable, "-B", "-u", "-c", "from mspti_client import *\n" + script]


def run_python(site, script, preloaded=("libmspti.so",)):
    return site.start(python_command(script), env=environment(site, *preloaded))


def lines(console, tag):
    """The records that a sample printed under a tag, as dictionaries of text."""
    return [dict(re.findall(r"(\w+): ?([^,]*)", line))
            for line in re.findall(rf"^\[{tag}\] (.*)$", console, re.MULTILINE)]
