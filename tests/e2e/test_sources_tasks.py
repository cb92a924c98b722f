"""Each source of task data, with values that the test's own application caused."""
from collections import Counter

import pytest

from product import msprof, summary
from results import table
from service import both_modes

VECTOR_KB = 64  # each of AddCustom's two inputs and its output


def calls(job):
    return {(row["Level"], row["API Name"]): int(row["Count"])
            for row in summary(job.capture, "api_statistic")}


def test_levels_add_shapes_then_attributes(site):
    model = [site.tree / "examples/model"]
    attributes = "SELECT DISTINCT text(attrInfo) FROM COMPUTE_TASK_INFO"

    first = site.run(model, "--task-time=l0").operators[0]
    assert (first["Op Name"], first["Input Shapes"]) == ("dense1/MatMul", "N/A")
    job = site.run(model, "--task-time=l1")
    assert job.operators[0]["Input Shapes"] == '"128,128;128,128"'
    assert table(job.capture, attributes) == [("",)]
    job = site.run(model, "--task-time=l2")
    assert ("transpose_x1:false|transpose_x2:false",) in table(job.capture, attributes)


def test_each_api_layer_has_its_switch(site):
    steps = "open=0 launch=7 copy=1000 fetch=24 sync close"

    usual = calls(site.run(steps))
    assert usual["acl", "aclrtLaunchKernelWithHostArgs"] == 7
    assert {level for level, _ in usual} == {"acl", "node"} and ("node", "InferShape") not in usual

    job = site.run(steps, "--ascendcl=off", "--runtime-api", "on", "--ge-api=l0")
    lower = calls(job)
    assert lower["runtime", "LaunchKernel"] == lower["node", "InferShape"] == 7
    assert {level for level, _ in lower} == {"runtime", "node"} and ("node", "Tiling") not in lower
    assert table(job.capture, "SELECT size, memcpyOperation FROM MEMCPY_INFO") \
        == [(1000, 1), (24, 2)]
    assert calls(site.run(steps, "--ge-api=l1"))["node", "Tiling"] == 7


@both_modes
def test_ai_cpu_phases(site, mode):
    site.serve(mode)
    job = site.run("open=0 launch=2 ai-cpu=3 sync close", "--aicpu=on")

    rows = summary(job.capture, "aicpu")
    assert [row["Node"] for row in rows] == ["Count"] * 3
    # 16,804 cycles at 1650 MHz, after 28 us of dispatch.
    assert float(rows[0]["Task_time(us)"]) == pytest.approx(10.184, abs=0.021)
    assert float(rows[0]["Dispatch_time(us)"]) == 28


@both_modes
def test_the_cache_is_cold_for_the_first_launch_only(site, mode):
    site.serve(mode, popen={"env": {"MSPROF_SIM_CHIP": "310P"}})
    job = site.run("open=0 launch=3 sync close", "--l2=on")

    # Both inputs are one vector, so a third of the first launch's accesses hit.
    rates = [float(row["Hit Rate"]) for row in summary(job.capture, "l2_cache")]
    assert rates == pytest.approx([1 / 3, 1, 1], abs=1e-5)


def test_memory_of_operators(site):
    job = site.run("open=0 alloc=4096 alloc=1048576 free sleep=50 free close", "--task-memory=on")

    blocks = {float(row["Size(KB)"]): row for row in summary(job.capture, "operator_memory")}
    assert {size: row["Name"] for size, row in blocks.items()} \
        == {4: "AddCustom", 1024: "AddCustom"}
    assert float(blocks[4]["Duration(us)"]) >= 50000
    assert [float(row["Total Allocated(KB)"]) for row in summary(job.capture, "memory_record")] \
        == [4, 1028, 4, 0]


@both_modes
def test_iterations_of_a_graph(site, mode):
    site.serve(mode)
    job = site.run("open=0 graph=6 close")

    assert [row["Iteration ID"] for row in summary(job.capture, "step_trace")] == list("123456")
    assert Counter((row["Op Name"], row["Task ID"], row["Model ID"], row["OP State"])
                   for row in job.operators) \
        == {("AddCustom", "1", "1", "static"): 6, ("Count", "2", "1", "static"): 6}


@pytest.mark.parametrize("options", [[], ["--task-time=l0", "--hccl=on"]])
def test_collectives(site, options):
    job = site.run("open=0 open=1 all-reduce=1000 all-reduce=30 close use=0 close", *options)

    assert [(row["Device_id"], row["Count"])
            for row in summary(job.capture, "communication_statistic")] == [("0", "2"), ("1", "2")]
    assert sorted(table(job.capture, "SELECT count FROM COMMUNICATION_OP")) \
        == [(30,), (30,), (1000,), (1000,)]
    assert ("deprecated" in job.console) == bool(options)
    if not options:
        assert sorted(table(job.capture, "SELECT size FROM COMMUNICATION_TASK_INFO "
                                         "WHERE text(taskType) = 'Reduce_Inline'")) \
            == [(120,), (120,), (4000,), (4000,)]


