"""msprof op simulator --export: the logs of the vendor's simulator become its result files."""
import itertools
import json
import os
import resource
import signal

import pytest
from pytest import approx

from product import msprof, only
from service import BOB, as_user
from simulator_logs import (BASE, MEGAHERTZ, Results, Step, a2_line, flag, line_310p, line_950,
                            link_kernel, log_texts, move, opprof_in, tile, transfer_lines,
                            write_core)

CORE = "core0.veccore0"
THREE_TILES = [step for number in range(3) for step in tile(number)]


@pytest.fixture
def dump(tmp_path):
    return tmp_path / "dump"


@pytest.fixture
def export(tmp_path, dump):
    numbers = itertools.count()

    def run(*options, soc="Ascend910B1", status=0, source=dump, **more):
        output = tmp_path / f"out{next(numbers)}"
        console = msprof("op", "simulator", f"--export={source}", f"--output={output}",
                         *([f"--soc-version={soc}"] if soc else []), *options, status=status,
                         **more)
        if status:
            return console
        results = Results(opprof_in(output))
        results.console = console
        results.warnings = [line for line in console.splitlines()
                            if "[WARNING]" in line and "No source lines" not in line]
        return results
    return run


def ticks(event):
    start = round(event["ts"] * MEGAHERTZ)
    return start, start + round(event["dur"] * MEGAHERTZ)


def by_name(rows, key="instr"):
    return {row[key].split(" ")[0]: row for row in rows}


def test_the_files_of_a_core(dump, export):
    write_core(dump, THREE_TILES)
    results = export()
    assert not results.warnings and "debug information" in results.console
    assert sorted(map(str, results.files())) == [
        f"{CORE}/{CORE}_code_exe.csv", f"{CORE}/{CORE}_instr_exe.csv", f"{CORE}/trace.json",
        "summary.json", "trace.json", "visualize_data.bin"]
    rows = results.table("instr")
    assert rows[0] == {
        "instr": "MOV_OUT_TO_UB", "addr": str(BASE + 4), "pipe": "MTE2", "call_count": "3",
        "cycles": "597", "running_time(us)": "0.320000",
        "detail": "XD:X1=0x0,XN:X2=0x142f7e00,XM:X3=0x400020,id:7"}
    assert [int(row["cycles"]) for row in rows] == [597, 597, 597, 387, 135, 3, 3]
    assert results.table("code") == results.summary["losses"] == []
    assert f"{CORE:<20}{'0.64':<20}{'0.61':<20}" in results.console
    assert only(results.summary["cores"])["busy_cycles"] == {
        "SCALAR": 3, "VECTOR": 138, "MTE2": 597, "MTE3": 387}
    (first, _, trace), (second, _, _) = results.blocks()
    assert (first, second) == (2, 4) and trace == (results.path / "trace.json").read_bytes()


def test_flags_are_joined_by_flows(dump, export):
    write_core(dump, THREE_TILES + [Step(5, 6, 40, "MTE3", "WAIT_FLAG", flag("CUBE", "MTE3"))])
    results = export()
    flows = results.events(CORE, "st")
    assert [(flow["cat"], flow["ph"], flow["pid"], round(flow["ts"] * MEGAHERTZ, 1))
            for flow in flows[:2]] == [("MTE2ToVECTOR", "s", "60", 300.5),
                                       ("MTE2ToVECTOR", "t", "30", 302)]
    ids = [flow["id"] for flow in flows]
    assert ids[::2] == ids[1::2] and len(set(ids)) == 3

    merged = results.events(phases="BEst")
    assert {event["pid"] for event in merged} == {CORE}
    groups = [[(event["name"], event["ph"], event["tid"], round(event["ts"] * MEGAHERTZ))
               for event in group] for _, group in itertools.groupby(merged, lambda e: e["id"])]
    assert groups[0] == [("WAIT_FLAG", "B", "MTE3", 5), ("WAIT_FLAG", "E", "MTE3", 6)]
    assert groups[1] == [("SET_FLAG", "B", "MTE2", 300), ("SET_FLAG", "E", "MTE2", 301),
                         ("flow", "s", "MTE2", 301), ("WAIT_FLAG", "B", "VECTOR", 103),
                         ("WAIT_FLAG", "E", "VECTOR", 302), ("flow", "t", "VECTOR", 302)]


