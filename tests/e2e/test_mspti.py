"""msPTI's C API."""
import re
import subprocess
import sys
from collections import Counter

import pytest

from mspti_runs import HERE, environment, lines, run_python
from product import BUILD, ROOT, SANITIZED

CASES = re.findall(r"^def case_(\w+)", (HERE / "mspti_cases.py").read_text(), re.MULTILINE)
TOOL = ("libmspti.so", "libmspti_tool.so")


@pytest.mark.parametrize("case", CASES)
def test_case(site, case):
    console = site.start([sys.executable, "-B", HERE / "mspti_cases.py", case],
                         env=environment(site, "libmspti.so", "libmspti_mock.so")).end()
    assert "Traceback" not in console, console


@pytest.mark.parametrize("chip, options", [
    ("910B", []), ("910B", ["--graph"]), ("910A", []), ("310P", ["--graph"]), ("310B", []),
    ("950", [])])
def test_a_preloaded_tool_sees_the_kernels_that_msprof_sees(site, chip, options):
    model = [site.tree / "examples/model", *options]
    job = site.job(model, "--formats=csv", env={"MSPROF_SIM_CHIP": chip})
    console = site.start(model, env=environment(site, *TOOL, MSPROF_SIM_CHIP=chip)).end()
    job.end()
    measured = sorted((int(kernel["end"]) - int(kernel["start"])) / 1000
                      for kernel in lines(console, "KERNEL"))
    assert measured and measured == pytest.approx(
        sorted(float(row["Task Duration(us)"]) for row in job.operators), abs=0.06)
    assert " gave " not in console and "WARNING" not in console
    if not options:
        names = {call["correlationId"]: call["name"] for call in lines(console, "API")}
        assert Counter(names[kernel["correlationId"]] for kernel in lines(console, "KERNEL")) == \
            Counter(row["Op Name"] for row in job.operators)


@pytest.mark.parametrize("preloaded", [(), ("libmsprof_probe.so",)])
def test_without_preloading_only_the_interposed_kinds_are_refused(site, preloaded):
    console = run_python(site, """
device, client = Device(), Client(KERNEL, RUNTIME_API, MARKER)
assert [c.msptiActivityEnable(kind) for kind in (HCCL, MEMORY, MEMSET, MEMCPY)] == [NO_PRELOAD] * 4
assert c.msptiEnableDomain(1, client.handle, RUNTIME_DOMAIN) == NO_PRELOAD
device.add(2)
mark()
ids = [kernel.correlation for kernel in client.end(KERNEL)]
assert ids == [1, 2] == [call.correlation for call in client.flush(RUNTIME_API)
                         if call.name == "LaunchKernel"]
assert len(client.flush(MARKER)) == 1
""", preloaded).end()
    assert "needs libmspti.so in LD_PRELOAD" in console


def test_exit_without_unsubscribing_says_what_is_left(site):
    console = run_python(site, """
device, client = Device(), Client(KERNEL, MARKER)
mark()
device.add(50)
c.exit(7)
""").end(7)
    assert "ends with msPTI records undelivered" in console


def flood(site, *options):
    console = site.start([site.tree / "tests/mspti_flood", *options]).end()
    return {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", console)}


@pytest.mark.parametrize("devices", [1, 8])
def test_threads_launch_while_another_meddles(site, devices):
    assert flood(site, "--kernels=8000", f"--devices={devices}", "--meddle")["joined"] == 8000


@pytest.mark.skipif(SANITIZED, reason="it only makes more of the same work")
def test_a_million_kernels_come_once_each_in_bounded_memory(site):
    result = flood(site)
    assert result["joined"] == 1_000_000
    # The records alone are 104 MB, and the driver's rings 32 MiB more.
    assert result["peak_kib"] < 128 * 1024


def test_the_library_exports_only_its_interface(tree):
    def output(*command):
        return subprocess.check_output([*command, tree / "lib/libmspti.so"], text=True)

    names = output("nm", "-D", "--defined-only", "--just-symbols").split()
    assert len([name for name in names if name.startswith("mspti")]) == 16
    assert {name for name in names if not name.startswith(("mspti", "aclrt", "Hccl"))} == {
        "InitInjectionMstx", "MsprofRegisterCallback"}
    needed = set(re.findall(r"NEEDED.*\[lib(\w+)", output("readelf", "-d")))
    assert needed - {"ubsan", "dl", "pthread"} == {"c"}


@pytest.mark.parametrize("compiler", [["gcc", "-std=c99", "-xc"], ["g++", "-std=c++11", "-xc++"]])
def test_each_header_compiles_alone(compiler):
    headers = list((BUILD / "include/mspti").glob("*.h"))
    assert len(headers) == len(list((ROOT / "client/mspti/include/mspti").glob("*.h")))
    subprocess.run([*compiler, "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only",
                    *headers], check=True)
