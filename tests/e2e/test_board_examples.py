"""What msprof op makes of the example kernels, each of which has a known bottleneck."""
import json

import pytest

import board_schema
from board_dump import GROUPS, Results, exporter
from product import BUILD, ROOT, msprof, only
from simulator_logs import opprof_in


@pytest.fixture
def profile(tmp_path):
    def run(metrics, program, *words, env=None):
        output = tmp_path / metrics
        console = msprof("op", "--sim", f"--output={output}", f"--aic-metrics={metrics}",
                         "--warm-up=0", BUILD / "examples" / program, *words, env=env)
        return Results(opprof_in(output), console)
    return run


def test_the_add_moves_its_bytes_evenly_and_waits_for_memory(tmp_path, profile):
    results = profile("Roofline,Occupancy", "add")
    assert board_schema.check_file(results) == [5, 6, 7, 8, 9, 12, 13]
    assert [(row["block_id"], row["sub_block_id"]) for row in results.rows("MemoryUB")] == [
        (str(block), "vector0") for block in range(8)]
    for row in results.rows("Memory"):
        assert [float(row[f"{name}_datas(KB)"]) for name in (
            "GM_to_UB", "read_main_memory", "UB_to_GM", "write_main_memory")] == [16, 16, 8, 8]
    assert results.block(13)["advice"] == "latency bound:memory caused"
    assert "The bottleneck is memory" in results.console
    assert results.block(12)["advice"] == ""
    again = exporter(tmp_path)(results.path)
    assert (again.cells(), again.blocks()) == (results.cells(), results.blocks())
    assert again.rows("OpBasicInfo")[0]["Data Source"] == "simulated"


@pytest.mark.parametrize("kernel, verdict", [("add_double_buffer", "memory bound"),
                                             ("matmul_tiled", "compute bound")])
def test_the_roofline_of_a_kernel_that_fills_the_chip(profile, kernel, verdict):
    results = profile("Roofline,Occupancy", "tuning", kernel)
    assert (results.block(13)["advice"], results.block(12)["advice"]) == (verdict, "")


def test_the_uneven_kernel_is_flagged(profile):
    results = profile("Occupancy", "tuning", "add_uneven")
    assert "1) vector1 of core[3] take more time than other vector cores." in results.console
    assert "take more time" in results.block(12)["advice"]


def test_the_hottest_line_is_the_one_that_the_example_marks(profile):
    results = profile("Source,MemoryDetail", "tuning", "polynomial")
    assert set(board_schema.check_file(results)) == {1, 3, 4, 5, 6, 7, 8, 9, 14}
    _, path, number = max((line["Instructions Executed"], file["Source"], line["Line"])
                          for file in results.block(3)["Files"] for line in file["Lines"])
    source = ROOT / "docs/examples/kernels/vector.c"
    assert source.samefile(path) and "the hot line" in source.read_text().split("\n")[number - 1]
    assert f"1) {path}:{number} executes" in results.console
    assert "VECTOR" in {row["Pipe"] for row in results.block(4)["Instructions"]}


def numbers(row):
    return {name: float(cell) if "." in cell else cell for name, cell in row.items()}


def test_each_group_alone_has_the_cells_that_default_gives(profile):
    default = profile("Default", "tuning", "matmul_relu")
    for group in GROUPS:
        alone = profile(group, "tuning", "matmul_relu")
        for got, want in zip(alone.rows(group), default.rows(group), strict=True):
            # Rates are over the task's duration, which varies by a tick of the device's clock.
            assert numbers(got) == pytest.approx(numbers(want), rel=0.02), group


def test_the_add_on_a_310p(profile):
    results = profile("Roofline", "add", env={"MSPROF_SIM_CHIP": "310P"})
    row = only(results.rows("Memory"))
    assert board_schema.check_file(results) == [5, 6, 7, 8, 9, 13]
    assert "NA" not in results.cells().values()
    moved = float(row["aic_gm_to_ub_bw(GB/s)"]) * 2**30 * float(row["aic_time(us)"]) / 1e6
    assert moved == pytest.approx(8 * 16384, rel=1e-5)


def test_each_rank_of_the_fused_kernel_has_its_pipeline(profile):
    job = profile("PipeUtilization", "matmul_all_reduce")
    assert "2 ranks match" in job.console and "putting memory back" not in job.console
    for device in "device0", "device1":
        results = Results(job.path / device / "matmul_all_reduce/0")
        trace = json.loads((results.path / "trace.json").read_text())
        assert 2 in board_schema.check_file(results)
        assert trace["otherData"] == {"Data Source": "simulated"}
        assert {event["pid"] for event in trace["traceEvents"]} == {
            "AI CORE", "AI CPU", "BLOCK", "HCCL", "HCCL TASK"}
        names = {event["name"] for event in trace["traceEvents"]}
        assert {"COMMIT", "TaskExecute", "WAIT"} <= names