@pytest.mark.parametrize("metrics, has_flags", [
    ("PipeUtilization", False), ("pipeutilization,ResourceConflictRatio", True)])
def test_flags_come_with_their_metric(dump, export, metrics, has_flags):
    write_core(dump, THREE_TILES)
    results = export(f"--aic-metrics={metrics}")
    assert ("SET_FLAG" in by_name(results.table("instr"))) == has_flags
    assert bool(results.events(phases="BEst")) == has_flags and not results.warnings


def test_overlaps_get_lanes_and_a_wait_begins_when_its_pipe_is_free(dump, export):
    write_core(dump, [Step(10, 50, 0, "VEC", "VEXP"), Step(20, 60, 4, "VEC", "VLN"),
                      Step(21, 90, 8, "VEC", "WAIT_FLAG", flag("MTE2", "VEC")),
                      Step(22, 95, 12, "VEC", "BAR", "PIPE:VEC")])
    assert [(event["name"], event["tid"], ticks(event)) for event in export().events(CORE)] == [
        ("VEXP", 1, (10, 50)), ("VLN", 2, (20, 60)), ("WAIT_FLAG", 1, (60, 90)),
        ("BAR", 1, (94, 95))]


def test_late_ticks_keep_their_precision(dump, export):
    write_core(dump, [Step(10**10 + 1, 10**10 + 4, 0, "SCALAR", "NOP")])
    assert ticks(only(export().events())) == (10**10 + 1, 10**10 + 4)


def test_pieces_and_retries_count_once(dump, export):
    copy = Step(10, 44, 0, "MTE2", "MOV_OUT_TO_UB", move(1, 1))
    load = Step(52, 60, 4, "SCALAR", "LD_XD_XN")
    starts, ends = write_core(dump, [])
    starts.write_text(a2_line(10, copy) + a2_line(51, load) + a2_line(52, load))
    ends.write_text(a2_line(36, copy) + a2_line(44, copy) + a2_line(60, load))
    results = export()
    assert [ticks(event) for event in results.events()] == [(10, 44), (52, 60)]
    assert not results.warnings


def test_measures_of_instructions(dump, export):
    registers = "XD:X1=0, XN:X2=0, "
    write_core(dump, THREE_TILES + [
        Step(2000, 2001, 28, "SCALAR", "MOV_SPR_XN", "SPR:CTRL, XN:X9=0x100000000000000, "),
        Step(2002, 2003, 40, "SCALAR", "MOV_SPR_XN", "SPR:CTRL, XN:X9=0, "),
        Step(2010, 2011, 32, "VEC", "MOVEMASK", "XN:X0=0x1fe0, Pos:0, Id:3"),
        Step(2012, 2050, 36, "VEC", "VEXP", registers + "XT:X3=0x100080800100002, Dtype:F16"),
        Step(2100, 2110, 44, "MTE3", "MOV_SRC_TO_DST_ALIGN",
             f"Src:UB, Dst:OUT, {registers}XM:X3={33 << 16 | 3 << 4:#x}, XT:X4=0, "),
        Step(2120, 2130, 48, "MTE1", "LOAD_2D", f"{registers}XM:X3={5 << 16:#x}, "),
        Step(2140, 2150, 52, "MTE2", "MOV_OUT_TO_L1_MULTI_ND2NZ",
             f"{registers}XM:X3={7 << 32 | 9 << 16:#x}, XT:X4=0, Dtype:B16, "),
        Step(2160, 2170, 56, "FIXP", "FIX_L0C_TO_DST",
             f"Src:L0C32, Dst:OUT, {registers}XM:X3={10 << 16 | 20 << 4:#x}, XT:X4={1 << 34:#x},")])
    results = export()
    rows = by_name(results.block(4)["Instructions"], "Source")
    assert {name: row["Process Bytes"][0] for name, row in rows.items()
            if row["Process Bytes"] != [-1]} == {
        "MOV_OUT_TO_UB": 3 * 4096, "MOV_UB_TO_OUT": 3 * 2048, "MOV_SRC_TO_DST_ALIGN": 3 * 64,
        "LOAD_2D": 5 * 512, "MOV_OUT_TO_L1_MULTI_ND2NZ": 7 * 9 * 2, "FIX_L0C_TO_DST": 10 * 32 * 2}
    vector = ["Vector Utilization Percentage", "UB Read Conflict", "UB Write Conflict"]
    assert [rows["VADD"][column] for column in vector] == [[approx(20)], [0], [0]]
    assert [rows["VEXP"][column] for column in vector] == [[approx(25)], [7], [0]]
    assert [rows["ADD_IMM"][column] for column in vector] == [[-1]] * 3
    assert rows["SET_FLAG"]["Source"] == "SET_FLAG VEC ID:0"
    assert rows["ADD_IMM"]["Source"] == "ADD_IMM XD:X1,XN:X1=0,IMM"
    assert by_name(results.events(), "name")["MOV_OUT_TO_UB"]["args"]["process_bytes"] == "4096"


