"""msprof op --export: the CSVs, the dumps of each generation, trees, and damaged dumps."""
import math
import os
import re
import shutil

import pytest
from pytest import approx

from board_dump import (GIB, GROUPS, MEGAHERTZ, SEVEN_PASSES, TEN_PASSES, Core, Results, exporter,
                        mix_cores, table, write_collection, write_dump)
from product import behind_preload, msprof
from service import BOB, as_user
from tuning import build_library


@pytest.fixture
def export(tmp_path):
    return exporter(tmp_path)


def expected_columns(core, time, cycles, unified=False):
    """The vendor's formulas, with `time` and `cycles` as what rates and ratios are taken over."""
    e, columns = core.events, {}
    scale = time * MEGAHERTZ / core.cycles if unified else 1

    def rate(count, size):
        return count * size * 1e6 / time / GIB

    def active(size, busy):
        return size / (busy / MEGAHERTZ) / GIB * 1e6

    pipes = dict(cube=10, vec=8, scalar=9, mte1=11 if unified else 770, mte2=12, mte3=13,
                 fixpipe=771)
    stalls = dict(single=112, dual=113, mte1_stall=107, mte2_stall=108, mte3_stall=109,
                  cube_stall=110, stall_by_ub=106, vector_stall=111, wait_ib=114, wait=87,
                  wait_id1=1793, wait_id10=1782)
    ratios = dict(cube_wait=88, vec_wait=89, mte1_wait=90, mte2_wait=91, mte3_wait=92,
                  vec_bankgroup_cflt=100, vec_bank_cflt=101, vec_resc_cflt=102, vec_mte_cflt=103)
    for name, event in {**pipes, **{f"scalar_{k}": v for k, v in stalls.items()}}.items():
        columns[f"{name}_time(us)"] = e[event] / MEGAHERTZ * scale
    for name, event in {**pipes, **ratios}.items():
        columns[f"{name}_ratio"] = e[event] / cycles
    fp32 = e[75] - (0 if unified else e[76])
    for name, count in dict(fp32=fp32, fp16=e[76] + e[77] + e[174], int32=e[78], int16=e[186],
                            misc=e[79]).items():
        columns[f"vec_{name}_ratio"] = e[8] * count // e[1] / cycles
    for name, event in dict(fp16=73, int8=74).items():
        columns[f"cube_{name}_ratio"] = e[event] * e[10] // (e[73] + e[74]) / cycles
    sizes = dict(l1_read_bw=(49, 128, 512), l1_write_bw=(50, 256, 256), ub_to_gm_bw=(61, 128, 16),
                 gm_to_ub_bw=(62, 128, 16), l0a_read_bw=(27, 512, 512), l0a_write_bw=(28, 256, 512),
                 l0b_read_bw=(33, 512, 512), l0b_write_bw=(34, 128, 128), l0c_read_bw=(39, 0, 256),
                 l0c_write_bw=(41, 0, 256), l0c_read_bw_cube=(40, 1024, 1024),
                 l0c_write_bw_cube=(42, 1024, 1024), ub_read_bw_vector=(67, 256, 32),
                 ub_write_bw_vector=(68, 256, 32), ub_read_bw_scalar=(55, 16, 16),
                 ub_write_bw_scalar=(56, 16, 16))
    for name, (event, *size) in sizes.items():
        columns[f"{name}(GB/s)"] = rate(e[event], size[unified])
    to_gm = 4 * e[19] + e[518] - e[524]
    links = [("GM_to_L1", e[50] - e[518], 256, 256.86), ("L0C_to_L1", e[518], 128, 211),
             ("L0C_to_GM", e[524] - e[518], 128, 203.66), ("GM_to_UB", e[62], 128, 214.11),
             ("UB_to_GM", e[61], 128, 181.75), ("L1_to_GM", to_gm, 128, 193.99)]
    for name, count, size, peak in links:
        note = "(estimate)" * (name == "L1_to_GM")
        columns[f"{name}_datas(KB){note}"] = count * size / 1024
        columns[f"{name}_bw_usage_rate(%){note}"] = min(rate(count, size) / peak, 1.0) * 100
    counts = dict(cube_total_instr_number=3, cube_fp_instr_number=1032, cube_int_instr_number=1033,
                  mte1_instructions=4, mte2_instructions=5, mte3_instructions=6,
                  write_cache_hit=1280, write_cache_miss_allocate=1282, r0_read_cache_hit=1284,
                  r0_read_cache_miss_allocate=1286, r1_read_cache_hit=1288,
                  r1_read_cache_miss_allocate=1290)
    writes = e[1280] + e[1282] + e[1283]
    reads = sum(e[event] for event in (1284, 1286, 1287, 1288, 1290, 1291))
    read, written = e[1293] + e[1294], e[1292]
    weights = (16, 32, 16) if unified else (64, 128, 32)
    return {
        **columns, **{name: e[event] for name, event in counts.items()},
        "time(us)": core.cycles / MEGAHERTZ * scale, "total_cycles": core.cycles,
        "icache_miss_rate": e[85] / e[84], "l2_cache_hit_rate(%)": 75.0,
        "vec_total_cflt_ratio": (e[100] + e[101] + e[102] + e[103]) / cycles,
        "cube_fops": 8192 * e[73 if unified else 1032] + 16384 * e[74 if unified else 1033],
        "vec_fops": 64 * fp32 + 128 * e[76] + 64 * e[77] + 32 * e[174] + sum(
            weight * e[event] for weight, event in zip(weights, (78, 186, 79))),
        "write_hit_rate(%)": 100 * e[1280] / writes,
        "read_hit_rate(%)": 100 * (e[1284] + e[1288]) / reads,
        "total_hit_rate(%)": 100 * (e[1280] + e[1284] + e[1288]) / (reads + writes),
        "main_mem_read_bw(GB/s)": rate(e[18], 512) if unified else rate(read, 128),
        "main_mem_write_bw(GB/s)": rate(e[19], 512) if unified else rate(written, 128),
        "read_main_memory_datas(KB)": read / 8, "write_main_memory_datas(KB)": written / 8,
        "mte2_active_bw(GB/s)": active(128 * e[62], e[12]),
        "mte3_active_bw(GB/s)": active(128 * (to_gm if core.kind == "cube" else e[61]), e[13]),
        "fixpipe_active_bw(GB/s)": active(128 * e[524], e[771])}


