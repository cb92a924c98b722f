"""The blocks of a board's visualize_data.bin, its trace.json and the console's advice."""
import json
import struct
import tarfile

import pytest
from pytest import approx

import board_schema
from board_dump import (GIB, GM, L0A, L1, MEGAHERTZ, START_PC, START_TICK, UB, Core, Results,
                        exporter, mix_cores, move, stamp, write_dump, write_mc2, write_source)
from product import SHARED, only
from simulator_logs import link_kernel

COUNTERS = [5, 6, 7, 8, 9]
KERNEL = """void kernel(volatile int *out)
{
    __asm__(".fill 8, 1, 0");
    __asm__(".fill 8, 1, 0");
}
"""


@pytest.fixture
def export(tmp_path):
    return exporter(tmp_path)


def build_object(dump):
    """Line 3 of the source, which is returned, is at address 0 and line 4 at 8."""
    source = dump.parent / "kernel.c"
    source.write_text(KERNEL)
    link_kernel(source, dump, "-g")
    return source


@pytest.mark.parametrize("cores, soc, paths", [
    ([Core(0), Core(1)], "Ascend910B2", [0, 1, *range(12, 16)]),
    ([Core(0, "cube")], "Ascend910_9391", [*range(12), *range(35, 39)]),
    (mix_cores(), "Ascend910B4", [*range(20), *range(35, 39)]),
    (mix_cores()[:2], "Ascend910B4", [*range(16), *range(35, 39)]),
    ([Core(0, "cube")], "Ascend310P3", [0, 1, 6, 7, 8, 13, 14, 15, *range(20, 26)])],
    ids=["vector", "cube", "mix", "mix-1-1", "310p"])
def test_the_blocks_of_each_kind_of_kernel(tmp_path, export, cores, soc, paths):
    results = export(write_dump(tmp_path, cores, soc))
    assert board_schema.check_file(results) == COUNTERS + ([13] if "310P" in soc else [12, 13])
    assert list(results.paths()) == paths


def test_every_type_of_block_holds_to_its_schema(tmp_path, export):
    dump = write_mc2(tmp_path)
    build_object(dump)
    write_source(dump, [(0, 12, 5)])
    (dump / "MemoryChart.bin").write_bytes(move(GM, UB, 0, 1024, 0) + move(UB, GM, 0, 512, 4))
    assert board_schema.check_file(export(dump)) == board_schema.ORDER


def test_a_damaged_dump_holds_to_the_schemas_too(tmp_path, export):
    dump = write_dump(tmp_path, mix_cores())
    for number in 2, 10:
        (dump / f"DeviceProf{number}.bin").unlink()
    assert board_schema.check_file(export(dump)) == COUNTERS


@pytest.mark.skipif(not (SHARED / "corpus/op").is_dir(), reason="needs the corpus")
def test_the_schemas_are_those_of_the_vendors_files(tmp_path):
    for case, types in ("cummin-4blk-910b2", (5, 6, 8, 9, 14)), ("matmul-*", (12,)):
        with tarfile.open(only((SHARED / "corpus/op").glob(f"board-{case}.tar.xz"))) as archive:
            member = only(name for name in archive.getnames() if name.endswith("_data.bin"))
            (tmp_path / "visualize_data.bin").write_bytes(archive.extractfile(member).read())
        for kind in types:
            board_schema.check(Results(tmp_path).block(kind), board_schema.SCHEMAS[kind], kind)


def test_links_are_set_against_their_own_peaks(tmp_path, export):
    results = export(write_dump(tmp_path, mix_cores(), l2=[0, 0, 0, 0, 11]))
    cube, vector = results.rows("Memory")[:2]
    paths = results.paths()
    assert [paths[path]["peak_ratio"] for path in (2, 10, 12, 13)] == [
        cube["GM_to_L1_bw_usage_rate(%)"], cube["L0C_to_GM_bw_usage_rate(%)"],
        vector["GM_to_UB_bw_usage_rate(%)"], vector["UB_to_GM_bw_usage_rate(%)"]]
    assert (paths[1]["request"], paths[35]["request"]) == ("5", "NA")
    assert results.memory_table("Pipe Vector Core0")["MTE2"][4] == (
        results.rows("PipeUtilization")[1]["aiv_mte2_active_bw(GB/s)"])
    assert results.memory_table("Scalar Cube")["Scalar Internuclear ID10"] == ["99", "0.055000"]


