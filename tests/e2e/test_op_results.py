"""What `msprof op` measures on the software device, in each mode and for each metric."""
import re
import shutil

import pytest

from board_dump import GROUPS, Results
from product import only
from tuning import QUICK, build_kernels, build_library, column, finished, passes, rows, script

LINES, CACHE_MAP = 3, 14
BLOCK_KB = 2048 * 4 / 1024


def tune(site, kernel, metrics):
    return finished(site, [site.tree / "examples/tuning", kernel], f"--aic-metrics={metrics}",
                    "--warm-up=0")


def test_the_quick_start(site):
    job = finished(site, [site.tree / "examples/add"])
    assert re.fullmatch(r"OPPROF_\d{14}_[A-Z]{16}", job.root.name)
    assert {path.name for path in job.root.iterdir()} == {
        "dump", "visualize_data.bin", *(f"{name}.csv" for name in ["OpBasicInfo", *GROUPS])}
    assert "the result matches" in job.console and "simulated" in job.console
    assert "[WARN" not in job.console and job.measured == [("AddCustom", 1)]

    table = rows(job.root, "MemoryUB")
    assert [(row["block_id"], row["sub_block_id"]) for row in table] == [
        (str(number), "vector0") for number in range(8)]
    for row in table:
        assert float(row["aiv_time(us)"]) == pytest.approx(int(row["aiv_total_cycles"]) / 1650)
        assert float(row["aiv_ub_read_bw_vector(GB/s)"]) == pytest.approx(
            2 * float(row["aiv_ub_write_bw_vector(GB/s)"]), 1e-4) != 0
    assert column(job.root, "Memory", "GM_to_UB_datas(KB)") == [2 * BLOCK_KB] * 8
    assert column(job.root, "Memory", "UB_to_GM_datas(KB)") == [BLOCK_KB] * 8
    assert column(job.root, "Memory", "read_main_memory_datas(KB)") == [2 * BLOCK_KB] * 8
    # After five warm-ups, only an emptied cache misses every line.
    assert column(job.root, "L2Cache", "aiv_read_hit_rate(%)") == [0] * 8
    basic = only(rows(job.root, "OpBasicInfo"))
    assert [basic[key] for key in ("Op Name", "Block Dim", "Current Freq")] == [
        "AddCustom", "8", "1650"]
    assert (job.root / "dump/aicore_binary.o").read_bytes() == (
        site.tree / "examples/kernels.o").read_bytes()


def test_an_accumulating_kernel_gives_the_same_result_and_counts_in_every_mode(site):
    steps = "accumulate [a accumulate ] accumulate z"
    tables = []
    for mode in ("kernel", "application", "range"):
        job = finished(site, steps, f"--replay-mode={mode}", "--mstx=on")
        results = re.findall("z is .*", job.console)
        assert results == ["z is [3.0]"] * (11 if mode == "application" else 1)
        assert job.measured == [("accumulate", 2)] and "[WARN" not in job.console
        tables.append([rows(job.root, group) for group in GROUPS])
    assert tables[0] == tables[1] == tables[2]


def test_a_range_is_replayed_as_a_whole_and_its_records_go_to_each_kernel(site):
    job = finished(site, "[a accumulate:8 copy add_uneven accumulate:4 ] [b accumulate:2 ] z",
                   "--replay-mode=range", "--mstx=on", "--kernel-name=acc", "--launch-count=9",
                   "--aic-metrics=L2Cache")
    assert "z is [2.0, 3.0, 4.0]" in job.console and "[WARN" not in job.console
    assert job.places == ["accumulate/0", "accumulate/1", "accumulate/2"]
    hits = [column(job.root / place, "L2Cache", "aiv_read_hit_rate(%)") for place in job.places]
    assert hits == [[0] * 8, [100] * 4, [0] * 2]
    assert all(column(job.root / place, "OpBasicInfo", "Task Duration(us)")[0] > 1
               for place in job.places)


@pytest.mark.parametrize("steps, warned", [
    ("[a accumulate z accumulate ] z", False), ("[a accumulate stream accumulate ] z", False),
    ("default [a accumulate accumulate ] z", True), ("[a accumulate accumulate z", False)])
def test_a_range_that_cannot_be_captured_whole_still_computes_and_measures(site, steps, warned):
    job = finished(site, steps, "--replay-mode=range", "--mstx=on", "--launch-count=2", *QUICK)
    assert "z is [2.0]" in job.console and len(job.places) == 2
    assert ("replayed one by one" in job.console) == warned


def test_a_full_device_is_saved_on_the_host(site):
    job = finished(site, "fill accumulate z", "--aic-metrics=MemoryUB")
    assert "z is [1.0]" in job.console and "warm cache" in job.console and passes(job.root) == 1


def test_another_threads_writes_are_not_undone(site):
    job = finished(site, "writer accumulate z", "--warm-up=200", "--aic-metrics=BasicInfo")
    assert "z is [1.0]" in job.console and "undone" not in job.console


@pytest.mark.parametrize("metrics, files, count", [
    ("BasicInfo", [], 1), ("memoryub", ["MemoryUB"], 1),
    ("MemoryL0,ResourceConflictRatio", ["MemoryL0", "ResourceConflictRatio"], 2)])