def check_cells(results, cores, whole_task=None, unified_time=None):
    for (_, row, column), cell in results.cells().items():
        core = cores[row]
        other = r"aiv_|\w*UB" if core.kind == "cube" else r"aic_|\w*(L1|L0C)"
        if column in ("block_id", "sub_block_id"):
            assert cell == (str(core.block) if column == "block_id" else f"{core.kind}{core.sub}")
        elif re.match(other, column):
            assert cell == "NA", column
        else:
            time = unified_time or whole_task or core.cycles / MEGAHERTZ
            cycles = math.floor(whole_task) * MEGAHERTZ if whole_task else core.cycles
            want = expected_columns(core, time, cycles, bool(unified_time))[
                re.sub("^ai[cv]_", "", column)]
            assert cell == str(want) if isinstance(want, int) else (
                float(cell) == approx(want, rel=1e-6, abs=1e-6)), (column, cell, want)


@pytest.mark.parametrize("kind", ["cube", "vector"])
def test_every_column_of_one_kind_of_core(tmp_path, export, kind):
    cores = [Core(block, kind, cycles=18000 + block) for block in (0, 1, 2, 10)]
    results = export(write_dump(tmp_path, cores))
    check_cells(results, cores)
    assert results.rows("OpBasicInfo") == [{
        "Op Name": "kernel", "Op Type": kind, "Task Duration(us)": "12.500000", "Block Dim": "4",
        "Mix Block Dim": "NA", "Device Id": "0", "Pid": "41", "Current Freq": "1800",
        "Rated Freq": "1800"}]
    assert "\tTask Duration(us): 12.500000\n" in results.console
    assert "WARNING" not in results.console and "imulated" not in results.console


def test_a_mix_kernel_is_rated_over_the_task_unless_scaled(tmp_path, export):
    dump = write_dump(tmp_path, mix_cores())
    whole = export(dump)
    check_cells(whole, mix_cores(), whole_task=12.5)
    assert whole.rows("OpBasicInfo")[0]["Mix Block Dim"] == "4"
    assert list(whole.rows("PipeUtilization")[0])[-4:] == [
        f"ai{kind}_scalar_wait_id{number}_time(us)" for kind in "cv" for number in (10, 1)]
    scaled = export(dump, "--aic-metrics=KernelScale")
    check_cells(scaled, mix_cores())
    assert export(scaled.path).cells() == scaled.cells()