@pytest.mark.parametrize("requests, advised", [(800, False), (790, True)])
def test_a_pipe_is_advised_only_below_80_percent_of_its_peak(tmp_path, export, requests, advised):
    events = {12: 1000, 62: requests, 8: 9000}
    results = export(write_dump(tmp_path, [Core(0, events=events)], info={"Current Freq": 1800}))
    sentence = "MTE2 bandwidth utilization lower than 80% when active"
    assert results.block(9)["table_per_block"][0]["advice"] == [sentence] * advised
    assert (f"\t1) {sentence}.\n" in results.console) == advised
    assert "compute usage" not in results.console and "frequency" not in results.console


def test_a_slow_clock_and_an_idle_unit_are_advised(tmp_path, export):
    results = export(write_dump(tmp_path, [Core(0, events={8: 10})], info={"Current Freq": 800}))
    assert results.block(5)["advice"] == ["The current frequency is lower than the rated frequency"]
    assert "2) aivector compute usage lower than 20%." in results.console


CYCLES = 10 * MEGAHERTZ


@pytest.mark.parametrize("kind, count, events, verdict", [
    ("cube", 24, {33: 0.9, 73: 0.9, 10: 0.9, 28: 0.3, 34: 0.5, 50: 0.3, 49: 0.5}, "compute bound"),
    ("vector", 48, {75: 0.02, 62: 0.2, 1286: 0.15, 12: 0.9}, "memory bound"),
    ("vector", 48, {62: 0.2, 1286: 0.15, 12: 0.9}, "memory bound"),
    ("vector", 8, {75: 0.02, 62: 0.2, 1286: 0.15, 12: 0.9}, "latency bound:memory caused"),
    ("vector", 8, {75: 0.9, 8: 0.9, 62: 0.01}, "latency bound:compute caused"),
    ("vector", 8, {75: 0.1, 8: 0.5, 62: 0.01, 12: 0.5}, "latency bound:pipeline caused")])
def test_the_roofline_verdict(tmp_path, export, kind, count, events, verdict):
    events = {event: round(share * CYCLES) for event, share in events.items()}
    cores = [Core(block, kind, cycles=CYCLES, events=events) for block in range(count)]
    results = export(write_dump(tmp_path, cores, microseconds=10), "--aic-metrics=Roofline")
    assert results.block(13)["advice"] == verdict and f"\t{verdict}\n" in results.console
    assert 12 not in results.types()


def test_the_points_of_the_roofline(tmp_path, export):
    e = {33: 9000, 28: 100, 34: 200, 50: 330, 518: 30, 524: 70, 49: 500, 19: 15, 1292: 90}
    results = export(write_dump(tmp_path, [Core(0, "cube", events=e)], microseconds=10))
    lines = {(chart["title"], line["bw_name"]): line
             for chart in results.block(13)["multiple_rooflines"] for line in chart["rooflines"]}
    operations, roof = 9000 * 8192, 8192 * MEGAHERTZ * 24 / 1e6
    width = MEGAHERTZ * 24e6 / 2**40
    for key, size, bandwidth in [
            (("Memory Unit(Cube)", "Write to L1"), 300 * 256 + 30 * 128, 256 * width),
            (("Memory Unit(Cube)", "Write to L0B"), 200 * 128, 128 * width),
            (("Pipeline(Cube)", "MTE1"), 500 * 256 - 20 * 128, (425.68 + 204.81) / 2 * 24 / 1024),
            (("Pipeline(Cube)", "MTE3"), 50 * 128, 193.99 * 24 / 1024),
            (("Memory Transfer(Cube)", "GM/L1 to L0A"), 100 * 256, 425.68 * 24 / 1024),
            (("Memory Transfer(Cube)", "L0C to GM"), 40 * 128, 203.66 * 24 / 1024)]:
        line, (x, y) = lines[key], (operations / size, operations / 10e6)
        assert [*line["point"], line["bw"], line["computility"]] == approx([x, y, bandwidth, roof])
        assert float(line["ratio"]) == approx(y / min(x * bandwidth, roof), abs=1e-6)
        assert line["computility_name"] == "Cube_FP(100%)"


@pytest.mark.parametrize("cycles, advice", [
    ([1000, 950, 910, 1000], ""),
    ([1000, 1000, 890, 1000],
     "\t1) vector0, vector1 of core[0], vector1 of core[1] take more time than other vector "
     "cores.\n"),
    ([1000, 1000, 2000, 1000],
     "\t1) vector0 of core[1] take more time than other vector cores.\n")])
def test_occupancy_flags_a_spread_over_10_percent(tmp_path, export, cycles, advice):
    cores = [Core(block, cycles=count) for block, count in enumerate(cycles)]
    results = export(write_dump(tmp_path, cores), "--aic-metrics=Occupancy")
    assert results.block(12)["advice"] == advice and results.types() == [5, 12]
    assert (advice or "The load is even") in results.console