def test_live_registers(dump, export):
    code = [("MOV_XD_IMM", "XD:X1=0x1"), ("MOV_XD_IMM", "XD:X2=0x1"),
            ("ADD", "XD:X3=0x2, XN:X1=0x1, XM:X2=0x1"), ("MOV_XD_IMM", "XD:X1=0x5"),
            ("CMP", "XN:X3=0x2, XM:X1=0x5"), ("NOP", "")]
    write_core(dump, [Step(at, at + 1, 4 * at, "SCALAR", *line) for at, line in enumerate(code)])
    assert [row["GPR Count"][0] for row in export().block(4)["Instructions"]] == [1, 2, 3, 2, 2, 0]


def test_cache_misses_and_user_marks(dump, export):
    def mark(tick, value):
        return Step(tick - 1, tick, tick * 4, "SCALAR", "MOV_SPR_XN",
                    f"SPR:LPCNT, XN:X6={value:#x}, ")

    def nop(tick):
        return Step(tick, tick, tick * 4, "MTE2", "NOP_PIPE")
    write_core(dump, [mark(10, 0x80000001), nop(12), nop(13), mark(50, 0xc0000001), nop(51),
                      nop(55), Step(56, 57, 0, "SCALAR", "NOP"), nop(58), mark(60, 0x20),
                      mark(70, 0x80000002), mark(71, 0x80000002), mark(72, 0xc0000002),
                      mark(73, 0xc0000002), mark(80, 0x80000003)])
    (dump / f"{CORE}.ifu.icache_log.dump").write_text(
        "[info] 5: icache read address is 0x10d15080, size is 0x00000080, type:1, last:0, "
        "status is MISS\n[debug] 6: icache prefetch addr is 0x10d15100\n"
        "[info] 7: icache read address is 0x10d15080, size is 0x00000080, status is HIT\n")
    results = export()
    assert [(event["tid"], event["name"], ticks(event)) for event in results.events()
            if event["tid"] in ("USERMARK", "CACHEMISS")] == [
        ("CACHEMISS", "0x10d15080", (5, 6)), ("USERMARK", "Mark 0x1", (12, 55))]
    assert "User marks left out" in only(results.warnings) and results.warnings[0].endswith(" 3.")
    assert {row["instr"] for row in results.table("instr")} == {"Mark 0x1", "NOP", "NOP_PIPE"}


def test_the_310p_grammar(dump, export):
    event = "pipe_type: MTE2, tigger_pipe: VEC, event_id: 1"
    copy = Step(12, 118, 4, "MTE2", "mov_out_to_ub", "xdValue:0x0, xnValue:0x10, xmValue:0x80010")
    starts, _ = write_core(dump, [
        Step(10, 11, 0, "SCALAR", "scalar_mov_xd_imme16", "x[3]= 0x1, imme16:0x1 "), copy,
        Step(13, 119, 8, "MTE2", "set_event", event),
        Step(14, 120, 12, "VEC0", "wait_event", event),
        Step(121, 122, 16, "VEC0 ISSUE", "movemask", "mask: 0, X5: 0xffffffffffffffff"),
        Step(123, 150, 20, "VEC0", "vadd", "type: 7, repeat: 51, dest_addr:0x0, dst_stride:16, "
             "src_addr:0x100, src_stride:1")], "core1_", line_310p)
    starts.write_text(line_310p(5, copy)[:-1] + ", instr ID is: 3. poped from IQ\n" +
                      starts.read_text())
    (dump / "core1_icache_log.dump").write_text(
        "[00000003]: icache read address is 0x10d15000, size is 0x00000080, status is MISS\n")
    results = export(soc="Ascend310P3")
    assert results.cores == ["core1"] and not results.warnings
    rows = by_name(results.block(4)["Instructions"], "Source")
    assert (rows["mov_out_to_ub"]["Cycles"], rows["mov_out_to_ub"]["Process Bytes"]) == (
        [106], [256])
    assert rows["vadd"]["Vector Utilization Percentage"] == [approx(20)]
    assert (rows["vadd"]["Pipe"], rows["vadd"]["UB Write Conflict"]) == ("VECTOR", [7])
    assert rows["wait_event"]["Source"] == "wait_event MTE2 ID:1"
    events = by_name(results.events("core1"), "name")
    assert events["mov_out_to_ub"]["dur"] == approx(0.1) and "0x10d15000" in events
    assert [flow["cat"] for flow in results.events("core1", "st")] == ["MTE2ToVECTOR"] * 2