def test_the_310p_has_one_row_for_its_rounds_of_blocks(tmp_path, export):
    core = Core(0, "cube")
    dump = write_dump(tmp_path, [core], "Ascend310P3", info={"Block Dim": 20})
    results = export(dump)
    check_cells(results, [core], unified_time=10 * 3 / 20)
    assert [len(results.rows(group)[0]) for group in GROUPS] == [14, 1, 14, 10, 6, 15, 12]
    assert "Mix Block Dim" not in results.rows("OpBasicInfo")[0]
    assert "does not have Occupancy" in export(dump, "--aic-metrics=Occupancy", status=255).console


def test_an_older_dump_differs_only_in_what_it_lacks(tmp_path, export):
    new = export(write_dump(tmp_path / "new", mix_cores())).cells()
    old = export(write_dump(tmp_path / "old", mix_cores(), passes=SEVEN_PASSES,
                            info={"Has Simt": None}))
    lacking = {key[2] for key, cell in old.cells().items() if cell != new[key]}
    assert lacking and all(re.search("stall|single|dual|wait_ib", name) for name in lacking)
    assert "WARNING" not in old.console


@pytest.mark.parametrize("passes, info", [(TEN_PASSES, {}), (SEVEN_PASSES, {"Has Simt": None})],
                         ids=["ten", "seven"])
@pytest.mark.parametrize("damage", [
    lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:256]),
    lambda path: path.write_bytes(path.read_bytes()[:-1]),
    lambda path: path.write_bytes(bytes(path.stat().st_size))],
    ids=["missing", "cut", "cut-inside", "zeroed"])
def test_a_lost_pass_gives_na_and_never_another_number(tmp_path, export, passes, info, damage):
    cores = [Core(block) for block in range(4)]
    whole = export(write_dump(tmp_path, cores, passes=passes, info=info)).cells()
    for number, lost in (3, "GM_to_UB_datas(KB)"), (len(passes), "aiv_total_cycles"):
        dump = write_dump(tmp_path / str(number), cores, passes=passes, info=info)
        damage(dump / f"DeviceProf{number}.bin")
        results = export(dump)
        cells = results.cells()
        assert re.search(rf"WARNING.*DeviceProf{number}\.bin .* NA", results.console)
        assert all(cell in ("NA", whole[key]) for key, cell in cells.items())
        assert {cell for key, cell in cells.items() if key[2] == lost} == {"NA"}
        assert cells["Memory", 3, "read_main_memory_datas(KB)"] != "NA"
        assert "Roofline is left out" in results.console and 13 not in results.types()


def test_without_the_duration_a_mix_kernel_has_no_rates(tmp_path, export):
    dump = write_dump(tmp_path, mix_cores())
    (dump / "duration.bin").write_bytes((dump / "duration.bin").read_bytes()[:100])
    results = export(dump)
    row = results.rows("Memory")[1]
    assert "duration.bin" in results.console
    assert results.rows("OpBasicInfo")[0]["Task Duration(us)"] == "NA"
    assert (row["aiv_mte2_ratio"], row["aiv_gm_to_ub_bw(GB/s)"]) == ("NA", "NA")
    assert row["aiv_total_cycles"] == "18000"


def test_a_cut_frequency_is_not_believed(tmp_path, export):
    dump = write_dump(tmp_path, [Core(0)])
    text = (dump / "op_basic_info.txt").read_text()
    (dump / "op_basic_info.txt").write_text(text[:text.index("0\nRated")])
    results = export(dump)
    assert "180 MHz" in results.console and "no 'Rated Freq' line" in results.console
    assert results.rows("MemoryUB")[0]["aiv_time(us)"] == "10.000000"


def test_blocks_that_no_pass_has_are_counted(tmp_path, export):
    results = export(write_dump(tmp_path, [Core(0)], info={"Block Dim": 8}))
    assert "only 1 of the 8 blocks" in results.console


def test_our_dump_says_what_it_counted(tmp_path, export):
    passes = table("0 | 68 67 56 55")
    dump = write_dump(tmp_path, [Core(0)], passes=passes, info={"Current Freq": "NA"})
    write_collection(dump, passes, "MemoryUB", Simulated=1, Tick_kHz=100000, Core_MHz=900,
                     From_The_Future=3)
    results = export(dump)
    assert sorted(path.name for path in results.path.glob("*.csv")) == [
        "MemoryUB.csv", "OpBasicInfo.csv"]
    row, basic = results.rows("MemoryUB")[0], results.rows("OpBasicInfo")[0]
    assert float(row["aiv_ub_read_bw_vector(GB/s)"]) == approx(1469 * 256e6 / 20 / GIB)
    assert (basic["Task Duration(us)"], basic["Data Source"]) == ("6.250000", "simulated")
    assert list(row.items())[-1] == ("Data Source", "simulated")
    assert "Data Source: simulated" in results.console
    assert results.block(5)["advice"][0].startswith("Simulated")

    more = export(dump, "--aic-metrics=Memory")
    assert "collected without Memory" in more.console
    assert more.rows("Memory")[0]["GM_to_UB_datas(KB)"] == "NA"
    assert "without KernelScale" in export(dump, "--aic-metrics=KernelScale", status=255).console


