"""Writes board dumps of `msprof op` byte by byte, and reads what msprof makes of them."""
import csv
import itertools
import json
import re
import struct
from dataclasses import dataclass, field
from pathlib import Path

from product import msprof, only
from simulator_logs import opprof_in, visualize_blocks

GROUPS = ["ArithmeticUtilization", "L2Cache", "Memory", "MemoryL0", "MemoryUB", "PipeUtilization",
          "ResourceConflictRatio"]
GIB = 2**30
MEGAHERTZ = 1800
START_TICK = 1_000_000
START_PC = 0x12400000
L1, L0A, L0B, L0C, UB, _, GM = range(7)


def table(text):
    """A pass on each line: the cube's events, then after a bar the vector's if they differ."""
    return [[[int(event) for event in side.split()] for side in (line.split("|") * 2)[:2]]
            for line in text.strip().splitlines()]


TEN_PASSES = table("""
    1032 1033 1280 1282 1283 1292 | 55 56 1280 1282 1283 1292
    1284 1286 1287 1288 1290 1291 1293 1294
    19 49 50 518 524 | 61 62 67 68
    3 4 5 6 526 | 1 75 76 77 78 79 174 186
    27 28 33 34 40 42 84 85 | 5 6 100 101 102 103 184 185
    1792 1793 1794 1795 1796 1797 1798 1799
    1780 1781 1782 1783 1784 1785 1786 1787
    106 107 108 109 110 111 112 113
    13 73 74 87 92 114 | 4 84 85 526 13 87 92 114
    9 10 12 88 90 91 770 771 | 8 9 12 770 771 89 90 91""")
SEVEN_PASSES = TEN_PASSES[:5] + TEN_PASSES[8:]
PASSES_310P = table("""
    3 73 74 75 76 77 78 79
    174 184 185 186 4 5 6 18
    19 44 49 50 61 62 27 28
    33 34 39 40 41 42 55 56
    67 68 1 84 85 87 100 101
    102 103 9 13 92
    8 10 11 12 88 89 90 91""")


def distinct_events(salt=0):
    """Every event has its own value, and each difference in a formula is positive."""
    events = {event: 1000 + 7 * event + salt for event in range(1, 1300)}
    return {**events, 49: 90001, 50: 70001, 75: 5003, 84: 9001, 1: 30011, 1793: 77, 1782: 99}


@dataclass
class Core:
    block: int
    kind: str = "vector"
    sub: int = 0
    cycles: int = 18000
    events: dict = field(default_factory=distinct_events)
    physical: int = None

    def record(self, events):
        counters = [self.events.get(event, 0) for event in (events + [0] * 8)[:8]]
        physical = self.block if self.physical is None else self.physical
        return struct.pack("<4H12xH6xHHQ8x10Q", 0x29, 0x6bd3, 2, 17,
                           physical << 1 | (self.kind == "vector"), self.sub, self.block,
                           self.cycles, *counters, START_TICK + 5, START_TICK + 505)

    def record_310p(self, events):
        counters = [self.events.get(event, 0) for event in (events + [0] * 8)[:8]]
        return struct.pack("<16xQ8x8Q32x", self.cycles, *counters)


def mix_cores(blocks=2):
    return [Core(block, kind, sub, 18000 + 10 * block + sub, distinct_events(block + sub))
            for block in range(blocks) for kind, sub in [("cube", 0), ("vector", 0), ("vector", 1)]]


def task(start, end, kind=0, stream=2, number=17):
    return b"".join(struct.pack("<4HQ48x", kind << 10 | is_end, 0x6bd3, stream, number, tick)
                    for is_end, tick in enumerate((start, end)))


def write_dump(directory, cores, soc="Ascend910B2", passes=None, microseconds=12.5, l2=None,
               info=None):
    """As the vendor's current tool does. A value of None in `info` leaves its key out."""
    dump = Path(directory) / "dump"
    dump.mkdir(parents=True)
    unified = "310P" in soc
    for number, (cube, vector) in enumerate(passes or (PASSES_310P if unified else TEN_PASSES), 1):
        (dump / f"DeviceProf{number}.bin").write_bytes(b"".join(
            core.record_310p(cube) if unified else
            core.record(vector if core.kind == "vector" else cube) for core in reversed(cores)))
    ticks = round(microseconds * (38.4 if unified else 50))
    (dump / "duration.bin").write_bytes(task(START_TICK, START_TICK + ticks))
    counters = l2 or ([30, 25, 15] if unified else [0, 0, 0, 0, 10**9])
    (dump / "L2Cache.bin").write_bytes(struct.pack("<8x8Q", *(counters + [0] * 8)[:8]))
    (dump / "pc_start_addr.txt").write_text(hex(START_PC))
    lines = {"Op Name": "kernel", "Block Dim": len({core.block for core in cores}),
             "Run Soc Version": soc, "Device Id": 0, "Pid": 41, "Current Freq": MEGAHERTZ,
             "Rated Freq": MEGAHERTZ, "Is MC2": 0, "Is Lccl": 0, "Has Simt": 0, **(info or {})}
    (dump / "op_basic_info.txt").write_text(
        "".join(f"{key}={value}\n" for key, value in lines.items() if value is not None))
    return dump