def test_the_950_pairs_by_id(dump, export):
    write_core(dump, [Step(18, 900, 0, "RVECLD", "LD"), Step(36, 54, 0, "RVECLD", "LD")],
               line=line_950)
    assert [event["dur"] for event in export(soc="Ascend950PR_9599").events()] == approx(
        [0.01, 0.49])


def read_block(block, sub):
    return [Step(1, 2, 100, "SCALAR", "MOV_XD_SPR", f"XD:X0={block:#x}, SPR:BLOCKID, "),
            Step(2, 3, 104, "SCALAR", "MOV_XD_SPR", f"XD:X3={sub}, SPR:SUBBLOCKID, ")]


def test_cores_are_named_and_chosen_by_block(dump, export):
    write_core(dump, read_block(31, 0) + tile(0), "core2.veccore1.")
    write_core(dump, read_block(10, 0)[:1] + tile(0), "core0.cubecore0.")
    write_core(dump, tile(0), "core7.veccore0.")
    write_core(dump, [], "core9.veccore0.")
    results = export()
    assert results.block(4)["Cores"] == ["core7.veccore0", "core10.cubecore0", "core31.veccore0"]
    assert not results.warnings
    chosen = export("--core-id=31|7|4")
    assert chosen.cores == ["core31.veccore0", "core7.veccore0"]
    assert "core 4" in only(chosen.warnings)
    assert "None of the cores" in export("--core-id=2", status=255)

    write_core(dump, read_block(31, 0) + tile(0), "core3.veccore0.")
    assert export().cores == [
        "core0.cubecore0", "core2.veccore1", "core3.veccore0", "core7.veccore0"]


@pytest.mark.parametrize("which", [0, 1])
def test_a_core_with_one_log_changes_no_other_cores_name(dump, export, which):
    write_core(dump, read_block(1, 0) + tile(0), "core0.veccore1.")
    lost = write_core(dump, read_block(2, 0) + tile(0), "core1.veccore0.")[which]
    lost.unlink()
    results = export()
    assert results.cores == ["core1.veccore0"]
    assert f"core2.veccore0 is left out. {lost.name} is missing" in only(results.warnings)


def test_the_waveform_holds_every_byte_of_every_core(dump, export):
    write_core(dump, tile(0))
    write_core(dump, tile(0), "core1.veccore0.")
    (dump / "core0.mte_log.dump").write_text(
        transfer_lines(1, "UBWIF", [(100, 512), (1900, 512)]) +
        "[info] 1860: core.BRIF.rsp done instr_id: 1, gid: 0, size: 0\n" +
        transfer_lines(2, "UB0RIF", [(10**7, 96)]))
    (dump / "core1.mte_log.dump").write_text(transfer_lines(1, "L1WIF", [(200, 4096)]))
    (dump / "core1.mte_log.dump.1").write_text(transfer_lines(2, "L0CRIF", [(100, 1024)]))
    assert export().events(phases="C") == []
    results = export("--aic-metrics=PMSampling", "--core-id=0")
    assert results.waveform_bytes() == {"GM_TO_UB": 1024, "GM_TO_L1": 4096, "GM_TO_TOTAL": 5120,
                                        "UB_TO_GM": 96, "L1_TO_GM": 0, "TOTAL_TO_GM": 1120}
    assert [(event["ts"], event["args"]["throughput(MB/s)"]) for event in results.events(phases="C")
            if event["name"] == "GM_TO_UB"][:3] == [(0, 0), (1, 976.5625), (2, 0)]