def test_timeline_detail_is_not_dropped_silently(tmp_path, export):
    dump = write_dump(tmp_path, [Core(0)])
    write_collection(dump, TEN_PASSES, "Default,TimelineDetail")
    assert "TimelineDetail is left out" in export(dump).console
    assert "op simulator" in export(dump, "--aic-metrics=TimelineDetail", status=255).console


def test_the_vendors_application_replay_needs_its_metrics(tmp_path, export):
    passes = table("0 | 55 56 67 68")
    dump = write_dump(tmp_path / "k", [Core(0)], passes=passes, info={"Pid": None})
    assert "Give the --aic-metrics" in export(dump, status=255).console
    assert "Give the --aic-metrics" in export(dump, "--aic-metrics=Memory", status=255).console
    told = export(dump, "--aic-metrics=MemoryUB").rows("MemoryUB")
    assert told == export(write_dump(tmp_path / "full", [Core(0)])).rows("MemoryUB")
    (dump.parent / "MemoryUB.csv").touch()
    assert export(dump.parent).rows("MemoryUB") == told


def test_the_vendors_basic_info_pass_counts_nothing(tmp_path, export):
    results = export(write_dump(tmp_path, [Core(0)], passes=table("0")))
    assert [path.name for path in results.path.glob("*.csv")] == ["OpBasicInfo.csv"]
    assert results.types() == [5] and "WARNING" not in results.console


@pytest.mark.parametrize("sources, places", [
    (["device3/add/0"], [""]),
    (["device3/add/0", "device3/add/10", "device3/mul/0"], ["add/0", "add/10", "mul/0"]),
    (["add/0", "add/1"], ["add/0", "add/1"]),
    (["device0/add/0", "device1/add/0"], ["device0/add/0", "device1/add/0"])])
def test_a_tree_is_flattened_as_after_a_run(tmp_path, export, sources, places):
    for number, source in enumerate(sources):
        write_dump(tmp_path / "in" / source, [Core(0, cycles=1000 + number)])
    before = sorted((tmp_path / "in").rglob("*"))
    root = export(tmp_path / "in").path
    assert sorted((tmp_path / "in").rglob("*")) == before
    assert len(list(root.rglob("visualize_data.bin"))) == len(places)
    for number, place in enumerate(places):
        assert Results(root / place).rows("MemoryUB")[0]["aiv_total_cycles"] == str(1000 + number)
        assert (root / place / "MemoryUB.csv").exists() == (len(places) == 1)
        assert (root / place / "dump/DeviceProf1.bin").stat().st_mode & 0o777 == 0o640


def exported(root):
    return sorted(str(path.parent.relative_to(root)) for path in root.rglob("visualize_data.bin"))


@pytest.mark.parametrize("kernel, link, found_as", [
    ("mul", "latest", "mul"), ("mul", "a/b/c/d/latest", "mul"), (".kept/mul", "latest", "latest"),
    ("a/b/c/d/mul", "latest", "latest")])
def test_a_link_within_the_tree_hides_and_repeats_no_launch(tmp_path, export, kernel, link,
                                                            found_as):
    source = tmp_path / "in"
    for launch in "01":
        write_dump(source / kernel / launch, [Core(0)])
    (source / link).parent.mkdir(parents=True, exist_ok=True)
    (source / link).symlink_to(source / kernel)
    assert exported(export(source).path) == [f"{found_as}/0", f"{found_as}/1"]


def test_a_shorter_way_adds_only_what_was_too_deep(tmp_path, export):
    for place in "near", "far/0":
        write_dump(tmp_path / "in/a/b/c/d" / place, [Core(0)])
    (tmp_path / "in/short").symlink_to("a/b/c/d")
    assert exported(export(tmp_path / "in").path) == ["a/b/c/d/near", "short/far/0"]