def write_collection(dump, passes, metrics, **keys):
    """Version 1 of op_collection.txt, which must stay readable for ever."""
    lines = {"Version": 1, "Simulated": 0, "Metrics": metrics, "Tick kHz": 0, "Core MHz": 0,
             "Cube Cores": 0, "Memory Maker": 0, "Passes": len(passes),
             **{key.replace("_", " "): value for key, value in keys.items()}}
    for number, sides in enumerate(passes, 1):
        for name, events in zip(("Cube", "Vector"), sides):
            lines[f"Pass {number} {name}"] = ",".join(map(str, (events + [0] * 8)[:8]))
    lines.update({"L2 Events": "251,252,246,253,156,157,79,7", "End": 1})
    (dump / "op_collection.txt").write_text("".join(f"{k}={v}\n" for k, v in lines.items()))


def move(source, target, address, size, pc, block=0):
    return struct.pack("<6Q2H2B2x", address, address, size, size, pc, 0, block, 0, source, target)


def write_source(dump, blocks):
    """`blocks` are (first offset, last offset, count) of a function at address 0."""
    (dump / "kernel0Stub.o.bbbmap.0").write_text(
        "InstrumentBlockCount \nfunction: kernel\nstart addr: 0x000000\n" + "".join(
            f"BBB id:{number} Offset: {first:#08x} end: {last:#08x}\n"
            for number, (first, last, _) in enumerate(blocks)))
    (dump / "fdata").write_text(
        "".join(f"1 kernel {first:x} {count}\n" for first, _, count in blocks))


def stamp(tick, mark, block, core):
    return struct.pack("<QHHIQ", START_TICK + tick, block, core, mark, START_PC)


def write_mc2(directory):
    """A served kernel, one turn, one transfer, and marks on a cube and on a vector core."""
    dump = write_dump(directory, mix_cores(), info={"Is MC2": 1})
    with open(dump / "duration.bin", "ab") as log:
        log.write(task(START_TICK - 100, START_TICK + 700, 1, 3, 5) +
                  task(START_TICK + 200, START_TICK + 300, 11, 9, 6))
    head = struct.Struct("<2HI16x")
    turn = struct.pack("<8QI2H3B", *range(START_TICK, START_TICK + 350, 50), 0, 0, 3, 5, 0, 2, 1)
    transfer = struct.pack("<3Q4I2Qd3Q2I2H4B", 0x628f0043a268d0cf, 0, 1, 0, 1, 2, 0, 8, 0, 1.5, 0,
                           0, 1 << 20, 6, 0, 9, 4, 0, 3, 1, 0)
    (dump / "aicpu.bin").write_bytes(b"".join(
        (head.pack(0x5a5a, level, kind) + data).ljust(256, b"\0")
        for level, kind, data in [(6000, 4, turn), (6000, 13, transfer), (5000, 4, turn)]))
    (dump / "aic_timestamp.bin").write_bytes(
        stamp(-900, 0x1020, 3, 30) + stamp(-800, 0x1021, 3, 30) +  # an earlier pass
        stamp(50, 0x1020, 3, 30) + stamp(100, 0x10001, 1, 1) + stamp(150, 0x1021, 3, 30) +
        stamp(400, 0x10001, 1, 1) + stamp(450, 0x1010, 3, 30))
    return dump


class Results:
    """A kernel directory."""

    def __init__(self, path, console=""):
        self.path, self.console = Path(path), console

    def rows(self, name):
        path = only(path for path in self.path.iterdir()
                    if re.fullmatch(rf"{name}(_\d{{17}})?\.csv", path.name))
        with open(path, newline="", encoding="utf-8") as file:
            return [{key: value for key, value in row.items() if key}
                    for row in csv.DictReader(file)]

    def cells(self):
        return {(group, number, column): value for group in GROUPS
                for number, row in enumerate(self.rows(group)) for column, value in row.items()}

    def blocks(self):
        return visualize_blocks(self.path / "visualize_data.bin")

    def types(self):
        return [kind for kind, _, _ in self.blocks()]

    def block(self, wanted):
        return json.loads(only(payload for kind, _, payload in self.blocks() if kind == wanted))

    def memory_table(self, name, block=0):
        tables = self.block(9)["table_per_block"][block]["table_detail"]
        found = only(table for table in tables if table["table_name"] == name)
        return {row["name"]: row["value"] for row in found["row"]}

    def paths(self, block=0):
        units = self.block(8)["core_memory_map"][block]["memory_unit"]
        return {unit["memory_path"]: unit for unit in units}


def exporter(tmp_path):
    """A function that exports a source, each time to a new directory."""
    numbers = itertools.count()

    def run(source, *options, status=0):
        output = tmp_path / f"out{next(numbers)}"
        console = msprof("op", f"--export={source}", f"--output={output}", *options, status=status)
        return Results(opprof_in(output) if list(output.glob("*")) else output, console)
    return run