def test_a_waveform_without_logs_is_explained(dump, export):
    write_core(dump, tile(0))
    assert "mte_log" in only(export("--aic-metrics=PMSampling").warnings)


KERNEL_SOURCE = """#include "ascend-toolkit/api.h"
static inline __attribute__((always_inline)) void step(volatile int *out)
{
    api(out);
}
void kernel(volatile int *out)
{
    step(out);
}
"""
TOOLKIT_SOURCE = """static inline __attribute__((always_inline)) void api(volatile int *out)
{
    *out = 7;
}
"""


def build_kernel(directory, dump, *flags):
    (directory / "ascend-toolkit").mkdir(parents=True, exist_ok=True)
    (directory / "ascend-toolkit/api.h").write_text(TOOLKIT_SOURCE)
    (directory / "kernel.c").write_text(KERNEL_SOURCE)
    link_kernel(directory / "kernel.c", dump, *flags)


@pytest.mark.parametrize("version", [4, 5])
def test_source_lines_with_inlined_frames(tmp_path, dump, export, version):
    write_core(dump, [Step(10, 30, 0, "SCALAR", "ST"), Step(20, 50, 0, "SCALAR", "ST"),
                      Step(60, 61, 4000, "SCALAR", "NOP")])
    sources = tmp_path / 'a, "b" 算子'
    build_kernel(sources, dump, f"-gdwarf-{version}")
    results = export()
    kernel = f"{sources}/kernel.c"
    assert "WARNING" not in results.console
    assert results.events()[0]["args"]["code"].split("\n") == [
        f"{sources}/ascend-toolkit/api.h:3", f"{kernel}:4", f"{kernel}:8"]
    assert [list(row.values()) for row in results.table("code")] == [
        [f"{kernel}:{line}", "2", "50", "0.020000"] for line in (4, 8)]
    assert [block[:2] for block in results.blocks()] == [
        (2, None), (1, kernel), (3, None), (4, None)]
    assert results.blocks()[1][2] == KERNEL_SOURCE.encode()
    assert only(results.block(3)["Files"]) == {"Source": kernel, "Lines": [
        {"Address Range": [[hex(BASE)] * 2], "Cycles": [50], "GPR Count": [0],
         "Instructions Executed": [2], "Line": line, "Process Bytes": [-1]} for line in (4, 8)]}
    assert [row["AscendC Inner Code"] for row in results.block(4)["Instructions"]] == [
        f"{kernel}:4", ""]

    (dump / "pc_start_addr.txt").write_text(f"\ufeff{BASE + 4000:#x}\r\n")
    (sources / "kernel.c").unlink()
    moved = export()
    assert [row["cycles"] for row in moved.table("code")] == ["1", "1"]
    assert kernel in only(moved.warnings)


@pytest.mark.parametrize("flags, cause", [([], "with -g"), (["-g", "-c"], "linked"), (None, "ELF")])
def test_without_debug_information_the_rest_is_given(tmp_path, dump, export, flags, cause):
    write_core(dump, THREE_TILES)
    plain = export()
    if flags is None:
        (dump / "aicore_binary.o").write_text("no object")
    else:
        build_kernel(tmp_path, dump, *flags)
    results = export()
    assert cause in results.console and results.files() == plain.files()


@pytest.mark.parametrize("change", [
    lambda text: text.replace("\n", "\r\n"), lambda text: "\ufeff" + text + "\n\n",
    lambda text: text.replace("[info] ", "").replace("  ", "\t"), lambda text: text.rstrip("\n"),
    lambda text: "\0" * 300_000 + text + "[info] ++++++core: 0, done++++++.\n"],
    ids=["crlf", "bom", "spacing", "no last line feed", "emptied while open"])
def test_logs_as_people_save_them_read_the_same(dump, export, change):
    paths = write_core(dump, THREE_TILES)
    clean = export()
    for path in paths:
        path.write_bytes(change(path.read_text()).encode())
    results = export()
    assert results.files() == clean.files() and not results.warnings


