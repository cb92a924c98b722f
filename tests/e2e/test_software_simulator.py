"""The software device as the vendor's simulator: its logs tell what its counters tell."""
import json
import re
import sys

import pytest

from product import ROOT, msprof, only
from simulator_logs import opprof_in
from tuning import line_of, rows

SIMULATORS = "lib/msprof/sim/tools/simulator"
LINE = re.compile(r"\[info\] \[(\d{8,})\] \(PC: 0x[0-9a-f]{8,}\) \w+ *: \(Binary: 0x0+\) (\w+)")

# Opens the runtime privately, as Python programs do, and launches one kernel on two blocks.
LAUNCH = """
import ctypes as c, sys
acl, binary, kernel, memory = c.CDLL("libruntime.so"), c.c_void_p(), c.c_void_p(), c.c_void_p()
assert not (acl.aclInit(None) or acl.aclrtSetDevice(0) or
            acl.aclrtMalloc(c.byref(memory), c.c_size_t(64), 0) or
            acl.aclrtBinaryLoadFromFile(sys.argv[1].encode(), None, c.byref(binary)) or
            acl.aclrtBinaryGetFunction(binary, sys.argv[2].encode(), c.byref(kernel)) or
            acl.aclrtLaunchKernel(kernel, 2, (c.c_void_p * 3)(*[memory] * 3), c.c_size_t(24), None))
print("status", acl.aclrtSynchronizeStream(None))
"""


def linked(site, soc):
    """The environment of the manual's way to simulate a program as it is."""
    (site.path / "logs").mkdir()
    (site.path / "libruntime.so").symlink_to(
        site.tree / SIMULATORS / soc / "lib/libruntime_camodel.so")
    return {"LD_LIBRARY_PATH": str(site.path), "CAMODEL_LOG_PATH": str(site.path / "logs")}


def launch(site, kernel, env):
    return site.start([sys.executable, "-c", LAUNCH, site.tree / "tests/test_kernels.o", kernel],
                      env=env).end()


def ticks(path):
    return [int(LINE.match(line)[1]) for line in path.read_text().splitlines()]


def bytes_on_the_bus(logs):
    return sum(int(size) for path in logs.glob("core*.mte_log.dump")
               for size in re.findall(r"size: (\d+)", path.read_text()))


@pytest.mark.parametrize("soc, core", [("Ascend910B1", "core3.veccore1."),
                                       ("Ascend310P3", "core7_")])
def test_a_linked_program_leaves_the_chips_logs(site, soc, core):
    site.start([site.tree / "examples/add", "--launches=2"], env=linked(site, soc)).end()
    logs = site.path / "logs"
    starts = ticks(logs / f"{core}instr_popped_log.dump")
    ends = ticks(logs / f"{core}instr_log.dump")

    assert len(list(logs.glob("*instr_log.dump"))) == 8
    assert len(starts) == len(ends) and starts == sorted(starts) and ends == sorted(ends)
    assert bytes_on_the_bus(logs) == 2 * 3 * 8 * 2048 * 4


def test_a_mix_kernel_takes_the_same_cycles_on_the_board_and_in_the_logs(site):
    program = [site.tree / "examples/tuning", "matmul_relu"]
    site.start(program, env=linked(site, "Ascend910B4")).end()
    msprof("op", "--sim", "--aic-metrics=MemoryUB", f"--output={site.path / 'board'}", *program)
    table = rows(opprof_in(site.path / "board"), "MemoryUB")

    assert [row["sub_block_id"] for row in table] == ["cube0", "vector0", "vector1"] * 4
    for row in table:
        part = row["sub_block_id"].replace("cube", "cubecore").replace("vector", "veccore")
        cycles = row["aic_total_cycles" if part == "cubecore0" else "aiv_total_cycles"]
        assert ticks(site.path / f"logs/core{row['block_id']}.{part}.instr_log.dump")[-1] == \
            int(cycles)


def test_a_copy_of_an_odd_length_keeps_its_bytes(site):
    assert "status 0" in launch(site, "copy_7", linked(site, "Ascend910B4"))
    msprof("op", "simulator", f"--export={site.path / 'logs'}", f"--output={site.path / 'out'}",
           "--soc-version=Ascend910B4")
    core = only(site.path.glob("out/*/simulator/core1.veccore0"))  # named after block 1
    trace = json.loads((core / "trace.json").read_text())

    assert bytes_on_the_bus(site.path / "logs") == 2 * 2 * 12
    # The vendor's rule rounds what leaves UB up to 32 bytes.
    assert sorted(int(event["args"]["process_bytes"]) for event in trace["traceEvents"]
                  if "process_bytes" in event.get("args", {})) == [12, 32]


@pytest.mark.parametrize("simulator", [False, True])
def test_a_wait_that_nothing_will_end_is_named_with_its_line(site, simulator):
    line = line_of("tests/e2e/programs/test_kernels.c", "never set").removeprefix(f"{ROOT}/")
    console = launch(site, "stuck", linked(site, "Ascend910B4") if simulator else
                     {"LD_LIBRARY_PATH": str(site.tree / "lib/msprof/sim/lib64")})

    assert "status 507015" in console
    assert re.search(rf"kernel stuck failed: block 1 waits .* at {line}$", console, re.M)


@pytest.mark.parametrize("variable, value, cause", [
    ("CAMODEL_LOG_PATH", "/nonexistent", "/nonexistent/core0.veccore0"),
    ("CAMODEL_SOC_VERSION", "Ascend1", "cannot simulate 'Ascend1'")])
def test_a_bad_setting_fails_the_program_and_is_named(site, variable, value, cause):
    env = {**linked(site, "Ascend910B4"), variable: value}

    assert cause in site.start([site.tree / "examples/add"], env=env).end(1)


def test_a_kernel_that_communicates_is_refused_at_once(site):
    program = site.start([site.tree / "examples/matmul_all_reduce"],
                         env=linked(site, "Ascend910B4"))

    assert "does not run kernels that communicate" in program.end(1)