def test_only_the_passes_that_the_metrics_need_are_run(site, metrics, files, count):
    job = tune(site, "accumulate", metrics)
    assert {path.stem for path in job.root.glob("*.csv")} == {"OpBasicInfo", *files}
    assert passes(job.root) == count and not (job.root / "dump/L2Cache.bin").exists()


def test_a_runtime_without_an_instrumenter_says_what_is_missing(site):
    libraries = shutil.copytree(site.tree / "lib/msprof/sim/lib64", site.path / "lib64",
                                symlinks=True)
    runtime = libraries / "libruntime.so"
    runtime.write_bytes(runtime.read_bytes().replace(b"simInstrumentNext", b"simInstrumentNone"))
    wrap = ["env", f"LD_LIBRARY_PATH={libraries}:{site.tree}/lib"]
    job = finished(site, [*wrap, *script(site, "accumulate z")], "--aic-metrics=Source,MemoryUB")
    assert "closed instrumenter" in job.console and "z is [1.0]" in job.console
    assert len(rows(job.root, "MemoryUB")) == 8 and LINES not in Results(job.root).types()


def test_kernel_scale_counts_only_the_marked_code(site):
    moved = [column(tune(site, "add_marked", metrics).root, "Memory", "UB_to_GM_datas(KB)")
             for metrics in ("Memory", "KernelScale,Memory")]
    assert moved == [[BLOCK_KB] * 8, [BLOCK_KB / 4] * 8]


@pytest.mark.parametrize("kernel, warns", [("accumulate", True), ("add_marked", False)])
def test_kernel_scale_without_marks_draws_a_warning(site, kernel, warns):
    assert ("counted nothing" in tune(site, kernel, "KernelScale,MemoryUB").console) == warns


def test_memory_detail_fills_the_cache_map_and_the_active_bandwidths(site):
    job = tune(site, "matmul_relu", "MemoryDetail")
    assert "the result matches" in job.console
    sets = Results(job.root).block(CACHE_MAP)["Cacheline Records"]
    assert sum(entry["Miss"]["Value"][0] for entry in sets)
    assert float(rows(job.root, "PipeUtilization")[0]["aic_mte2_active_bw(GB/s)"]) > 0


@pytest.mark.parametrize("mode", ["kernel", "application"])
def test_an_mc2_kernel_that_works_in_place_keeps_its_result(site, mode):
    job = finished(site, "serve=accumulate accumulate z", "--aic-metrics=MemoryUB",
                   f"--replay-mode={mode}")
    assert "Is MC2=1" in (job.root / "dump/op_basic_info.txt").read_text()
    assert set(re.findall("z is .*", job.console)) == {"z is [1.0]"}


@pytest.mark.parametrize("library, runs", [("libhccl_mock.so", 2), ("libother.so", 1)])
def test_only_the_buffers_of_hccl_are_not_put_back(site, library, runs):
    source = "int allocate(int (*get)(void *, long, int), void *z, long n) {return get(z, n, 0);}"
    build_library(source, site.path / library)
    job = finished(site, f"z-from={site.path / library} accumulate z", "--aic-metrics=BasicInfo",
                   "--warm-up=1")
    assert f"z is [{runs}.0]" in job.console


def test_a_310p_has_one_row_and_refuses_what_it_lacks(site):
    chip = {"env": {"MSPROF_SIM_CHIP": "310P"}}
    job = finished(site, "accumulate z", **chip)
    assert "z is [1.0]" in job.console and "[WARN" not in job.console and passes(job.root) == 7
    assert all("NA" not in only(rows(job.root, group)).values() for group in GROUPS)
    refused = finished(site, "accumulate z", "--aic-metrics=Occupancy", status=255, **chip)
    assert "lacks --aic-metrics=Occupancy" in refused.console and "z is [1.0]" in refused.console


def test_a_chip_without_tables_is_named(site):
    job = finished(site, "accumulate z", status=255, env={"MSPROF_SIM_CHIP": "310B"})
    assert "is an Ascend310B" in job.console and not list(job.output.iterdir())


def test_canns_empty_kernel_runs_first_and_its_record_is_dropped(site):
    library = site.path / "cann/tools/msopprof/lib64/empty_kernel_dav-c220-vec.o"
    library.parent.mkdir(parents=True)
    source = ('#include <sim/kernel.h>\n#include <unistd.h>\n'
              'SIM_KERNEL(EmptyKernel, SIM_VECTOR_CORE) { write(1, "primed\\n", 7); }')
    build_kernels(source, library)
    add = [site.tree / "examples/add"]
    primed, plain = (finished(site, [*wrap, *add], "--aic-metrics=L2Cache", "--warm-up=0")
                     for wrap in (["env", f"ASCEND_HOME_PATH={site.path}/cann"], []))
    assert primed.console.count("primed\n") == 1
    counters = [(job.root / "dump/L2Cache.bin").read_bytes()[8:] for job in (primed, plain)]
    assert counters[0] == counters[1] != bytes(64)