def test_rotated_parts_are_read_oldest_first(dump, export):
    steps = [step for number in range(12) for step in tile(number)]
    paths = write_core(dump, steps)
    whole = export()
    for path, text, size in zip(paths, log_texts(steps), (7, 30)):
        lines = text.splitlines(True)
        parts = [lines[at:at + size] for at in range(0, len(lines), size)]
        for age, part in enumerate(reversed(parts)):
            path.with_suffix(f".{age}.dump" if age else ".dump").write_text("".join(part))
    assert export().files() == whole.files()


def test_bad_lines_are_counted_and_reported_once(dump, export):
    starts, ends = write_core(dump, THREE_TILES)
    other, _ = write_core(dump, THREE_TILES, "core1.veccore0.")
    clean = export()
    lines = starts.read_bytes().splitlines(True)
    lines[2:2] = [b"\xff\x1b[2J\n", b"[info] [12] (PC: 0x1\n", b"x" * 600_000 + b"\n",
                  a2_line(10**19, THREE_TILES[0]).encode()]
    starts.write_bytes(b"".join(lines))
    for path in ends, other:
        path.write_text(path.read_text() + "segmentation fault\n")
    results = export()
    assert [name.name for name, data in results.files().items()
            if data != clean.files()[name]] == ["summary.json"]
    assert only(results.warnings).endswith(only(results.summary["losses"]))
    assert f"skipped: 6. The first is line 3 of {starts}" in only(results.warnings)


@pytest.mark.parametrize("which", [0, 1], ids=["starts", "ends"])
@pytest.mark.parametrize("last_words", ["(PC: 0x10", "MOV_UB", "XM:X3=0x40"])
def test_a_cut_log_gives_the_rest(dump, export, which, last_words):
    path = write_core(dump, THREE_TILES)[which]
    text = path.read_text()
    path.write_text(text[:text.rindex(last_words) + len(last_words)])
    results = export()
    assert sum(int(row["call_count"]) for row in results.table("instr")) == len(THREE_TILES) - 1
    cut, unpaired = results.warnings
    assert "cut" in cut and str(path) in cut and unpaired.endswith(": 1.")