def gigabytes_a_second(kilobytes, row):
    return kilobytes * 1024 * 1650e6 / int(row["aiv_total_cycles"]) / 2**30


GROUPS = {
    "ArithmeticUtilization": lambda row: {"aiv_vector_fops": 16384},
    "Memory": lambda row: {"aiv_main_mem_read_bw(GB/s)": gigabytes_a_second(2 * VECTOR_KB, row),
                           "aiv_main_mem_write_bw(GB/s)": gigabytes_a_second(VECTOR_KB, row)},
    "MemoryUB": lambda row: {"aiv_ub_write_bw_vector(GB/s)": gigabytes_a_second(VECTOR_KB, row)},
    "ResourceConflictRatio": lambda row: {
        "aiv_vec_bank_cflt_ratio": 256 / int(row["aiv_total_cycles"])},
    "L2Cache": lambda row: {"aiv_r0_read_cache_miss_allocate": 128, "aiv_r0_read_cache_hit": 128,
                            "aiv_write_cache_miss_allocate": 128, "aiv_write_cache_hit": 0},
    "MemoryAccess": lambda row: {"aiv_GM_to_UB_datas(KB)": 2 * VECTOR_KB,
                                 "aiv_UB_to_GM_datas(KB)": VECTOR_KB},
    "Custom:0x3d,75": lambda row: {"aiv_r3d": 512, "aiv_r4b": 256},
}


@pytest.mark.parametrize("group", GROUPS)
def test_metric_groups_count_the_vector_add(site, group):
    row, = site.run("open=0 launch=1 sync close", f"--aic-metrics={group}").operators

    expected = GROUPS[group](row)
    assert {name: float(row[name]) for name in expected} == pytest.approx(expected, abs=0.001)


def test_l0_bandwidth_of_a_matrix_product(site):
    row = site.run([site.tree / "examples/model"], "--aic-metrics=MemoryL0").operators[0]

    left_matrix = 128 * 128 * 4
    assert float(row["aic_l0a_write_bw(GB/s)"]) == pytest.approx(
        left_matrix * 1650e6 / int(row["aic_total_cycles"]) / 2**30, abs=0.001)


@pytest.mark.parametrize("chip, megahertz, cores, prefix", [
    ("910B", 1650, 40, "aiv_"), ("910A", 1000, 32, ""), ("310P", 1080, 8, ""),
    ("310B", 1250, 1, ""), ("950", 1650, 64, "aiv_")])
def test_each_chip_times_and_counts_its_tasks(site, chip, megahertz, cores, prefix):
    job = site.run("open=0 launch=4 sync ai-cpu=2 sync close", env={"MSPROF_SIM_CHIP": chip})

    rows = job.operators
    assert [row["Op Name"] for row in rows] == ["AddCustom"] * 4 + ["Count"] * 2
    busiest_core = int(rows[0][f"{prefix}total_cycles"]) / min(cores, 8)
    assert busiest_core > 1000
    assert float(rows[0]["Task Duration(us)"]) == pytest.approx(1 + busiest_core / megahertz,
                                                                abs=0.03)
    assert float(rows[5]["Task Duration(us)"]) == pytest.approx(30 + 16804 / megahertz, abs=0.03)


def test_sources_that_gave_nothing_are_named(site):
    job = site.run("open=0 copy=8 close", "--aicpu=on", "--l2=on", "--task-memory=on",
                   "--ge-api=l1", "--hccl=on", "--runtime-api=on")

    silent = {note.split(" gave nothing")[0].split()[-1]: note
              for note in job.verdict["notes"] if "gave nothing" in note}
    assert set(silent) == {"aicpu", "l2_cache", "ffts_profile", "--task-memory", "--ge-api",
                           "--hccl"}
    assert "no task ran on an AI CPU" in silent["aicpu"] and silent["aicpu"] in job.console


@pytest.mark.parametrize("option, words", [
    ("--aic-freq=101", "1-100"), ("--sys-interconnection-freq=51", "1-50"),
    ("--sys-hardware-mem-freq=0", "1-100"), ("--ge-api=l2", "'off', 'l0' or 'l1'"),
    ("--llc-profiling=capacity", "'read' or 'write'"), ("--dvpp-profiling=on", "does not collect"),
    ("--task-block=all", "does not collect"), ("--npu-events=0x1", "does not collect"),
    ("--aiv-mode=off", "does not collect")])
def test_bad_and_unbuilt_options_are_refused_by_name(option, words):
    console = msprof(option, "true", status=255)

    assert len(console.splitlines()) == 1 and option.split("=")[0] in console and words in console


def test_options_without_effect_say_so(site):
    job = site.run("open=0 launch=1 close", "--aic-freq=10", "--sys-io-sampling-freq=5",
                   "--llc-profiling=write", "--model-execution=on", "--dvpp-profiling=off")

    warned = [line.split()[3] for line in job.console.splitlines() if line.startswith("[WARNING]")]
    assert sorted(warned) == ["--aic-freq", "--llc-profiling", "--model-execution",
                              "--sys-io-sampling-freq"]