def test_occupancy_sums_the_blocks_of_a_physical_core(tmp_path, export):
    events = {1292: 1, 1293: 2, 1280: 3, 1287: 1}
    cores = [Core(0, "cube", events=events, physical=5), Core(1, "cube", events={1282: 1}),
             Core(2, "cube", events=events, physical=5)]
    occupancy = export(write_dump(tmp_path, cores)).block(12)
    assert occupancy["op_detail"][0] == {"core_id": 0, "core_detail": [{
        "subcore_type": "cube", "subcore_id": "0", "cycles": "36000", "throughput": "768",
        "L2cache_hit_rate": "75.000000"}]}
    assert occupancy["advice"] == (
        "\t1) cube0 of core[0] take more time than other cube cores.\n"
        "\t2) cube0 of core[0] write/read more data than other cube cores.\n"
        "\t3) cube0 of core[1] cache hit rate lower than other cube cores.\n")


def test_the_l2_model_has_24_ways_and_drops_the_least_recently_used(tmp_path, export):
    dump = write_dump(tmp_path, [Core(0)], "Ascend910B4")
    same_set = [512 * (7 + 8192 * way) for way in range(25)]
    (dump / "MemoryChart.bin").write_bytes(b"".join(
        [move(GM, UB, address, 512, 0x10) for address in same_set[:24]] +
        [move(UB, GM, same_set[0], 32, 0x14), move(GM, UB, same_set[24], 1, 0x20),
         move(GM, UB, same_set[0], 1, 0x18), move(GM, UB, same_set[1], 1, 0x20),
         move(GM, UB, 511, 2, 0x30), move(L1, L0A, 0, 512, 0x40)]))
    sets = export(dump).block(14)["Cacheline Records"]

    def ranges(*pairs):
        return [[f"{START_PC + offset:#010x}" for offset in pair] for pair in pairs]
    assert len(sets) == 8192
    assert sets[7]["Hit"] == {"Value": [2, approx(2 / 28)], "Address Range": ranges((0x14, 0x18))}
    assert sets[7]["Miss"] == {"Value": [26, approx(26 / 28)],
                               "Address Range": ranges((0x10, 0x10), (0x20, 0x20))}
    assert [entry["Miss"]["Value"][0] for entry in sets[:3]] == [1, 1, 0]


def test_memory_detail_tells_the_cubes_loads_apart(tmp_path, export):
    events = {28: 100, 34: 10, 770: 900, 12: 1800}
    dump = write_dump(tmp_path, [Core(0, "cube", events=events), Core(1, "cube", events=events)])
    moves = move(GM, L0A, 0, 2560, 0, block=1) + move(GM, L1, 0, 4096, 4, block=1)
    (dump / "MemoryChart.bin").write_bytes(moves)
    results = export(dump)
    row = results.rows("PipeUtilization")[1]
    assert float(row["aic_mte1_active_bw(GB/s)"]) == approx((90 * 256 + 1280) / 0.5 * 1e6 / GIB)
    assert float(row["aic_mte2_active_bw(GB/s)"]) == approx(6656 * 1e6 / GIB)
    assert [results.paths(1)[path]["request"] for path in range(35, 39)] == ["10", "0", "90", "10"]

    (dump / "MemoryChart.bin").write_bytes(moves[:-1])
    cut = export(dump)
    assert "MemoryChart.bin is cut" in cut.console and 14 not in cut.types()
    assert "aic_mte1_active_bw(GB/s)" not in cut.rows("PipeUtilization")[1]


def executed(results):
    return [row["Instructions Executed"][0] for row in results.block(4)["Instructions"]]


def test_code_hot_spots(tmp_path, export):
    dump = write_dump(tmp_path, [Core(0)])
    source = build_object(dump)
    write_source(dump, [(0, 4, 2), (8, 12, "50 MTE2 MOV_OUT_TO_UB")])
    (dump / "MemoryChart.bin").write_bytes(move(GM, UB, 0, 512, 8) * 4)
    results = export(dump)
    lines = {line["Line"]: line for line in only(results.block(3)["Files"])["Lines"]}
    instruction = results.block(4)["Instructions"][2]
    assert executed(results) == [2, 2, 50, 50]
    assert [lines[4][key] for key in ("Instructions Executed", "Process Bytes",
                                      "L2Cache Hit Rate")] == [[100], 2048, 75]
    assert [instruction[key] for key in ("Pipe", "Source", "AscendC Inner Code")] == [
        "MTE2", "MOV_OUT_TO_UB", f"{source}:4"]
    assert f"1) {source}:4 executes 100 instructions, 96.2% of all." in results.console