def test_a_cut_start_log_does_not_merge_the_ends_of_a_tight_loop(dump, export):
    starts, _ = write_core(dump, [Step(4 * n, 4 * n + 1, 0, "SCALAR", "NOP") for n in range(50)])
    text = starts.read_text()
    starts.write_text(text[:len(text) // 50 * 20 + 9])
    row = only(export().table("instr"))
    assert (row["call_count"], row["cycles"]) == ("20", "20")


@pytest.mark.parametrize("which", [0, 1], ids=["starts", "ends"])
def test_a_spoilt_line_costs_one_execution(dump, export, which):
    steps = [Step(6 * n, 6 * n + 3, 0, "SCALAR", "NOP") for n in range(50)]
    path = write_core(dump, steps)[which]
    lines = path.read_text().splitlines(True)
    lines[20] = lines[20][:25] + "\n"
    path.write_text("".join(lines))
    assert [ticks(event) for event in export().events()] == [
        step[:2] for step in steps if step is not steps[20]]


def test_a_wait_that_never_ended_is_named(tmp_path, dump, export):
    starts, _ = write_core(dump, [Step(1, 2, 4000, "SCALAR", "NOP")])
    starts.write_text(starts.read_text() + a2_line(7, Step(7, 0, 0, "FC", "WAIT_FLAG_DEV")))
    assert f"WAIT_FLAG_DEV at {BASE:#x}, since cycle 7" in export().warnings[0]
    build_kernel(tmp_path, dump, "-g")
    assert f"WAIT_FLAG_DEV at {tmp_path}/kernel.c:4," in export().warnings[0]


@pytest.mark.parametrize("which, log", enumerate(["instr_popped_log", "instr_log"]))
def test_a_core_with_one_log_is_named_and_the_rest_given(dump, export, which, log):
    write_core(dump, THREE_TILES)[which].unlink()
    assert "No core" in export(status=255)
    write_core(dump, THREE_TILES, "core1.veccore0.")
    results = export()
    assert results.cores == results.block(4)["Cores"] == ["core1.veccore0"] and results.events()
    assert CORE in only(results.warnings) and log in results.warnings[0]


def test_text_in_a_log_stays_text_in_a_spreadsheet(dump, export):
    write_core(dump, [Step(1, 2, 0, "SCALAR", "-A1", '=A1, "b\\')])
    results = export()
    row = only(results.table("instr"))
    assert (row["instr"], row["detail"]) == ("'-A1", "'=A1,")
    assert only(results.events())["args"]["detail"] == "=A1,"


def test_the_chip_sets_the_clock(tmp_path, dump, export):
    write_core(dump, tile(0))
    assert export(soc="Ascend910B4").summary["megahertz"] == 1650
    on_path = {"LD_LIBRARY_PATH": "/none:/opt/cann/tools/simulator/Ascend910B2/lib/"}
    assert export(soc=None, env=on_path).summary["megahertz"] == 1800
    assumed = export(soc=None, env={"LD_LIBRARY_PATH": ""})
    assert assumed.summary["megahertz"] == 1850 and "Ascend910B1" in only(assumed.warnings)
    wrong = export(soc="Ascend911", status=255)
    assert all(name in wrong for name in ("Ascend911", "Ascend910B4-1", "Ascend310P3"))


def test_the_vendor_s_note_names_the_kernel(dump, export):
    write_core(dump, tile(0))
    for note, kernel in ("/out/dump\r\nadd_custom\r\n", "add_custom"), ("", ""):
        (dump / "object_dump.txt").write_bytes(note.encode())
        assert export().summary["kernel"] == kernel


def test_a_directory_without_logs_is_refused(tmp_path, dump, export):
    assert "No such file" in export(status=255)
    write_core(dump, [])
    console = export(status=255, soc=None)
    assert "no instruction log" in console and "--dump=on" in console and "WARNING" not in console
    assert not list(tmp_path.glob("out*/*"))


def test_a_tree_of_launches_keeps_its_shape(tmp_path, export):
    for place in "add/0", "add/1", "mul/0":
        write_core(tmp_path / "saved" / place / "dump", tile(0))
    root = export(source=f"{tmp_path}/saved/").path.parent
    assert sorted(str(path.parent.relative_to(root)) for path in root.rglob("simulator")) == [
        "add/0", "add/1", "mul/0"]
    assert export(source=tmp_path / "saved/mul").cores == [CORE]


def test_links_bring_in_no_launch_twice_and_no_neighbour(tmp_path, export):
    for place in "saved/add/0", "elsewhere/0", "neighbour/0":
        write_core(tmp_path / place / "dump", tile(0))
    for name, target in ("Best", "add"), ("loop", "."), ("mul", "../elsewhere"), ("up", ".."):
        (tmp_path / "saved" / name).symlink_to(target)
    root = export(source=tmp_path / "saved").path.parent
    assert sorted(str(path.parent.relative_to(root)) for path in root.rglob("simulator")) == [
        "add/0", "mul/0"]


def test_a_directory_that_cannot_be_read_is_named_and_the_rest_given(site):
    for place in "open", "closed":
        write_core(site.path / "saved" / place / "dump", tile(0))
    closed = site.path / "saved/closed"
    closed.chmod(0o300)
    job = site.start([site.tree / "bin/msprof", "op", "simulator", "--export=saved",
                      "--output=out"], **as_user(None if os.geteuid() else BOB))
    console = job.end()
    closed.chmod(0o700)
    assert "left out. Cannot read the directory saved/closed" in console
    assert Results(opprof_in(site.path / "out")).cores == [CORE]


def test_a_full_disk_leaves_no_part_of_a_file(tmp_path, dump, export):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
    for number in range(6):
        write_core(dump, THREE_TILES, f"core{number}.veccore0.")
    assert "Cannot write trace.json" in export(status=255, preexec_fn=limit_files)
    written = [path for path in opprof_in(tmp_path / "out0").rglob("*") if path.is_file()]
    assert all(path.parent.name.startswith("core") for path in written)
    assert all(json.loads(path.read_text()) for path in written if path.suffix == ".json")


def test_one_processor_gives_the_same_bytes(dump, export):
    for number in range(9):
        write_core(dump, THREE_TILES * (9 - number), f"core{number}.veccore0.")
    alone = {min(os.sched_getaffinity(0))}
    assert export().files() == export(preexec_fn=lambda: os.sched_setaffinity(0, alone)).files()