def test_a_kernel_may_have_the_name_of_the_vendors_live_directory(tmp_path, export):
    for place in "device0/add/0", "device0/tmp_dump/0", "tmp_dump/device0/4321":
        write_dump(tmp_path / "in" / place, [Core(0)])
    assert exported(export(tmp_path / "in").path) == ["add/0", "tmp_dump/0"]


@pytest.mark.parametrize("place, status", [("elsewhere", 0), ("in/closed", 255)])
def test_a_closed_directory_fails_the_export_unless_a_link_led_there(site, place, status):
    write_dump(site.path / "in/add/0", [Core(0)])
    closed = site.path / place
    closed.mkdir(0o300)
    (site.path / "in/a_link").symlink_to(closed)
    job = site.start([site.tree / "bin/msprof", "op", "--export=in", "--output=out"],
                     **as_user(None if os.geteuid() else BOB))
    console = job.end(status)
    closed.chmod(0o700)
    assert f"Cannot read the directory {place if status else 'in/a_link'}" in console
    assert len(exported(site.path / "out")) == (0 if status else 1)


FAILING_CLOSE = """#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
int close(int fd)
{
    char link[64], path[4096] = "";
    snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
    int fails = readlink(link, path, sizeof(path) - 1) > 0 && strstr(path, "/duration.bin") &&
                (fcntl(fd, F_GETFL) & O_WRONLY);
    int status = syscall(SYS_close, fd);
    return fails ? (errno = EDQUOT, -1) : status;
}
"""


def test_a_copy_that_fails_only_as_it_is_closed_is_a_failure(tmp_path):
    """As on NFS, where a quota is checked then."""
    library = build_library(FAILING_CLOSE, tmp_path / "failing.so")
    console = msprof("op", f"--export={write_dump(tmp_path / 'in', [Core(0)])}",
                     f"--output={tmp_path}/out", status=255,
                     env={"LD_PRELOAD": str(library), **behind_preload()})
    assert "dump/duration.bin: Disk quota exceeded" in console


def test_one_bad_dump_does_not_stop_the_others(tmp_path, export):
    (write_dump(tmp_path / "in/a/0", [Core(0)]) / "op_basic_info.txt").unlink()
    write_dump(tmp_path / "in/b/0", [Core(0)])
    results = export(tmp_path / "in", status=255)
    assert "a/0/dump/op_basic_info.txt" in results.console and "1 of the 2" in results.console
    assert Results(results.path / "b/0").rows("MemoryUB")


@pytest.mark.parametrize("spoil, words", [
    (lambda dump: shutil.rmtree(dump.parent), "Cannot read the directory"),
    (shutil.rmtree, "holds no dump"),
    (lambda dump: (dump / "op_basic_info.txt").write_text("Op Name=a\n"), "Run Soc Version"),
    (lambda dump: (dump / "op_basic_info.txt").write_text("Run Soc Version=Ascend950"),
     "'Ascend950'"),
    (lambda dump: write_collection(dump, TEN_PASSES, "Default", Version=2), "newer msprof"),
    (lambda dump: write_collection(dump, TEN_PASSES, "Default", Passes=11), "Passes must be"),
    (lambda dump: write_collection(dump, TEN_PASSES, "Default", Tick_kHz="x"), "for Tick kHz"),
    (lambda dump: (dump / "op_collection.txt").write_text("Version=1\nSimu"), "cut short")])
def test_what_cannot_be_parsed_is_named_and_leaves_nothing(tmp_path, export, spoil, words):
    spoil(write_dump(tmp_path / "in", [Core(0)]))
    results = export(tmp_path / "in", status=255)
    assert words in results.console and not list(tmp_path.rglob("OPPROF_*"))


def test_text_files_as_people_save_them_read_the_same(tmp_path, export):
    dump = write_dump(tmp_path / "in", [Core(0)])
    write_collection(dump, TEN_PASSES, "Default", Simulated=1)
    clean = export(dump)
    for path in dump.glob("op_*.txt"):
        path.write_text(path.read_text().replace("=", " = "), encoding="utf-8-sig", newline="\r\n")
    saved = export(dump)
    assert (saved.cells(), saved.blocks()) == (clean.cells(), clean.blocks())


def test_a_kernels_name_stays_text(tmp_path, export):
    name = '=k<1,"2">\x1b[2J'
    results = export(write_dump(tmp_path, [Core(0)], info={"Op Name": name}))
    assert results.rows("OpBasicInfo")[0]["Op Name"] == f"'{name}"
    assert results.block(5)["name"] == name and "\x1b" not in results.console