@pytest.mark.parametrize("rewritten", [False, True])
def test_raw_counts_of_basic_blocks_are_summed_over_cores(tmp_path, export, rewritten):
    dump = write_dump(tmp_path, [Core(0)])
    write_source(dump, [(0, 4, 0), (8, 8, 0)])
    (dump / "fdata").unlink()
    counters = [0] * 300 * 64
    counters[:2], counters[64 * 299:64 * 299 + 2] = [1, 10], [2, 20]
    raw = struct.pack(f"<{len(counters)}I", *counters)
    if rewritten:
        raw = "".join(f"{count}\n" for count in counters).encode()
        path = dump / "kernel0Stub.o.bbbmap.0"
        path.write_text("".join(f"{line.split(' end')[0]}\n" for line in
                                path.read_text().splitlines()))
    (dump / "kernel0.extra.0").write_bytes(raw)
    assert executed(export(dump)) == [3, 3, 30]
    (dump / "kernel0.extra.0").write_bytes(raw[:-4])
    cut = export(dump)
    assert "kernel0.extra.0 is missing or does not fit" in cut.console and 4 not in cut.types()


def test_missing_instrumentation_is_explained(tmp_path, export):
    dump = write_dump(tmp_path, [Core(0)])
    results = export(dump, "--aic-metrics=Source,MemoryDetail")
    assert results.console.count("the vendor's instrumenter") == 2 and results.types() == COUNTERS
    write_source(dump, [(0, 4, 1234)])
    (dump / "fdata").write_text("1 kernel 0 12")
    assert "Line 1 of fdata is cut" in export(dump).console


def spans(results):
    events = json.loads((results.path / "trace.json").read_text())["traceEvents"]
    return {(event["pid"], event["tid"], event["name"]): event
            for event in events if event["ph"] == "X"}


def test_the_pipeline_of_an_mc2_kernel(tmp_path, export):
    found = spans(export(write_mc2(tmp_path)))
    times = {key: (event["ts"], event["dur"]) for key, event in found.items()}
    blocks = {("BLOCK", f"core{block}.{core}", name): (2.1, 10) for block in (0, 1) for core, name
              in [("cubecore0", "cube time"), ("veccore0", "vector time"),
                  ("veccore1", "vector time")]}
    steps = "StartServer TaskWaitRequest TaskOrchestration TaskLaunch TaskExecute Finalize".split()
    assert times == {
        **blocks, **{("AI CPU", "TURN1", step): (2 + i, 1) for i, step in enumerate(steps)},
        ("AI CPU", "AI_CPU", "AI_CPU"): (0, 16), ("AI CORE", "AI_CORE", "AI_CORE"): (2, 12.5),
        ("HCCL", "STREAM9", "SDMA_SQE"): (6, 2), ("HCCL TASK", "PLANE4", "Memcpy"): (6, 2),
        ("BLOCK", "core1.veccore1", "WAIT"): (3, 2), ("BLOCK", "core1.cubecore0", "65537"): (4, 6)}
    assert found["HCCL TASK", "PLANE4", "Memcpy"]["args"] == {
        "bandwidth(GB/s)": "488.281250", "data type": "FP16", "dst rank": "1", "src rank": "0",
        "duration estimated(us)": "1.500000", "link type": "HCCS", "notify id": "8",
        "plane id": "4", "size(Byte)": "1048576", "stream id": "9", "task id": "6",
        "task type": "Memcpy", "transport type": "SDMA"}


def test_a_cut_file_of_the_pipeline_is_named(tmp_path, export):
    dump = write_mc2(tmp_path)
    (dump / "aicpu.bin").write_bytes((dump / "aicpu.bin").read_bytes()[:300])
    results = export(dump)
    assert "aicpu.bin is cut short" in results.console
    assert ("AI CPU", "TURN1", "Finalize") in spans(results)


@pytest.mark.parametrize("info, stamps, name", [
    ({"Is Lccl": 1}, [struct.pack("<2I2Q8x", 2, 51, START_TICK + tick, 0) for tick in (50, 150)],
     "PROCESS"),
    ({}, [stamp(tick, 70000, 51, 0) for tick in (50, 150)], "70000")], ids=["lccl", "old-marks"])
def test_marks_that_number_cube_blocks_from_50(tmp_path, export, info, stamps, name):
    dump = write_dump(tmp_path, mix_cores(), info=info)
    (dump / "aic_timestamp.bin").write_bytes(b"".join(stamps))
    event = spans(export(dump))["BLOCK", "core1.cubecore0", name]
    assert (event["ts"], event["dur"]) == (1, 2)
